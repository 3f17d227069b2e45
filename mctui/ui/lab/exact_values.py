"""Keeps a pane's exact answer and its learning curve up to date."""

from dataclasses import replace
from functools import partial
from typing import Any

from mctui.lab.exact_solver import ExactAnswer, ExactSolver
from mctui.lab.history.curve import Point
from mctui.lab.lab import Lab
from mctui.ui.pane.group import PanelGroup
from mctui.ui.pane.pane import Pane
from mctui.ui.pane.screen import PaneScreen
from mctui.ui.view import Shading

# Larger worlds are solved only when the user asks to see the result.
SOLVED_UNASKED_PAIRS = 50_000


class ExactValues:
    def __init__(self, screen: PaneScreen[Any, Any], pane: Pane[PanelGroup], lab: Lab) -> None:
        def fill_in(solved: dict[Point, Point]) -> None:
            screen.runner.send(lambda _: lab.timeline.curve.fill_in(solved))

        self._pane = pane
        self._solver = ExactSolver(partial(screen.call_later, self._arrived), fill_in, screen.crash)
        self._has_started = False

    def start(self) -> None:
        """Call it after the first frame, which must not wait for the solver's imports."""
        self._has_started = True
        self._pane.change()

    def stop(self) -> None:
        self._solver.stop()

    def update(self, is_charted: bool) -> None:
        """Have the pane's frame solved if it should be, and drop an answer that does not apply to it."""
        view = self._pane.view
        is_asked = view.reveal or view.shading == Shading.ERROR or is_charted
        is_cheap = view.model.pair_count <= SOLVED_UNASKED_PAIRS
        should_solve = self._has_started and view.has_model and (is_cheap or is_asked)
        if should_solve:
            self._solver.ask(view.frame)
        if view.exact_answer and not (should_solve and view.exact_answer.fits(view.frame)):
            self._pane.view = replace(view, exact_answer=None)

    def _arrived(self, answer: ExactAnswer) -> None:
        view = self._pane.view
        if view.frame.work and view.exact_answer and answer.fits(view.frame):
            self._pane.view = replace(view, exact_answer=answer)  # it is drawn with the next frame
        else:
            self._pane.change(exact_answer=answer)
