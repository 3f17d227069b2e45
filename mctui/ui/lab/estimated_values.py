"""The learning curve of a live environment, where estimates stand in for exact values."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

from mctui.lab.history.curve import Point, solved
from mctui.lab.lab import Lab
from mctui.lab.live.estimator import Estimator, LiveAnswer
from mctui.notation import counted
from mctui.ui.lab.curve_panel import floor_for
from mctui.ui.lab.exact_values import ExactValues
from mctui.ui.pane.group import PanelGroup
from mctui.ui.pane.pane import Pane
from mctui.ui.pane.panel import Panel
from mctui.ui.pane.screen import PaneScreen
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page
from mctui.ui.widgets.palette import BLUE
from mctui.ui.widgets.plot import Plot, PlotLine


def values_for(screen: PaneScreen[Any, Any], pane: Pane[Any], lab: Lab) -> "ExactValues | EstimatedValues":
    return (EstimatedValues if lab.learner.scenario.is_live else ExactValues)(screen, pane, lab)


class EstimatedValues:
    """Has the part of `ExactValues`. The environment plays extra episodes only while the curve is on show."""

    def __init__(self, screen: PaneScreen[Any, Any], pane: Pane[PanelGroup], lab: Lab) -> None:
        def fill_in(points: dict[Point, Point]) -> None:
            screen.runner.send(lambda _: lab.timeline.curve.fill_in(points))

        self._pane, self._has_started = pane, False
        self._estimator = Estimator(partial(screen.call_later, self._arrived), fill_in, screen.crash)

    def start(self) -> None:
        self._has_started = True
        self._pane.change()

    def stop(self) -> None:
        self._estimator.stop()

    def update(self, is_charted: bool) -> None:
        view = self._pane.view
        if self._has_started and is_charted and not view.is_driving:
            self._estimator.ask(view.frame)
        if view.live_answer and view.live_answer.world is not view.frame.scenario.model:
            self._pane.view = replace(view, live_answer=None)

    def _arrived(self, answer: LiveAnswer) -> None:
        self._pane.change(live_answer=answer)


class EstimatePanel(Panel):
    def __init__(self, view: LabView) -> None:
        super().__init__(view)
        self._plot: tuple[object, Plot] | None = None

    def titles(self) -> tuple[str, str]:
        return "Estimated value", "by episode"

    def paint(self, page: Page) -> None:
        frame, answer, colours = self.view.frame, self.view.live_answer, page.colours
        estimate = answer.estimate if answer else None
        if estimate is None:
            page.write(1, 0, [("no estimate" if answer else "playing fresh episodes…", colours.muted)])
        else:
            page.write(1, 0, [("━ policy ≈ ", colours.bar), (estimate.briefly(), colours.strong)])
            page.write(1, 1, [(f"from {counted(estimate.episodes, 'fresh episode')}", colours.muted)])
        points = [point[:2] for point in solved(frame.points, frame.scene.finished) if point[0]]
        if self._plot is None or self._plot[0] != (points, frame.changes):
            counts, values = zip(*points, strict=True) if points else ((), ())
            axis = PlotLine([1, max(10, *counts, 0)], [math.nan] * 2, BLUE)
            floor = floor_for(values, max(values, default=0))
            lines = [axis, PlotLine(counts, values, BLUE)]
            self._plot = (points, frame.changes), Plot(lines, frame.changes, floor)
        self._plot[1].paint(page, 2, page.height - 2)
