"""The exact value of the current policy against the optimum, and the error of Q."""

import math
import time

from mctui.lab.history.curve import solved
from mctui.notation import brief
from mctui.ui.pane.panel import Panel
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page
from mctui.ui.widgets.palette import BLUE, RED, VIOLET
from mctui.ui.widgets.plot import Plot, PlotLine

_SECONDS_BETWEEN_DRAWINGS = 0.7
_LINES_FOR_TWO_PLOTS = 13


class CurvePanel(Panel):
    """The captions follow every frame. The plots take longer to draw, so they follow less often."""

    def __init__(self, view: LabView) -> None:
        super().__init__(view)
        self._plots: tuple[Plot, Plot] | None = None
        self._drawn_at, self._is_due = 0.0, False

    def titles(self) -> tuple[str, str]:
        return "Exact value and error", "by episode"

    def show(self, view: LabView) -> None:
        super().show(view)
        if view.exact_answer and not self._is_due:
            self._is_due = True
            moving = view.frame.playing or view.frame.work
            wait = self._drawn_at + (_SECONDS_BETWEEN_DRAWINGS if moving else 0.2) - time.monotonic()
            self.set_timer(max(wait, 0.03), self._update_plots)

    def paint(self, page: Page) -> None:
        answer, colours, has_two = self.view.exact_answer, page.colours, page.height >= _LINES_FOR_TWO_PLOTS
        middle = page.height // 2 if has_two else page.height - 1
        if self._plots:
            self._plots[0].paint(page, 1, middle - 1)
            self._plots[1].paint(page, middle + 1, page.height - middle - 1)
        if answer is None:
            page.put(1, 0, "solving…", colours.muted)
            return
        exact = answer.assessment
        spans = [
            ("━ policy ", colours.bar),
            (brief(exact.policy_value, 3), colours.strong),
            (" ━ optimum " if page.width > 36 else " ━ best ", colours.exact),
            (brief(exact.optimal_value, 3), colours.strong),
        ]
        page.write(1, 0, spans)
        spans = [
            (f"{'━ ' * has_two}RMS error of Q ", colours.bad),
            (brief(exact.rms_error, 3), colours.strong),
        ]
        page.write(1, middle, spans)

    def _update_plots(self) -> None:
        self._is_due, self._drawn_at = False, time.monotonic()
        frame, answer = self.view.frame, self.view.exact_answer
        if answer is None:
            return
        exact, episodes = answer.assessment, frame.scene.finished
        points = [point for point in solved(frame.points, episodes) if point[0]]
        if answer.episodes == episodes > 0 and frame.at_rest:
            points.append((episodes, exact.policy_value, exact.rms_error))
        counts, values, errors = zip(*points, strict=True) if points else ((), (), ())
        optimum = PlotLine([1, max(10, episodes)], [exact.optimal_value] * 2, VIOLET)
        same_axis = optimum._replace(values=[math.nan] * 2)
        floor = floor_for(values, exact.optimal_value)
        self._plots = (
            Plot([optimum, PlotLine(counts, values, BLUE)], frame.changes, floor),
            Plot([same_axis, PlotLine(counts, errors, RED)], frame.changes, floor=0),
        )
        self.redraw()


def floor_for(values: tuple[float, ...], optimum: float) -> float | None:
    """Where to cut off the first, disastrous policies, which would flatten the rest of the curve."""
    finite = [value for value in values if math.isfinite(value)]
    limit = optimum - 10 * abs(optimum)
    return limit if optimum and finite and min(finite) < limit < finite[-1] else None
