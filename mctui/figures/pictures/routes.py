"""Where a policy leads when nothing goes wrong."""

from collections.abc import Callable
from typing import NamedTuple

from mctui.engine.model import END, Floats, Model


class RouteStep(NamedTuple):
    state: int
    pair: int
    outcome: int


def follow(
    model: Model, policy: Floats, state: int, outcome_of: Callable[[int], int | None]
) -> list[RouteStep]:
    """Takes the likeliest action, until the end, a state seen before, or one with no action or outcome."""
    steps: dict[int, RouteStep] = {}
    while state != END and state not in steps:
        pair = max(model.pairs_of(state), key=policy.__getitem__)
        if not policy[pair] or (outcome := outcome_of(pair)) is None:
            break
        steps[state] = RouteStep(state, pair, outcome)
        state = int(model.next_state[outcome])
    return list(steps.values())


def usual_outcome(model: Model, pair: int) -> int | None:
    """The outcome that is more likely than all others together, if there is one."""
    outcomes = range(model.first_outcome[pair], model.first_outcome[pair + 1])
    return next((outcome for outcome in outcomes if model.chance[outcome] > 0.5 + 1e-9), None)
