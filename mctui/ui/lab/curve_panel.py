"""The exact value of the current policy against the optimum, and the error of Q."""

import math
import time

from rich.text import Text
from textual.app import ComposeResult
from textual.widget import Widget

from mctui.lab.history.curve import solved
from mctui.notation import brief
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import FRAME_CSS, Canvas, Page
from mctui.ui.widgets.plot import Plot, PlotLine

_SECONDS_BETWEEN_DRAWINGS = 0.7


class _Caption(Canvas):
    DEFAULT_CSS = "_Caption { height: 1; }"

    def __init__(self, panel: "CurvePanel", of_error: bool) -> None:
        super().__init__()
        self._panel, self._of_error = panel, of_error

    def paint(self, page: Page) -> None:
        exact_answer, colours = self._panel.view.exact_answer, page.colours
        if exact_answer is None:
            page.put(1, 0, "" if self._of_error else "solving…", colours.muted)
        elif self._of_error:
            error, key = brief(exact_answer.assessment.rms_error, 3), "━ " * self._panel.has_room_for_error
            page.write(1, 0, [(f"{key}RMS error of Q ", colours.bad), (error, colours.strong)])
        else:
            value, best = (
                brief(it, 3)
                for it in (exact_answer.assessment.policy_value, exact_answer.assessment.optimal_value)
            )
            spans = [
                ("━ policy ", colours.bar),
                (value, colours.strong),
                (" ━ optimum " if page.width > 36 else " ━ best ", colours.exact),
            ]
            page.write(1, 0, [*spans, (best, colours.strong)])


class CurvePanel(Widget):
    DEFAULT_CSS = f"CurvePanel {{ {FRAME_CSS} }}"

    def __init__(self, view: LabView) -> None:
        super().__init__()
        self.view = view
        self.border_title, self.border_subtitle = Text("Exact value and error"), Text("by episode")
        self._captions = _Caption(self, of_error=False), _Caption(self, of_error=True)
        self._plots = Plot(), Plot()
        self._drawn: object = None
        self._drawn_at, self._is_due = 0.0, False

    def compose(self) -> ComposeResult:
        for caption, plot in zip(self._captions, self._plots, strict=True):
            yield from (caption, plot)

    @property
    def has_room_for_error(self) -> bool:
        return self.size.height >= 13

    def on_resize(self) -> None:
        self._plots[1].display = self.has_room_for_error
        self.show(self.view)

    def show(self, view: LabView) -> None:
        self.view = view
        for caption in self._captions:
            caption.redraw()
        if view.exact_answer and not self._is_due:
            self._is_due = True
            moving = view.frame.playing or view.frame.work
            wait = self._drawn_at + (_SECONDS_BETWEEN_DRAWINGS if moving else 0.2) - time.monotonic()
            self.set_timer(max(wait, 0.03), self._draw)

    def _draw(self) -> None:
        self._is_due = False
        frame, exact_answer, colours = self.view.frame, self.view.exact_answer, self._captions[0].colours
        if exact_answer is None:
            return
        exact, episodes = exact_answer.assessment, frame.scene.finished
        points = [point for point in solved(frame.points, episodes) if point[0]]
        if exact_answer.episodes == episodes > 0 and frame.at_rest:
            points.append((episodes, exact.policy_value, exact.rms_error))
        picture = (repr(points), frame.changes, exact.optimal_value, self.size, colours)
        if picture == self._drawn:
            return
        self._drawn, self._drawn_at = picture, time.monotonic()

        counts, values, errors = zip(*points, strict=True) if points else ((), (), ())
        optimum = PlotLine([1, max(10, episodes)], [exact.optimal_value] * 2, colours.lines[4])
        value_plot, error_plot = self._plots
        value_plot.draw(
            [optimum, PlotLine(counts, values, colours.lines[0])],
            frame.changes,
            _floor(values, exact.optimal_value),
        )
        same_axis = optimum._replace(values=[math.nan] * 2)
        error_plot.draw([same_axis, PlotLine(counts, errors, colours.lines[3])], frame.changes, floor=0)


def _floor(values: tuple[float, ...], optimum: float) -> float | None:
    """Where to cut off the first, disastrous policies, which would flatten the rest of the curve."""
    finite = [value for value in values if math.isfinite(value)]
    limit = optimum - 10 * abs(optimum)
    return limit if optimum and finite and min(finite) < limit < finite[-1] else None
