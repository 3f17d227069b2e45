"""The one-line bars at the top and the bottom of every screen."""

from collections.abc import Sequence
from functools import partial

from rich.cells import cell_len

from mctui.ui.widgets.canvas import Canvas, Page, clip

Keys = list[tuple[str, str]]  # for the key bar: each key with its label
HELP_AND_QUIT: Keys = [("question_mark", "help"), ("q", "quit")]

_KEY_NAMES = {
    "question_mark": "?",
    "escape": "esc",
    "plus": "+",
    "minus": "-",
    "equals_sign": "=",
    "slash": "/",
    "colon": ":",
    "left_square_bracket": "[",
    "right_square_bracket": "]",
    "pageup": "pgup",
    "pagedown": "pgdn",
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
}
_USUAL = ("first visit", "random starts", "scenario starts")


def key_name(key: str) -> str:
    return _KEY_NAMES.get(key, key)


class TitleBar(Canvas):
    DEFAULT_CSS = "TitleBar { height: 1; background: $panel; }"

    def __init__(self, title: str = "", middle: str = "", right: str = "") -> None:
        super().__init__()
        self._texts = title, middle, right

    def show(self, title: str, middle: str = "", right: str = "") -> None:
        self._texts = title, middle, right
        self.redraw()

    def paint(self, page: Page) -> None:
        title, middle, right = self._texts
        title = clip(title, max(12, page.width - cell_len(middle) - cell_len(right) - 7, page.width // 4))
        x = page.write(1, 0, [(title, page.colours.accent), (f"  {middle}", page.colours.plain)])
        # If it is too long, drop parts: default settings first, then from the right, but keep the last.
        parts = right.split(" · ")
        while len(parts) > 1 and cell_len(right) > page.width - x - 3:
            parts.remove(next((part for part in parts if part in _USUAL), parts[-2]))
            right = " · ".join([*parts, "…"])
        right = clip(right, page.width - x - 3)
        page.put(page.width - cell_len(right) - 1, 0, right, page.colours.muted)


class KeyBar(Canvas):
    """Keys and what they do. A click presses the key. Where room is short, the last two are kept."""

    DEFAULT_CSS = "KeyBar { height: 1; background: $panel; }"

    def __init__(self, keys: Sequence[tuple[str, str]] = ()) -> None:
        super().__init__()
        self._keys = list(keys)

    def show(self, keys: Sequence[tuple[str, str]]) -> None:
        if list(keys) != self._keys:
            self._keys = list(keys)
            self.redraw()

    def paint(self, page: Page) -> None:
        keys = [(key, key_name(key), label) for key, label in self._keys]
        while len(keys) > 2 and sum(len(name) + len(label) + 3 for _, name, label in keys) > page.width:
            del keys[-3]
        x = 1
        for key, name, label in keys:
            spans = [(name, page.colours.accent), (f" {label}", page.colours.plain)]
            x = page.button(x, 0, spans, partial(self.app.simulate_key, key)) + 2
