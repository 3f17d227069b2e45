"""The first sweeps of value iteration, or of iterative policy evaluation. Sutton and Barto, 4.1 and 4.4.

V ← 0
in each sweep, for all states at once:
    Q(s, a) ← the expected reward + γ × the expected V of the next state
    V(s) ← the highest Q(s, a), or its average under the policy
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mctui import schema
from mctui.engine.method import Method
from mctui.engine.model import Floats
from mctui.engine.scenario import Scenario
from mctui.engine.solver.solution import Solution
from mctui.errors import InputError

MOST_SWEEPS = 1_000_000
MOST_BACKUPS = 10**10  # sweeps × outcomes: about a minute
_KEPT_SWEEPS = 8


@dataclass(frozen=True, eq=False, repr=False)
class Sweeps(Solution):
    """V after the last sweep, with the Q from which that sweep took it."""

    latest: dict[int, Floats]  # V after each of the last few sweeps, by the sweep's number
    before: Solution  # holds V as the last sweep found it

    @cached_property
    def _q_and_terms(self) -> tuple[Floats, Floats]:
        return self.before._q_and_terms


def sweep(scenario: Scenario, question: Method, sweeps: object) -> Sweeps:
    """Synchronous sweeps from 0. `question` gives gamma, epsilon and, for evaluation, the policy."""
    model, gamma, epsilon = scenario.model, question.gamma, question.epsilon
    count = schema.whole_number(sweeps, "sweeps", 1, MOST_SWEEPS)
    if count > (most := MOST_BACKUPS // len(model.chance)):
        raise InputError(
            f"this world allows at most {most:,} sweeps. Leave out --sweeps for the exact values."
        )
    fixed = None if question.is_control else scenario.fixed_policy(question.policy)
    taken = np.zeros(model.pair_count, bool) if fixed is None else fixed > 0
    zeros = np.zeros(model.state_count)
    now = before = Solution(model, gamma, zeros, taken, zeros)
    latest, has_settled = {0: zeros}, False
    for number in range(1, count + 1):
        if not has_settled:
            q, terms = now._q_and_terms
            greedy = model.by_state(np.maximum, q) if fixed is None else model.by_state(np.add, fixed * q)
            v = (1 - epsilon) * greedy + epsilon * model.by_state(np.add, model.uniform_policy * q)
            before, now = now, replace(now, v_array=v, term_sizes=model.by_state(np.maximum, terms))
            has_settled = np.array_equal(v, before.v_array)
        latest[number] = now.v_array
        latest.pop(number - _KEPT_SWEEPS, None)
    return Sweeps(model, gamma, now.v_array, taken, now.term_sizes, latest, before)
