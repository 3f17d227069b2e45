"""A world of single choices: a number line for each action, with its returns as dots."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from rich.cells import cell_len

from mctui.course.game.level import Level
from mctui.course.game.running_level import LevelFrame
from mctui.notation import brief, fitted
from mctui.ui.pictures.base import Clicks, WorldPicture, action_mark
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page, Span, pad, spans_width
from mctui.ui.widgets.scroll import Scroll

_LONGEST_NAME = 14
_MARKS, _NUMBER, _COUNT = 5, 7, 4
_TICK_COLUMNS = 7


class _Axis(NamedTuple):
    low: int
    high: int
    width: int

    def column(self, value: float) -> int:
        share = (value - self.low) / (self.high - self.low)
        return max(0, min(self.width - 1, round(share * (self.width - 1))))

    def ticks(self) -> Iterator[int]:
        least = max(1, (self.high - self.low) * _TICK_COLUMNS / self.width)
        unit: int = 10 ** math.floor(math.log10(least))
        step = next((unit * it for it in (1, 2, 5) if unit * it >= least), 10 * unit)
        yield from range(-(-self.low // step) * step, self.high + 1, step)


class StripPicture(WorldPicture):
    has_shading = False

    def __init__(self, level: Level) -> None:
        super().__init__(level.scenario.model)
        self._pairs, self._batch, self._scroll = level.starts, level.game.batch, Scroll(margin=0)
        names = [self.model.pair_names(pair) for pair in level.starts]
        states, actions = (len(set(column)) for column in zip(*names, strict=True))
        self._names = [
            action if states == 1 else state if actions == 1 else f"{state} {action}"
            for state, action in names
        ]
        self._name_width = min(_LONGEST_NAME, max(map(cell_len, self._names)))
        # Error bars of this many standard errors stop overlapping about when the lead is proven.
        self._errors_wide = math.ceil(level.game.lead / math.sqrt(2))
        self._past = {(it.pairs[0], it.rewards[0]) for it in level.history if len(it.pairs) == 1}

    def wanted_size(self) -> tuple[int, int]:
        return 100, max(12, len(self._pairs) + 2)

    def paint(self, page: Page, view: LabView, clicks: Clicks) -> None:
        frame, colours, pairs = view.frame, page.colours, self._pairs
        assert isinstance(frame, LevelFrame)
        left = _MARKS + self._name_width + _NUMBER * (1 + view.reveal) + _COUNT + 2
        axis = self._axis(view, frame, max(2, page.width - left - 1))
        has_legend = page.height >= len(pairs) + 2
        room = max(1, page.height - 1 - has_legend)
        gap = max(1, min(3, (room + 1) // len(pairs)))
        wanted = pairs.index(view.cursor.pair) if view.cursor.pair in pairs else None
        shown = self._scroll.visible(room, len(pairs), wanted)
        top = (room - gap * (len(shown) - 1) - 1) // 2

        heads = "Q".rjust(_NUMBER) + "N".rjust(_COUNT)
        heads_x = page.put(_MARKS + self._name_width, top, heads, colours.muted)
        page.put(heads_x, top, "exact".rjust(_NUMBER) * view.reveal, colours.exact)
        for tick in axis.ticks():
            label = brief(tick)
            x = min(left + axis.column(tick) - (len(label) - 1) // 2, page.width - len(label))
            page.put(x, top, label, colours.muted)
        for y, index in zip(range(top + 1, page.height, gap), shown, strict=False):
            page.write(0, y, self._entry(page, view, index))
            marks = self._marks(page, view, frame, pairs[index], axis)
            for x in range(axis.width):
                page.put(left + x, y, *marks.get(x, ("┄", colours.faint)))
            page.on_click(0, y, page.width, gap, partial(clicks.clicked_pair, pairs[index]))
        if has_legend:
            legend = self._legend(page, view)
            page.write(max(1, page.width - spans_width(legend)), page.height - 1, legend)

    def _axis(self, view: LabView, frame: LevelFrame, width: int) -> _Axis:
        known = [*(g for _, g in self._past), *(it.g for it in frame.spent)]
        known += [*view.exact.q_array] if view.exact else []
        low, high = math.floor(min([0.0, *known])), math.ceil(max([0.0, *known]))
        return _Axis(low, max(high, low + 1) if known else 10, width)

    def _rivals(self, view: LabView, pair: int) -> list[int]:
        """The actions that the pair must beat: its state's best, and those that have no line of their own."""
        tables, others = view.tables, self.model.pairs_of(int(self.model.pair_state[pair]))
        return [it for it in others if tables.n_array[it] and (tables.chosen[it] or it not in self._pairs)]

    def _legend(self, page: Page, view: LabView) -> list[Span]:
        colours = page.colours
        spans = [("◆ Q  ", colours.accent), ("•● returns  ", colours.bar), ("▼ latest  ", colours.strong)]
        spans += [("○ old returns  ", colours.muted)] * bool(self._past)
        spans += [("│ to beat  ", colours.plain)]
        if view.scene.standard_errors is not None:
            spans.append((f"━ ±{self._errors_wide} standard errors  ", colours.accent))
        return [*spans[:2], *spans[3:], ("┃ true Q  ", colours.exact)] if view.reveal else spans

    def _entry(self, page: Page, view: LabView, index: int) -> list[Span]:
        colours, pair, tables = page.colours, self._pairs[index], view.tables
        is_picked = view.is_manual and pair == view.cursor.pair
        has_key = view.is_manual and view.model.state_count == 1 and pair < 10
        spans = [
            (f"{'›' if is_picked else ' '}{(pair + 1) % 10 if has_key else ' '} ", colours.accent),
            action_mark(view, pair, colours),
            (pad(self._names[index], self._name_width), colours.cursor if is_picked else colours.plain),
            (_number(tables.q_array[pair]), colours.plain),
            (fitted(tables.n_array[pair], _COUNT - 1, decimals=0).rjust(_COUNT), colours.muted),
        ]
        return [*spans, (_number(view.exact.q_array[pair]), colours.exact)] if view.exact else spans

    def _marks(self, page: Page, view: LabView, frame: LevelFrame, pair: int, axis: _Axis) -> dict[int, Span]:
        """By column. Later ones cover earlier ones."""
        colours, q, errors = page.colours, view.tables.q_array[pair], view.scene.standard_errors
        marks = {axis.column(g): ("○", colours.muted) for its, g in self._past if its == pair}
        for x, count in Counter(axis.column(it.g) for it in frame.spent if it.pair == pair).items():
            marks[x] = "•" if count == 1 else "●", colours.bar
        if errors is not None and not math.isnan(errors[pair]):
            margin = self._errors_wide * errors[pair]
            band = range(axis.column(q - margin), axis.column(q + margin) + 1)
            marks |= dict.fromkeys(band, ("━", colours.accent))
        for rival in self._rivals(view, pair):
            marks[axis.column(view.tables.q_array[rival])] = "│", colours.plain
        if view.exact:
            marks[axis.column(view.exact.q_array[pair])] = "┃", colours.exact
        else:
            latest = (it.g for it in frame.spent[-self._batch :] if it.pair == pair)
            marks |= dict.fromkeys(map(axis.column, latest), ("▼", colours.strong))
        if not math.isnan(q):
            is_spot_on = marks.get(axis.column(q), ("",))[0] == "┃"
            marks[axis.column(q)] = "◆", colours.exact if is_spot_on else colours.accent
        return marks


def _number(value: float) -> str:
    return fitted(value, _NUMBER - 1).rjust(_NUMBER)
