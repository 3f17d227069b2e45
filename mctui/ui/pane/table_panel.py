"""The live table of Q and N, a row for each pair. Only the rows in sight are ever looked at."""

import math
from bisect import bisect_right
from functools import partial
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from mctui.notation import compact, fitted
from mctui.ui.pane.panel import Panel
from mctui.ui.pictures.base import Clicks, action_mark
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page, Span, clip, pad, signed_bar
from mctui.ui.widgets.palette import Palette
from mctui.ui.widgets.scroll import Scroll

_NUMBER, _COUNT, _MARKS, _NARROWEST_BAR = 7, 6, 4, 5
_LONGEST_NAME, _LONGEST_BESIDE = 24, 13


class _Columns(NamedTuple):
    state: int  # 0 where each state's name has a line of its own
    action: int
    has_errors: bool
    bar_x: int
    bar: int
    low: float = 0  # the Q at each end of the bars
    high: float = 0


class TablePanel(Panel):
    def __init__(self, view: LabView, clicks: Clicks) -> None:
        self._clicks, self._scroll = clicks, Scroll(margin=0)
        self._names = _name_widths(view)
        super().__init__(view)

    def wanted_widths(self) -> tuple[int, int]:
        """The least width, and the width that shows every column."""
        (state, action), rest = self._names, _MARKS + _NUMBER + _COUNT + _NUMBER * self.view.reveal
        least = state + action if state + action <= _LONGEST_BESIDE else action + 1
        return least + rest, state + action + rest + 24

    @property
    def narrowest(self) -> int:
        """The width with each state's name on a line of its own."""
        return self._names[1] + 1 + _MARKS + _NUMBER + _COUNT + _NUMBER * self.view.reveal

    def show(self, view: LabView) -> None:
        if view.model is not self.view.model:
            self._names = _name_widths(view)
        if view.cursor != self.view.cursor or view.frame.playing > self.view.frame.playing:
            self._scroll.follows = True
        super().show(view)

    def titles(self) -> tuple[str, str]:
        view = self.view
        if view.reveal:
            return "Q and N", f"exact: {view.exact_answer.name}" if view.exact_answer else "solving…"
        return "Q and N", ""

    def turn_wheel(self, notches: int) -> None:
        self._scroll.by(2 * notches)
        self.redraw()

    def paint(self, page: Page) -> None:
        view, colours, model = self.view, page.colours, self.view.model
        columns = self._columns(page.width)
        stacked, room = int(not columns.state), page.height - 1
        total = model.pair_count + stacked * model.state_count
        shown = self._visible_lines(stacked, room, total)

        heads = [
            f"{pad('state', columns.state)}   {pad('action', columns.action)}{'Q':>{_NUMBER}}",
            "± s.e.".rjust(_NUMBER) * columns.has_errors,
            "N".rjust(_COUNT),
        ]
        x = page.put(1, 0, "".join(heads), colours.muted)
        page.put(x, 0, "exact".rjust(_NUMBER) * view.reveal, colours.exact)
        first_line = partial(self._first_line, stacked)
        top = bisect_right(range(model.state_count), shown.start, key=first_line) - 1
        first_lines = [first_line(state) for state in range(top, min(top + len(shown), model.state_count))]
        states = [top + bisect_right(first_lines, line) - 1 for line in shown]
        pairs = [line - stacked * (state + 1) for line, state in zip(shown, states, strict=True)]
        # A disastrous Q that is out of sight must not flatten the bars that are in sight.
        q = view.tables.shown_q[[max(0, pair) for pair in pairs]]
        q = q[np.isfinite(q)]
        columns = columns._replace(low=float(q.min(initial=0)), high=float(q.max(initial=0)))
        for y, (state, pair) in enumerate(zip(states, pairs, strict=True), 1):
            if pair < model.first_pair[state]:
                page.put(1, y, clip(model.state_words(state), page.width - 1), colours.strong)
            else:
                self._paint_pair(page, y, pair, state, columns)
        if total > room > 0 and page.width >= columns.bar_x - 1:
            thumb = 1 + round(shown.start / (total - room) * (room - 1))
            page.put(page.width - 1, thumb, "▐", colours.faint)

    def _columns(self, width: int) -> _Columns:
        view, (state, action) = self.view, self._names
        room = width - _MARKS - _NUMBER - _COUNT - _NUMBER * view.reveal
        has_errors = view.scene.standard_errors is not None and room >= state + action + _NUMBER
        room -= _NUMBER * has_errors
        if state + action > room:
            state, action = 0, max(1, min(action, room))
        bar_x = width - room + state + action + 2
        return _Columns(state, action, has_errors, bar_x, min(40, width - bar_x - 1))

    def _first_line(self, stacked: int, state: int) -> int:
        return int(self.view.model.first_pair[state]) + stacked * state

    def _visible_lines(self, stacked: int, room: int, total: int) -> range:
        """Keep the pair of interest in sight, with the rest of its state if that fits."""
        if (pair := self.view.focus_pair) is not None:
            state = int(self.view.model.pair_state[pair])
            first, after = self._first_line(stacked, state), self._first_line(stacked, state + 1)
            for line in (after - 1, first, pair + stacked * (state + 1)):
                self._scroll.visible(room, total, line)
        return self._scroll.visible(room, total)

    def _paint_pair(self, page: Page, y: int, pair: int, state: int, columns: _Columns) -> None:
        view, colours, model, scene = self.view, page.colours, self.view.model, self.view.scene
        q, n = view.tables.shown_q[pair], int(view.tables.n_array[pair])
        is_live = pair == scene.pair and view.live_state is not None
        is_updated = is_live and scene.updated is not None and scene.updated.counted
        is_picked, is_new = view.cursor.visible and pair == view.cursor.pair, view.is_manual and not n
        if is_live:
            page.bands[y] = colours.band
        style = colours.lit if is_updated else colours.plain if n else colours.muted
        name = model.state_words(state) if pair == model.first_pair[state] or y == 1 else ""
        mark, mark_style = self._mark(colours, pair, state)
        spans = [
            ("▸" if is_live else "›" if is_picked else " ", colours.accent),
            (pad(name, columns.state), colours.strong),
            (f" {mark}", mark_style),
            (pad(model.action_words(pair), columns.action), colours.cursor if is_picked else colours.plain),
            (_number(q), style),
        ]
        if columns.has_errors and scene.standard_errors is not None:
            spans.append((_number(scene.standard_errors[pair], decimals=3), colours.muted))
        spans.append(("new".rjust(_COUNT), colours.good) if is_new else (compact(n).rjust(_COUNT), style))
        if view.exact:
            spans.append((_number(view.exact.q_array[pair]), colours.exact))
        page.write(0, y, spans)
        if columns.bar >= _NARROWEST_BAR and columns.low < columns.high:
            value = q if math.isfinite(q) else 0
            zero, left, right = signed_bar(value, columns.low, columns.high, columns.bar)
            spans = [(left, colours.bad), ("│", colours.faint), (right, colours.bar)]
            page.write(columns.bar_x + zero - len(left), y, spans)
        page.on_click(0, y, page.width, 1, partial(self._clicks.clicked_pair, pair))

    def _mark(self, colours: Palette, pair: int, state: int) -> Span:
        view = self.view
        if (
            view.cursor.on_actions
            and state == view.picked_state
            and pair in (keys := view.number_keys(state))
        ):
            return f"{keys[pair]} ", colours.accent
        is_preset = view.tables.chosen[pair] and view.tables.base[pair] > view.model.uniform_policy[pair]
        if is_preset and not view.tables.follows_q[state]:
            return "☆ ", colours.muted
        return action_mark(view, pair, colours)


def _number(value: float, decimals: int = 2) -> str:
    return fitted(value, _NUMBER - 1, decimals).rjust(_NUMBER)


def _name_widths(view: LabView) -> tuple[int, int]:
    model = view.model
    states = model.states[:: max(1, model.state_count // 300)] + model.states[-1:]
    words = map(model.wording.state, states), map(model.wording.action, model.actions[:300])
    state, action = (min(_LONGEST_NAME, max(map(cell_len, names))) for names in words)
    return max(state, len("state")), max(action, len("action"))
