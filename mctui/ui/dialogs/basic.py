"""Small dialogs: a message, a line to type, a choice."""

from collections.abc import Callable, Sequence

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.suggester import Suggester
from textual.widgets import Input, OptionList, Static

from mctui.errors import InputError, printable
from mctui.ui.widgets.bars import KeyBar
from mctui.ui.widgets.palette import palette
from mctui.ui.widgets.unselectable import Unselectable


class Dialog[T](Unselectable, ModalScreen[T | None]):
    """A titled box over the screen. Escape, or a click beside it, closes it with None."""

    DEFAULT_CSS = """
    Dialog {
        align: center middle;
        & > Vertical {
            width: 78; max-width: 100%; height: auto; max-height: 100%;
            padding: 0 1; background: $surface;
            border: round $primary; border-title-color: $foreground; border-title-style: bold;
        }
        VerticalScroll { height: auto; max-height: 70vh; scrollbar-size-vertical: 1; }
        KeyBar { margin-top: 1; background: transparent; }
        OptionList > .option-list--option-highlighted { background: $primary 35%; color: $foreground; }
        OptionList:focus > .option-list--option-highlighted { background: $primary 35%; color: $foreground; }
        &.-tall > Vertical { padding: 1 2; }
        .problem { color: $text-error; }
        .hint { color: $foreground 75%; }
    }
    """
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]
    BINDINGS = [Binding("escape", "close", "Close")]
    KEYS: Sequence[tuple[str, str]] = (("escape", "close"),)

    def __init__(self, title: str) -> None:
        super().__init__()
        self.box = Vertical()
        self.box.border_title = Text(title)
        self.problem = Static(classes="problem")  # for those that check what is typed

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with self.box:
            yield from self.body()
            yield KeyBar(self.KEYS)

    def close(self, result: T | None = None) -> None:
        if self.is_active:  # a second key may arrive before the first has closed it
            self.dismiss(result)

    def action_close(self) -> None:
        self.close()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.close()


class MessageDialog(Dialog[None]):
    BINDINGS = [Binding("enter,space,q", "close")]

    def __init__(self, title: str, message: str) -> None:
        super().__init__(title)
        self.message = printable(message)

    def body(self) -> ComposeResult:
        with VerticalScroll():
            yield Static(Text(self.message))


class PromptDialog[T](Dialog[T]):
    """Asks for a line, and stays open with the reason for as long as `read` refuses it."""

    KEYS = (("enter", "ok"), ("escape", "cancel"))

    def __init__(
        self,
        title: str,
        hint: str,
        read: Callable[[str], T],
        value: str = "",
        suggester: Suggester | None = None,
    ) -> None:
        super().__init__(title)
        self._hint, self._read = hint, read
        self._input = Input(value, suggester=suggester, max_length=4000)
        self._input.cursor_blink = False

    def body(self) -> ComposeResult:
        yield Static(Text(self._hint), classes="hint")
        yield self._input
        yield self.problem

    def on_input_changed(self) -> None:
        self.problem.update("")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            self.close(self._read(event.value.strip()))
        except InputError as error:
            self.problem.update(Text(str(error)))


class MenuDialog[T](Dialog[T]):
    DEFAULT_CSS = "MenuDialog OptionList { height: auto; max-height: 60vh; background: transparent; }"
    BINDINGS = [Binding(str(number), f"pick({number - 1})") for number in range(1, 10)]
    KEYS = (("↑↓", "select"), ("enter", "choose"), ("escape", "cancel"))

    def __init__(self, title: str, choices: Sequence[tuple[str, T]], hint: str = "") -> None:
        super().__init__(title)
        self._choices, self._hint = choices, hint

    def body(self) -> ComposeResult:
        if self._hint:
            yield Static(Text(self._hint + "\n"), classes="hint")
        accent = palette(self.app.current_theme.dark).accent
        labels = (
            Text.assemble((f"{number if number < 10 else ' '}  ", accent), label)
            for number, (label, _) in enumerate(self._choices, 1)
        )
        yield OptionList(*labels, compact=True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_pick(event.option_index)

    def action_pick(self, index: int) -> None:
        if index < len(self._choices):
            self.close(self._choices[index][1])
