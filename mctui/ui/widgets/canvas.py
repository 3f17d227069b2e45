"""A widget that is drawn by putting text at places. It repaints only the lines that changed.

Text put here is never markup, so users' names are safe.
"""

from collections.abc import Callable, Sequence
from copy import copy
from operator import itemgetter
from typing import Any

from rich import get_console
from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.filter import ANSIToTruecolor, LineFilter
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from mctui.ui.widgets.palette import Palette, palette

Span = tuple[str, Style]
Title = str | list[Span]
_Put = tuple[int, str, Style]

FRAME_CSS = """
    border: round $foreground 25%;
    border-title-color: $foreground;
    border-title-style: bold;
    border-subtitle-color: $foreground 70%;
    &.-active { border: round $primary; }
"""


def clip(text: str, width: int) -> str:
    if cell_len(text) <= width:
        return text
    return set_cell_size(text, width - 1) + "…" if width > 0 else ""


def pad(text: str, width: int) -> str:
    return set_cell_size(clip(text, width), max(width, 0))


def centre(text: str, width: int) -> str:
    text = clip(text, width)
    return pad(" " * ((width - cell_len(text)) // 2) + text, width)


def wrapped(text: str, width: int) -> list[str]:
    if cell_len(text) <= width:
        return [text] * bool(text)
    return [line.plain for line in Text(text).wrap(get_console(), max(1, width))]


def bar(share: float, width: int) -> str:
    """A bar that leaves a gap to the ones above and below."""
    whole, half = divmod(round(share * width * 2), 2)
    return "━" * whole + "╸" * half


def signed_bar(value: float, low: float, high: float, width: int) -> tuple[int, str, str]:
    """For bars that share a zero line: its column, and the bar to its left and to its right."""
    low, high = min(low, 0), max(high, 0)
    zero = min(round((width - 1) * -low / (high - low)), width - 2 if high else width)
    zero = max(zero, int(low < 0))
    if value < 0:
        return zero, (bar(min(1, value / low), zero) or "╸").replace("╸", "╺")[::-1], ""
    return zero, "", bar(min(1, value / high), width - 1 - zero) or "╸" if value > 0 else ""


def spans_width(spans: list[Span]) -> int:
    return sum(cell_len(text) for text, _ in spans)


def as_text(title: Title) -> Text:
    return Text(title) if isinstance(title, str) else Text.assemble(*title)


def joined(parts: list[list[Span]], width: int, gap: str = "  ") -> list[Span]:
    """The parts in a row, without those that do not fit."""
    spans: list[Span] = []
    for part in parts:
        longer = [*spans, (gap, Style()), *part] if spans else part
        spans = longer if spans_width(longer) <= width else spans
    return spans


class Page:
    """What one painting puts where. Pieces on a line must not overlap."""

    def __init__(self, width: int, height: int, colours: Palette) -> None:
        self.width, self.height, self.colours = width, height, colours
        self.lines: list[list[_Put]] = [[] for _ in range(height)]
        self.bands: dict[int, Style] = {}  # a background for a whole line
        self.spots: list[tuple[Region, Callable[[int, int], Any]]] = []

    def top_part(self, height: int) -> "Page":
        """A lower page, which writes on this one."""
        part = copy(self)
        part.height = height
        return part

    def put(self, x: int, y: int, text: str, style: Style | None = None) -> int:
        """Returns the column after the text."""
        if 0 <= y < self.height and 0 <= x < self.width:
            self.lines[y].append((x, text, style or self.colours.plain))
        return x + cell_len(text)

    def write(self, x: int, y: int, spans: list[Span]) -> int:
        for text, style in spans:
            x = self.put(x, y, clip(text, self.width - x), style)
        return x

    def write_right(self, y: int, spans: list[Span], after: int) -> bool:
        """Write at the right edge, if that leaves a gap after the given column. Returns whether it did."""
        x = self.width - spans_width(spans) - 1
        if fits := x >= after + 2:
            self.write(x, y, spans)
        return fits

    def button(self, x: int, y: int, spans: list[Span], press: Callable[[], Any]) -> int:
        """Write something that can be clicked."""
        end = self.write(x, y, spans)
        self.on_click(x, y, end - x, 1, press)
        return end

    def on_click(self, x: int, y: int, width: int, height: int, react: Callable[[], Any]) -> None:
        self.on_click_at(x, y, width, height, lambda *_: react())

    def on_click_at(self, x: int, y: int, width: int, height: int, react: Callable[[int, int], Any]) -> None:
        """`react` gets the place of the click within the area."""
        self.spots.append((Region(x, y, width, height), react))

    def strip(self, y: int, base: Style) -> Strip:
        ground = base + self.bands.get(y)
        runs: list[tuple[list[str], Style | None]] = [([], None)]  # neighbours with the same style are joined
        column = 0
        for x, text, style in sorted(self.lines[y], key=itemgetter(0)):
            if x < column:
                continue
            if x > column:
                runs.append(([" " * (x - column)], None))
            if style is runs[-1][1]:
                runs[-1][0].append(text)
            else:
                runs.append(([text], style))
            column = x + cell_len(text)
        segments = [Segment("".join(texts), ground + style) for texts, style in runs[1:]]
        return Strip(segments, column).adjust_cell_length(self.width, ground)


class Canvas(Widget):
    ALLOW_SELECT = False

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._page: Page | None = None
        self._ground = Style()
        self._titles: tuple[Title, Title] = ("", "")

    @property
    def colours(self) -> Palette:
        return palette(self.app.current_theme.dark)

    def paint(self, page: Page) -> None:
        raise NotImplementedError

    def redraw(self) -> None:
        if self._page is None:
            self.refresh()
            return
        old, new = self._page, self._paint(self.size)
        if (old.width, old.height) != (new.width, new.height):
            self.refresh()
            return
        changed = [
            y
            for y in range(new.height)
            if (old.lines[y], old.bands.get(y)) != (new.lines[y], new.bands.get(y))
        ]
        if changed:
            self.refresh(*(Region(0, y, new.width, 1) for y in changed))

    def entitle(self, title: Title, subtitle: Title = "") -> None:
        if (title, subtitle) != self._titles:
            self._titles = title, subtitle
            self.border_title, self.border_subtitle = as_text(title), as_text(subtitle)

    def get_line_filters(self) -> Sequence[LineFilter]:
        """The palette has no ANSI colours, so there are none to convert."""
        return [it for it in super().get_line_filters() if not isinstance(it, ANSIToTruecolor)]

    def render_lines(self, crop: Region) -> list[Strip]:
        page = self._page
        if page is None or (page.width, page.height) != self.size or page.colours is not self.colours:
            self._paint(self.size)
        self._ground = self.rich_style  # slow to work out, and the same for all lines
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        if self._page is None or y >= self._page.height:
            return Strip.blank(self.size.width, self._ground)
        return self._page.strip(y, self._ground)

    def on_click(self, event: events.Click) -> None:
        place = event.get_content_offset(self)
        for area, react in reversed(self._page.spots if self._page and place is not None else []):
            if place is not None and area.contains_point(place):
                react(place.x - area.x, place.y - area.y)
                return

    def turn_wheel(self, notches: int) -> None:
        """React to the mouse wheel. Down is positive."""

    def on_mouse_scroll_down(self) -> None:
        self.turn_wheel(1)

    def on_mouse_scroll_up(self) -> None:
        self.turn_wheel(-1)

    def _paint(self, size: Size) -> Page:
        self._page = Page(size.width, size.height, self.colours)
        if size.area:
            self.paint(self._page)
        return self._page
