"""Reads transposed tables, with a row of states and a row of rewards. Each table is an episode."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from mctui import schema
from mctui.episodes.logs.ends import LIST
from mctui.episodes.logs.steps_table import COLUMNS, REQUIRED, role_of
from mctui.episodes.typed.latex_text import plain_text
from mctui.errors import InputError
from mctui.formats.cells import PLAIN_SIGNS, is_no_value
from mctui.formats.columns import Column
from mctui.formats.sheets import Sheet, cells_of, find_columns, lines_of, spelling

_SEPARATORS = "|\t;, "
_FOUND_WITHIN = 30  # lines
_LONGEST_LINE = 2**20
_COLON = re.compile(r"^([\w ]{1,20}):[ \t]*+(?![,;|])")
_LABEL = re.compile(r"\W*+(?:episode|ep|trajectory)\W*+(\d++)\b", re.IGNORECASE)


@dataclass
class _SidewaysTable:
    label: str
    line: int
    rows: dict[str, list[str]] = field(default_factory=dict)  # by heading


def read_sideways(text: str) -> Sheet | None:
    top = list(islice(lines_of(text, _LONGEST_LINE), _FOUND_WITHIN))
    separator = next((it for it in _SEPARATORS if _lies_on_its_side(top, it)), None)
    if separator is None:
        return None
    tables, remarks = _tables(text, separator)
    headings = list(dict.fromkeys(heading for table in tables for heading in table.rows))
    places = find_columns(headings, COLUMNS)
    cells: dict[int, list[str]] = {at: [] for at in range(len(headings))}
    origins: list[tuple[int, int]] = []
    for number, table in enumerate(tables):
        states, rewards = (table.rows.get(headings[places[role]]) for role in REQUIRED)
        if not states or not rewards:
            raise InputError(f"line {table.line}: the table needs a row of states and a row of rewards.")
        if is_no_value(rewards[0]) and len(rewards) == len(states):
            del rewards[0]  # as in the textbook, R(t + 1) stands under the state that it leads to
        width = max(map(len, table.rows.values()))
        for at, heading in enumerate(headings):
            row = table.rows.get(heading, [])
            cells[at] += row + [""] * (width - len(row))
        origins += [(number, column) for column in range(width)]

    def place(row: int) -> str:
        number, column = origins[row]
        return f"the table in line {tables[number].line}, column {column + 2}"

    sheet = Sheet.of(headings, {at: Column.of(it) for at, it in cells.items()}, places, place)
    lists = Column([table.label for table in tables], np.array([number for number, _ in origins]))
    return sheet.having(LIST, lists, separator=separator, title="\n".join(remarks), group="table")


def _row(line: str, separator: str) -> list[str]:
    line = plain_text(line.lstrip("\ufeff")).replace("**", "").strip(" \r\n").removeprefix("|")
    cells = [cell.strip() for cell in cells_of(_COLON.sub(lambda it: it[1] + separator, line), separator)]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _lies_on_its_side(lines: list[str], separator: str) -> bool:
    rows = {
        role_of(row[0]): row for row in reversed([_row(line, separator) for line in lines]) if len(row) > 2
    }
    if "state" not in rows or "reward" not in rows:
        return False
    heading, *rewards = rows["reward"]
    # `S, 1, 2` and `R, 0, 1` may as well be two steps.
    is_named = len(spelling(heading)) > 1 or separator == "|" or "step" in rows
    is_header = any(role_of(cell) == "reward" for cell in rows["state"]) and len(spelling(heading)) == 1
    numbers = [
        schema.parse_number(it.translate(PLAIN_SIGNS).replace(",", "."))
        for it in rewards
        if not is_no_value(it)
    ]
    return is_named and not is_header and bool(numbers) and None not in numbers


def _tables(text: str, separator: str) -> tuple[list[_SidewaysTable], list[str]]:
    """The tables, and all other lines. A new table begins where a row's heading comes again."""
    tables: list[_SidewaysTable] = []
    remarks, label = [], ""
    for number, line, row in _rows(text, separator):
        if found := _LABEL.match(line):
            label = found[1]
        is_ours = len(row) > 1 and (role_of(row[0]) or (tables and separator != " " and not found))
        if not is_ours or line.startswith("#"):
            remarks.append(line)
            continue
        if label or not tables or row[0] in tables[-1].rows:
            tables.append(_SidewaysTable(label, number))
            label = ""
        tables[-1].rows[row[0]] = row[1:]
    return _joined(tables), remarks


def _rows(text: str, separator: str) -> Iterator[tuple[int, str, list[str]]]:
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip(' \t|,;:=+-"\ufeff'):
            yield number, line, _row(line, separator)


def _joined(tables: list[_SidewaysTable]) -> list[_SidewaysTable]:
    """Joins a table to the one above if its step numbers go on from there."""

    def steps(table: _SidewaysTable) -> list[float | None]:
        row = next((cells for heading, cells in table.rows.items() if role_of(heading) == "step"), [""])
        return [schema.parse_number(row[0]), schema.parse_number(row[-1])]

    joined = tables[:1]
    for table in tables[1:]:
        last, first = steps(joined[-1])[1], steps(table)[0]
        is_full = len({len(cells) for cells in joined[-1].rows.values()}) == 1
        if last is not None and first == last + 1 and not table.label and is_full:
            for heading, cells in table.rows.items():
                joined[-1].rows.setdefault(heading, []).extend(cells)
        else:
            joined.append(table)
    return joined
