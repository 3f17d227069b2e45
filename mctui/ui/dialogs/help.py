"""The help, built from a screen's real bindings."""

from collections.abc import Iterable

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import Static

from mctui.ui.dialogs.basic import Dialog
from mctui.ui.widgets.bars import key_name
from mctui.ui.widgets.canvas import pad
from mctui.ui.widgets.palette import palette


def key_lines(bindings: Iterable[Binding]) -> list[tuple[str, str]]:
    """Each description with its keys."""
    keys: dict[str, list[str]] = {}
    for binding in bindings:
        keys.setdefault(binding.description, []).append(key_name(binding.key))
    return [("1-9" if len(names) == 9 else " ".join(names), text) for text, names in keys.items()]


class HelpDialog(Dialog[None]):
    DEFAULT_CSS = """
    HelpDialog {
        & > Vertical { width: 80; }
        VerticalScroll { max-height: 88vh; }
        KeyBar { margin-top: 0; }
    }
    """
    BINDINGS = [Binding("question_mark,f1,q,enter", "close")]

    def __init__(self, bindings: list[Binding], legend: str) -> None:
        super().__init__("Keys")
        self._lines, self._legend = key_lines(bindings), legend

    def body(self) -> ComposeResult:
        accent = palette(self.app.current_theme.dark).accent
        half = (len(self._lines) + 1) // 2 if self.app.size.width >= 76 else len(self._lines)
        rows = [Text(no_wrap=True) for _ in range(half)]
        for column in filter(None, (self._lines[:half], self._lines[half:])):
            key_width, text_width = (max(map(len, cells)) for cells in zip(*column, strict=True))
            for row, (keys, text) in zip(rows, column, strict=False):
                row.append("  " * bool(row)).append(pad(keys, key_width + 1), accent).append(
                    pad(text, text_width)
                )
        with VerticalScroll():
            yield Static(Text("\n").join(rows))
            if self._legend:
                yield Static(Text(self._legend), classes="hint")
