"""Exact values, from the model alone. They share no arithmetic with the kernel, so each checks the other."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mctui.engine.greedy import greedy_pairs
from mctui.engine.method import Method
from mctui.engine.model import Floats, Ints, Mask, Model
from mctui.engine.scenario import Scenario
from mctui.engine.solver import graph
from mctui.engine.solver.chains import fine_chain_values, term_sizes
from mctui.engine.solver.optimum import find_optimum
from mctui.engine.solver.process import OVERFLOW, ROUNDING, Process, process_of
from mctui.engine.views import PairView, PolicyView, StateView
from mctui.errors import InputError, quoted
from mctui.notation import brief


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """Values are ±inf where rewards mount without bound, and NaN where their sum has no limit at all."""

    model: Model
    gamma: float
    v_array: Floats
    taken: Mask  # the pairs of the policy that these values belong to, without its exploration
    term_sizes: Floats  # by state: the size of all that was summed to give its value

    def __repr__(self) -> str:
        start = brief(self.start_value, 6)
        return f"<Solution: {self.model.state_count:,} states, γ {brief(self.gamma, 8)}, start value {start}>"

    @property
    def q_array(self) -> Floats:
        return self._q_and_terms[0]

    @cached_property
    def start_value(self) -> float:
        """Includes what the start itself pays, such as a blackjack natural."""
        return float(self._expected(self.model.first_outcome[-2:], 1.0)[0][0])

    @cached_property
    def best(self) -> Mask:
        """The pairs tied for the highest Q. No value at all ranks above -inf and below any number."""
        model = self.model
        q = np.where(np.isnan(self.q_array), -1e308, self.q_array)
        return greedy_pairs(model, q, self._q_and_terms[1])

    @cached_property
    def chosen(self) -> Mask:
        """The pairs that `policy` lists. Where nothing has a value worth having, all the best ones."""
        decided = self.model.by_state(np.logical_or, self.taken)
        return self.taken if decided.all() else np.where(self.model.by_pair(decided), self.taken, self.best)

    @property
    def q(self) -> PairView:
        return PairView(self.model, self.q_array)

    @property
    def v(self) -> StateView:
        return StateView(self.model, self.v_array)

    @property
    def policy(self) -> PolicyView:
        return PolicyView(self.model, self.chosen)

    @cached_property
    def _q_and_terms(self) -> tuple[Floats, Floats]:
        return self._expected(self.model.first_outcome[:-1], self.gamma)

    def _expected(self, bounds: Ints, gamma: float) -> tuple[Floats, Floats]:
        """The expected return of each row of outcomes between the bounds, and the size of its terms."""
        model, rows = self.model, slice(bounds[0], bounds[-1])

        def summed(rewards: Floats, values: Floats) -> Floats:
            returns = np.append(gamma * values, 0.0)[model.next_state[rows]]  # END is the last
            returns += rewards
            returns *= model.chance[rows]
            with np.errstate(invalid="ignore"):
                return np.add.reduceat(returns, bounds[:-1] - bounds[0])

        sums = summed(model.reward[rows], self.v_array)
        terms = summed(np.abs(model.reward[rows]), self.term_sizes)
        return np.where(np.abs(sums) < ROUNDING * terms, 0.0, sums), terms


def evaluate(model: Model, gamma: float, policy: Floats) -> Solution:
    """The values of a fixed policy, given as each pair's chance."""
    chain = process_of(model, gamma).under(policy)
    values, sizes = _tidied(fine_chain_values(chain), chain)
    return Solution(model, gamma, values, policy > 0, sizes)


def optimal(model: Model, gamma: float, epsilon: float = 0.0) -> Solution:
    """The optimal values or, with an epsilon, those of the best policy that explores so much."""
    if epsilon == 1:
        aimless = evaluate(model, gamma, model.uniform_policy)
        return replace(aimless, taken=aimless.best)
    process = process_of(model, gamma)
    process = process.exploring(model.uniform_policy, epsilon) if epsilon else process
    values, chosen = find_optimum(process)
    values, sizes = _tidied(values, process.choosing(process.argmax(chosen.astype(float))))
    states = slice(model.state_count)
    return Solution(model, gamma, values[states], chosen[: model.pair_count], sizes[states])


def solve(
    scenario: Scenario,
    *,
    gamma: float | str | None = None,
    policy: object = None,
    epsilon: float | str | None = 0.0,
) -> Solution:
    """Exact values, whatever the scenario's method: the optimal ones, or those of a given policy.

    The policy is a name, a file, a table or a function of the state. With an epsilon the values are those of
    the best ε-soft policy, or of the given one softened.
    """
    if not isinstance(scenario, Scenario):
        raise InputError(f"expected a scenario, not {quoted(scenario)}. Get one from mctui.load().")
    scenario, given = scenario.with_policies({"policy": policy})
    method, model = read_question(scenario, gamma=gamma, epsilon=epsilon, **given), scenario.model
    if method.is_control:
        return optimal(model, method.gamma, method.epsilon)
    fixed = scenario.fixed_policy(method.policy)
    return replace(evaluate(model, method.gamma, model.softened(fixed, method.epsilon)), taken=fixed > 0)


def read_question(scenario: Scenario, **options: object) -> Method:
    """The checked options of `solve`. Only gamma comes from the scenario."""
    return Method(gamma=scenario.gamma).replace({key: one for key, one in options.items() if one is not None})


def _tidied(values: Floats, chain: Process) -> tuple[Floats, Floats]:
    """The values with ±inf for what overflowed and 0 for mere rounding, and the sizes of their terms."""
    values[np.abs(values) >= OVERFLOW / 2] *= np.inf
    sizes = term_sizes(chain, values)
    values[np.abs(values) < ROUNDING * sizes] = 0
    if chain.has_faint(values):
        unpaid = np.isfinite(values) & ~graph.reaching(chain, chain.reward != 0)
        values[unpaid] = sizes[unpaid] = 0
    return values + 0.0, sizes  # adding turns -0.0 into 0.0
