"""States in a row with no choice to make, as in a random walk. A bar above each shows its value."""

import math
from functools import partial

import numpy as np

from mctui.engine.model import END, Model
from mctui.notation import compact, fitted, signed
from mctui.ui.pictures.base import Clicks, Key, WorldPicture, emphasis, return_text, state_mark
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page, centre, clip
from mctui.ui.widgets.palette import Palette
from mctui.ui.widgets.raster import Raster
from mctui.ui.widgets.scroll import Scroll

_END_WIDTH, _NARROWEST, _WIDEST, _TALLEST_BAR = 5, 5, 18, 18
_EIGHTHS = " ▁▂▃▄▅▆▇█"


def is_chain(model: Model) -> bool:
    """Whether each state leads only to its neighbours, both ways, and only the two outer ones to an end."""
    if not 3 <= model.state_count == model.pair_count:
        return False
    origins = model.outcome_pair
    targets, rewards = model.next_state[: len(origins)], model.reward[: len(origins)]
    ends, moves = targets == END, (targets - origins)[targets != END]
    return (
        sorted(origins[ends].tolist()) in ([0], [model.state_count - 1], [0, model.state_count - 1])
        and (moves.min(initial=0), moves.max(initial=0)) == (-1, 1)
        and not rewards[~ends].any()
        and not model.noise.any()
    )


class ChainPicture(WorldPicture):
    has_shading, shows_q, is_wide = False, True, True

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._scroll = Scroll(margin=2)
        ends = np.flatnonzero(model.next_state[: len(model.outcome_pair)] == END)
        self._end_of = {int(model.outcome_pair[outcome]): int(outcome) for outcome in ends}

    def wanted_size(self) -> tuple[int, int]:
        return min(78, 7 * self.model.state_count + 2 * _END_WIDTH), 9

    def key(self, view: LabView, colours: Palette) -> Key:
        exact = [("━━", colours.exact), (" exact", colours.muted)]
        key = [[("█", colours.bar), (" estimate of V", colours.muted)], *[exact] * view.reveal]
        return [*key, [("■", colours.plain), (" end", colours.muted)]]

    def paint(self, page: Page, view: LabView, clicks: Clicks) -> None:
        colours, count, raster = (
            page.colours,
            self.model.state_count,
            self.new_raster(page.width, page.height),
        )
        pitch = max(_NARROWEST, min(_WIDEST, (page.width - 2 * _END_WIDTH) // count))
        states = self._scroll.visible(max(1, (page.width - 2 * _END_WIDTH) // pitch), count, view.focus_state)
        left, bar_lines = (page.width - pitch * len(states)) // 2, max(0, min(_TALLEST_BAR, page.height - 5))
        top = max(0, (page.height - bar_lines - 5) // 2)
        y, width = top + bar_lines + 2, pitch - (2 if pitch < 7 else 4 if pitch < 12 else 6)
        self._draw_bars(
            raster, view, colours, states, (left + (pitch - width) // 2, top), (pitch, width, bar_lines)
        )
        raster.text(left - 3, y - 2, "V", colours.muted)
        raster.text(left - 3, y + 1, "N", colours.muted)
        for place, state in enumerate(states):
            x, n = left + place * pitch, view.tables.n_array[state]
            value = fitted(view.tables.shown_v[state], pitch - 1) if n else ""
            raster.text(x, y - 2, centre(value, pitch), colours.strong)
            raster.text(x, y + 1, centre(clip(compact(n), pitch - 1), pitch), colours.muted)
            x += (pitch - width) // 2
            paper = emphasis(view, state, colours) or colours.button + colours.strong
            raster.text(x, y, centre(self.model.states[state], width), paper)
            raster.text(x + (width - 1) // 2, y - 1, state_mark(view, state), colours.accent)
            page.on_click(x, top, width, bar_lines + 4, partial(clicks.clicked_state, state))
            if state < count - 1:
                self._draw_link(raster, view, colours, (x + width, y), pitch - width, state)
            if (outcome := self._end_of.get(state)) is not None:
                self._draw_end(raster, view, colours, (x - 1 if state == 0 else x + width, y), outcome)
            if (row := view.scene.updated) in view.returned and row and row.pair == state:
                tag = f" {return_text(view, row)} "
                raster.text(max(0, x + (width - len(tag) + 1) // 2), y + 2, tag, colours.tag)
        raster.copy_to(page)

    def _draw_link(
        self, raster: Raster, view: LabView, colours: Palette, place: tuple[int, int], length: int, state: int
    ) -> None:
        """Between a state and the next. The step that is on show is a thick arrow."""
        row = None if view.is_skimming or view.live_state is None else view.scene.row
        move = (row.pair, row.next_state) if row else None
        if move in ((state, state + 1), (state + 1, state)):
            shaft = "━" * (length - 1)
            raster.text(*place, f"{shaft}▶" if move == (state, state + 1) else f"◀{shaft}", colours.accent)
        else:
            raster.text(*place, f"◂{'─' * (length - 2)}▸", colours.faint)

    def _draw_end(
        self, raster: Raster, view: LabView, colours: Palette, place: tuple[int, int], outcome: int
    ) -> None:
        (x, y), is_left, moved = place, self.model.outcome_pair[outcome] == 0, view.scene.moved
        is_taken = moved is not None and moved.outcome == outcome
        text = ("■ ◂──", "■ ◀━━")[is_taken] if is_left else ("──▸ ■", "━━▶ ■")[is_taken]
        x -= is_left * (len(text) - 1)
        raster.text(x, y, text, colours.accent if is_taken else colours.muted)
        reward = self.model.reward[outcome]
        ink = colours.good if reward > 0 else colours.bad if reward < 0 else colours.muted
        known = view.reveal or view.scene.met[outcome]
        raster.text(x, y - 1, centre(signed(reward) if known else "?", len(text)), ink)

    def _draw_bars(
        self,
        raster: Raster,
        view: LabView,
        colours: Palette,
        states: range,
        corner: tuple[int, int],
        size: tuple[int, int, int],
    ) -> None:
        """They rise from the lowest reward or 0 to the highest, as every value lies between those."""
        (left, top), (pitch, width, lines) = corner, size
        low, high = min(0, self.model.reward.min()), max(0, self.model.reward.max())
        if not lines or low == high:
            return
        raster.text(max(0, left - _END_WIDTH - 1), top, f"{fitted(high, 3, 1):>3} ┐", colours.faint)
        for line in range(1, lines):
            label = f"{fitted(low, 3, 1):>3} ┘" if line == lines - 1 else "    │"
            raster.text(max(0, left - _END_WIDTH - 1), top + line, label, colours.faint)
        for place, state in enumerate(states):
            x, value = left + place * pitch, view.tables.shown_v[state]
            eighths = round(8 * lines * (value - low) / (high - low)) if math.isfinite(value) else 0
            for line in range(lines):
                sign = _EIGHTHS[max(0, min(8, eighths - 8 * line))]
                raster.text(x, top + lines - 1 - line, sign * width, colours.bar)
            if view.exact and math.isfinite(exact := view.exact.v_array[state]):
                line = min(lines - 1, int(lines * (exact - low) / (high - low)))
                raster.text(x + width, top + lines - 1 - line, "━━", colours.exact)
