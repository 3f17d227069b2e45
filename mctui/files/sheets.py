"""Reads delimited text as spreadsheets save it, and finds its columns by their usual names."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from mctui.engine.model import Floats, Ints
from mctui.errors import InputError, quoted
from mctui.files.cells import cell_numbers, cell_text

Names = Mapping[str, Sequence[str]]

_SEPARATORS = ",;\t| "
_HEADER_WITHIN = 100  # lines
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_RULE = re.compile(r"[-:=+\s]*")  # an empty row, or the line under a Markdown table's header


class Column(NamedTuple):
    """Each distinct cell once, in order of appearance, and for each row which of them it holds."""

    cells: Sequence[str]
    codes: Ints

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Column":
        distinct = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        return cls(list(distinct), np.fromiter(map(distinct.__getitem__, cells), np.int32, len(cells)))

    def first_row(self, cell: int) -> int:
        return int(np.argmax(self.codes == cell))


class Header(NamedTuple):
    separator: str
    places: dict[str, int]  # of the columns that were found
    width: int
    line: int
    end: int  # where in the text the rows begin


@dataclass(frozen=True)
class Sheet:
    columns: Mapping[str, Column]
    line: Callable[[int], int]  # of a row, counted from 0
    separator: str = ","
    unit: str = "line"

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).codes)

    def has(self, column: str) -> bool:
        return column in self.columns

    def place(self, row: int) -> str:
        return f"{self.unit} {self.line(row)}"

    def texts(self, column: str) -> list[str]:
        cells, codes = self.columns[column]
        return list(map([cell_text(cell) for cell in cells].__getitem__, codes.tolist()))

    def numbers(self, column: str) -> Floats:
        found, what = self.columns[column], column.replace("_", " ")
        distinct = cell_numbers(found.cells, what, lambda at: self.place(found.first_row(at)), self.separator)
        return distinct[found.codes]


def read_sheet(text: str, names: Names, required: Collection[str]) -> Sheet:
    """The columns of `names` that the text has. Each goes by its own name or by one of those listed."""
    header = find_header(text, names, required)
    if missing := [column for column in required if column not in header.places]:
        raise missing_column(missing[0], names, f"line {header.line}: " if header.places else "")
    lines: list[int] = []
    cells: dict[str, list[str]] = {column: [] for column in header.places}
    for line, row in _rows(text, header):
        lines.append(line)
        for column, place in header.places.items():
            cells[column].append(row[place] if place < len(row) else "")
    if not lines:
        raise InputError(f"there are no rows under the header in line {header.line}. Add some.")
    return Sheet({column: Column.of(cells[column]) for column in cells}, lines.__getitem__, header.separator)


def missing_column(column: str, names: Names, place: str = "") -> InputError:
    usual = ", ".join(dict.fromkeys([column, *names[column]]))
    return InputError(f"{place}there is no {column.replace('_', ' ')} column. Name one of them: {usual}.")


def find_header(text: str, names: Names, required: Collection[str]) -> Header:
    """The first line that names the required columns, or else the one that comes nearest."""
    lines = list(islice(_LINE.finditer(text, 0, 2**20), _HEADER_WITHIN))
    stated = re.match(r'\ufeff?"?sep=(.)', text, re.IGNORECASE)
    nearest = Header(",", {}, 0, 1, 0)
    for number, line in enumerate(lines, 1):
        for separator in stated[1] if stated else _SEPARATORS:
            try:
                cells = next(_reader([line[0]], separator), [])
            except (csv.Error, ValueError):
                continue
            found = _matches(cells, names)
            header = Header(separator, dict.fromkeys(found, 0), len(cells), number, line.end())
            if all(column in found for column in required) and len(found) > 1:
                return header._replace(places=find_columns(cells, names, f"line {number}: "))
            if len(found) > max(1, len(nearest.places)):
                nearest = header
    return nearest


def find_columns(headings: Sequence[str], names: Names, place: str = "") -> dict[str, int]:
    """Where each column stands. Its own name wins over the others; any other rivalry is refused."""
    places = {}
    for column, found in _matches(headings, names).items():
        rivals = [at for at in found if _spelling(headings[at]) == _spelling(column)] or found
        if len(rivals) > 1:
            first, second = (quoted(headings[at]) for at in rivals[:2])
            raise InputError(f"{place}both {first} and {second} could be the {column}. Rename one of them.")
        places[column] = rivals[0]
    return places


def _matches(headings: Sequence[str], names: Names) -> dict[str, list[int]]:
    meanings = {_spelling(name): column for column, usual in names.items() for name in (column, *usual)}
    found: dict[str, list[int]] = {}
    for at, heading in enumerate(headings[:10_000]):
        if column := meanings.get(_spelling(heading)):
            found.setdefault(column, []).append(at)
    return found


def _spelling(heading: str) -> str:
    """`Next State (id)` is `nextstate`, and `S′` is `s'`."""
    plain = re.sub(r"(?<=\w\w)\s?\([^()]*\)\s*$", "", heading[:100].casefold())
    return re.sub(r"[\s_\-.:#*?$\ufeff{}]", "", re.sub("[’′]", "'", plain))


def _reader(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _rows(text: str, header: Header) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold something, each with its line."""
    reader = _reader(io.StringIO(text[header.end :], newline=""), header.separator)
    line = header.line + 1
    try:
        for row in reader:
            comment = row and row[0].startswith("#") and not "".join(row[1:]).strip()
            if not comment and not _RULE.fullmatch("".join(row)):
                if len(row) > header.width and "".join(row[header.width :]).strip():
                    raise InputError(
                        f"line {line} has {len(row)} cells, but the header has {header.width}. "
                        f"Put quotes around any cell that holds {quoted(header.separator)}."
                    )
                yield line, row
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: a cell cannot be read ({error}). Check its quotes.") from None
