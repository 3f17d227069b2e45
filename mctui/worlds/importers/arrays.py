"""A model as two arrays: P, the chances by action, state and next state, and R, the rewards."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mctui import limits, schema
from mctui.engine.model import Floats, Ints
from mctui.errors import InputError, quoted, unknown
from mctui.worlds.builder import CHANCE_SLACK, check_state_count
from mctui.worlds.importers.numbered import numbered_document

_ROLES = {
    **dict.fromkeys(["p", "t", "transitions", "transition", "probabilities"], "P"),
    **dict.fromkeys(["r", "rewards", "reward"], "R"),
    **dict.fromkeys(["gamma", "discount"], "gamma"),
    **{key: key for key in ("start", "terminal", "title")},
}


def has_arrays(data: Mapping[Any, Any]) -> bool:
    """Whether a key names P or R, and holds more than a state of Gymnasium's `P` with that name would."""
    roles = {_ROLES.get(key): value for key, value in schema.keyed(data).items()}
    return {"P", "R"} <= roles.keys() and not isinstance(roles["P"], Mapping)


def read_arrays(data: Mapping[Any, Any]) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for key, value in schema.keyed(data).items():
        if key not in _ROLES:
            raise unknown("key", key, ["P", "R", "gamma", "start", "terminal", "title"])
        given[_ROLES[key]] = value
    chances, rewards = _numbers(given.pop("P"), "P"), _numbers(given.pop("R"), "R")
    keys = {key: value.tolist() if hasattr(value, "tolist") else value for key, value in given.items()}

    if len(chances.shape) != 3 or 0 in chances.shape or chances.shape[2] not in chances.shape[:2]:
        raise InputError(
            f"P has the shape {chances.shape}. Give it by action, state and next state: (A, S, S)."
        )
    is_state_first = chances.shape[1] != chances.shape[2]
    count, actions = chances.shape[2], chances.shape[is_state_first]
    check_state_count(count)
    keys |= {key: _states_in(keys[key], key, count) for key in keys.keys() & {"start", "terminal"}}
    *place, chance = _cells(chances)
    action, state, to = (place[1], place[0], place[2]) if is_state_first else place
    for row in np.flatnonzero(~((chance >= 0) & (chance <= 1 + CHANCE_SLACK)))[:1]:
        where = ", ".join(str(axis[row]) for axis in place)
        raise InputError(f"P[{where}] is {chance[row]:g}. A chance must be from 0 to 1.")

    if rewards.shape == chances.shape:
        reward = _at(rewards, place)
    elif rewards.shape in ((count, actions), (actions, count), (count,)):
        by_pair = rewards.shape == (count, actions)
        reward = _at(rewards, [state, action] if by_pair else [action, state][-len(rewards.shape) :])
    else:
        raise InputError(
            f"R has the shape {rewards.shape}. Give it by state and action, ({count}, {actions}), "
            f"or in the shape of P, {chances.shape}."
        )
    for row in np.flatnonzero((reward != -np.inf) & ~(np.abs(reward) <= limits.REWARD))[:1]:
        schema.number(reward[row].item(), f"in R, the reward for state {state[row]} and action {action[row]}")

    # A reward of -inf is the usual way to say that a state lacks an action.
    pair = state * actions + action
    kept = ~np.isin(pair, pair[reward == -np.inf])
    order = "state, action" if is_state_first else "action, state"
    about = f"Imported from arrays, with P by {order} and next state."
    return numbered_document(
        about, count, state[kept], action[kept], to[kept], chance[kept], reward[kept], keys
    )


def _states_in(given: Any, key: str, count: int) -> Any:
    """A mask, with a 0 or 1 for each state, becomes the states that it marks. 3.0 becomes 3."""
    listed = given if isinstance(given, list) else [given]
    if len(listed) == count > 1 and all(it in (0, 1) for it in listed):
        if key == "start" and count == 2 and sum(listed) == 1 and type(listed[0]) is int:
            raise InputError(
                f"start: {listed} could be two states or their chances. Write chances as 1.0, 0.0."
            )
        return [state for state, is_marked in enumerate(listed) if is_marked]
    if listed and all(isinstance(it, float) and it.is_integer() for it in listed):
        return list(map(int, listed))
    return given


def _numbers(given: Any, name: str) -> Any:
    """An array, or SciPy's sparse one where it is given as a sparse matrix for each action."""
    try:
        parts = list(given) if isinstance(given, list | tuple) or getattr(given, "dtype", "") == "O" else []
        if parts and all(hasattr(part, "tocoo") for part in parts):
            return _SparseStack(parts)
        array: NDArray[Any] = np.asarray(given)
        return array.astype(float, casting="unsafe" if array.dtype.kind in "OU" else "same_kind", copy=False)
    except (ValueError, TypeError, OverflowError):
        raise InputError(
            f"{name} must hold only numbers, in rows of equal length, not {quoted(given)}."
        ) from None


class _SparseStack:
    def __init__(self, matrices: list[Any]) -> None:
        from scipy.sparse import csr_array, vstack

        if len({matrix.shape for matrix in matrices}) > 1:
            raise ValueError
        self.shape = (len(matrices), *matrices[0].shape)
        self.rows = csr_array(vstack(matrices), dtype=float)


def _cells(array: Any) -> list[Any]:
    """The three indices and the value of each cell that is not 0."""
    if isinstance(array, _SparseStack):
        cells = array.rows.tocoo()
        kept = cells.data != 0
        return [*np.divmod(cells.row[kept].astype(int), array.shape[1]), cells.col[kept], cells.data[kept]]
    limits.at_most(int(np.count_nonzero(array)), limits.OUTCOMES, "outcomes")
    place = np.nonzero(array)
    return [*place, array[place]]


def _at(array: Any, place: list[Ints]) -> Floats:
    if isinstance(array, _SparseStack):
        return np.asarray(array.rows[place[0] * array.shape[1] + place[1], place[2]], float)
    return np.asarray(array[tuple(place)], float)
