"""A world of single choices: a number line for each action, with its returns as dots."""

import math
from collections import Counter
from collections.abc import Callable
from functools import partial

from rich.cells import cell_len
from rich.style import Style

from mctui.engine.model import END
from mctui.lab.play.level import Level
from mctui.lab.play.level_lab import LevelFrame
from mctui.notation import brief
from mctui.ui.canvas import Page, pad, scrolled
from mctui.ui.pictures.base import Clicks, Picture
from mctui.ui.view import View

_DOTS = "·•●"
_LONGEST_NAME = 14


def has_one_step_episodes(level: Level) -> bool:
    model = level.scenario.model
    return bool((model.next_state[: model.start_outcomes.start] == END).all())


class StripPicture(Picture):
    has_shading = False

    def __init__(self, level: Level) -> None:
        super().__init__(level.scenario.model)
        model, self._pairs, self._top = self.model, level.starts, 0
        names = [model.pair_names(pair) for pair in level.starts]
        states, actions = (len(set(column)) for column in zip(*names, strict=True))
        self._names = [
            action if states == 1 else state if actions == 1 else f"{state} {action}"
            for state, action in names
        ]
        self._past = [(script.pairs[0], script.rewards[0]) for script in level.history]

    def wanted_size(self) -> tuple[int, int]:
        return 46, len(self._pairs) + 2

    def paint(self, page: Page, view: View, clicks: Clicks) -> None:
        frame, colours, pairs = view.frame, page.colours, self._pairs
        assert isinstance(frame, LevelFrame)
        returns = [(it.pair, it.g) for it in frame.spent]
        known = [0.0, *(g for _, g in (*self._past, *returns)), *(view.exact.q_array if view.exact else ())]
        low, high = math.floor(min(known)), max(math.ceil(max(known)), math.floor(min(known)) + 1)
        left = min(_LONGEST_NAME, max(map(cell_len, self._names))) + 6
        width = max(2, page.width - left - 1)

        def column(value: float) -> int:
            return max(0, min(width - 1, round((value - low) / (high - low) * (width - 1))))

        has_legend = page.height >= len(pairs) + 2
        room = max(1, page.height - 1 - has_legend)
        gap = max(1, min(3, (room - 1) // len(pairs)))
        wanted = pairs.index(view.cursor.pair) if view.cursor.pair in pairs else None
        self._top = scrolled(self._top, wanted, room, len(pairs), margin=0)
        shown = range(self._top, min(self._top + room, len(pairs)))
        top = (room - gap * len(shown)) // 2
        for y, index in zip(range(top, page.height, gap), shown, strict=False):
            self._paint_name(page, view, y, index, left)
            marks = self._marks(page, view, pairs[index], returns, column)
            for x in range(width):
                page.put(left + x, y, *marks.get(x, ("┄" if gap > 1 else " ", colours.faint)))
            page.on_click(0, y, page.width, gap, partial(_click, clicks, pairs[index]))

        y, ends = top + gap * len(shown), (f"{brief(low)} ", f" {brief(high)}")
        page.put(left, y, ends[0] + "─" * (width - len("".join(ends))) + ends[1], colours.muted)
        if has_legend:
            legend = [("·•● returns  ", colours.bar), ("◆ Q  ", colours.accent)]
            legend += [("○ old  ", colours.muted)] * bool(self._past) + [
                ("┃ truth", colours.exact)
            ] * view.reveal
            page.write(left, y + 1, legend)

    def _paint_name(self, page: Page, view: View, y: int, index: int, left: int) -> None:
        colours, pair, tables = page.colours, self._pairs[index], view.tables
        is_picked = view.is_manual and pair == view.cursor.pair
        has_key = view.is_manual and view.model.state_count == 1 and pair < 10
        is_chosen = tables.chosen[pair] and tables.n_array[pair]
        page.put(0, y, f"{'›' if is_picked else ' '}{(pair + 1) % 10 if has_key else ' '}", colours.muted)
        page.put(3, y, "★" if is_chosen else " ", colours.accent)
        page.put(5, y, pad(self._names[index], left - 6), colours.cursor if is_picked else None)

    def _marks(
        self,
        page: Page,
        view: View,
        pair: int,
        returns: list[tuple[int, float]],
        column: Callable[[float], int],
    ) -> dict[int, tuple[str, Style]]:
        """By column. Later ones cover earlier ones."""
        colours, model, q = page.colours, view.model, view.tables.q_array
        marks = {column(g): ("○", colours.muted) for its, g in self._past if its == pair}
        for rival in model.pairs_of(int(model.pair_state[pair])):
            if rival not in self._pairs and not math.isnan(q[rival]):
                marks[column(q[rival])] = "│", colours.muted
        for x, count in Counter(column(g) for its, g in returns if its == pair).items():
            marks[x] = _DOTS[min(count // 2, len(_DOTS) - 1)], colours.bar + colours.strong
        if view.exact:
            marks[column(view.exact.q_array[pair])] = "┃", colours.exact
        if not math.isnan(q[pair]):
            is_spot_on = marks.get(column(q[pair]), ("",))[0] == "┃"
            marks[column(q[pair])] = ("╋", colours.exact) if is_spot_on else ("◆", colours.accent)
        return marks


def _click(clicks: Clicks, pair: int, *_: int) -> None:
    clicks.clicked_pair(pair)
