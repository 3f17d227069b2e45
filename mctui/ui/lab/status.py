"""The line under the panels: what the lab is doing, or what it is waiting for."""

from collections.abc import Callable
from functools import partial

import numpy as np

from mctui.engine.runtime.compiled import BUILDING, is_building
from mctui.lab.frame import Mode
from mctui.notation import counted
from mctui.ui.pictures.base import Clicks
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Canvas, Page, Span
from mctui.ui.widgets.palette import Palette


class StatusLine(Canvas):
    DEFAULT_CSS = "StatusLine { height: 1; }"

    def __init__(
        self, view: LabView, clicks: Clicks, figures: Callable[[], list[Span]] | None = None
    ) -> None:
        """`figures` gives what to say at the right, in place of the count of best actions."""
        super().__init__()
        self._view, self._clicks, self._main_figures = view, clicks, figures or self._best_actions

    def show(self, view: LabView) -> None:
        self._view = view
        self.redraw()

    def paint(self, page: Page) -> None:
        view, colours = self._view, page.colours
        x = page.write(1, 0, self._doing(colours))
        if view.cursor.on_actions and not view.frame.is_waiting:
            x = self._offer_actions(page, x)
        for figures in self._figures(colours):
            if page.write_right(0, figures, after=x):
                return

    def _doing(self, colours: Palette) -> list[Span]:
        view, frame = self._view, self._view.frame
        state = view.model.pair_words(view.cursor.pair)[0]
        if busy := view.busy or (BUILDING if frame.work and is_building() else ""):
            return [(busy, colours.accent)]
        if view.cursor.on_actions and not frame.is_waiting:
            return [
                (f"{'Next action in' if view.is_driving else 'First action in'} {state}:", colours.accent)
            ]
        if frame.paused_on_flip:
            question = [
                ("Press ", colours.plain),
                ("m", colours.accent),
                (" to pick starts yourself, or", colours.plain),
            ]
            return [
                ("The policy flipped. ", colours.good),
                *question,
                (" N", colours.accent),
                (" for the next world.", colours.plain),
            ]
        if frame.message:
            return [(frame.message, colours.good)]
        if frame.asks:
            verb = "Drive from" if frame.mode == Mode.DRIVE else "Start in"
            return [(f"{verb} {state}?", colours.accent), (" Arrow keys move, enter picks.", colours.plain)]
        if frame.work:
            return [(f"▶▶ {frame.work.description}", colours.good)]
        doing = ("▶ playing", colours.good) if frame.playing else ("‖ paused", colours.accent)
        return [doing, (f" · {frame.speed}", colours.muted)]

    def _offer_actions(self, page: Page, x: int) -> int:
        view, colours = self._view, page.colours
        assert view.picked_state is not None
        for pair, number in view.number_keys(view.picked_state).items():
            style = colours.cursor if pair == view.cursor.pair else colours.plain
            name = view.model.action_words(pair)
            is_own_key = name == str(number)
            spans = [("  " if is_own_key else f"  {number} ", colours.accent), (name, style)]
            spans.append(("?" * (not view.tables.n_array[pair]), colours.good))
            x = page.button(x, 0, spans, partial(self._clicks.clicked_pair, pair))
        return x

    def _figures(self, colours: Palette) -> list[list[Span]]:
        """What to say at the right, from the fullest to the shortest."""
        view, parts = self._view, []
        if view.is_manual:
            untried = view.model.pair_count - int(np.count_nonzero(view.tables.n_array))
            parts.append(
                (f"{counted(untried, 'pair')} untried" if untried else "all pairs tried", colours.good)
            )
        parts += self._main_figures()
        parts.append(("replay" if view.frame.scenario.recorded else f"seed {view.frame.seed}", colours.muted))
        joined = [span for part in parts for span in ((" · ", colours.muted), part)][1:]
        return [joined[:length] for length in range(len(joined), 0, -2)]

    def _best_actions(self) -> list[Span]:
        view, colours = self._view, self.colours
        if view.frame.scenario.is_live:
            return [(f"{counted(view.model.state_count, 'state')} met", colours.plain)]
        if view.exact_answer is None or not view.frame.method.is_control:
            return []
        exact = view.exact_answer.assessment
        right = exact.right[exact.judged]
        if not len(right):
            return [("all values are infinite: use a γ below 1", colours.bad)]
        kind = "best soft" if view.frame.method.learns_exploration else "best"
        text = f"{kind} action in {np.count_nonzero(right):,} of {counted(len(right), 'state')}"
        return [(text, colours.good if right.all() else colours.plain)]
