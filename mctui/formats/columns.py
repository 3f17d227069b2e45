"""Dictionary-encoded columns, which store a repeated cell once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from mctui.engine.model import Ints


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


def numbering[T]() -> dict[T, int]:
    """A dictionary that gives each new key the next number, from 0."""
    return defaultdict(count().__next__)


def coded[T](names: Sequence[T]) -> tuple[list[T], Ints]:
    """The distinct names in order of appearance, and the index of each given name among them."""
    places: dict[T, int] = numbering()
    codes = np.fromiter(map(places.__getitem__, names), np.int32, len(names))
    return list(places), codes
