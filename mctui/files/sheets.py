"""Reads delimited text as spreadsheets save it, and finds its columns by their usual names."""

import csv
import io
import re
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import numpy as np

from mctui.engine.model import Floats, Ints, Mask
from mctui.errors import InputError, quoted, within
from mctui.files.cells import cell_numbers, cell_text
from mctui.files.columns import Column, join_columns, split_columns

T = TypeVar("T")
Names = Mapping[str, Sequence[str]]

_SEPARATORS = ",;\t| "
_HEADER_WITHIN = 100  # lines
_TITLE_WITHIN = 10  # lines above the header, where a title may name columns too
_ROWS_AT_ONCE = 500  # more would keep the garbage collector busy
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_RULE = re.compile(r"[-:=+\s]*")  # an empty row, or the line under a Markdown table's header


class Header(NamedTuple):
    separator: str
    places: dict[str, int]  # of the columns that were found
    headings: list[str]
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

    def read_cells(self, column: str, read: Callable[[str], T]) -> list[T]:
        """What each distinct cell means. An error names the first row that holds the cell."""
        found, values = self.columns[column], list[T]()
        try:
            values.extend(read(cell_text(cell)) for cell in found.cells)
        except InputError:
            with within(self.place(found.first_row(len(values)))):
                raise
        return values

    def blanks(self, column: str) -> Mask:
        cells, codes = self.columns[column]
        return np.array([not cell.strip() for cell in cells])[codes]

    def only(self, rows: Ints) -> "Sheet":
        columns = {
            name: Column.of([cells[code] for code in codes[rows].tolist()])
            for name, (cells, codes) in self.columns.items()
        }
        return replace(self, columns=columns, line=lambda row: self.line(int(rows[row])))

    def texts(self, column: str) -> list[str]:
        cells, codes = self.columns[column]
        return list(map([cell_text(cell) for cell in cells].__getitem__, codes.tolist()))

    def numbers(self, column: str, blank: str = "") -> Floats:
        """An empty cell is refused, unless `blank` gives the text that stands in for it."""
        found, what = self.columns[column], column.replace("_", " ")
        cells = [cell.strip() or blank for cell in found.cells] if blank else found.cells
        distinct = cell_numbers(cells, what, lambda at: self.place(found.first_row(at)), self.separator)
        return distinct[found.codes]


def read_sheet(text: str, names: Names, required: Collection[str]) -> Sheet:
    """The columns of `names` that the text has. Each goes by its own name or by one of those listed."""
    header = find_header(text, names, required)
    place = f"line {header.line}: " if header.places else ""
    if missing := [column for column in required if column not in header.places]:
        raise missing_column(missing[0], names, place)
    headings = [""] * _has_unnamed_index(text, header) + header.headings
    header = header._replace(headings=headings, places=find_columns(headings, names, place))
    return _read_regular(text, header) or _read_any(text, header)


def _has_unnamed_index(text: str, header: Header) -> bool:
    """pandas prints the rows' numbers at the margin, under no heading."""
    line = text[: header.end].splitlines()[-1]
    return header.separator == " " and line.startswith("  ") and text[header.end : header.end + 1].isdigit()


def _read_regular(text: str, header: Header) -> Sheet | None:
    """The quick way, for what programs write: a full row on every line."""
    columns = split_columns(text, header.end, header.separator, len(header.headings), header.places)
    if columns is None:
        return None
    # An empty row, or a comment, leaves a blank in every column but the first.
    later = sorted((columns[name].cells for name, at in header.places.items() if at), key=len)
    if all(any(map(_RULE.fullmatch, cells)) for cells in later):
        return None
    return Sheet(columns, lambda row: header.line + 1 + row, header.separator)


def _read_any(text: str, header: Header) -> Sheet:
    lines, rows = array("q"), _rows(text, header)
    parts: dict[str, list[Column]] = {column: [] for column in header.places}
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        lines.extend(line for line, _ in batch)
        for column, at in header.places.items():
            parts[column].append(Column.of([row[at] if at < len(row) else "" for _, row in batch]))
    if not lines:
        raise InputError(f"there are no rows under the header in line {header.line}. Add some.")
    return Sheet({name: join_columns(parts[name]) for name in parts}, lines.__getitem__, header.separator)


def missing_column(column: str, names: Names, place: str = "") -> InputError:
    usual = ", ".join(dict.fromkeys([column, *names[column]]))
    return InputError(f"{place}there is no {column.replace('_', ' ')} column. Name one of them: {usual}.")


def find_header(text: str, names: Names, required: Collection[str]) -> Header:
    """The line near the top that names the most columns, the required ones above all."""
    stated = re.match(r'\ufeff?"?sep=(.)', text, re.IGNORECASE)
    meanings = _meanings(names)
    best, best_score = Header(",", {}, [], 1, 0), (False, 1)
    for number, line in enumerate(islice(_LINE.finditer(text, 0, 2**18), _HEADER_WITHIN), 1):
        if best_score[0] and number > best.line + _TITLE_WITHIN:
            break
        for separator in stated[1] if stated else _SEPARATORS:
            try:
                cells: list[str] = next(_reader([line[0].lstrip("\ufeff")], separator), [])
            except (csv.Error, ValueError):
                continue
            found = {column: places[0] for column, places in _matches(cells, meanings).items()}
            is_prose = separator == " " and 2 * len(found) <= len(cells)
            score = (len(found) > 1 and all(column in found for column in required), len(found))
            if score > best_score and not is_prose:
                best, best_score = Header(separator, found, cells, number, line.end()), score
    return best


def find_columns(headings: Sequence[str], names: Names, place: str = "") -> dict[str, int]:
    """Where each column stands. Its own name wins over the others; any other rivalry is refused."""
    places = {}
    for column, found in _matches(headings, _meanings(names)).items():
        rivals = [at for at in found if _spelling(headings[at]) == _spelling(column)] or found
        if len(rivals) > 1:
            first, second = (quoted(headings[at]) for at in rivals[:2])
            raise InputError(f"{place}both {first} and {second} could be the {column}. Rename one of them.")
        places[column] = rivals[0]
    return places


def _meanings(names: Names) -> dict[str, str]:
    return {_spelling(name): column for column, usual in names.items() for name in (column, *usual)}


def _matches(headings: Sequence[str], meanings: Mapping[str, str]) -> dict[str, list[int]]:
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


def open_brackets(cell: str) -> int:
    return cell.count("(") + cell.count("[") - cell.count(")") - cell.count("]")


def _with_whole_tuples(row: list[str], separator: str) -> list[str]:
    """A program that writes its rows by hand puts no quotes around `(0, 1)`."""
    cells: list[list[str]] = []
    depth = 0
    for cell in row:
        if depth <= 0:
            cells.append([])
        cells[-1].append(cell)
        depth = max(depth, 0) + open_brackets(cell)
    return row if depth else [separator.join(parts) for parts in cells]


def _rows(text: str, header: Header) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold something, each with its line."""
    reader = _reader(io.StringIO(text[header.end :], newline=""), header.separator)
    line, width = header.line + 1, len(header.headings)
    try:
        for row in reader:
            comment = row and row[0].startswith("#") and not "".join(row[1:]).strip()
            if not comment and not _RULE.fullmatch("".join(row)):
                row = _with_whole_tuples(row, header.separator) if len(row) > width else row
                if "".join(row[width:]).strip():
                    raise InputError(
                        f"line {line} has {len(row)} cells, but the header has {width}. "
                        f"Put quotes around any cell that holds {quoted(header.separator)}."
                    )
                yield line, row
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: a cell cannot be read ({error}). Check its quotes.") from None
