"""Things that the lab can run until. They are checked when the policy changes or a new pair is tried."""

from collections.abc import Callable
from typing import NamedTuple

from mctui.engine.estimates import Estimates
from mctui.engine.learner import Learner
from mctui.errors import InputError


class Goal(NamedTuple):
    description: str
    reached: Callable[[Estimates, Estimates], bool]  # from the tables before and after an episode


GoalMaker = Callable[[Learner], Goal]


def flip(learner: Learner, state: int | None = None) -> Goal:
    """A state that has had a return changes its greedy actions."""
    model = learner.model
    _require_control(learner)
    if (model.action_counts.max() if state is None else model.action_counts[state]) == 1:
        raise InputError("There is only one action to take, so the policy cannot flip.")
    where = slice(None) if state is None else slice(model.first_pair[state], model.first_pair[state + 1])
    description = "the policy flips" if state is None else f"the policy flips in {model.state_words(state)}"
    return Goal(description, lambda before, after: bool(after.flips_since(before)[where].any()))


def all_tried(learner: Learner) -> Goal:
    return Goal("every pair has been tried", lambda _, after: bool(after.n_array.all()))


def optimal(learner: Learner) -> Goal:
    from mctui.engine.solver.assessment import Truth

    _require_control(learner)
    truth = Truth(learner.scenario, learner.method)
    description = "the policy is " + (
        "the best for its exploration" if learner.method.learns_exploration else "optimal"
    )
    return Goal(description, lambda _, after: truth.is_optimal(after))


def _require_control(learner: Learner) -> None:
    if not learner.method.is_control:
        raise InputError(
            "The policy is fixed, so it will never change. Set policy to greedy in the settings."
        )
