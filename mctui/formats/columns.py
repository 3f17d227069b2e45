"""Dictionary-encoded columns, which store a repeated cell once, and a fast CSV reader that makes them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from mctui.engine.model import Ints

_CHARACTERS_AT_ONCE = 2**22
_WORTH_LOADING_ARROW = 2**19  # characters. The csv module reads a shorter text before Arrow has loaded.
T = TypeVar("T")


class Column(NamedTuple):
    """Row i holds `cells[codes[i]]`. A cell may still be listed twice, until `distinct` is called."""

    cells: Sequence[str]
    codes: Ints

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Column":
        return cls(*coded(cells))

    def distinct(self) -> "Column":
        cells, codes = coded(self.cells)
        return Column(cells, codes[self.codes])

    def only(self, rows: Ints) -> "Column":
        """The column with only these rows."""
        kept, codes = coded(self.codes[rows].tolist())
        return Column([self.cells[code] for code in kept], codes)

    def first_row(self, cell: int) -> int:
        return int(np.argmax(self.codes == cell))


def join_columns(parts: Sequence[Column]) -> Column:
    cells: list[str] = []
    codes = []
    for part in parts:
        codes.append(part.codes + len(cells))
        cells += part.cells
    return Column(cells, np.concatenate(codes))


def chunks(text: str, begin: int, size: int) -> Iterator[str]:
    """Whole lines, about `size` characters at a time."""
    while begin < len(text):
        end = text.find("\n", begin + size) + 1 or len(text)
        yield text[begin:end]
        begin = end


def split_columns(
    text: str, begin: int, separator: str, width: int, wanted: Sequence[int]
) -> dict[int, Column] | None:
    """The wanted columns of the rows from `begin` on, if the text is long and each line has `width` cells."""
    if separator == " " or not separator.isascii() or len(text) - begin <= _WORTH_LOADING_ARROW:
        return None
    import pyarrow
    from pyarrow import csv

    names = list(map(str, range(width)))
    types = {names[at]: pyarrow.dictionary(pyarrow.int32(), pyarrow.string()) for at in wanted}
    options = (
        csv.ReadOptions(column_names=names, use_threads=False, block_size=2**30),
        csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
        csv.ConvertOptions(column_types=types, include_columns=list(types)),
    )
    parts: dict[int, list[Column]] = {at: [] for at in wanted}
    for chunk in chunks(text, begin, _CHARACTERS_AT_ONCE):
        begin += len(chunk)
        lines = chunk.rstrip("\r\n") + "\n" if begin == len(text) else chunk
        try:
            table = csv.read_csv(pyarrow.py_buffer(lines.encode()), *options)
        except (pyarrow.ArrowInvalid, UnicodeError):
            return None
        if table.num_rows != lines.count("\n"):
            return None
        for at, encoded in zip(wanted, table.columns, strict=True):
            cells, codes = encoded.chunk(0).dictionary.to_pylist(), encoded.chunk(0).indices
            # Arrow takes a quote after a space for text, and one that never closes for a cell of many lines.
            if ' "' in (joined := ",".join(cells)) or "\n" in joined:
                return None
            parts[at].append(Column(cells, np.frombuffer(codes.buffers()[1], np.int32, len(codes))))
    return {at: join_columns(parts[at]) for at in wanted}


def coded(names: Sequence[T]) -> tuple[list[T], Ints]:
    """The distinct names in order of appearance, and the index of each given name among them."""
    places = {name: place for place, name in enumerate(dict.fromkeys(names))}
    return list(places), np.fromiter(map(places.__getitem__, names), np.int32, len(names))
