"""The help, built from a screen's real bindings."""

from collections.abc import Iterable

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import Static

from mctui.ui.bars import key_name
from mctui.ui.dialogs import Dialog
from mctui.ui.palette import palette


def key_lines(bindings: Iterable[Binding]) -> list[tuple[str, str]]:
    """The keys for each description."""
    keys: dict[str, list[str]] = {}
    for binding in bindings:
        keys.setdefault(binding.description, []).extend(map(key_name, binding.key.split(",")))
    return [("1-9" if len(names) == 9 else " ".join(names), text) for text, names in keys.items()]


class HelpDialog(Dialog[None]):
    DEFAULT_CSS = """
    HelpDialog > Vertical { width: 100; }
    HelpDialog VerticalScroll { max-height: 84vh; }
    HelpDialog KeyBar { margin-top: 0; }
    """
    BINDINGS = [Binding("question_mark,f1,q,enter", "close")]
    KEYS = (("↑↓", "scroll"), ("escape", "close"))

    def __init__(self, bindings: list[Binding], legend: str) -> None:
        super().__init__("Keys")
        self._lines, self._legend = [*key_lines(bindings), ("ctrl+p", "All commands, and themes")], legend

    def body(self) -> ComposeResult:
        accent = palette(self.app.current_theme.dark).accent
        cells = [(Text(keys, accent), Text(text)) for keys, text in self._lines]
        half = (len(cells) + 1) // 2 if self.app.size.width >= 70 else len(cells)
        table = Table.grid(padding=(0, 1), expand=True)
        for index in range(half):
            table.add_row(*(cell for pair in cells[index::half] for cell in pair))
        with VerticalScroll():
            yield Static(table)
            if self._legend:
                yield Static(Text(f"\n{self._legend}"), classes="hint")
