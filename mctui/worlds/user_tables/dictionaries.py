"""A Q table or a policy as a dictionary, by state or by pair."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mctui import schema
from mctui.engine.model import END, Floats
from mctui.errors import InputError, quoted, unknown_name, within
from mctui.notation import counted
from mctui.worlds.base import read_chance
from mctui.worlds.builder import total_chance
from mctui.worlds.user_tables.names import WorldNames, number_of, words_of
from mctui.worlds.user_tables.table import Entries, Kind, UserTable, matched

OTHER_STATES = "*"
NOT_ACTIONS = "Values of states do not say what to do. Give Q for each action, or an action for each state."
_OTHERS = -2  # in place of a state


def read_dictionary(table: Mapping[Any, Any], names: WorldNames, kind: Kind) -> UserTable:
    """`{state: row}`, with rows as `read_rows` takes them, or `{(state, action): number}`."""
    if not table:
        raise InputError("it is empty. Give a row for each state.")
    rows = {key: row.tolist() if hasattr(row, "tolist") else row for key, row in table.items()}
    are_numbers = all(row is None or isinstance(row, int | float) for row in rows.values())
    # In a grid, the key (2, 0) may be a cell with its action, or a state's number and an action with its Q.
    if are_numbers and not (
        all(number_of(row) is not None and not isinstance(row, float) for row in rows.values())
        and None not in map(names.state, rows)
    ):
        rows = _nested(rows, names) or rows

    keys = list(rows)
    states, notes, by_name = states_of(keys, names, rows)
    if None in states:
        raise names.unknown_state(keys[states.index(None)])
    if all(state == END for state in states):
        raise InputError(f"it has no state of this world, only ends such as {quoted(keys[0])}.")
    if ends := [key for key, state in zip(keys, states, strict=True) if state == END]:
        notes.append(
            f"Ignored {counted(len(ends), 'row')} for what is no state here, such as {quoted(ends[0])}."
        )
    found = [(state, rows[key]) for key, state in zip(keys, states, strict=True) if state is not None]
    return read_rows(found, names, kind, notes, by_name)


def read_written_policy(table: Mapping[str, Any], names: WorldNames) -> Floats:
    """A policy in a scenario file, where states and actions go only by name."""
    rows = []
    for key, row in table.items():
        if (state := _state(key, names)) is None:
            raise names.unknown_state(key)
        rows.append((state, row))
    return _RowReader(names, "policy", columns=[]).read(rows, []).policy


def read_rows(
    rows: Sequence[tuple[int, Any]], names: WorldNames, kind: Kind, notes: list[str], by_name: bool
) -> UserTable:
    """Each state has an action, a list of tied ones, `{action: number}`, or a number for each action."""
    return _RowReader(names, kind, names.columns(by_name), by_name).read(rows, notes)


def states_of(
    keys: Sequence[Any], names: WorldNames, rows: Mapping[Any, Any] | None = None
) -> tuple[list[int | None], list[str], bool]:
    """The state of each key, or None; what that assumes; and whether the keys are names and not numbers."""
    states = [_state(key, names) for key in keys]
    if None not in states or names.has_numbered_states:
        return states, [], True
    numbers = {number_of(key): key for key in keys if key != OTHER_STATES}
    if None in numbers:
        return states, [], True

    def is_unused(number: int) -> bool:
        row = (rows or {}).get(numbers.get(number), [0])
        return isinstance(row, list) and len(set(map(str, row))) == 1

    if not (found := names.rows(1 + max(number or 0 for number in numbers), is_unused)):
        return states, [], True
    by_number = [_OTHERS if key == OTHER_STATES else int(found[0][number_of(key)]) for key in keys]
    return [*by_number], [found[1]], False


def _state(key: object, names: WorldNames) -> int | None:
    state = names.state(key)
    return _OTHERS if state is None and key == OTHER_STATES else state


def _nested(by_pair: Mapping[Any, Any], names: WorldNames) -> dict[Any, Any] | None:
    """`{state: {action: number}}`, if every key is a state followed by an action."""
    nested: dict[Any, dict[Any, Any]] = defaultdict(dict)
    for key, value in by_pair.items():
        if isinstance(key, tuple) and len(key) == 2:
            state, action = key
        elif len(words := words_of(key)) > 1:
            splits = [
                (",".join(words[:at]), ",".join(words[at:])) for at in range(len(words) - 1, 0, -1)[:20]
            ]
            state, action = next((it for it in splits if names.action(it[1]) is not None), splits[0])
        else:
            return None
        if action in nested[state]:
            raise InputError(f"{quoted(key)} is given twice. Keep one.")
        nested[state][action] = value
    are_pairs = None not in states_of(list(nested), names)[0]
    return nested if are_pairs or any(names.state(key) is None for key in by_pair) else None


class _RowReader:
    def __init__(self, names: WorldNames, kind: Kind, columns: list[int], by_name: bool = True) -> None:
        self._names, self._kind, self._columns, self._by_name = names, kind, columns, by_name
        self._has_choices = self._has_numbers = self._used_columns = False

    def read(self, rows: Sequence[tuple[int, Any]], notes: list[str]) -> UserTable:
        model = self._names.model
        listed: list[tuple[int, int, float, bool]] = []
        is_listed, default = np.zeros(model.state_count, bool), dict[int, float]()
        for state, row in rows:
            if state == END or row is None or (isinstance(row, float) and math.isnan(row)):
                continue
            if state >= 0 and is_listed[state]:
                raise InputError(f"the state {model.states[state]} is given twice. Keep one.")
            try:
                numbers = self._numbers(row.tolist() if hasattr(row, "tolist") else row)
            except InputError:
                with within(f"in state {OTHER_STATES if state == _OTHERS else model.states[state]}"):
                    raise
            if state == _OTHERS:
                default = numbers
            else:
                is_listed[state] = True
                listed += [(state, action, value, not self._columns) for action, value in numbers.items()]

        others = np.flatnonzero(~is_listed)
        blocks = [np.column_stack(np.broadcast_arrays(others, *entry, False)) for entry in default.items()]
        state, action, value, is_strict = np.vstack([np.reshape(listed, (-1, 4)), *blocks]).T
        if self._has_choices and self._kind == "q":
            raise InputError("it gives actions and not their values, so it is a policy and no Q table.")
        if self._used_columns and not self._names.has_numbered_actions:
            notes = [*notes, f"Actions were taken by number, from 0: {self._names.listed(self._columns)}."]
        entries = Entries(state.astype(int), action.astype(int), value, is_strict > 0)
        return matched(model, entries, "policy" if self._has_choices else self._kind, notes)

    def _numbers(self, row: Any) -> dict[int, float]:
        """By action."""
        if isinstance(row, Mapping):
            numbers = {self._action(action): self._number(value) for action, value in row.items()}
            if len(numbers) < len(row):
                raise InputError("an action is given twice, typed in two ways. Keep one.")
            total = total_chance(numbers.values()) if not self._columns else 1
            return {action: number / total for action, number in numbers.items()}
        is_list = isinstance(row, list | tuple | set) and not self._is_one_action(row)
        if is_list and self._has_a_number_for_each(row):
            self._used_columns = True
            pairs = zip(self._columns, row, strict=True)
            return {action: self._number(value) for action, value in pairs if action >= 0}
        if is_list and not row:
            raise InputError("the list is empty. Name at least one action.")
        if is_list and any(isinstance(it, float) and not it.is_integer() for it in row):
            raise InputError(
                f"it has {counted(len(row), 'number')}, for {counted(len(self._columns), 'action')}."
            )
        if isinstance(row, float) and not row.is_integer():
            raise InputError(f"{quoted(row)} is no action. {NOT_ACTIONS}")
        self._has_choices = True
        actions = [self._action(choice) for choice in (row if is_list else [row])]
        return (
            {
                action: int(count) / len(actions)
                for action, count in zip(*np.unique(actions, return_counts=True), strict=True)
            }
            if is_list
            else {actions[0]: 1.0}
        )

    def _is_one_action(self, row: Any) -> bool:
        """As the racetrack's `(1, -1)`."""
        return len(row) > 1 and not isinstance(row, set) and self._names.action(row) is not None

    def _has_a_number_for_each(self, row: Any) -> bool:
        is_full = len(row) == len(self._columns) and not isinstance(row, set)
        return is_full and all(value is None or isinstance(value, int | float) for value in row)

    def _number(self, value: object) -> float:
        if not self._columns:
            return read_chance(value)
        found = (
            math.nan
            if value is None
            else float(value)
            if isinstance(value, bool)
            else schema.parse_number(value)
        )
        return schema.number(value, "a value") if found is None else found

    def _action(self, key: object) -> int:
        key = int(key) if isinstance(key, bool) and self._columns and self._names.action(key) is None else key
        action = self._names.action(key)
        if action is None or not self._by_name:
            number = number_of(key)
            if number is not None and number < len(self._columns) and self._columns[number] >= 0:
                action, self._used_columns = self._columns[number], True
        if action is None:
            raise unknown_name("action", schema.name_of(key), self._names.model.actions)
        return action
