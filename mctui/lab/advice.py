"""Why a run falls short, and the options that would help. The lab and the command line both say it."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mctui.engine.estimates import Estimates
from mctui.notation import brief, counted

if TYPE_CHECKING:
    from mctui.engine.solver.assessment import Assessment

_ENOUGH_EPISODES = 50
_ENOUGH_RETURNS = 30


class Advice(NamedTuple):
    problem: str
    cure: str  # follows "try"
    options: dict[str, object]  # that apply the cure, if any do


def advice(tables: Estimates, episodes: int, cut: int, exact: "Assessment | None") -> Advice | None:
    """A known trouble that the tables show. Some are seen only beside the exact values."""
    if episodes < _ENOUGH_EPISODES:
        return None
    found = _starved(tables) or _often_cut(tables, min(1, cut / episodes), exact)
    if exact is not None and tables.method.is_control:
        found = found or _held_down(tables, exact) or _stale(tables, exact)
    return found


def by_rounds(problem: str) -> Advice:
    return Advice(problem, "learning in rounds", {"improve": "round"})


def _starved(tables: Estimates) -> Advice | None:
    method = tables.method
    explores = method.starts != "scenario" or method.epsilon or method.temperature or method.by_rounds
    if explores or not method.is_control:
        return None
    busy = tables.model.by_pair(tables.visits >= _ENOUGH_RETURNS)
    if not (starved := int(np.count_nonzero(busy & (tables.n_array == 0)))):
        return None
    problem = f"The agent does not explore, so it has never tried {counted(starved, 'action')}"
    return Advice(problem, "ε 0.1", {"epsilon": 0.1})


def _often_cut(tables: Estimates, share: float, exact: "Assessment | None") -> Advice | None:
    method = tables.method
    if share < 0.25:
        return None
    problem = f"{share:.0%} of episodes were cut"
    if method.max_steps is not None and method.gamma**method.max_steps > 0.001:
        return Advice(
            f"{problem} at {method.max_steps:,} steps", "the default step limit", {"max_steps": None}
        )
    # Under a discount a cut does no harm, and in a world with no end every episode is cut.
    if method.gamma < 1 and not (exact and method.is_control and exact.falls_short):
        return None
    if exact and not math.isfinite(exact.values.start_value):
        return Advice(f"{problem}, and their returns grow without limit", "γ 0.99", {"gamma": 0.99})
    if method.is_control and not method.by_rounds:
        return by_rounds(f"{problem}, because the policy goes in circles") if method.gamma == 1 else None
    return None if method.gamma < 1 else Advice(f"{problem} before they ended", "a larger max_steps", {})


def _held_down(tables: Estimates, exact: "Assessment") -> Advice | None:
    method, soft, best = tables.method, exact.values.start_value, exact.optimal_value
    if not method.learns_exploration or not math.isfinite(best - soft) or best - soft <= 0.02 * abs(best):
        return None
    problem = f"Exploring lowers the value of the start from {brief(best, 3)} to {brief(soft, 3)}"
    return Advice(problem, "exploring less over time", {"decay": 1000, "min_epsilon": 0})


def _stale(tables: Estimates, exact: "Assessment") -> Advice | None:
    """Old returns from worse policies show as estimates that lie low together, while arrows stay wrong."""
    method, exact_q = tables.method, exact.values.q_array
    if method.step_size != "mean" or method.off_policy or method.by_rounds or exact.right[exact.judged].all():
        return None
    with np.errstate(invalid="ignore"):
        errors = tables.q_array - exact_q
        errors = errors[(tables.n_array >= _ENOUGH_RETURNS) & (np.abs(errors) > 1e-9 * np.abs(exact_q))]
    if len(errors) < 10 or np.mean(errors < 0) < 0.9:
        return None
    return by_rounds("Old returns from worse policies keep Q too low")
