"""A map from which a lesson, a puzzle or a level is picked: chapters on the left, cards on the right.

Needs no NumPy, so that it paints at once.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.screen import Screen

from mctui.errors import InputError
from mctui.ui.screen import BaseScreen
from mctui.ui.widgets.bars import HELP_AND_QUIT, KeyBar, Keys, TitleBar
from mctui.ui.widgets.canvas import Canvas, Page, Span, centre, clip, pad, wrapped
from mctui.ui.widgets.scroll import Scroll

_STOPS_A_CHAPTER, _CHAPTERS_AT_ONCE = 4, 3
_LARGE = Size(170, 42)  # from here on, several chapters show at once
_LEAST_WIDTH, _LEAST_HEIGHT = 64, 16  # for cards
_PICTURE_LINES, _IDEA_WIDTH, _MARKS_WIDTH = 3, 32, 16


class MapStop(NamedTuple):
    name: str
    title: str
    picture: Callable[[Page, Region], None]
    mark: str  # what has been earned there, in three columns
    is_done: bool
    caption: str  # a few words
    about: str = ""  # more, where there is room


class MapChapter(NamedTuple):
    title: str
    idea: str
    stops: list[MapStop]


class _Map(Canvas):
    DEFAULT_CSS = "_Map { height: 1fr; }"

    def __init__(self, screen: "MapScreen") -> None:
        super().__init__()
        self._screen, self.across = screen, 1  # stops in a row

    def paint(self, page: Page) -> None:
        if page.width < _LEAST_WIDTH or page.height < _LEAST_HEIGHT:
            self.across = 1
            self._paint_list(page)
            return
        contents, cards = Region(0, 0, page.width, page.height).split_vertical(min(44, page.width * 3 // 10))
        self._paint_contents(page, contents)
        if page.width >= _LARGE.width and page.height >= _LARGE.height:
            self.across = _STOPS_A_CHAPTER
            self._paint_chapters(page, cards)
        else:
            self.across = _STOPS_A_CHAPTER // 2
            self._paint_chapter(page, cards)

    def turn_wheel(self, notches: int) -> None:
        self._screen.action_chapter(notches)

    def _paint_contents(self, page: Page, area: Region) -> None:
        """Each chapter gets its marks and, as room allows, its idea and the names of its stops."""
        screen, colours, width = self._screen, page.colours, area.width - 5
        lines_each = max(1, area.height // len(screen.chapters))
        y = max(int(lines_each > 8), (area.height - lines_each * len(screen.chapters) + 1) // 2)
        for number, chapter in enumerate(screen.chapters):
            marks = [(f"{it.mark} ", colours.accent if it.is_done else colours.muted) for it in chapter.stops]
            idea: list[list[Span]] = [[(line, colours.muted)] for line in wrapped(chapter.idea, width)]
            heading, room = f" {number + 1} {chapter.title}", area.width - 1
            if lines_each > len(marks) + 2:
                names = [(clip(stop.title, width - 2), colours.plain) for stop in chapter.stops]
                lines = [list(pair) for pair in zip(marks, names, strict=True)]
                lines = [*idea, *lines] if len(idea) + len(lines) + 1 < lines_each else lines
            elif lines_each > 3 and width >= _IDEA_WIDTH:
                lines, room = idea, room - _MARKS_WIDTH - 1
                page.write(room + 1, y, marks)
            else:
                lines = [marks]
            page.put(0, y, pad(heading, room), colours.cursor if number == screen.chapter else colours.strong)
            for below, spans in enumerate(lines[: lines_each - 1], 1):
                page.write(3, y + below, spans)
            page.on_click(0, y, area.width, lines_each, partial(screen.action_open_chapter, number))
            y += lines_each

    def _paint_chapter(self, page: Page, area: Region) -> None:
        screen, margin = self._screen, int(page.height >= 30)
        chapter = screen.chapters[screen.chapter]
        for y, line in enumerate(wrapped(chapter.idea, area.width - 2)[:2], margin):
            page.put(area.x + 1, y, line, page.colours.strong)
        self._paint_cards(page, area.split_horizontal(2 + margin)[1], chapter)

    def _paint_chapters(self, page: Page, area: Region) -> None:
        """A row for the chosen chapter, and for each of its neighbours."""
        screen, height = self._screen, area.height // _CHAPTERS_AT_ONCE
        first = screen.chapter - screen.chapter % _CHAPTERS_AT_ONCE
        for row, chapter in enumerate(screen.chapters[first : first + _CHAPTERS_AT_ONCE]):
            y = row * height + 1
            page.put(area.x + 1, y, f"{first + row + 1} {chapter.title}", page.colours.strong)
            self._paint_cards(page, Region(area.x, y + 1, area.width, height - 2), chapter)

    def _paint_cards(self, page: Page, area: Region, chapter: MapChapter) -> None:
        width, height = area.width // self.across, area.height * self.across // _STOPS_A_CHAPTER
        for place, stop in enumerate(chapter.stops):
            row, column = divmod(place, self.across)
            card = Region(area.x + column * width, area.y + row * height, width - 1, height)
            _paint_card(page, card, stop, is_chosen=stop is self._screen.stop)
            page.on_click(*card, partial(self._screen.clicked, stop))

    def _paint_list(self, page: Page) -> None:
        stops, chosen = self._screen.stops, self._screen.chosen
        for y, index in enumerate(Scroll().visible(page.height, len(stops), chosen)):
            text = f"{'›' if index == chosen else ' '} {stops[index].mark} {stops[index].title}"
            page.put(0, y, clip(text, page.width), page.colours.cursor if index == chosen else None)
            page.on_click(0, y, page.width, 1, partial(self._screen.clicked, stops[index]))


def _paint_card(page: Page, card: Region, stop: MapStop, is_chosen: bool) -> None:
    colours, (x, y, width, height) = page.colours, card
    edge = colours.accent if is_chosen else colours.good if stop.is_done else colours.faint
    corners, level, upright = ("┏┓┗┛", "━", "┃") if is_chosen else ("╭╮╰╯", "─", "│")
    title, mark = f" {clip(stop.title, width - 4)} ", f" {stop.mark.strip()} " * bool(stop.mark.strip())
    end = page.write(x, y, [(corners[0], edge), (title, colours.accent if is_chosen else colours.strong)])
    page.put(end, y, level * (x + width - 1 - end) + corners[1], edge)
    bottom = (corners[2] + level * (width - 3 - len(mark)), edge)
    earned = (mark, colours.accent if stop.is_done else colours.muted)
    page.write(x, y + height - 1, [bottom, earned, (level + corners[3], edge)])
    for line in range(y + 1, y + height - 1):
        page.put(x, line, upright, edge)
        page.put(x + width - 1, line, upright, edge)

    inside, text_width = card.shrink((1, 1, 1, 1)), min(width - 4, 64)
    lines = [(line, colours.plain) for line in wrapped(stop.caption, text_width)]
    about = [(line, colours.muted) for line in wrapped(stop.about, text_width)]
    lines += about if len(lines) + len(about) + _PICTURE_LINES <= inside.height else []
    picture, words = inside.split_horizontal(max(0, inside.height - len(lines) - (height >= 18)))
    stop.picture(page, picture)
    for line, (text, style) in enumerate(lines[: words.height], words.y):
        page.put(inside.x, line, centre(text.strip(), inside.width), style)


class MapScreen(BaseScreen):
    BINDINGS = [
        Binding("up", "move(-1, 0)", "Move over the cards"),
        Binding("down", "move(1, 0)", "Move over the cards"),
        Binding("left", "move(0, -1)", "Move over the cards"),
        Binding("right", "move(0, 1)", "Move over the cards"),
        Binding("tab", "chapter(1)", "Next chapter"),
        Binding("shift+tab", "chapter(-1)", "Previous chapter"),
        *(Binding(str(number), f"open_chapter({number - 1})", "That chapter") for number in range(1, 10)),
        Binding("enter,space,pagedown", "begin", "Begin"),
    ]
    HEADING = ""
    KEYS: Keys = []

    def __init__(self) -> None:
        super().__init__()
        self.chapters, self.tally = self.read_chapters()
        self.chosen = self._first_open(self.stops)
        self._title_bar, self._map = TitleBar(), _Map(self)

    def read_chapters(self) -> tuple[list[MapChapter], str]:
        """Each has four stops at most. They come with a total such as "3 of 8 done"."""
        raise NotImplementedError

    def begin(self, stop: MapStop) -> None:
        raise NotImplementedError

    @property
    def stops(self) -> list[MapStop]:
        return [stop for chapter in self.chapters for stop in chapter.stops]

    @property
    def stop(self) -> MapStop:
        return self.stops[self.chosen]

    @property
    def chapter(self) -> int:
        return next(number for number, it in enumerate(self.chapters) if self.stop in it.stops)

    def compose(self) -> ComposeResult:
        yield from (self._title_bar, self._map)
        keys = [("←↑↓→", "move"), ("enter", "begin"), ("tab", "chapter"), *self.KEYS, ("escape", "home")]
        yield KeyBar([*keys, *HELP_AND_QUIT])

    def on_screen_resume(self) -> None:
        before, (self.chapters, self.tally) = self.stops, self.read_chapters()
        newly_done = [
            index for index, it in enumerate(self.stops) if it.is_done and not before[index].is_done
        ]
        self._choose(self._first_open(self.stops[newly_done[-1] :]) if newly_done else self.chosen)

    def open(self, make: Callable[[], Screen[None]]) -> None:
        try:
            self.app.push_screen(make())
        except InputError as error:
            self.app.show_error(error)

    def _first_open(self, stops: list[MapStop]) -> int:
        return self.stops.index(next((stop for stop in stops if not stop.is_done), stops[0]))

    def _choose(self, index: int) -> None:
        self.chosen = max(0, min(index, len(self.stops) - 1))
        self._title_bar.show(self.HEADING, "", self.tally)
        self._map.redraw()

    def clicked(self, stop: MapStop) -> None:
        if stop is self.stop:
            self.action_begin()
        self._choose(self.stops.index(stop))

    def action_open_chapter(self, number: int) -> None:
        if 0 <= number < len(self.chapters):
            self._choose(self._first_open(self.chapters[number].stops))

    def action_chapter(self, by: int) -> None:
        self.action_open_chapter((self.chapter + by) % len(self.chapters))

    def action_move(self, down: int, across: int) -> None:
        self._choose(self.chosen + across + down * self._map.across)

    def action_begin(self) -> None:
        if self.is_active:
            self.begin(self.stop)
