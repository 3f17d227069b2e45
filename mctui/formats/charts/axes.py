"""A chart's two axes. A cell of text is two dots wide and four high."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mctui.engine.model import Floats
from mctui.notation import brief, compact

_OVERHANG = 0.375  # in rows: how far the outer dots of a row are from its middle
_MOST_ROWS_A_TICK, _COLUMNS_A_TICK = 6, 5


class ValueAxis(NamedTuple):
    top: int  # the value at the middle of the first row, in units
    unit: float  # the height of a row
    ticks: dict[int, str]  # by row

    def dots(self, values: ArrayLike) -> Floats:
        """Each value's distance from the top, in dots. NaN for a value that is not finite."""
        with np.errstate(over="ignore"):
            rows = self.top - np.where(np.isfinite(values), values, np.nan) / self.unit
            dots: Floats = (1.5 + 4 * rows).clip(-1e9, 1e9)
        return dots


def value_axis(low: float, high: float, rows: int) -> ValueAxis:
    """A tick can stand only at the middle of a row, so the scale is stretched until round values do."""
    if high - low <= max(1e-9 * abs(high), 1e-100):
        low, high = (high - abs(high) / 2, high + abs(high) / 2) if abs(high) > 1e-100 else (0, 1)
    return min(_axes_that_fit(low, high, rows), key=lambda axis: (len(axis.ticks) < min(rows, 2), axis.unit))


def _axes_that_fit(low: float, high: float, rows: int) -> Iterator[ValueAxis]:
    power = math.floor(math.log10((high - low) / rows))
    for step in (digit * 10.0**exponent for exponent in range(power, power + 3) for digit in (1, 2, 5)):
        digits = math.ceil(math.log10(max(abs(low), abs(high), step) / step)) + 1
        for apart in range(1 if rows < 6 else 2 if rows < 16 else 3, _MOST_ROWS_A_TICK + 1):
            unit = step / apart
            top, bottom = math.ceil(high / unit - _OVERHANG), math.floor(low / unit + _OVERHANG)
            if top - bottom >= rows:
                continue
            if high > 0:  # spare rows go on the side away from 0
                top = bottom + rows - 1
            steps = {row: (top - row) // apart for row in range(rows) if (top - row) % apart == 0}
            yield ValueAxis(top, unit, {row: brief(at * step, max(digits, 4)) for row, at in steps.items()})


class CountAxis(NamedTuple):
    first: int  # a power of ten
    last: float
    columns: int

    def dots(self, counts: ArrayLike) -> Floats:
        """Each count's distance from the left, in dots."""
        share = np.log10(np.maximum(counts, self.first) / self.first) / math.log10(self.last / self.first)
        dots: Floats = share * (2 * self.columns - 1)
        return dots

    def columns_of(self, counts: Sequence[float]) -> list[int]:
        """The text column of each count. Counts outside the axis are left out."""
        inside = [count for count in counts if self.first <= count <= self.last]
        return [round(dot) // 2 for dot in self.dots(inside).tolist()]

    def lines(self) -> tuple[str, str]:
        """Two lines of text: the axis with its ticks, and their labels."""
        powers = [10**power for power in range(len(str(self.first)) - 1, len(str(int(self.last))))]
        stride = math.ceil(_COLUMNS_A_TICK * math.log10(self.last / self.first) / self.columns)
        rule, labels, counts = ["─"] * self.columns, "", [*powers[::stride], self.last]
        for count, place in zip(counts, self.columns_of(counts), strict=True):
            label = compact(count)
            begin = min(place, self.columns - len(label))
            if begin > len(labels) or not labels:
                rule[place], labels = "┬", labels.ljust(begin) + label
        return "".join(rule), labels


def count_axis(low: float, high: float, columns: int) -> CountAxis:
    first = 10 ** math.floor(math.log10(max(low, 1)))
    return CountAxis(first, high if high > first else 10 * first, columns)
