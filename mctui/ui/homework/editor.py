"""The editor for pasted episodes. A text that is too long or unsafe to edit is held, and only previewed."""

from rich.text import Text
from textual import events
from textual.message import Message
from textual.widgets import TextArea

from mctui.errors import printable
from mctui.notation import counted

# The text area lays out every line at once, so it is given only the top of a longer paste.
_EDITABLE_CHARACTERS, _PREVIEW_CHARACTERS = 30_000, 3000


class EpisodesEditor(TextArea):
    class Pasted(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def __init__(self) -> None:
        super().__init__(show_line_numbers=True, highlight_cursor_line=False)
        self.held: str | None = None

    @property
    def episodes(self) -> str:
        return self.text if self.held is None else self.held

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        event.stop()
        self.post_message(self.Pasted(event.text))

    def has_room_for(self, text: str) -> bool:
        return len(self.text) + len(text) <= _EDITABLE_CHARACTERS and _is_harmless(text)

    def replace_selection(self, text: str) -> None:
        self.move_cursor(self.replace(text, *sorted(self.selection)).end_location)

    def with_selection_replaced(self, text: str) -> str:
        start, end = sorted(self.selection)
        return self.get_text_range((0, 0), start) + text + self.get_text_range(end, self.document.end)

    def put(self, text: str, undoable: bool) -> None:
        """Replace all the episodes. If `undoable`, ctrl+z brings the old ones back."""
        editable = len(text) <= _EDITABLE_CHARACTERS and _is_harmless(text)
        self.held, self.read_only = None if editable else text, not editable
        shown = text if editable else printable(text[:_PREVIEW_CHARACTERS].replace("\t", " ")) + "…"
        if self.text and editable and undoable:
            self.replace(shown, (0, 0), self.document.end)
        else:
            self.load_text(shown)
        self.move_cursor(self.document.end if editable else (0, 0))

    def show_titles(self, is_example: bool) -> None:
        if self.held is not None:
            hint = f"{counted(self.held.count('\n') + 1, 'line')}, read-only · ctrl+n clears"
        else:
            hint = "an example: paste your own here" if is_example else ""
        self.border_title, self.border_subtitle = Text("Episodes"), Text(hint)


def _is_harmless(text: str) -> bool:
    """The editor would pass control characters on to the terminal."""
    return not any(mark < " " or "\x7f" <= mark <= "\x9f" for mark in set(text) - set("\t\n"))
