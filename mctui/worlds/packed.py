"""A table of outcomes packed into columns of numbers, for imported models that may have millions of rows.

It stands in a scenario's document under `packed`, in place of `states`, and so also in its saved runs.
"""

import base64
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mctui import limits, schema
from mctui.engine.model import END, Ints, Model
from mctui.errors import CONTROL, InputError
from mctui.worlds.builder import OutcomeColumns, check_state_count, model_from_columns

_TYPES = {"state": "<i4", "action": "<i4", "to": "<i4", "chance": "<f8", "reward": "<f8"}


class PackedTable(msgspec.Struct, forbid_unknown_fields=True):
    """Each column is base64 of little-endian numbers, with a row for each outcome, in any order."""

    states: list[str]  # those that have actions
    ends: list[str]  # the names of places where episodes end. The first is "".
    actions: list[str]
    state: bytes
    action: bytes
    to: bytes  # an index into `states + ends`
    chance: bytes
    reward: bytes


def pack(
    states: Sequence[str], ends: Sequence[str], actions: Sequence[str], **columns: ArrayLike
) -> dict[str, Any]:
    """The document of a `PackedTable`. `to` may point at `len(states)` for an end without a name."""
    encoded = {
        name: base64.b64encode(np.asarray(columns[name], dtype).tobytes()).decode()
        for name, dtype in _TYPES.items()
    }
    return {"states": list(states), "ends": ["", *ends], "actions": list(actions), **encoded}


def unpack(table: PackedTable, start: Sequence[tuple[int, float]]) -> Model:
    """The model. `start` gives each first state, or END, with its chance."""
    count = len(table.states)
    check_state_count(count)
    state, action, to, chance, reward = _checked_columns(table)

    # Pairs are ordered by state, and within a state as its actions first appear.
    _, first_row, row_pair = np.unique(state.astype(np.int64) * len(table.actions) + action, True, True)
    pair_order = np.lexsort((first_row, state[first_row]))
    first_row, row_pair = first_row[pair_order], np.argsort(pair_order)[row_pair]
    rows = np.argsort(row_pair, kind="stable")
    rows = rows[chance[rows] > 0]

    actions, pair_action = _renumbered(table.actions, action[first_row])
    labels, label = _renumbered(table.ends, np.append(0, np.maximum(to[rows] - count, 0)))
    firsts, shares = np.array([state for state, _ in start]), np.array([share for _, share in start])
    firsts, shares = firsts[shares > 0], shares[shares > 0]
    nothing = np.zeros(len(firsts), np.int32)
    columns = OutcomeColumns(
        pair=np.append(row_pair[rows], nothing + len(first_row)),
        chance=np.append(chance[rows], shares),
        next_state=np.append(np.where(to < count, to, END)[rows], firsts),
        reward=np.append(reward[rows], nothing),
        noise=np.zeros(len(rows) + len(firsts)),
        label=np.append(label[1:], nothing),
    )
    first_pair = np.append(0, np.cumsum(np.bincount(state[first_row])))
    return model_from_columns(table.states, actions, labels, first_pair, pair_action, columns)


def _renumbered(names: list[str], codes: Ints) -> tuple[list[str], Ints]:
    """Only the names that are used, in the order of their first use, and the codes to match."""
    first_use = np.full(len(names), len(codes))
    np.minimum.at(first_use, codes, np.arange(len(codes)))
    order = np.argsort(first_use, kind="stable")
    used = order[: np.count_nonzero(first_use < len(codes))]
    return [names[code] for code in used.tolist()], np.argsort(order)[codes]


def _checked_columns(table: PackedTable) -> list[NDArray[Any]]:
    """A saved run may be damaged, and the kernel checks no index."""
    damaged = InputError("the packed table is damaged. Import the model again.")
    rows = len(table.chance) // 8
    if any(len(getattr(table, name)) != rows * np.dtype(it).itemsize for name, it in _TYPES.items()):
        raise damaged
    columns = [np.frombuffer(getattr(table, name), dtype) for name, dtype in _TYPES.items()]
    states, ends, actions = map(len, (table.states, table.ends, table.actions))
    ranges = [
        (0, states - 1),
        (0, actions - 1),
        (0, states + ends - 1),
        (0, 2),
        (-limits.REWARD, limits.REWARD),
    ]
    if not (
        rows
        and all(low <= it.min() and it.max() <= high for it, (low, high) in zip(columns, ranges, strict=True))
        and np.bincount(columns[0], minlength=states).all()
        and table.ends[:1] == [""]
    ):
        raise damaged
    for names in (table.states, table.ends[1:], table.actions):
        if len(set(names)) < len(names):
            raise damaged
        if (
            CONTROL.search("".join(names))
            or "" in names
            or max(map(len, names), default=0) > limits.NAME_LENGTH
        ):
            for name in names:
                schema.name(name, "the name")
    return columns
