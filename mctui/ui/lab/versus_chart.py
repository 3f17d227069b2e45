"""A chart with a line for each of two learners."""

import math
import time
from collections.abc import Sequence
from enum import Enum

import numpy as np

from mctui.lab.history.curve import solved
from mctui.lab.versus.versus_lab import Side
from mctui.notation import brief
from mctui.ui.widgets.canvas import FRAME_CSS, Canvas, Page, centre
from mctui.ui.widgets.palette import BLUE, YELLOW
from mctui.ui.widgets.plot import Plot, PlotLine

SIDE_COLOURS = (BLUE, YELLOW)
_SECONDS_BETWEEN_DRAWINGS = 0.3
_LAST_SINGLE_EPISODE = 11  # later points of the curve lie more than one episode apart


class ChartKind(Enum):
    RETURN = "Return of each episode"
    WORTH = "Exact worth of the policy"
    ESTIMATE = "Estimated worth of the policy"
    ERROR = "RMS error of Q"


class VersusChart(Canvas):
    DEFAULT_CSS = f"VersusChart {{ {FRAME_CSS} width: 1fr; height: 100%; }}"

    def __init__(self) -> None:
        super().__init__()
        self._wanted: tuple[ChartKind, Sequence[Side], float] | None = None
        self._plot: Plot | None = None
        self._drawn_at, self._is_due = 0.0, False

    def show(self, kind: ChartKind, sides: Sequence[Side], optimum: float) -> None:
        """Charts are slow to draw, so frames that come quickly are drawn a moment later, as one."""
        is_new_kind = self._wanted is None or self._wanted[0] != kind
        self._wanted = kind, sides, optimum
        if is_new_kind:
            self._update()
        elif not self._is_due:
            self._is_due = True
            self.set_timer(
                max(0.03, self._drawn_at + _SECONDS_BETWEEN_DRAWINGS - time.monotonic()), self._update
            )

    def paint(self, page: Page) -> None:
        if not (self._plot and self._plot.paint(page, 0, page.height)):
            text = centre("The curves begin after a few episodes.", page.width)
            page.put(0, page.height // 2, text, page.colours.muted)

    def _update(self) -> None:
        assert self._wanted is not None
        self._is_due, self._drawn_at = False, time.monotonic()
        kind, sides, optimum = self._wanted
        lines = [_line(kind, side, colour) for side, colour in zip(sides, SIDE_COLOURS, strict=True)]
        goal = optimum if kind == ChartKind.WORTH else math.nan
        notes = [f"⋯ best {brief(goal, 3)}"] * math.isfinite(goal)
        notes += ["gaps: never ends"] * any(np.isinf(line.values).any() for line in lines)
        if kind != ChartKind.ERROR and (limits := _limits(lines)):
            lines = [
                it._replace(values=np.where(np.clip(it.values, *limits) == it.values, it.values, np.nan))
                for it in lines
            ]
            notes.append("extreme values left out")
        is_averaged = kind == ChartKind.RETURN and sides[0].frame.scene.finished > _LAST_SINGLE_EPISODE
        self._plot = Plot(lines, floor=0 if kind == ChartKind.ERROR else None, goal=goal, lettered=True)
        self.entitle(kind.value, " · ".join([*notes, "by episode" + ", averaged" * is_averaged]))
        self.redraw()


def _line(kind: ChartKind, side: Side, colour: int) -> PlotLine:
    points = side.mean_returns
    if kind != ChartKind.RETURN:
        exact = solved(side.frame.points, side.frame.scene.finished)
        points = [
            (int(count), error if kind == ChartKind.ERROR else worth)
            for count, worth, error in exact
            if count
        ]
    return PlotLine([count for count, _ in points], [value for _, value in points], colour)


def _limits(lines: Sequence[PlotLine]) -> tuple[float, float] | None:
    """Where to leave out the first episodes' extremes, if they would flatten the later part of the lines."""
    values = [np.asarray(line.values, float) for line in lines]
    whole, late = np.concatenate(values), np.concatenate([it[-len(it) // 3 :] for it in values])
    whole, late = whole[np.isfinite(whole)], late[np.isfinite(late)]
    if len(late) < 12:
        return None
    margin = max(np.ptp(late), abs(np.median(late))) / 2
    low, high = late.min() - margin, late.max() + margin
    return (low, high) if margin and np.ptp(whole) > 2 * (high - low) else None
