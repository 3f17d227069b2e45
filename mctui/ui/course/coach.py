"""The few lines under the lab that say what is going on, with the things to press."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rich.cells import cell_len
from textual.geometry import Size

from mctui.ui.widgets.canvas import FRAME_CSS, Canvas, Page, wrapped

_WIDEST_TEXT = 110
_TALL_SCREEN = 34


class Button(NamedTuple):
    """Without `press` it is only a label. `tone` names a style of the palette."""

    key: str
    text: str
    press: Callable[[], object] = lambda: None
    tone: str = "plain"

    @property
    def width(self) -> int:
        return cell_len(self.text) + (cell_len(self.key) + 1) * bool(self.key)


@dataclass(frozen=True)
class CoachText:
    title: str = ""
    subtitle: str = ""
    paragraphs: Sequence[tuple[str, str]] = ()  # each with its tone
    buttons: Sequence[Button] = field(default=(), compare=False)


class TextPanel(Canvas):
    """A frame for prose, in a column that stays easy to read on a large screen."""

    DEFAULT_CSS = f"TextPanel {{ {FRAME_CSS} border: round $warning; height: auto; max-height: 80%; }}"

    @property
    def margin(self) -> int:
        return int(self.app.size.height >= _TALL_SCREEN)

    @staticmethod
    def column(width: int) -> tuple[int, int]:
        """Its left edge and its width."""
        inner = max(1, min(width - 2, _WIDEST_TEXT))
        return (width - inner) // 2, inner


class Coach(TextPanel):
    def __init__(self, lines: int) -> None:
        """It keeps room for so many lines, so that the lab above seldom has to move."""
        super().__init__()
        self.coach_text, self._lines = CoachText(), lines

    def show(self, coach_text: CoachText) -> None:
        self.coach_text = coach_text
        self.entitle(coach_text.title, coach_text.subtitle)
        if self.size.width and self._height(self.size.width) != self.size.height:
            self.refresh(layout=True)
        self.redraw()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._height(width)

    def paint(self, page: Page) -> None:
        left, width = self.column(page.width)
        rows, margin = self._button_rows(width), self.margin * (page.height > 4)
        first_row = page.height - len(rows) - margin
        for y, (line, tone) in enumerate(self._text(width)[: max(0, first_row - margin)], margin):
            page.put(left, y, line, getattr(page.colours, tone))
        for y, row in enumerate(rows, first_row):
            for x, button in row:
                key = f"{button.key} " * bool(button.key)
                spans = [(key, page.colours.accent), (button.text, getattr(page.colours, button.tone))]
                page.button(left + x, y, spans, button.press)

    def _height(self, full_width: int) -> int:
        _, width = self.column(full_width)
        return max(self._lines, len(self._text(width)) + len(self._button_rows(width))) + 3 * self.margin

    def _text(self, width: int) -> list[tuple[str, str]]:
        return [(line, tone) for text, tone in self.coach_text.paragraphs for line in wrapped(text, width)]

    def _button_rows(self, width: int) -> list[list[tuple[int, Button]]]:
        rows: list[list[tuple[int, Button]]] = []
        x, buttons = width, self.coach_text.buttons
        gap = max(1, min(3, (width - sum(it.width for it in buttons)) // max(1, len(buttons) - 1)))
        for button in buttons:
            if x + button.width > width:
                rows, x = [*rows, []], 0
            rows[-1].append((x, button))
            x += button.width + (gap if button.key else 1)
        return rows
