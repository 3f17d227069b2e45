"""Curves against a log scale of episodes, as braille text. Each carries its letter, for want of colour."""

import math
import string
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np

from mctui.engine.model import Floats
from mctui.notation import brief, compact

LETTERS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "ÅÖ"
AXIS, GOAL, INTERVAL = -1, -2, -3  # what a piece of text belongs to, if not to a curve

Piece = tuple[str, int]
_Cells = dict[tuple[int, int], dict[int, int]]  # by row and column, the dots of each curve there

_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))  # by row and column within a cell
_BLANK = 0x2800
_TURN = 2  # columns


def chart(
    episodes: Sequence[int],
    curves: Sequence[Floats],
    width: int,
    height: int,
    goal: float = math.nan,
    interval: Sequence[Floats] = (),
    including: Sequence[float] = (),
) -> list[list[Piece]]:
    """Lines of text, axes included, or none where there is nothing to draw. A dashed line marks the goal.

    The scale holds the curves, the goal and `including`. The interval may be far wider, so it runs off.
    """
    rows, values = height - 2, np.concatenate([*curves])
    if len(episodes) < 2 or rows < 2 or not np.isfinite(values).any():
        return []
    values = np.append(values, [goal, *including])
    low, high = (float(end(values[np.isfinite(values)])) for end in (np.min, np.max))
    if high - low <= 1e-9 * abs(high):
        low = high - (abs(high) or 1)
    ticks = {row: _tick(low, high, row / (rows - 1)) for row in (0, (rows - 1) // 2, rows - 1)}
    margin = max(map(len, ticks.values()))
    columns = max(width - margin - 2, 10)
    across = np.log10(episodes) / math.log10(episodes[-1]) * (2 * columns - 1)

    def depths(curve: Floats) -> Floats:
        """In dots, from the top. A tick stands for the middle of its row."""
        with np.errstate(over="ignore"):
            down = 1.5 + (high - np.where(np.isfinite(curve), curve, np.nan)) / (high - low) * 4 * (rows - 1)
        line = np.interp(np.arange(2 * columns), across, down.clip(-1e9, 1e9))
        return np.where((line >= 0) & (line <= 4 * rows - 1), line, np.nan)

    grid = [[(" ", AXIS)] * columns for _ in range(rows)]
    _draw(grid, [(INTERVAL, depths(edge)) for edge in interval])
    if math.isfinite(goal):
        grid[round((high - goal) / (high - low) * (rows - 1))] = [("╌", GOAL)] * columns
    lines = list(enumerate(map(depths, curves)))
    _draw(grid, lines)
    for owner, line in lines:
        _name(grid, owner, line)
    labels = [f"{ticks.get(row, ''):>{margin}} {'┤' if row in ticks else '│'}" for row in range(rows)]
    picture = [_joined([(label, AXIS), *row]) for label, row in zip(labels, grid, strict=True)]
    return [*picture, *([(text, AXIS)] for text in _axis(episodes[-1], columns, margin))]


def _tick(low: float, high: float, down: float) -> str:
    """With enough digits to tell the ticks apart."""
    digits = 3 if high - low > 0.1 * max(abs(low), abs(high)) else 5
    return brief(low * down + high * (1 - down), digits)


def _draw(grid: list[list[Piece]], lines: Sequence[tuple[int, Floats]]) -> None:
    """A cell has one colour, so curves that run together take turns, and none seems to stop."""
    cells: _Cells = defaultdict(lambda: defaultdict(int))
    for owner, line in lines:
        before = None
        for x, depth in enumerate(line.tolist()):
            here = None if math.isnan(depth) else int(depth + 0.5)
            if here is not None:
                joined = here if before is None else before
                for y in range(min(here, joined + 1), max(here, joined - 1) + 1):
                    cells[y // 4, x // 2][owner] |= _DOTS[y % 4][x % 2]
            before = here
    for (row, column), dots in cells.items():
        owner = list(dots)[column // _TURN % len(dots)]
        grid[row][column] = chr(_BLANK | dots[owner]), owner


def _name(grid: list[list[Piece]], owner: int, line: Floats) -> None:
    """At the end of the line, or as near to it as other letters allow."""
    for x in np.flatnonzero(np.isfinite(line))[::-4].tolist():
        row = grid[int(line[x] + 0.5) // 4]
        if not row[x // 2][0].isalnum():
            row[x // 2] = LETTERS[owner], owner
            return


def _joined(cells: list[Piece]) -> list[Piece]:
    while cells[-1][0] == " ":
        cells.pop()
    return [("".join(text for text, _ in run), owner) for owner, run in groupby(cells, itemgetter(1))]


def _axis(last: int, columns: int, margin: int) -> tuple[str, str]:
    rule, labels = ["─"] * columns, ""
    for count in [*(10**power for power in range(len(str(last)))), last]:
        place, label = int(math.log10(count) / math.log10(last) * (columns - 0.5)), compact(count)
        begin = min(place, columns - len(label))
        if begin > len(labels) or not labels:
            rule[place], labels = "┬", labels.ljust(begin) + label
    return f"{' ' * margin} └{''.join(rule)}", f"{' ' * (margin + 2)}{labels}"
