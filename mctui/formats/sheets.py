"""Reads delimited text as spreadsheets save it, and finds its columns by their usual names."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from mctui.engine.model import Floats, Ints, Mask
from mctui.errors import InputError, quoted, within
from mctui.formats.cells import cell_numbers, cell_text
from mctui.formats.columns import Column, chunks, join_columns
from mctui.formats.full_rows import ROWS_AT_ONCE, Columns, Rows, split_full_rows

Names = Mapping[str, Sequence[str]]
Keep = Callable[[str, Sequence[str]], bool]  # whether to read another column, by its heading and first cells

_SEPARATORS = ",;\t| "
_HEADER_WITHIN = 100  # lines
_TITLE_WITHIN = 10  # lines above the header, where a title may name columns too
_CHARACTERS_AT_ONCE = 2**22
_LONG_TEXT = 2**19  # characters. A shorter one is read row by row before Arrow would have loaded.
_LONGEST_CELL = 2**31 - 1
SAMPLED_ROWS = 200
MOST_OTHERS = 30
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_RULE = re.compile(r"[-:=+\s]*")  # an empty row, or the line under a Markdown table's header
_NO_CELL = re.compile(rf"{_RULE.pattern}|#.*")


class Header(NamedTuple):
    separator: str
    places: dict[str, int]  # of the columns that were found
    headings: list[str]
    line: int
    end: int  # where in the text the rows begin


@dataclass(frozen=True)
class Sheet:
    columns: Mapping[str, Column]  # by role, such as "state"
    place: Callable[[int], str]  # names a row's place for a message, such as "line 7"
    headings: Mapping[str, str]  # what the file calls those columns
    ignored: Sequence[str]  # its other headings
    others: Mapping[str, Column] = field(default_factory=dict)  # the ignored columns that were read anyway
    separator: str = ","
    title: str = ""  # the text above the header
    group: str = "list"  # what messages call one part of a log that came in several

    @classmethod
    def of(
        cls,
        headings: Sequence[str],
        read: Mapping[int, Column],
        places: Mapping[str, int],
        place: Callable[[int], str],
    ) -> "Sheet":
        """Keys of `read` and values of `places` are indices into `headings`."""
        names = [heading.strip() or f"column {at + 1}" * (at in read) for at, heading in enumerate(headings)]
        rest = [at for at, name in enumerate(names) if name and at not in places.values()]
        return cls(
            columns={role: read[at] for role, at in places.items()},
            place=place,
            headings={role: names[at] for role, at in places.items()},
            ignored=[names[at] for at in rest],
            others={names[at]: read[at] for at in rest if at in read},
        )

    def having(self, role: str, column: Column, **changes: Any) -> "Sheet":
        return replace(self, columns={**self.columns, role: column}, **changes)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).codes)

    def has(self, column: str) -> bool:
        return column in self.columns

    def read_cells[T](self, column: str, read: Callable[[str], T]) -> list[T]:
        """Applies `read` to each distinct cell. An error names the first row that holds the cell."""
        found, values = self.columns[column], list[T]()
        try:
            values.extend(read(cell_text(cell)) for cell in found.cells)
        except InputError:
            with within(self.place(found.first_row(len(values)))):
                raise
        return values

    def where(self, column: str, test: Callable[[str], bool]) -> Mask:
        cells, codes = self.columns[column]
        return np.array([test(cell) for cell in cells])[codes]

    def only(self, rows: Ints) -> "Sheet":
        columns, others = (
            {name: it.only(rows) for name, it in part.items()} for part in (self.columns, self.others)
        )
        return replace(self, columns=columns, others=others, place=lambda row: self.place(int(rows[row])))

    def texts(self, column: str) -> list[str]:
        cells, codes = self.columns[column]
        return list(map([cell_text(cell) for cell in cells].__getitem__, codes.tolist()))

    def numbers(self, column: str, blank: str = "") -> Floats:
        """An empty cell is refused, unless `blank` gives the text that stands in for it."""
        found, what = self.columns[column], column.replace("_", " ")
        cells = [cell.strip() or blank for cell in found.cells] if blank else found.cells
        distinct = cell_numbers(cells, what, lambda at: self.place(found.first_row(at)), self.separator)
        return distinct[found.codes]


def read_sheet(
    text: str, names: Names, required: Collection[str], keep: Keep | None = None, only: str = ""
) -> Sheet:
    """The columns of `names` that the text has, or `only` one. Each goes by any of its names."""
    header = find_header(text, names, required)
    place = f"line {header.line}: " if header.places else ""
    if missing := [column for column in required if column not in header.places]:
        raise missing_column(missing[0], names, place)
    headings = [""] * _has_unnamed_index(text, header) + header.headings
    places = find_columns(headings, names, place)
    header = header._replace(headings=headings, places={only: places[only]} if only else places)
    wanted = [*header.places.values(), *(_others_kept(text, header, keep) if keep else ())]
    columns, lines = _read_columns(text, header, wanted)
    sheet = Sheet.of(headings, columns, header.places, lambda row: f"line {lines[row]}")
    title = "\n".join(text[: header.end].splitlines()[:-1])
    return replace(sheet, separator=header.separator, title=title)


def read_all_columns(text: str, header: Header) -> Sheet:
    """Every column under a header that the caller has found. They go by their index: "0", "1" and so on."""
    wanted = list(range(len(header.headings)))
    columns, lines = _read_columns(text, header, wanted)
    sheet = Sheet.of(
        header.headings, columns, {str(at): at for at in wanted}, lambda row: f"line {lines[row]}"
    )
    return replace(sheet, separator=header.separator)


def _others_kept(text: str, header: Header, keep: Keep) -> list[int]:
    sample = [row for _, row in islice(_rows(lines_of(text, len(text), header.end), header), SAMPLED_ROWS)]

    def is_kept(at: int) -> bool:
        cells = [row[at] if at < len(row) else "" for row in sample]
        return bool(header.headings[at].strip() or "".join(cells).strip()) and keep(
            header.headings[at], cells
        )

    others = (at for at in range(len(header.headings)) if at not in header.places.values())
    return list(islice(filter(is_kept, others), MOST_OTHERS))


def lines_of(text: str, end: int, begin: int = 0) -> Iterator[str]:
    """The lines of `text[begin:end]`, one at a time, with their line ends."""
    return (found[0] for found in _LINE.finditer(text, begin, end))


def _has_unnamed_index(text: str, header: Header) -> bool:
    """Whether the rows begin with an index that has no heading, as pandas prints it."""
    line = text[: header.end].splitlines()[-1]
    if header.separator != " " or not line.startswith("  "):
        return False
    first = next(lines_of(text, len(text), header.end))
    is_wider = len(cells_of(first.strip(), " ")) > len(cells_of(line.strip(), " "))
    return first[:1].isdigit() or (is_wider and not first[:1].isspace())


def _read_columns(text: str, header: Header, wanted: list[int]) -> tuple[Columns, Ints]:
    """The wanted columns, and each row's line."""
    parts = [part for part in _parts(text, header, wanted) if len(part.lines)]
    if not parts:
        raise InputError(f"there are no rows under the header in line {header.line}. Add some.")
    columns = {at: join_columns([part.columns[at] for part in parts]) for at in wanted}
    return columns, np.concatenate([part.lines for part in parts])


def _parts(text: str, header: Header, wanted: list[int]) -> Iterator[Rows]:
    """A long text is read in pieces, so that an odd row slows only its own piece."""
    for piece in chunks(text, header.end, _CHARACTERS_AT_ONCE) if len(text) > _LONG_TEXT else ():
        if found := _read_full_rows(piece, header, wanted):
            yield found
        else:
            try:
                yield from list(_read_any(piece, header, wanted))
            except InputError:  # a quoted cell may go on in the next piece
                break
        lines = piece.count("\n") + (piece.count("\r") - piece.count("\r\n") if "\r" in piece else 0)
        header = header._replace(line=header.line + lines, end=header.end + len(piece))
    yield from _read_any(text[header.end :], header, wanted)


def _read_full_rows(text: str, header: Header, wanted: list[int]) -> Rows | None:
    if not (found := split_full_rows(text, header.separator, len(header.headings), wanted)):
        return None
    # An empty row or a comment that is in quotes is still there. It leaves no column with a real cell.
    columns = sorted((column.cells for column in found.columns.values()), key=len)
    if '"' in text and all(any(map(_NO_CELL.fullmatch, cells)) for cells in columns):
        return None
    return Rows(found.columns, header.line + 1 + found.lines)


def _read_any(text: str, header: Header, wanted: list[int]) -> Iterator[Rows]:
    rows = _rows(io.StringIO(text, newline=""), header)
    while batch := list(islice(rows, ROWS_AT_ONCE)):
        columns = {at: Column.of([row[at] if at < len(row) else "" for _, row in batch]) for at in wanted}
        yield Rows(columns, np.array([line for line, _ in batch]))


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
    """The index of each column. If two headings fit one, its exact name wins, or else it is refused."""
    places = {}
    for column, found in _matches(headings, _meanings(names)).items():
        rivals = [at for at in found if spelling(headings[at]) == spelling(column)] or found
        if len(rivals) > 1:
            first, second = (quoted(headings[at]) for at in rivals[:2])
            raise InputError(f"{place}both {first} and {second} could be the {column}. Rename one of them.")
        places[column] = rivals[0]
    return places


def _meanings(names: Names) -> dict[str, str]:
    return {spelling(name): column for column, usual in names.items() for name in (column, *usual)}


def _matches(headings: Sequence[str], meanings: Mapping[str, str]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for at, heading in enumerate(headings[:10_000]):
        if column := meanings.get(spelling(heading)):
            found.setdefault(column, []).append(at)
    return found


def spelling(heading: str) -> str:
    """A heading in the form for comparing: `Next State (id)` gives `nextstate`, and `S′` gives `s'`."""
    plain = re.sub(r"(?<=\w\w)\s?\([^()]*\)\s*$", "", heading[:100].casefold())
    return re.sub(r"[\s_\-.:#*?$\ufeff{}]", "", re.sub("[’′]", "'", plain))


def _reader(lines: Iterable[str], separator: str) -> Any:
    csv.field_size_limit(_LONGEST_CELL)  # a column that is ignored may hold a whole frame of pixels
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def cells_of(line: str, separator: str) -> list[str]:
    """The cells of one line, or an empty list if a quote is not closed."""
    try:
        return _with_whole_tuples(next(_reader([line], separator), []), separator)
    except csv.Error:
        return []


def open_brackets(cell: str) -> int:
    return cell.count("(") + cell.count("[") - cell.count(")") - cell.count("]")


def _with_whole_tuples(row: list[str], separator: str) -> list[str]:
    """Rejoins a tuple such as `(0, 1)` that was written without quotes, and so was split."""
    cells: list[list[str]] = []
    depth = 0
    for cell in row:
        if depth <= 0:
            cells.append([])
        cells[-1].append(cell)
        depth = max(depth, 0) + open_brackets(cell)
    return row if depth else [separator.join(parts) for parts in cells]


def _rows(lines: Iterable[str], header: Header) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line number. Blank rows, comments and Markdown rules are skipped."""
    reader = _reader(lines, header.separator)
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
