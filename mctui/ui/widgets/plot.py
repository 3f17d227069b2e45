"""A chart as a widget."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from rich.style import Style

from mctui.formats.charts.text_chart import AXIS, MARK, Series, chart
from mctui.ui.widgets.canvas import Canvas, Page


class PlotLine(NamedTuple):
    counts: ArrayLike  # 1 or more
    values: ArrayLike  # what is not finite is left out
    colour: str


class Plot(Canvas):
    DEFAULT_CSS = "Plot { height: 1fr; }"

    def __init__(self) -> None:
        super().__init__()
        self._lines: Sequence[PlotLine] = ()
        self._marks: Sequence[int] = ()
        self._floor: float | None = None

    def draw(self, lines: Sequence[PlotLine], marks: Sequence[int] = (), floor: float | None = None) -> None:
        """Upright lines stand at `marks`, and `floor` fixes the lowest value."""
        self._lines, self._marks, self._floor = lines, marks, floor
        self.redraw()

    def paint(self, page: Page) -> None:
        if not self._lines:
            return
        floor = -np.inf if self._floor is None else self._floor
        curves = [
            Series(counts, np.where(np.isfinite(values), np.maximum(values, floor), np.nan))
            for counts, values, _ in self._lines
        ]
        styles = {AXIS: page.colours.muted, MARK: page.colours.faint}
        styles |= {index: Style(color=line.colour) for index, line in enumerate(self._lines)}
        rows = chart(
            curves, page.width - 2, page.height, including=[floor], marks=self._marks, lettered=False
        )
        for y, row in enumerate(rows):
            page.write(1, y, [(text, styles[owner]) for text, owner in row])
