"""A world of rooms in a row, seen from above, with a door on either side of each."""

from functools import partial

from rich.cells import cell_len

from mctui.course.dice import Dice
from mctui.engine.model import END, Model
from mctui.notation import brief, signed
from mctui.ui.pictures.base import Clicks, WorldPicture, action_mark, emphasis, holds_agent
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page, Span, centre, clip, spans_width
from mctui.ui.widgets.scroll import Scroll

_NARROWEST, _WANTED, _WIDEST = 11, 13, 22
_GAP = 3  # columns between two rooms
_SCENERY_EVERY = 7


class CorridorPicture(WorldPicture):
    has_shading = False

    def __init__(self, model: Model, scenery: str) -> None:
        super().__init__(model)
        self._marks, self._scroll = [mark for mark in scenery if cell_len(mark) == 1], Scroll()
        self._scenery: dict[tuple[int, int], str] = {}

    def wanted_size(self) -> tuple[int, int]:
        return (_WANTED + 3) * self.model.state_count, 11

    def paint(self, page: Page, view: LabView, clicks: Clicks) -> None:
        count = self.model.state_count
        width = max(_NARROWEST, min(_WIDEST, page.width // count))
        shown = max(1, min(count, page.width // width))
        left, middle = max(0, (page.width - width * shown + _GAP - 1) // 2), page.height // 2
        reach = 3 + (page.height >= 15)
        for place, state in enumerate(self._scroll.visible(shown, count, view.focus_state)):
            _Room(page, view, state, left + place * width, middle, width, reach).paint(clicks)
        for y in range(page.height):
            if abs(y - middle) > reach + 1 + (page.height >= 19):
                page.put(0, y, self._scenery_line(y - middle, page.width), page.colours.faint)

    def _scenery_line(self, line: int, width: int) -> str:
        if self._marks and (line, width) not in self._scenery:
            dice, marks = Dice(f"scenery {line}"), self._marks + [" "] * len(self._marks) * _SCENERY_EVERY
            self._scenery[line, width] = "".join(marks[dice.below(len(marks))] for _ in range(width))
        return self._scenery.get((line, width), "")


class _Room:
    """`reach` is the number of lines from the room's name to what lies behind a door."""

    def __init__(self, page: Page, view: LabView, state: int, x: int, y: int, width: int, reach: int) -> None:
        self._page, self._view, self._state = page, view, state
        self._x, self._y, self._width, self._reach = x, y, width - _GAP, reach
        self._door_x = x + (self._width - 1) // 2
        self._taken = set() if view.live_state is None else {row.pair for row in view.scene.rows}

    def paint(self, clicks: Clicks) -> None:
        page, view, state, x, y, width = self._page, self._view, self._state, self._x, self._y, self._width
        colours, doors = page.colours, dict(zip((-1, 1), view.model.pairs_of(state), strict=False))
        wall = colours.bad if view.is_wrong(state) else colours.muted
        before, after = "─" * (self._door_x - x - 1), "─" * (x + width - self._door_x - 2)
        page.put(x, y - 1, f"╭{before}┴{after}╮", wall)
        page.put(x, y + 1, f"╰{before}{'┬' if 1 in doors else '─'}{after}╯", wall)
        name = centre("@" * holds_agent(view, state) + view.model.states[state], width - 2)
        page.write(x, y, [("│", wall), (name, emphasis(view, state, colours) or colours.strong), ("│", wall)])
        page.on_click(x, y - 1, width, 3, partial(clicks.clicked_state, state))
        for side, pair in doors.items():
            self._paint_door(side, pair)
            top = min(y + 2 * side, y + side * (self._reach + 1))
            page.on_click(x, top, width, self._reach, partial(clicks.clicked_pair, pair))
        if onward := [side for side, pair in doors.items() if self._leads_on(pair)]:
            is_taken = any(doors[side] in self._taken for side in onward)
            joint = "├" if len(onward) == 2 else "╰" if onward == [-1] else "╭"
            page.put(x + width + 1, y, f"{joint}▶", colours.accent if is_taken else colours.muted)

    def _is_known(self, pair: int) -> bool:
        return self._view.reveal or bool(self._view.scene.met[pair])  # each pair has one outcome

    def _leads_on(self, pair: int) -> bool:
        return self._is_known(pair) and self._view.model.next_state[pair] != END

    def _paint_door(self, side: int, pair: int) -> None:
        page, view, colours, y = self._page, self._view, self._page.colours, self._y + side * self._reach
        wire = colours.accent if pair in self._taken else colours.muted
        is_picked = view.is_manual and pair == view.cursor.pair
        name = clip(view.model.action_name(pair), self._width - 2)
        label = [action_mark(view, pair, colours), (name, colours.cursor if is_picked else colours.plain)]
        self._centred(self._y + 2 * side, label, hanging=2)
        for line in range(3, self._reach):
            page.put(self._door_x, self._y + side * line, "│", wire)
        self._centred(y + side, self._belief(pair))
        if not self._leads_on(pair):
            self._centred(y, [self._ending(pair)])
            return
        corners, end = "╭╮" if side < 0 else "╰╯", self._x + self._width + 1
        reward = self._reward(pair) if view.model.reward[pair] or view.model.noise[pair] else ""
        length = end - self._door_x - 1
        page.put(self._door_x, y, corners[0] + clip(reward, length).center(length, "─") + corners[1], wire)
        for line in range(1, self._reach):
            page.put(end, self._y + side * line, "│", wire)

    def _centred(self, y: int, spans: list[Span], hanging: int = 0) -> None:
        """The first `hanging` columns are left out of the centring."""
        x = self._door_x - (spans_width(spans) - hanging - 1) // 2 - hanging
        self._page.write(max(self._x - 1, x, 0), y, spans)

    def _belief(self, pair: int) -> list[Span]:
        view, colours, scene = self._view, self._page.colours, self._view.scene
        is_updated = scene.pair == pair and scene.updated is not None and pair in self._taken
        style = colours.lit if is_updated else colours.bar if view.tables.n_array[pair] else colours.faint
        name = "" if view.exact and self._width < _WANTED else "Q "
        spans = [(f"{name}{brief(view.tables.shown_q[pair], 3)}", style)]
        return [*spans, (f" ({brief(view.exact.q_array[pair], 3)})", colours.exact)] if view.exact else spans

    def _reward(self, pair: int) -> str:
        model = self._view.model
        return "±?" if model.noise[pair] and not self._view.reveal else signed(model.reward[pair])

    def _ending(self, pair: int) -> Span:
        model, colours = self._view.model, self._page.colours
        if not self._is_known(pair):
            return "?", colours.muted
        reward, is_reached = self._reward(pair), pair in self._taken
        text = clip(f" {reward} {model.labels[model.label[pair]] or '■'} ", self._width + 2)
        if reward.startswith("−"):
            return text, colours.peril if is_reached else colours.bad
        return text, colours.prize if is_reached else colours.good
