"""A Q table or a policy as a sheet. Its header may say anything, so the cells show what each column holds."""

import math
import re
from collections import Counter
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from mctui.errors import InputError, quoted
from mctui.formats.cells import cell_numbers, cell_text, is_no_value
from mctui.formats.sheets import Header, Sheet, cells_of, lines_of, read_all_columns, spelling
from mctui.worlds.grid import GridLayout
from mctui.worlds.user_tables.dictionaries import states_of
from mctui.worlds.user_tables.names import WorldNames, number_of
from mctui.worlds.user_tables.table import Kind

_STATE_HEADINGS = ("state", "s", "obs", "observation", "st")
_ACTION_HEADINGS = ("action", "a", "act", "at", "move", "bestaction", "policy", "pi", "π")
_ROW_HEADINGS, _COLUMN_HEADINGS = ("row", "staterow"), ("col", "column", "statecol", "statecolumn")
_INDEX_HEADINGS = ("", "unnamed0", "index")
_VALUE_HEADINGS: dict[str, Kind] = {
    **dict.fromkeys(["q", "qvalue", "qval", "q(s,a)", "value"], "q"),
    **dict.fromkeys(["p", "prob", "probability", "chance", "pi", "π", "pi(a|s)", "policy"], "policy"),
}
_BEFORE_ACTION = re.compile(
    r"(?:q[\s_]*(?:[(\[]\s*s\s*,)?|p(?:rob)?)?[\s_(\[]*(?:action|act|a(?![a-z]))?[\s_=]*", re.I
)
_NUMBER = re.compile(r"[+\-−–(]?\s?(?:[.,]?\d[\d.,/' ]*(?:e[+-]?\d+)?[%)-]?|nan|inf)", re.IGNORECASE)
_OUTER_BARS = re.compile(r"^\||\|[ \r]*$", re.MULTILINE)  # of a Markdown table
_SAMPLED_LINES, _MOST_STATE_PARTS = 200, 4
_NO_TABLE = (
    "its columns cannot be matched with this world. Give the columns state, action and q; or state and "
    "action, for a policy; or state and then one for each action."
)


class SheetTable(NamedTuple):
    data: Any  # a dictionary or an array
    kind: Kind
    notes: list[str]


def read_table_sheet(text: str, names: WorldNames, wanted: Kind) -> SheetTable:
    text = _OUTER_BARS.sub("", text)
    header = _find_header(text, names)
    columns = _Columns(read_all_columns(text, header), header.headings, names)
    for states in columns.possible_state_columns():
        if found := columns.table_by(states, wanted):
            return found._replace(notes=columns.assumed_order(states) + found.notes)
    return columns.as_array()


def _find_header(text: str, names: WorldNames) -> Header:
    """Where the rows begin. Without a header, all headings are empty."""
    lines = list(islice(lines_of(text, len(text)), _SAMPLED_LINES))

    def width_with(separator: str) -> tuple[bool, int]:
        widths = Counter(
            len(cells_of(line.strip("\r\n" + " " * (separator == " ")), separator))
            for line in lines
            if line.strip()
        )
        width, count = max(widths.items(), key=lambda it: it[::-1])
        return width > 1 and 2 * count >= widths.total(), width

    separator = next((mark for mark in "\t;|, " if width_with(mark)[0]), ",")
    width = width_with(separator)[1]
    rows = [[cell_text(cell) for cell in cells_of(line.rstrip(" \r\n"), separator)] for line in lines]
    # Titles, comments and empty rows fill one cell at most.
    full = [
        at
        for at, row in enumerate(rows)
        if len(row) <= width and sum(map(bool, row)) >= max(1, min(2, width)) and not row[0].startswith("#")
    ]
    full = [at for at in full if len(rows[at]) >= width - 1 and not re.fullmatch(r"[-:]*", "".join(rows[at]))]
    if not full:
        raise InputError(_NO_TABLE)
    headings, first = [""] * width, full[0]
    while full and _is_header(rows[full[0]], [rows[at] for at in full[1:] or full], names):
        first = full.pop(0) + 1
        # pandas prints no heading over its index.
        headings = [""] * (width - len(rows[first - 1])) + rows[first - 1]
    return Header(separator, {}, headings, first, sum(map(len, lines[:first])))


def _is_header(row: list[str], below: list[list[str]], names: WorldNames) -> bool:
    numbers = [cell for cell in row if _is_number(cell)]
    if not numbers:
        are_actions = [names.action(cells[-1]) is not None for cells in (row, below[-1])]
        # A world may well have a state named `s` or `a`, like a heading.
        cells = [
            cell
            for cell in row
            if cell.lower() not in (*_STATE_HEADINGS, *_ACTION_HEADINGS, *_VALUE_HEADINGS)
        ]
        has_numbers = any(_is_number(cell) for line in below for cell in line)
        if not has_numbers and any(names.action(cell) is not None for cell in cells):  # a map of actions
            return False
        return not all(are_actions) and not any(map(names.model.state_index.__contains__, cells))
    # pandas heads the columns of an array with their numbers.
    if row[-len(numbers) :] != [str(number) for number in range(len(numbers))]:
        return False
    if len(numbers) < len(row):
        return names.state(row[0]) is None and (len(numbers) > 1 or not row[0])
    if len(row) < len(below[-1]):  # and prints no heading over its index
        return True
    return any("." in cells[0] for cells in below) or (
        len(row) == 1 and len(below) == len(names.model.states)
    )


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell[:100]))


class _Columns:
    """Columns go by their index."""

    def __init__(self, sheet: Sheet, headings: list[str], names: WorldNames) -> None:
        self._sheet, self._headings, self._names = sheet, headings, names
        cells = {at: sheet.texts(str(at)) for at in range(len(headings))}
        self._cells = {at: column for at, column in cells.items() if any(column)}

    def possible_state_columns(self) -> list[list[int]]:
        """A state may take several columns, such as row and column, and may follow an index."""
        every = list(self._cells)
        if named := self._headed(every, _STATE_HEADINGS):
            return [named[:1]]
        if not every:
            raise InputError(_NO_TABLE)
        rows, columns = self._headed(every, _ROW_HEADINGS), self._headed(every, _COLUMN_HEADINGS)
        if isinstance(self._names.layout, GridLayout) and rows and columns:
            return [[rows[0], columns[0]]]
        has_index = self._is_index(every[0])
        starts = (
            (1, 0)
            if has_index and spelling(self._headings[every[0]]) in _INDEX_HEADINGS
            else (0, 1)[: 1 + has_index]
        )
        spans = [every[start : start + size] for start in starts for size in range(_MOST_STATE_PARTS, 0, -1)]
        spans = [span for span in spans if span and span[-1] != every[-1]]
        elsewhere = [[at] for at in every[1:] if not self._are_numbers(at)]
        return [span for span in spans + elsewhere if not any(map(self._names_action, span))]

    def table_by(self, state_columns: list[int], wanted: Kind) -> SheetTable | None:
        """The table if these columns hold the states, or None if then the other columns make no sense."""
        states = [",".join(parts) for parts in zip(*(self._cells[at] for at in state_columns), strict=True)]
        is_named = bool(self._headed(state_columns, _STATE_HEADINGS))
        if not is_named and not self._are_states(list(dict.fromkeys(states))):
            return None
        rest = [at for at in self._cells if at not in state_columns]
        if rest and rest[0] < state_columns[0] and self._is_index(rest[0]):
            del rest[0]
        is_unique, width = len(set(states)) == len(states), len(self._names.columns())

        by_heading = {at: action for at in rest if (action := self._heading_action(at)) is not None}
        numeric = [at for at in rest if self._are_numbers(at)]
        if is_unique and len(by_heading) > (width > 1):
            return self._wide(states, by_heading, rest, [])
        actions = self._headed(rest, _ACTION_HEADINGS) or [at for at in rest[:1] if self._are_actions(at)]
        if (
            is_unique
            and len(numeric) == width
            and not self._headed(rest, _ACTION_HEADINGS)
            and (width > 1 or not actions)
            and set(actions) <= set(numeric)
        ):
            return self._wide(states, {at: str(number) for number, at in enumerate(numeric)}, rest, numeric)
        if not actions:
            return None
        others = [at for at in rest if at != actions[0]]
        return self._long(
            states, actions[0], others, wanted, is_named or bool(self._headed(rest, _ACTION_HEADINGS))
        )

    def assumed_order(self, state_columns: list[int]) -> list[str]:
        """Headings such as x and y do not say which of them counts a grid's rows."""
        if not isinstance(self._names.layout, GridLayout) or len(state_columns) != 2:
            return []
        row, column = (self._headings[at] for at in state_columns)
        if not row or self._headed(state_columns, _ROW_HEADINGS):
            return []
        taken = f"{quoted(row)} was taken as the row and {quoted(column)} as the column."
        return [f"{taken} If that is wrong, name them row and col."]

    def as_array(self) -> SheetTable:
        """For a sheet with no column of states: a row for each state, or a map of actions."""
        every = list(self._cells)
        if self._headed(every, _STATE_HEADINGS):
            raise InputError(_NO_TABLE)
        if all(map(self._are_numbers, every)):
            array = np.column_stack([self._numbers(at) for at in every])
            by_heading = {
                self._names.action(self._heading_action(at)): column for column, at in enumerate(every)
            }
            if set(by_heading) == set(self._names.columns()):
                array = array[:, [by_heading[action] for action in self._names.columns()]]
            return SheetTable(array, None, [])
        if any(self._names.action(cell) is not None for cell in self._cells[every[0]]):
            return SheetTable(np.array([self._cells[at] for at in every]).T, None, [])
        raise InputError(_NO_TABLE)

    def _wide(
        self, states: list[str], actions: dict[int, str], rest: list[int], in_order: list[int]
    ) -> SheetTable:
        rows = zip(*(self._numbers(at) for at in actions), strict=True)
        table = {
            state: dict(zip(actions.values(), row, strict=True))
            for state, row in zip(states, rows, strict=True)
        }
        headings = ", ".join(filter(None, (self._headings[at] for at in in_order)))
        notes = [f"The columns {quoted(headings)} were taken as actions 0 to {len(actions) - 1}."] * bool(
            headings
        )
        return SheetTable(table, None, notes + self._ignored([at for at in rest if at not in actions]))

    def _long(
        self, states: list[str], action: int, others: list[int], wanted: Kind, is_sure: bool
    ) -> SheetTable | None:
        """A row for each pair with its number, or else a row for each action that the policy takes."""
        actions, numeric = self._cells[action], [at for at in others if self._are_numbers(at)]
        marks = [at for at in self._headed(others, ["policy"]) if at not in numeric]
        chances = self._headed(numeric, ["chance"]) * (wanted == "policy")
        if (
            marks and not chances and (wanted == "policy" or not numeric)
        ):  # as `mctui run --csv` marks its policy
            actions = [
                name * (mark.lower() in ("true", "★"))
                for name, mark in zip(actions, self._cells[marks[0]], strict=True)
            ]
            numeric = []
        known = chances or self._headed(others, list(_VALUE_HEADINGS))
        values = [] if marks and not numeric else [at for at in known if at not in marks][:1] or numeric
        if len(values) > 1:
            if not is_sure:
                return None
            first, second = (quoted(self._headings[at] or f"column {at + 1}") for at in values[:2])
            raise InputError(f"both {first} and {second} could hold the values. Name the right one q.")
        if others and not values and not marks and not is_sure:
            return None

        table: dict[str, Any] = {}
        for row, (state, name, value) in enumerate(
            zip(states, actions, self._numbers(values[0]) if values else actions, strict=True)
        ):
            if name in table.get(state, ()):
                if not is_sure and not self._headings[action]:
                    return None
                raise InputError(
                    f"{self._sheet.place(row)}: state {state}, action {name} is given twice. Keep one."
                )
            if name:
                table.setdefault(state, {})[name] = value
        notes = self._ignored([at for at in others if at not in values + marks])
        if not values:
            return SheetTable({state: set(row) for state, row in table.items()}, None, notes)
        kind = _VALUE_HEADINGS.get(spelling(self._headings[values[0]]))
        return SheetTable(table, None if spelling(self._headings[values[0]]) == "value" else kind, notes)

    def _ignored(self, columns: list[int]) -> list[str]:
        listed = ", ".join(quoted(self._headings[at] or f"column {at + 1}") for at in columns[:10])
        return [f"Columns that were not used: {listed}."] if listed else []

    def _headed(self, columns: list[int], headings: Any) -> list[int]:
        """Those with one of these headings, in the order of the headings."""
        return [at for heading in headings for at in columns if spelling(self._headings[at]) == heading]

    def _is_index(self, column: int) -> bool:
        """Whether it only counts the rows."""
        counts = list(map(str, range(len(self._sheet) + 1)))
        return self._cells[column] in (counts[:-1], counts[1:])

    def _names_action(self, column: int) -> bool:
        return bool(self._headed([column], _ACTION_HEADINGS)) or self._heading_action(column) is not None

    def _heading_action(self, column: int) -> str | None:
        """The action in a heading such as `left`, `q_left`, `Q(s, left)` or `action 0`."""
        heading = self._headings[column]
        prefix = _BEFORE_ACTION.match(heading)
        bare = heading[prefix.end() if prefix else 0 :].rstrip(")] ")
        is_number = number_of(bare) in range(len(self._names.columns()))
        if (
            heading
            and self._names.action(heading) is not None
            and not self._headed([column], _STATE_HEADINGS)
        ):
            return heading
        return (
            bare if (bare and bare != heading and self._names.action(bare) is not None) or is_number else None
        )

    def _are_states(self, keys: list[str]) -> bool:
        """A few names may be typos, to be reported later. Numbers must all fit, as they may be values."""
        unknown = [
            key for key, state in zip(keys, states_of(keys, self._names)[0], strict=True) if state is None
        ]
        return 2 * len(unknown) <= len(keys) and not any(re.fullmatch(r"[\d.,e+-]*", key) for key in unknown)

    def _are_actions(self, column: int) -> bool:
        cells, numbers = set(self._cells[column]) - {""}, range(len(self._names.columns()))
        unknown = [
            cell for cell in cells if self._names.action(cell) is None and number_of(cell) not in numbers
        ]
        return 2 * len(unknown) <= len(cells) and not any(map(_is_number, unknown))

    def _are_numbers(self, column: int) -> bool:
        cells = [cell for cell in self._cells[column][:_SAMPLED_LINES] if not is_no_value(cell)]
        return 2 * sum(map(_is_number, cells)) >= len(cells)

    def _numbers(self, column: int) -> list[float]:
        """NaN for an empty cell."""
        cells = self._cells[column]
        special = [math.nan if is_no_value(it) else -math.inf if it.lower() == "-inf" else 0 for it in cells]
        plain = ["0" if odd else cell for cell, odd in zip(cells, special, strict=True)]
        return list(
            (cell_numbers(plain, "value", self._sheet.place, self._sheet.separator) + special).tolist()
        )
