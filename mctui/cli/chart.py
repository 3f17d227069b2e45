"""Curves against a log scale of episodes, as braille text. Each carries its letter, for want of colour."""

import math
from collections.abc import Sequence

import numpy as np
from rich.text import Text

from mctui.engine.compare.statistics import Band
from mctui.notation import brief, compact

COLOURS = ("blue", "red", "green", "magenta", "yellow", "cyan")
_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))  # by row and column within a cell
_BLANK = 0x2800


def chart(
    episodes: Sequence[int],
    bands: Sequence[Band],
    letters: Sequence[str],
    goal: float,
    width: int,
    height: int,
) -> Text | None:
    """A dashed line marks the goal, if it is finite. None where there is nothing to draw."""
    means = np.array([band.mean for band in bands])
    finite = means[np.isfinite(means)]
    if len(episodes) < 2 or not len(finite):
        return None
    low, high = float(np.fmin(finite.min(), goal)), float(np.fmax(finite.max(), goal))
    if not math.isfinite(high - low):
        low, high, goal = finite.min(), finite.max(), math.nan
    if high - low <= 1e-9 * abs(high):
        low = high - (abs(high) or 1)
    ticks = {row: brief(high - (high - low) * row / (height - 1), 3) for row in (0, height // 2, height - 1)}
    margin = max(map(len, ticks.values()))
    columns = max(width - margin - 2, 10)

    def depth(values: np.ndarray) -> np.ndarray:
        """In dots, from the top. A tick stands for the middle of its row."""
        return np.asarray(1.5 + (high - values) / (high - low) * 4 * (height - 1))

    cells = [[(" ", "")] * columns for _ in range(height)]
    if math.isfinite(goal):
        cells[int(depth(np.array(goal))) // 4] = [("╌", "dim")] * columns
    across = np.log10(episodes) / math.log10(episodes[-1]) * (2 * columns - 1)
    lines = [
        np.interp(np.arange(2 * columns), across, depth(np.where(np.isfinite(mean), mean, np.nan)))
        for mean in means
    ]
    for index, line in enumerate(lines):
        _trace(cells, line, colour(index))
    for index, (line, letter) in enumerate(zip(lines, letters, strict=True)):
        _name(cells, line, letter, colour(index))

    text = Text()
    for row, marks in enumerate(cells):
        text.append(f"{ticks.get(row, ''):>{margin}} {'┤' if row in ticks else '│'}")
        text.append_tokens(marks).rstrip()
        text.append("\n")
    return text.append(_axis(episodes[-1], columns, margin))


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def _trace(cells: list[list[tuple[str, str]]], line: np.ndarray, style: str) -> None:
    for x in np.flatnonzero(np.isfinite(line)).tolist():
        joined = line[x - 1] if x and math.isfinite(line[x - 1]) else line[x]
        here, before = int(line[x] + 0.5), int(joined + 0.5)
        for y in range(min(here, before + 1), max(here, before - 1) + 1):
            mark, _ = cells[y // 4][x // 2]
            dots = ord(mark) if ord(mark) > _BLANK else _BLANK
            cells[y // 4][x // 2] = chr(dots | _DOTS[y % 4][x % 2]), style


def _name(cells: list[list[tuple[str, str]]], line: np.ndarray, letter: str, style: str) -> None:
    """At the end of the line, or as near to it as other letters allow."""
    for x in np.flatnonzero(np.isfinite(line))[::-4].tolist():
        row = cells[int(line[x] + 0.5) // 4]
        if not row[x // 2][0].isalnum():
            row[x // 2] = letter, f"bold {style}"
            return


def _axis(last: int, columns: int, margin: int) -> str:
    rule, labels = ["─"] * columns, ""
    for power in range(len(str(last))):
        place, label = int(power / math.log10(last) * (columns - 0.5)), compact(10**power)
        begin = min(place, columns - len(label))
        if begin > len(labels) or not labels:
            rule[place], labels = "┬", labels.ljust(begin) + label
    return f"{' ' * margin} └{''.join(rule)}\n{' ' * (margin + 2)}{labels}"
