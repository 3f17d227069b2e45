"""What every full screen has: help from its own bindings, a way back, and a way out."""

from collections.abc import Callable

from textual.binding import Binding
from textual.screen import Screen

from mctui.ui.base_app import BaseApp
from mctui.ui.widgets.unselectable import Unselectable


class BaseScreen(Unselectable, Screen[None]):
    """A binding's description is its line in the help and its entry in the command palette."""

    BINDINGS = [
        Binding("question_mark,f1", "help", "Help"),
        Binding("colon", "app.command_palette", "All commands, and themes"),
        Binding("escape", "back", "Back"),
        Binding("q", "app.quit", "Quit"),
    ]
    AUTO_FOCUS = ""
    LEGEND = ""  # what the screen's signs mean, for the help
    app: BaseApp

    def described_bindings(self) -> list[Binding]:
        """The bindings that work just now, in the order of their classes, with the common ones last."""
        declared = [it for cls in reversed(type(self).__mro__) for it in vars(cls).get("BINDINGS", ())]
        own = [it for it in Binding.make_bindings(declared) if it.description and it.show]
        active = {(key, it.binding.action) for key, it in self.active_bindings.items()}
        common = {binding.key for binding in Binding.make_bindings(BaseScreen.BINDINGS)}
        return sorted((it for it in own if (it.key, it.action) in active), key=lambda it: it.key in common)

    def action_help(self) -> None:
        from mctui.ui.dialogs.help import HelpDialog

        self.app.push_screen(HelpDialog(self.described_bindings(), self.LEGEND))

    def action_back(self) -> None:
        self.app.go_back()

    def replace_with(self, make: Callable[[], Screen[None]]) -> None:
        if self.is_active:  # a held key must not replace the screen that has already replaced this one
            self.app.switch_screen(make())

    def keep_work(self) -> None:
        """Save what the user would not want to lose, as the program is about to end."""

    def crash(self, error: Exception) -> None:
        """Raise an error from another thread here, so that it is reported and not lost."""

        def throw() -> None:
            raise error

        self.call_later(throw)
