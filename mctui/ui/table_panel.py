"""The live table of Q and N, a row for each pair. Only the rows in sight are ever looked at."""

import math
from functools import partial

import numpy as np
from rich.cells import cell_len
from textual import events

from mctui.lab.scene import Phase
from mctui.notation import compact, fitted
from mctui.ui.canvas import Page, Span, pad, scrolled
from mctui.ui.panel import Panel
from mctui.ui.pictures.base import Clicks
from mctui.ui.view import View

_NUMBER, _COUNT, _LONGEST_NAME = 7, 6, 24


def bar(share: float, width: int) -> str:
    whole, eighths = divmod(round(share * width * 8), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()


def name_widths(view: View) -> tuple[int, int]:
    model = view.model
    states = model.states[:: max(1, model.state_count // 300)] + model.states[-1:]
    state, action = (min(_LONGEST_NAME, max(map(cell_len, names))) for names in (states, model.actions[:300]))
    return max(state, len("state")), max(action, len("action"))


class TablePanel(Panel):
    def __init__(self, view: View, clicks: Clicks) -> None:
        self._clicks, self._top = clicks, 0
        self._is_scrolled = False  # by the user, so that it no longer follows the action
        self._names = name_widths(view)
        super().__init__(view)

    def wanted_width(self) -> int:
        return sum(self._names) + 4 + _NUMBER + _COUNT + _NUMBER * self.view.reveal

    def show(self, view: View) -> None:
        if view.model is not self.view.model:
            self._names = name_widths(view)
        if view.cursor != self.view.cursor or view.frame.playing > self.view.frame.playing:
            self._is_scrolled = False
        super().show(view)

    def titles(self) -> tuple[str, str]:
        view = self.view
        if view.reveal:
            return "Q and N", f"exact: {view.verdict.name} values" if view.verdict else "solving…"
        return "Q and N", ""

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._scroll_by(2)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._scroll_by(-2)

    def _scroll_by(self, rows: int) -> None:
        self._top, self._is_scrolled = self._top + rows, True
        self.redraw()

    def paint(self, page: Page) -> None:
        view, colours = self.view, page.colours
        model, tables, exact, room = view.model, view.tables, view.exact, page.height - 1
        self._follow(room)
        pairs = range(self._top, min(self._top + room, model.pair_count))
        errors = view.scene.standard_errors if page.width >= self.wanted_width() + _NUMBER else None
        numbers = _NUMBER + _COUNT + _NUMBER * view.reveal + _NUMBER * (errors is not None)
        state_width, action_width = _shared(self._names, page.width - numbers - 4)
        bar_x = state_width + action_width + numbers + 6
        bar_width = min(24, page.width - bar_x - 1)
        shown = tables.q_array[pairs.start : pairs.stop]
        low, high = np.fmin.reduce(shown, initial=0.0), np.fmax.reduce(shown, initial=0.0)

        heads = f"{'Q':>{_NUMBER}}{'± s.e.' * (errors is not None):>{_NUMBER * (errors is not None)}}{'N':>{_COUNT}}"
        x = page.put(
            1, 0, f"{pad('state', state_width)}   {pad('action', action_width)}{heads}", colours.muted
        )
        page.put(x, 0, f"{'exact' * view.reveal:>{_NUMBER}}", colours.exact)
        for y, pair in enumerate(pairs, 1):
            state, q, n = int(model.pair_state[pair]), tables.q_array[pair], int(tables.n_array[pair])
            is_live = pair == view.scene.pair and view.live_state is not None
            is_updated = (
                is_live
                and view.scene.phase == Phase.LOOKING_BACK
                and view.scene.rows[view.scene.current].counted
            )
            is_picked = view.cursor.visible and pair == view.cursor.pair
            if is_live:
                page.bands[y] = colours.band
            name = model.states[state] if pair == model.first_pair[state] or y == 1 else ""
            page.put(0, y, "▸" if is_live else "›" * is_picked, colours.accent)
            x = page.put(1, y, pad(name, state_width), colours.strong)
            x = page.put(x + 1, y, *self._mark(page, pair, state))
            x = page.put(
                x + 1, y, pad(model.action_name(pair), action_width), colours.cursor if is_picked else None
            )
            style = colours.lit if is_updated else colours.plain if n else colours.muted
            x = page.put(x, y, f"{fitted(q, _NUMBER - 1):>{_NUMBER}}", style)
            if errors is not None:
                x = page.put(x, y, f"{fitted(errors[pair], _NUMBER - 1, 3):>{_NUMBER}}", colours.muted)
            untried = view.is_manual and not n
            x = page.put(
                x, y, f"{'new' if untried else compact(n):>{_COUNT}}", colours.good if untried else style
            )
            if exact:
                page.put(x, y, f"{fitted(exact.q_array[pair], _NUMBER - 1):>{_NUMBER}}", colours.exact)
            if bar_width >= 3 and high > low and math.isfinite(q):
                share = abs(q) / max(high, -low)
                page.put(bar_x, y, bar(share, bar_width), colours.bar if q >= 0 else colours.bad)
            page.on_click(0, y, page.width, 1, partial(self._click, pair))
        if (below := model.pair_count - pairs.stop) and page.width > bar_x:
            page.put(
                page.width - 1 - len(more := f"{compact(below)}↓"),
                0,
                more * (page.width - len(more) > bar_x),
                colours.muted,
            )

    def _follow(self, room: int) -> None:
        """Keep the pair of interest in sight, with its state's other actions if they fit."""
        model, pair = self.view.model, None if self._is_scrolled else self.view.focus_pair
        siblings = () if pair is None else model.pairs_of(int(model.pair_state[pair]))
        for wanted in (*siblings[-1:], *siblings[:1], pair):
            self._top = scrolled(self._top, wanted, room, model.pair_count, margin=0)

    def _mark(self, page: Page, pair: int, state: int) -> Span:
        view, colours = self.view, page.colours
        number = pair - int(view.model.first_pair[state]) + 1
        if view.cursor.on_actions and state == view.picked_state and number <= 9:
            return str(number), colours.accent
        is_chosen, exact = view.tables.chosen[pair], view.exact
        if exact and view.is_wrong(state) and is_chosen != exact.best[pair]:
            return ("✗", colours.bad) if is_chosen else ("✓", colours.good)
        if is_chosen and view.tables.follows_q[state]:
            return "★", colours.accent
        return "☆" if is_chosen and view.tables.base[pair] > view.model.uniform_policy[
            pair
        ] else " ", colours.muted

    def _click(self, pair: int, *_: int) -> None:
        self._clicks.clicked_pair(pair)


def _shared(wanted: tuple[int, int], room: int) -> tuple[int, int]:
    """Two column widths within the room, cutting the longer first."""
    first = max(1, min(wanted[0], max(room // 2, room - wanted[1])))
    return first, max(1, min(wanted[1], room - first))
