"""Where a policy leads when nothing goes wrong."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from mctui.engine.model import END, Floats, Mask, Model


class RouteStep(NamedTuple):
    state: int
    pair: int
    outcome: int


def follow(
    model: Model, policy: Floats | Mask, state: int, outcome_of: Callable[[int], int | None]
) -> Iterator[RouteStep]:
    """Takes the likeliest action, until the end, a state seen before, or one with no action or outcome."""
    seen = set()
    while state != END and state not in seen:
        seen.add(state)
        pairs = model.pairs_of(state)
        pair = pairs[int(policy[pairs.start : pairs.stop].argmax())]
        if not policy[pair] or (outcome := outcome_of(pair)) is None:
            return
        yield RouteStep(state, pair, outcome)
        state = int(model.next_state[outcome])


def usual_outcome(model: Model, pair: int) -> int | None:
    """The outcome that is more likely than all others together, if there is one."""
    outcomes = range(model.first_outcome[pair], model.first_outcome[pair + 1])
    return next((outcome for outcome in outcomes if model.chance[outcome] > 0.5 + 1e-9), None)
