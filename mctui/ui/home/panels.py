"""The parts of the home screen. They need no NumPy, so that they paint at once."""

from functools import partial
from typing import TYPE_CHECKING, Protocol

from rich.style import Style
from textual.color import Color
from textual.geometry import Region

from mctui.formats.toml_files import CatalogueEntry
from mctui.ui.home.doors import Door
from mctui.ui.widgets.canvas import FRAME_CSS, Canvas, Page, clip, pad, wrapped
from mctui.ui.widgets.palette import BLUE, GREEN, RED, VIOLET, YELLOW
from mctui.ui.widgets.scroll import Scroll

if TYPE_CHECKING:
    from mctui.ui.home.preview import PreviewFrame

_LOGO = (
    "                        ",
    "#   #  ### ##### #   # #",
    "## ## #      #   #   # #",
    "# # # #      #   #   # #",
    "#   # #      #   #   # #",
    "#   #  ###   #    ###  #",
)
_TAGLINE = "Monte Carlo reinforcement learning, step by step"
_INTRODUCTION = "A program, the agent, makes many tries, called episodes, and learns which actions pay best."
_CARD_LINES, _EMBLEM_WIDTH, _LEAST_WIDTH_FOR_EMBLEM = 4, 8, 36


class HomeControls(Protocol):
    """What the panels need of their screen."""

    doors: list[Door]
    door: int | None  # the highlighted one; None while the list of worlds has the keys
    matches: list[CatalogueEntry]
    chosen: CatalogueEntry | None
    preview: "PreviewFrame | None"

    def clicked_door(self, index: int) -> None: ...

    def clicked_world(self, entry: CatalogueEntry) -> None: ...

    def turn_worlds(self, by: int) -> None: ...

    def action_watch(self) -> None: ...


class HomePart(Canvas):
    def __init__(self, home: HomeControls) -> None:
        super().__init__()
        self.home = home


class Banner(Canvas):
    """The name, as large as the lines allow, and the words that the rest of the screen uses."""

    text_column = 0

    def paint(self, page: Page) -> None:
        colours = page.colours
        if page.height < 3:
            page.write(1, 0, [("mctui  ", colours.accent), (_TAGLINE, colours.plain)])
            return
        if page.height >= 7:
            logo = ["".join("██" if dot == "#" else "  " for dot in row) for row in _LOGO[1:]]
        else:
            rows = zip(_LOGO[::2], _LOGO[1::2], strict=True)
            logo = ["".join(map(_half_blocks, upper, lower)) for upper, lower in rows]
        top, left = (page.height - len(logo) + 1) // 2, 2
        stops = (BLUE, GREEN, YELLOW) if colours.dark else (BLUE, VIOLET, RED)
        first, middle, last = (Color.parse(colours.lines[it]) for it in stops)
        for x, column in enumerate(zip(*logo, strict=True)):
            share = 2 * x / (len(logo[0]) - 1)
            colour = first.blend(middle, share) if share < 1 else middle.blend(last, share - 1)
            for y, sign in enumerate(column, top):
                page.put(left + x, y, sign, Style(color=colour.hex))
        left, top = max(self.text_column, left + len(logo[0]) + 3), top + (len(logo) - 3) // 2
        page.write(left, top, [(_TAGLINE, colours.strong)])
        for y, line in enumerate(wrapped(_INTRODUCTION, min(page.width - left, 62))[:2], top + 1):
            page.put(left, y, line, colours.muted)


def _half_blocks(upper: str, lower: str) -> str:
    return " ▄▀█"[2 * (upper == "#") + (lower == "#")]


class Doors(HomePart):
    def paint(self, page: Page) -> None:
        home, count = self.home, len(self.home.doors)
        if page.height < _CARD_LINES * count:
            self._paint_list(page)
            return
        # Lines that do not divide evenly go to the first card.
        height, spare = divmod(page.height, count)
        for index, door in enumerate(home.doors):
            card = Region(0, index * height + spare * bool(index), page.width, height + spare * (not index))
            _paint_card(page, card, door, is_chosen=index == home.door)
            page.on_click(*card, partial(home.clicked_door, index))

    def _paint_list(self, page: Page) -> None:
        home, colours = self.home, page.colours
        lines = max(1, page.height // len(home.doors))
        for place, index in enumerate(Scroll().visible(page.height // lines, len(home.doors), home.door)):
            door, y = home.doors[index], place * lines
            mark, style = ("›", colours.cursor) if index == home.door else (" ", colours.strong)
            page.put(0, y, pad(f"{mark} {door.title}", page.width - 3), style)
            page.put(page.width - 2, y, door.key, colours.accent)
            about = wrapped(door.about, page.width - 3)
            for below, line in enumerate(about if len(about) < lines else (), y + 1):
                page.put(2, below, line, colours.muted)
            page.on_click(0, y, page.width, lines, partial(home.clicked_door, index))


def _paint_card(page: Page, card: Region, door: Door, is_chosen: bool) -> None:
    colours, (_, top, width, height) = page.colours, card
    own = Style(color=colours.lines[door.colour], bold=True)
    edge = own if is_chosen else colours.faint
    corners, level, upright = ("┏┓┗┛", "━", "┃") if is_chosen else ("╭╮╰╯", "─", "│")
    key = "enter" if is_chosen else door.key

    def rule(y: int, ends: str, left: str, right: str, styles: tuple[Style, Style]) -> None:
        left, right = (f" {text} " * bool(text) for text in (left, right))
        between = level * (width - len(left + right) - 4)
        spans = [(ends[0] + level, edge), (left, styles[0]), (between, edge), (right, styles[1])]
        page.write(0, y, [*spans, (level + ends[1], edge)])

    is_lit = is_chosen and height > _CARD_LINES  # in less room it would touch the logo
    rule(top, corners[:2], door.title, key, (own, colours.lit if is_lit else colours.accent))
    rule(top + height - 1, corners[2:], "", door.tally, (edge, colours.muted))
    for y in range(top + 1, top + height - 1):
        page.put(0, y, upright, edge)
        page.put(width - 1, y, upright, edge)

    left, room = 2, height - 2
    if room >= len(door.emblem) and width >= _LEAST_WIDTH_FOR_EMBLEM:
        for y, line in enumerate(door.emblem, top + 1 + (room - len(door.emblem) + 1) // 2):
            page.put(left + 1, y, line, own)
        left += _EMBLEM_WIDTH
    lines = [(line, colours.plain) for line in wrapped(door.about, width - left - 2)][:room]
    more = [(line, colours.muted) for line in wrapped(door.more, width - left - 2)]
    lines += more if len(lines) + len(more) < room else []
    for y, (line, style) in enumerate(lines, top + 1 + (room - len(lines)) // 2):
        page.put(left, y, line.rstrip(), style)


class WorldList(HomePart):
    DEFAULT_CSS = f"WorldList {{ {FRAME_CSS} }}"

    def __init__(self, home: HomeControls) -> None:
        super().__init__(home)
        self._scroll = Scroll()

    def paint(self, page: Page) -> None:
        home, colours = self.home, page.colours
        lines: list[CatalogueEntry | str] = []
        for group in dict.fromkeys(entry.group for entry in home.matches):
            gap = [""] * bool(lines and page.height > 22)
            lines += [*gap, group, *(it for it in home.matches if it.group == group)]
        if not lines:
            page.put(1, 0, "Nothing matches.", colours.muted)
        wanted = lines.index(home.chosen) if home.chosen else None
        marked = colours.cursor if home.door is None else colours.button
        for y, index in enumerate(self._scroll.visible(page.height, len(lines), wanted)):
            line = lines[index]
            if isinstance(line, str):
                page.put(1, y, clip(line, page.width - 1), colours.good + colours.strong)
            else:
                mark, style = ("›", marked) if line == home.chosen else (" ", colours.plain)
                press = partial(home.clicked_world, line)
                page.button(0, y, [(pad(f" {mark} {line.title}", page.width), style)], press)

    def turn_wheel(self, notches: int) -> None:
        self.home.turn_worlds(notches)


class PreviewPanel(HomePart):
    DEFAULT_CSS = f"PreviewPanel {{ {FRAME_CSS} }}"

    def paint(self, page: Page) -> None:
        entry, preview = self.home.chosen, self.home.preview
        if entry is None:
            return
        about, margin = wrapped(entry.about, min(page.width - 2, 100)), int(page.height > 24)
        left = (page.width - max(map(len, about))) // 2
        for y, line in enumerate(about, page.height - len(about) - margin):
            page.put(left, y, line)
        if preview:
            preview.paint(page, page.height - len(about) - 2 * margin)
        page.on_click(0, 0, page.width, page.height, self.home.action_watch)
