"""Curves against a count on a log scale, as braille text."""

import math
import string
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mctui.engine.model import Floats
from mctui.formats.charts.axes import CountAxis, count_axis, value_axis

LETTERS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "ÅÖ"
AXIS, GOAL, INTERVAL, MARK = -1, -2, -3, -4  # what a piece of text belongs to, if not to a curve

Piece = tuple[str, int]
_Cells = dict[tuple[int, int], dict[int, int]]  # by row and column, the dots of each curve there

_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))  # by row and column within a cell
_BLANK = 0x2800
_TURN = 2  # overlapping curves take turns, this many columns each


class Series(NamedTuple):
    counts: ArrayLike  # rising, from 1 or more
    values: ArrayLike  # what is not finite leaves a gap


def chart(
    curves: Sequence[Series],
    width: int,
    height: int,
    *,
    goal: float = math.nan,
    interval: Sequence[Series] = (),
    including: Sequence[float] = (),
    marks: Sequence[int] = (),
    lettered: bool = True,
) -> list[list[Piece]]:
    """Lines of text, axes included, or none where there is nothing to draw.

    A dotted line marks the goal, and upright ones the counts in `marks`. Letters tell curves apart without
    colour. The scale holds the curves, the goal and `including`. The interval may be far wider, and run off.
    """
    rows = height - 2
    counts, values = (
        np.concatenate([np.asarray(one, float) for one in part]) for part in zip(*curves, strict=True)
    )
    if rows < 2 or not np.isfinite(values).any() or counts.max() <= 1:
        return []
    values = np.append(values, [goal, *including])
    values = values[np.isfinite(values)]
    down = value_axis(float(values.min()), float(values.max()), rows)
    margin = max(map(len, down.ticks.values()))
    across = count_axis(counts.min(), counts.max(), max(width - margin - 2, 10))

    def depths(curve: Series) -> Floats:
        line = _by_dot_column(across, curve.counts, down.dots(curve.values))
        return np.where((line > -0.5) & (line <= 4 * rows - 0.5), line, np.nan)

    grid = [[(" ", AXIS)] * across.columns for _ in range(rows)]
    for column in across.columns_of(marks):
        for row in grid:
            row[column] = "┊", MARK
    _draw(grid, [(INTERVAL, depths(edge)) for edge in interval])
    dotted = np.where(np.arange(2 * across.columns) % 2, np.nan, down.dots(goal))
    lines = list(enumerate(map(depths, curves)))
    _draw(grid, [(GOAL, dotted), *lines])
    for owner, line in lines * lettered:
        _name(grid, owner, line)
    labels = [
        f"{down.ticks.get(row, ''):>{margin}} {'┤' if row in down.ticks else '│'}" for row in range(rows)
    ]
    picture = [_joined([(label, AXIS), *row]) for label, row in zip(labels, grid, strict=True)]
    rule, numbers = across.lines()
    return [*picture, [(f"{' ' * margin} └{rule}", AXIS)], [(f"{' ' * margin}  {numbers}", AXIS)]]


def _by_dot_column(across: CountAxis, counts: ArrayLike, depths: Floats) -> Floats:
    """A curve's depth in each column of dots, or NaN where it has none."""
    places, line = across.dots(counts), np.full(2 * across.columns, np.nan)
    if len(places):
        line = np.interp(np.arange(len(line)), places, depths, left=np.nan, right=np.nan)
        # A point between two gaps has no line through it.
        nearest = np.rint(places).astype(int)
        alone = np.isnan(line[nearest]) & np.isfinite(depths)
        line[nearest[alone]] = depths[alone]
    return line


def _dot_row(depth: float) -> int:
    """Rounds half upward on the screen, so that a curve at 0 does not look negative."""
    return math.ceil(depth - 0.5)


def _draw(grid: list[list[Piece]], lines: Sequence[tuple[int, Floats]]) -> None:
    """A cell has one colour, so curves that run together take turns, and none seems to stop."""
    cells: _Cells = defaultdict(lambda: defaultdict(int))
    for owner, line in lines:
        before = None
        for x, depth in enumerate(line.tolist()):
            here = None if math.isnan(depth) else _dot_row(depth)
            if here is not None:
                joined = here if before is None else before
                for y in range(min(here, joined + 1), max(here, joined - 1) + 1):
                    cells[y // 4, x // 2][owner] |= _DOTS[y % 4][x % 2]
            before = here
    for (row, column), dots in cells.items():
        # A steep curve that missed its turn would have a hole.
        owners = [owner for owner in dots if dots[owner].bit_count() > 2] or list(dots)
        owner = owners[column // _TURN % len(owners)]
        grid[row][column] = chr(_BLANK | dots[owner]), owner


def _name(grid: list[list[Piece]], owner: int, line: Floats) -> None:
    """Puts the curve's letter at the end of its line, or as near as other letters allow."""
    for x in np.flatnonzero(np.isfinite(line))[::-4].tolist():
        row = grid[_dot_row(line[x]) // 4]
        if not row[x // 2][0].isalnum():
            row[x // 2] = LETTERS[owner], owner
            return


def _joined(cells: list[Piece]) -> list[Piece]:
    while cells[-1][0] == " ":
        cells.pop()
    return [("".join(text for text, _ in run), owner) for owner, run in groupby(cells, itemgetter(1))]
