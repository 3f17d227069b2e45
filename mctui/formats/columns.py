"""Columns that hold a repeated cell only once, and a way to split a million regular rows into them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from mctui.engine.model import Ints

_CHARACTERS_AT_ONCE = 2**22
_LONGEST_CELL = 128
_HASH_BITS = 20
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_LOW_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)
_QUOTE, _NEWLINE = b'"\n'
T = TypeVar("T")


class Column(NamedTuple):
    """Cells in order of appearance, few of them twice, and for each row which of them it holds."""

    cells: Sequence[str]
    codes: Ints

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Column":
        return cls(*coded(cells))

    def distinct(self) -> "Column":
        cells, codes = coded(self.cells)
        return Column(cells, codes[self.codes])

    def only(self, rows: Ints) -> "Column":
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
    """The wanted columns of the rows from `begin` on, or None unless each line has just `width` cells."""
    if separator == " " or not separator.isascii() or begin == len(text):
        return None
    parts: dict[int, list[Column]] = {at: [] for at in wanted}
    left = len(text) - begin
    for chunk in chunks(text, begin, _CHARACTERS_AT_ONCE):
        left -= len(chunk)
        rows = chunk.encode(errors="surrogatepass")
        if b"\r" in rows:
            rows = rows.replace(b"\r\n", b"\n")
        if b"\r" in rows or b"\0" in rows:
            return None
        rows = rows.rstrip(b"\n") + b"\n" if not left else rows
        data = np.frombuffer(b"\n" + rows + bytes(_LONGEST_CELL + 8), np.uint8)
        if (bounds := _cell_bounds(data, ord(separator), width)) is None:
            return None
        for at in wanted:
            starts = bounds[at:-1:width] + 1
            lengths = bounds[at + 1 :: width] - starts
            if lengths.max() > _LONGEST_CELL:
                return None
            parts[at].append(_column(data, starts, lengths))
    return {at: join_columns(parts[at]) for at in wanted}


def _cell_bounds(data: NDArray[np.uint8], separator: int, width: int) -> Ints | None:
    """Where the separators and line ends outside quotes are."""
    marks = np.flatnonzero((data == separator) | (data == _NEWLINE) | (data == _QUOTE))
    kinds = data[marks]
    is_quote = kinds == _QUOTE
    if is_quote.any():
        quotes = marks[is_quote]
        outside = np.concatenate([data[quotes[::2] - 1], data[quotes[1::2] + 1]])
        if (
            len(quotes) % 2
            or not ((outside == separator) | (outside == _NEWLINE) | (outside == _QUOTE)).all()
        ):
            return None
        marks = marks[~(is_quote | np.logical_xor.accumulate(is_quote))]
    rows = np.count_nonzero(kinds == _NEWLINE) - 1
    return marks if len(marks) == rows * width + 1 and (data[marks[::width]] == _NEWLINE).all() else None


def _column(data: NDArray[np.uint8], starts: Ints, lengths: Ints) -> Column:
    """Compares cells eight bytes at a time, each with the first that has its hash."""
    eights: NDArray[Any] = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    offsets = range(0, max(int(lengths.max()), 1), 8)
    words = [eights[starts + at] & _LOW_BYTES.take(lengths - at, mode="clip") for at in offsets]
    hashes = np.zeros(len(starts), np.uint64)
    for word in words:
        hashes = (hashes ^ word) * _MIXER
    slots, rows = (hashes >> np.uint64(64 - _HASH_BITS)).view(np.int64), np.arange(len(starts))
    table = np.empty(2**_HASH_BITS, np.int32)
    table[slots[::-1]] = rows[::-1]
    twin = table[slots].astype(np.int64)
    twin = np.where(np.logical_and.reduce([word == word[twin] for word in words]), twin, rows)
    is_new = twin == rows
    fresh = np.stack([word[is_new] for word in words], axis=1).astype("<u8").view(f"S{8 * len(words)}")
    joined = b"\n".join(fresh.ravel().tolist()).decode(errors="surrogatepass")
    cells = joined.split("\n")
    if '"' in joined:
        cells = [cell[1:-1].replace('""', '"') if cell.startswith('"') else cell for cell in cells]
    return Column(cells, (np.cumsum(is_new, dtype=np.int32) - 1)[twin])


def coded(names: Sequence[T]) -> tuple[list[T], Ints]:
    """The distinct names in order of appearance, and for each given one its place among them."""
    places = {name: place for place, name in enumerate(dict.fromkeys(names))}
    return list(places), np.fromiter(map(places.__getitem__, names), np.int32, len(names))
