"""What a method converges to, and how near an agent has come."""

import math
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

import numpy as np

from mctui.engine.estimates import Estimates
from mctui.engine.method import Method
from mctui.engine.model import Floats, Mask
from mctui.engine.rounding import NOISE
from mctui.engine.scenario import Scenario
from mctui.engine.solver import graph, solution
from mctui.engine.solver.process import process_of
from mctui.engine.solver.solution import Solution
from mctui.engine.solver.start_value import start_value

_REMEMBERED_POLICIES = 4096


@dataclass(frozen=True, eq=False)
class Assessment:
    values: Solution  # what the method converges to
    policy_value: float
    optimal_value: float
    rms_error: float  # of Q, over pairs with an estimate and a finite exact value; NaN if there are none
    right: Mask  # by state: it has had a return, and all its chosen actions are best
    judged: Mask  # by state: its exact value is finite, so that some actions are better than others

    @property
    def falls_short(self) -> bool:
        """Whether the policy is worth clearly less than the optimum, from the start."""
        best = self.optimal_value
        return math.isfinite(best) and not self.policy_value >= best - 0.01 * abs(best) - 1e-300


class Truth:
    """The exact answers for one scenario and method. Each is worked out when first asked for."""

    def __init__(self, scenario: Scenario, method: Method) -> None:
        self.scenario, self.model, self.method = scenario, scenario.model, method
        self._epsilon = method.lasting_epsilon if method.learns_exploration else 0.0
        self._softmax = method.learns_exploration and method.temperature is not None
        self._policy_values: dict[bytes, float] = {}

    @property
    def name(self) -> str:
        return values_name(self.method)

    @cached_property
    def optimal(self) -> Solution:
        return solution.optimal(self.model, self.method.gamma)

    @cached_property
    def _settled(self) -> Solution:
        """What every method but lasting softmax converges to, whatever the estimates."""
        method = self.method
        if method.is_control and not self._epsilon:
            return self.optimal
        return solution.solve(self.scenario, gamma=method.gamma, policy=method.policy, epsilon=self._epsilon)

    def values(self, estimates: Estimates) -> Solution:
        if self._softmax:
            return solution.evaluate(self.model, self.method.gamma, estimates.valued_policy)
        return self._settled

    def policy_value(self, estimates: Estimates) -> float:
        """The exact value of the reported policy, from the scenario's start."""
        policy = estimates.reported_policy
        key = blake2b(policy.tobytes(), digest_size=16).digest()
        value = self._policy_values.get(key)
        if value is None:
            if len(self._policy_values) >= _REMEMBERED_POLICIES:
                self._policy_values.clear()
            value = start_value(self.model, self.method.gamma, policy)
            self._policy_values[key] = value
        return value

    def assess(self, estimates: Estimates) -> Assessment:
        values = self.values(estimates)
        goal = values if self.method.is_control else self.optimal
        return Assessment(
            values=values,
            policy_value=self.policy_value(estimates),
            optimal_value=self.optimal.start_value,
            rms_error=float(rms_error(estimates.shown_q, values.q_array)),
            right=self._right(estimates, goal),
            judged=np.isfinite(goal.v_array),
        )

    def is_optimal(self, estimates: Estimates) -> bool:
        """Whether every state that has a finite value is right, and there is such a state."""
        goal = self.values(estimates) if self.method.is_control else self.optimal
        judged = np.isfinite(goal.v_array)
        return bool(judged.any() and self._right(estimates, goal)[judged].all())

    def _right(self, estimates: Estimates, goal: Solution) -> Mask:
        model = self.model
        wrong = model.by_state(np.logical_or, estimates.chosen & ~goal.best)
        right: Mask = (estimates.visits > 0) & ~wrong & np.isfinite(goal.v_array)
        if self.method.gamma == 1 and not self.method.learns_exploration:
            # Where waiting is free it ties with going on, yet a policy that always waits earns nothing.
            chain = process_of(model, 1.0).under(estimates.reported_policy)
            right &= graph.reaching(chain, (chain.ending > 0) | ~right | (goal.v_array == 0))
        return right


def values_name(method: Method) -> str:
    """What a method converges to, in words that fit before "values"."""
    soft = method.learns_exploration
    if not method.is_control:
        return f"{'ε-soft ' * soft}{method.policy} policy"
    if not soft:
        return "optimal"
    return "best ε-soft" if method.temperature is None else "current softmax policy"


def rms_error(estimated: Floats, exact: Floats) -> Floats:
    """Along the last axis, over the pairs where both values are finite. NaN if there are none."""
    errors = estimated - exact
    is_known = np.isfinite(errors)
    errors[~is_known | (np.abs(errors) < NOISE * np.abs(exact))] = 0
    with np.errstate(invalid="ignore"):
        rms: Floats = np.sqrt(np.square(errors).sum(axis=-1) / is_known.sum(axis=-1))
    return rms
