"""The fast way through a long sheet: splits many lines at once, if each is a full row or an empty one."""

import csv
import re
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from itertools import compress, islice, repeat
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from mctui.engine.model import Ints
from mctui.formats.columns import Column, numbering

ROWS_AT_ONCE = 500  # more would keep the garbage collector busy
_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001)))).replace("\n", "")
_BROKEN_TUPLE = re.compile(r'"|[(\[][^()\[\]\n]*+(?![)\]])')
Columns = dict[int, Column]  # by their index in the sheet


class Rows(NamedTuple):
    columns: Columns
    lines: Ints  # of each row, counted from 0


def split_full_rows(text: str, separator: str, width: int, wanted: Sequence[int]) -> Rows | None:
    """The wanted columns, or None if a line needs a closer look. Rows have `width` cells."""
    text, lines = _without_skipped_lines(text, separator)
    if not len(lines):
        return None
    split = _split_by_arrow if _has_arrow() and separator != " " and separator.isascii() else _split_by_csv
    if has_bare_tuples := text.partition("\n")[0].count(separator) >= width and '"' not in text:
        text = _with_quoted_tuples(text, separator)
    columns = split(text, separator, width, wanted)
    if columns is None or any(len(column.codes) != len(lines) for column in columns.values()):
        return None
    if has_bare_tuples and any(_BROKEN_TUPLE.search("\n".join(it.cells)) for it in columns.values()):
        return None
    return Rows(columns, lines)


def _without_skipped_lines(text: str, separator: str) -> tuple[str, Ints]:
    """Without blank rows, comments and Markdown's rules. Also which lines are left."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text, filler, mark = text.rstrip("\n"), f"-:=+{_SPACES}{separator}", re.escape(separator)
    if not re.search(rf"\n(?:[{re.escape(filler)}]*+\n| *+#)", f"\n{text}\n"):
        return text, np.arange(text.count("\n") + 1)
    if "#" in text:
        text = re.sub(rf'\n *+#[^{mark}"\n]*+[{mark}{_SPACES}]*+(?![^\n])', "\n", f"\n{text}")[1:]
    lines = text.split("\n")
    is_kept = list(map(bool, map(str.strip, lines, repeat(filler))))
    return "\n".join(compress(lines, is_kept)), np.flatnonzero(is_kept)


def _with_quoted_tuples(text: str, separator: str) -> str:
    """Spaces after a separator are dropped, as the csv module drops them."""
    while f"{separator} " in text:
        text = text.replace(f"{separator} ", separator)
    return text.replace("(", '"(').replace(")", ')"').replace("[", '"[').replace("]", ']"')


@cache
def _has_arrow() -> bool:
    """It has no wheels for Intel Macs or for Windows on ARM."""
    return find_spec("pyarrow") is not None


def _split_by_arrow(text: str, separator: str, width: int, wanted: Sequence[int]) -> Columns | None:
    import pyarrow
    import pyarrow.csv

    names = list(map(str, range(width)))
    types = {names[at]: pyarrow.dictionary(pyarrow.int32(), pyarrow.string()) for at in wanted}
    try:
        table = pyarrow.csv.read_csv(
            pyarrow.py_buffer(f"{text}\n".encode()),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**30),
            pyarrow.csv.ParseOptions(delimiter=separator),
            pyarrow.csv.ConvertOptions(column_types=types, include_columns=list(types)),
        )
    except (pyarrow.ArrowInvalid, UnicodeError):
        return _split_by_csv(text, separator, width, wanted)
    columns = {}
    for at, encoded in zip(wanted, table.columns, strict=True):
        cells, codes = encoded.chunk(0).dictionary.to_pylist(), encoded.chunk(0).indices
        joined = "\0" + "\0".join(cells)
        # Arrow takes a quote that never closes for a cell of many lines, and keeps the spaces before a cell.
        if "\n" in joined:
            return None
        if "\0 " in joined:
            if '"' in text:
                return _split_by_csv(text, separator, width, wanted)
            cells = [cell.lstrip(" ") for cell in cells]
        columns[at] = Column(cells, np.frombuffer(codes.buffers()[1], np.int32, len(codes)))
    return columns


def _split_by_csv(text: str, separator: str, width: int, wanted: Sequence[int]) -> Columns | None:
    reader = csv.reader(text.split("\n"), delimiter=separator, skipinitialspace=True, strict=True)
    places: dict[int, dict[str, int]] = {at: numbering() for at in wanted}
    codes = {at: list[int]() for at in wanted}
    has_brackets, padding = "(" in text or "[" in text, [""] * width
    try:
        while rows := list(islice(reader, ROWS_AT_ONCE)):
            if set(map(len, rows)) != {width}:
                # Empty cells at a row's end may be left off or added, but a split tuple looks the same.
                if has_brackets or any("".join(row[width:]).strip() for row in rows if len(row) > width):
                    return None
                rows = [row + padding for row in rows]
            for at in places:
                codes[at] += map(places[at].__getitem__, map(itemgetter(at), rows))
    except csv.Error:
        return None
    return {at: Column(list(places[at]), np.array(codes[at], np.int32)) for at in wanted}
