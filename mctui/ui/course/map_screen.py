"""A map of stops along a winding trail, from which a lesson or a level is picked. Needs no NumPy."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen

from mctui.errors import InputError
from mctui.ui.course.coach import Coach, CoachText
from mctui.ui.course.emblems import EMBLEMS
from mctui.ui.screen import BaseScreen
from mctui.ui.widgets.bars import KeyBar, TitleBar
from mctui.ui.widgets.canvas import Canvas, Page, clip, wrapped
from mctui.ui.widgets.scroll import Scroll

_ACROSS = 3
_SMALLEST_BOX = (20, 5)


class MapStop(NamedTuple):
    name: str
    title: str
    about: str
    mark: str  # what has been earned there
    is_done: bool
    remark: str = ""


def _place(index: int) -> tuple[int, int]:
    """The trail turns at the end of each row."""
    row, along = divmod(index, _ACROSS)
    return row, _ACROSS - 1 - along if row % 2 else along


class _Map(Canvas):
    DEFAULT_CSS = "_Map { height: 1fr; }"

    def __init__(self, screen: "MapScreen") -> None:
        super().__init__()
        self._screen, self.is_a_list = screen, False

    def paint(self, page: Page) -> None:
        stops = self._screen.stops
        rows = -(-len(stops) // _ACROSS)
        gap_x, gap_y = 3 + 5 * (page.width >= 120), 1 + (page.height >= 30)
        width = min(42, (page.width - 2 - gap_x * (_ACROSS - 1)) // _ACROSS)
        height = min(10, (page.height - gap_y * (rows - 1)) // rows)
        self.is_a_list = width < _SMALLEST_BOX[0] or height < _SMALLEST_BOX[1]
        if self.is_a_list:
            self._paint_list(page)
            return
        left = (page.width - _ACROSS * (width + gap_x) + gap_x) // 2
        top = (page.height - rows * (height + gap_y) + gap_y) // 2
        for index, stop in enumerate(stops):
            (row, column), (next_row, next_column) = _place(index), _place(index + 1)
            x, y = left + column * (width + gap_x), top + row * (height + gap_y)
            self._paint_stop(page, index, x, y, width, height)
            style, wire = (page.colours.good, "━") if stop.is_done else (page.colours.faint, "┄")
            if index == len(stops) - 1:
                break
            if next_row > row:
                for down in range(gap_y):
                    page.put(x + width // 2, y + height + down, "▼" if down == gap_y - 1 else "│", style)
            elif next_column > column:
                page.put(x + width, y + height // 2, wire * (gap_x - 1) + "▶", style)
            else:
                page.put(x - gap_x, y + height // 2, "◀" + wire * (gap_x - 1), style)

    def _paint_stop(self, page: Page, index: int, x: int, y: int, width: int, height: int) -> None:
        colours, stop, is_chosen = page.colours, self._screen.stops[index], index == self._screen.chosen
        edge = colours.accent if is_chosen else colours.good if stop.is_done else colours.faint
        corners, across, down = ("┏┓┗┛", "━", "┃") if is_chosen else ("╭╮╰╯", "─", "│")
        page.put(x, y, corners[0] + f"{across} {index + 1} ".ljust(width - 2, across) + corners[1], edge)
        page.put(x, y + height - 1, corners[2] + across * (width - 2) + corners[3], edge)
        for line in range(y + 1, y + height - 1):
            page.put(x, line, down, edge)
            page.put(x + width - 1, line, down, edge)
        for line, text in enumerate(EMBLEMS[stop.name], y + 1):
            page.put(x + 2, line, text, colours.bar)
        for line, text in enumerate(wrapped(stop.title, width - 9)[:2], y + 1):
            page.put(x + 8, line, text.strip(), colours.accent if is_chosen else colours.strong)
        page.put(x + 8, y + 3, clip(stop.mark, width - 9), colours.accent if stop.is_done else colours.muted)
        about = wrapped(stop.about, width - 4)
        for line, text in enumerate(about if len(about) <= height - 5 else (), y + height - 1 - len(about)):
            page.put(x + 2, line, text.strip(), colours.muted)
        page.on_click(x, y, width, height, partial(self._screen.clicked, index))

    def _paint_list(self, page: Page) -> None:
        stops, chosen = self._screen.stops, self._screen.chosen
        for y, index in enumerate(Scroll().visible(page.height, len(stops), chosen)):
            text = f"{'›' if index == chosen else ' '}{index + 1} {stops[index].title}  {stops[index].mark}"
            page.put(0, y, clip(text, page.width), page.colours.cursor if index == chosen else None)
            page.on_click(0, y, page.width, 1, partial(self._screen.clicked, index))


class MapScreen(BaseScreen):
    BINDINGS = [
        Binding("up", "move(-1, 0)", "Move along the map"),
        Binding("down", "move(1, 0)", "Move along the map"),
        Binding("left", "move(0, -1)", "Move along the map"),
        Binding("right", "move(0, 1)", "Move along the map"),
        Binding("enter,space", "begin", "Begin"),
        *(Binding(str(number), f"pick({number - 1})", "Begin that one") for number in range(1, 10)),
    ]
    HEADING = ""
    KEYS: list[tuple[str, str]] = []

    def __init__(self) -> None:
        super().__init__()
        self.stops, self.tally = self.read_stops()
        self.chosen = self._first_open()
        self._title_bar, self._map, self._coach = TitleBar(), _Map(self), Coach(3)

    def read_stops(self) -> tuple[list[MapStop], str]:
        """The stops with the user's progress, and a total such as "3 of 8 done"."""
        raise NotImplementedError

    def begin(self, stop: MapStop) -> None:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        last = [("escape", "home"), ("question_mark", "help"), ("q", "quit")]
        yield from (self._title_bar, self._map, self._coach)
        yield KeyBar([("←↑↓→", "move"), ("enter", "begin"), *self.KEYS, *last])

    def on_screen_resume(self) -> None:
        before, (self.stops, self.tally) = self.stops, self.read_stops()
        if [it.is_done for it in before] != [it.is_done for it in self.stops]:
            self.chosen = self._first_open()
        self._show()

    def open(self, make: Callable[[], Screen[None]]) -> None:
        try:
            self.app.push_screen(make())
        except InputError as error:
            self.app.show_error(error)

    def _first_open(self) -> int:
        return next((index for index, it in enumerate(self.stops) if not it.is_done), len(self.stops) - 1)

    def _show(self) -> None:
        stop = self.stops[self.chosen]
        self._title_bar.show(self.HEADING, "", self.tally)
        self._coach.show(CoachText(stop.title, stop.remark, [(stop.about, "plain")]))
        self._map.redraw()

    def clicked(self, index: int) -> None:
        if index == self.chosen:
            self.action_begin()
        self.chosen = index
        self._show()

    def action_move(self, down: int, across: int) -> None:
        places = [_place(index) for index in range(len(self.stops))]
        row, column = places[self.chosen]
        if self._map.is_a_list:
            self.chosen = (self.chosen + down + across) % len(self.stops)
        elif (row + down, column + across) in places:
            self.chosen = places.index((row + down, column + across))
        self._show()

    def action_pick(self, index: int) -> None:
        self.chosen = index
        self.action_begin()

    def action_begin(self) -> None:
        if self.is_active:
            self.begin(self.stops[self.chosen])
