"""A chart drawn on a page."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from rich.style import Style

from mctui.formats.charts.text_chart import AXIS, GOAL, MARK, Piece, Series, chart
from mctui.ui.widgets.canvas import Page


class PlotLine(NamedTuple):
    counts: ArrayLike  # 1 or more
    values: ArrayLike  # what is not finite is left out
    colour: int  # one of the palette's `lines`


class Plot:
    def __init__(
        self,
        lines: Sequence[PlotLine],
        marks: Sequence[int] = (),
        floor: float | None = None,
        goal: float = np.nan,
        lettered: bool = False,
    ) -> None:
        """Upright lines stand at `marks`, and a dotted one lies at `goal`. `floor` fixes the lowest value."""
        self._lines, self._floor = lines, -np.inf if floor is None else floor
        self._draw = partial(chart, goal=goal, including=[self._floor], marks=marks, lettered=lettered)
        self._rows = lru_cache(1)(self._chart)

    def paint(self, page: Page, top: int, height: int) -> bool:
        """Returns whether there was anything to draw."""
        colours = page.colours
        styles = {AXIS: colours.muted, GOAL: colours.exact, MARK: colours.faint}
        styles |= {index: Style(color=colours.lines[line.colour]) for index, line in enumerate(self._lines)}
        for y, row in enumerate(rows := self._rows(page.width - 2, height), top):
            page.write(1, y, [(text, styles[owner]) for text, owner in row])
        return bool(rows)

    def _chart(self, width: int, height: int) -> list[list[Piece]]:
        curves = [
            Series(counts, np.where(np.isfinite(values), np.maximum(values, self._floor), np.nan))
            for counts, values, _ in self._lines
        ]
        return self._draw(curves, width, height)
