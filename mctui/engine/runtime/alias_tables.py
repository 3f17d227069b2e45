"""The model as the kernel draws from it: alias tables, which give any outcome in constant time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mctui.engine.kernel.layout import Dynamics
from mctui.engine.model import Floats, Ints, Model

SLOT = np.dtype([("keep", "u4"), ("alias", "u4"), ("next", "i4"), ("alias_next", "i4")])
_FULL = 2**32
_ROWS_AT_ONCE = 2**16


def make_dynamics(model: Model) -> Dynamics:
    slots = alias_slots(model.chance, model.first_outcome)
    slots["next"], slots["alias_next"] = model.next_state, model.next_state[slots["alias"]]
    noise = np.array(model.noise if model.noise.any() else [], float)
    return Dynamics(model.first_outcome.astype(np.uint32), slots, np.array(model.reward), noise)


def alias_slots(chances: Floats, bounds: Ints) -> NDArray[Any]:
    """Slots for rows of chances. A slot picked evenly from a row is kept, or swapped for its alias."""
    slots = np.zeros(len(chances), SLOT)
    for row in range(0, len(bounds) - 1, _ROWS_AT_ONCE):
        edges = bounds[row : row + _ROWS_AT_ONCE + 1]
        part = slice(edges[0], edges[-1])
        keep, alias = _share_out(_whole_weights(chances[part], edges - edges[0]))
        slots["keep"][part], slots["alias"][part] = keep, alias + edges[0]
    return slots


def _whole_weights(chances: Floats, edges: Ints) -> Ints:
    """Chances as integers that average exactly _FULL in each row."""
    starts, counts = edges[:-1], np.diff(edges)
    weights: Ints = np.rint(chances * np.repeat(counts * float(_FULL), counts)).astype(np.int64)
    largest = np.flatnonzero(weights == np.repeat(np.maximum.reduceat(weights, starts), counts))
    weights[largest[np.searchsorted(largest, starts)]] += counts * _FULL - np.add.reduceat(weights, starts)
    return weights


def _share_out(weights: Ints) -> tuple[Ints, Ints]:
    """Fill the light slots from the heavy ones, in order. Each row balances, so none fills another's."""
    keep, alias = np.minimum(weights, _FULL - 1), np.arange(len(weights))
    light, heavy = np.flatnonzero(weights < _FULL), np.flatnonzero(weights > _FULL)
    lacking = np.concatenate([[0], np.cumsum(_FULL - weights[light])])
    spare = np.cumsum(weights[heavy] - _FULL)
    alias[light] = heavy[np.searchsorted(spare, lacking[:-1], side="right")]
    # A heavy slot that gave more than it had to spare is topped up by the next one.
    overdrawn = lacking[np.searchsorted(lacking, spare)] - spare
    short = np.flatnonzero(overdrawn)
    keep[heavy[short]], alias[heavy[short]] = _FULL - overdrawn[short], heavy[short + 1]
    return keep, alias
