"""What the importers of models with numbered states and actions share."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mctui import schema
from mctui.engine.model import Floats, Ints
from mctui.worlds.packed import pack


def numbered_document(
    about: str,
    count: int,
    state: Ints,
    action: Ints,
    to: Ints,
    chance: Floats,
    reward: Floats,
    keys: Mapping[str, Any],
) -> dict[str, Any]:
    """A table scenario from a row for each outcome. `keys` may give `terminal`, and a scenario's own keys.

    A state without rows is an end. So is a terminal one, whatever rows it has.
    """
    keys = dict(keys)
    terminal = keys.pop("terminal", [])
    is_end = np.bincount(state, minlength=count) == 0
    for given in terminal if isinstance(terminal, list) else [terminal]:
        is_end[schema.whole_number(given, "a terminal state", 0, count - 1)] = True
    # These formats often mark an end as a state that leads only to itself, and pays nothing. It stays a
    # state, as the user's tables have a row for it, but its actions end the episode.
    is_absorbing = np.bincount(state[((to != state) | (reward != 0)) & (chance > 0)], minlength=count) == 0

    states, ends = np.flatnonzero(~is_end), np.flatnonzero(is_end)
    place = np.empty(count, int)
    place[states], place[ends] = np.arange(len(states)), len(states) + 1 + np.arange(len(ends))
    rows = np.lexsort((action, state))
    rows = rows[~is_end[state[rows]]]
    actions, action = np.unique(action, return_inverse=True)
    packed = pack(
        *([str(number) for number in numbers.tolist()] for numbers in (states, ends, actions)),
        state=place[state[rows]],
        action=action[rows],
        to=np.where(is_absorbing[state], len(states), place[to])[rows],
        chance=chance[rows],
        reward=reward[rows],
    )
    start = keys.get("start")
    if isinstance(start, list) and len(start) == count and any(isinstance(it, float) for it in start):
        keys["start"] = {str(number): share for number, share in enumerate(start) if share}
    if start is None and len(states):
        about += f" Episodes start in state {states[0]}."
    return {"about": about, **keys, "packed": packed}
