"""The exact value of the current policy against the optimum, and the error of Q."""

import math
import time

from rich.style import Style

from mctui.lab.history.curve import solved
from mctui.notation import brief
from mctui.ui.pane.panel import Panel
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page, Span, centre, joined
from mctui.ui.widgets.palette import BLUE, RED
from mctui.ui.widgets.plot import Plot, PlotLine

_SECONDS_BETWEEN_DRAWINGS = 0.7
_LINES_FOR_TWO_PLOTS = 13


class CurvePanel(Panel):
    """The captions follow every frame. The plots take longer to draw, so they follow less often."""

    def __init__(self, view: LabView) -> None:
        self._is_cut = False
        super().__init__(view)
        self._plots: tuple[Plot | None, Plot | None] = None, None
        self._drawn_at, self._is_due = 0.0, False
        self._basis: object = None  # all that it shows. Most steps change none of it.

    def titles(self) -> tuple[str, str]:
        return "Exact value and error", "lowest values left out · " * self._is_cut + "by episode"

    def show(self, view: LabView) -> None:
        frame = view.frame
        basis = view.exact_answer, frame.points, frame.changes, frame.scene.finished, frame.at_rest
        if basis == self._basis:
            self.view = view
            return
        self._basis = basis
        super().show(view)
        if view.exact_answer and not self._is_due:
            self._is_due = True
            moving = view.frame.playing or view.frame.work
            wait = self._drawn_at + (_SECONDS_BETWEEN_DRAWINGS if moving else 0.2) - time.monotonic()
            self.set_timer(max(wait, 0.03), self._update_plots)

    def paint(self, page: Page) -> None:
        answer, colours = self.view.exact_answer, page.colours
        if answer is None:
            page.put(1, 0, "solving…", colours.muted)
            return
        exact, (values, errors) = answer.assessment, self._plots
        if errors is None or page.height < _LINES_FOR_TWO_PLOTS:
            middle = page.height - 1
        else:
            middle = page.height * 11 // 20
        if errors and not self.view.frame.method.is_control:
            middle = 1  # a fixed policy's value never changes
        has_values = values is not None and values.paint(page, 1, middle - 1)
        has_errors = errors is not None and errors.paint(page, middle + 1, page.height - middle - 1)
        is_endless = exact.policy_value == -math.inf
        if not has_values and middle > 1:
            text = "The value is not finite: no curve." if is_endless else "The curve needs more episodes."
            page.put(0, middle // 2, centre(text, page.width), colours.muted)

        def entry(line: str, name: str, value: float, ink: Style) -> list[Span]:
            return [(f"{line} {name} ".lstrip(), ink), (brief(value, 3), colours.strong)]

        has_best = has_values and math.isfinite(exact.optimal_value)
        legend = [
            entry("━" * has_values, "policy", exact.policy_value, colours.bar),
            entry("⋯" * has_best, "best", exact.optimal_value, colours.exact),
            [("may never end", colours.muted)] * is_endless,
        ]
        page.write(1, 0, joined(legend, page.width - 1))
        if math.isfinite(exact.rms_error):
            page.write(1, middle, entry("━" * has_errors, "RMS error of Q", exact.rms_error, colours.bad))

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
        # An empty line gives both plots the same axis, from the first episode on.
        axis = PlotLine([1, max(10, episodes)], [math.nan] * 2, BLUE)
        floor = floor_for(values, exact.optimal_value)
        if floor is not None:
            values = tuple(value if value >= floor else math.nan for value in values)
        self._is_cut = floor is not None and frame.method.is_control
        self.entitle(*self.titles())
        has_errors = any(math.isfinite(error) and error > 0 for error in errors)
        self._plots = (
            Plot([axis, PlotLine(counts, values, BLUE)], frame.changes, floor, exact.optimal_value),
            Plot([axis, PlotLine(counts, errors, RED)], frame.changes, floor=0) if has_errors else None,
        )
        self.redraw()


def floor_for(values: tuple[float, ...], optimum: float) -> float | None:
    """Below this the first, disastrous policies are left out, as they would flatten the rest of the curve."""
    finite = [value for value in values if math.isfinite(value)]
    limit = optimum - 10 * abs(optimum)
    return limit if optimum and finite and min(finite) < limit < finite[-1] else None
