"""A Q table or a policy as an array, in which states and actions are numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mctui.engine.model import Ints
from mctui.errors import InputError, quoted
from mctui.worlds.grid import GridLayout
from mctui.worlds.user_tables.dictionaries import NOT_ACTIONS, read_rows
from mctui.worlds.user_tables.names import WorldNames
from mctui.worlds.user_tables.table import Entries, Kind, UserTable, matched

# The states that an array has, its part for each of them, what was assumed, and whether rows go by name.
_ByState = tuple[Ints, NDArray[Any], list[str], bool]


def read_array(array: NDArray[Any], names: WorldNames, kind: Kind) -> UserTable:
    """It holds a number for each state and action, or an action for each state."""
    width = len(names.columns())
    found = _by_state(array, names, (width,)) if array.dtype.kind in "biuf" else None
    if found is None and array.ndim == 2 and array.dtype.kind in "biuf":
        found = _by_state(array.T, names, (width,))
        found = found and (*found[:2], [*found[2], "The array was taken as actions by states."], found[3])
    if found is None and not (found := _by_state(array, names, ()) or _by_state(array.squeeze(), names, ())):
        raise InputError(
            f"the array has the shape {array.shape}. Give it {names.shape_wanted()}; "
            "or, for a policy, one action for each state."
        )
    states, cells, notes, by_name = found
    if cells.ndim == 1:
        if cells.dtype.kind == "f" and (np.nan_to_num(cells) % 1 != 0).any():
            raise InputError(
                f"it has one number for each state, such as {quoted(cells[0].item())}. {NOT_ACTIONS}"
            )
        return read_rows(list(zip(states.tolist(), cells.tolist(), strict=True)), names, kind, notes, by_name)

    columns = np.array(names.columns(by_name))
    if not names.has_numbered_actions:
        notes.append(f"Its columns were taken as {names.listed(columns.tolist())}.")
    used = columns >= 0
    state, action = (axis.ravel() for axis in np.meshgrid(states, columns[used], indexing="ij"))
    values = cells[:, used].astype(float)
    if cells.dtype.kind == "b":  # it marks the chosen actions
        values, kind = values / np.maximum(values.sum(axis=1, keepdims=True), 1), "policy"
    return matched(
        names.model, Entries(state, action, values.ravel(), np.zeros(len(state), bool)), kind, notes
    )


def _by_state(array: NDArray[Any], names: WorldNames, last: tuple[int, ...]) -> _ByState | None:
    """None unless the array's shape is that of the states, followed by `last`."""
    shape = array.shape[: array.ndim - len(last)]
    if not shape or array.shape != (*shape, *last):
        return None
    if len(shape) == 1:
        rows = names.rows(len(array), lambda row: bool(last) and len(set(array[row].tolist())) == 1)
        if rows is None or len(rows[0]) != len(array):
            return None
        states, note = rows
        return states[states >= 0], array[states >= 0], [note] * bool(note), False

    parts = names.parts
    if parts is None or parts.shape[1] != len(shape):
        return None
    if isinstance(names.layout, GridLayout) and shape != names.layout.marks.shape:
        return None
    # Each axis is indexed by that part of the state, or else begins at the part's lowest value.
    lowest, highest = parts.min(axis=0), parts.max(axis=0)
    first = np.where((highest < shape) & (lowest >= 0), 0, lowest)
    if ((first != 0) & (highest - lowest + 1 != shape)).any() or (highest - first >= shape).any():
        return None
    index = ", ".join(map(str, (parts[0] - first).tolist()))
    note = f"The array was indexed by the parts of a state: [{index}] is {names.model.states[0]}."
    return np.arange(len(parts)), array[tuple((parts - first).T)], [note], True
