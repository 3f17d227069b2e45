"""What a screen may ask of the app. The app imports the screens, so they know it only as this."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from textual.app import App
from textual.theme import BUILTIN_THEMES

from mctui.errors import InputError, printable, unknown
from mctui.storage.data_folder import read_preferences

if TYPE_CHECKING:
    from mctui.engine.scenario import Scenario
    from mctui.lab.pace import ChosenSpeed
    from mctui.lab.presenting import Talk
    from mctui.lab.versus.matchup import Matchup


def read_theme(text: str) -> str:
    """Textual's name for a theme such as `light` or `nord`."""
    themes = {name.removeprefix("textual-"): name for name in BUILTIN_THEMES}
    if (name := text.strip().lower().removeprefix("textual-")) not in themes:
        raise unknown("theme", text, themes)
    return themes[name]


class BaseApp(App[None]):
    def __init__(self) -> None:
        super().__init__()
        self.preferences = read_preferences()
        self.opening_speed: ChosenSpeed | None = None  # from --speed, until the user changes the speed
        self.exit_messages: list[str] = []  # printed once the terminal is back to normal

    def open_lab(
        self,
        scenario: "Scenario",
        seed: int | None = None,
        options: Mapping[str, object] | None = None,
        goto: int | None = None,
        in_place: bool = False,
    ) -> None:
        """Open the lab over the current screen, or in its place. With `goto` it stands at that episode."""
        raise NotImplementedError

    def open_versus(
        self,
        matchup: "Matchup",
        seed: int,
        paused: bool = False,
        manual: bool = False,
        in_place: bool = False,
        talk: "Talk | None" = None,
    ) -> None:
        raise NotImplementedError

    def open_source(self, source: str, in_place: bool = False) -> None:
        """Load a SCENARIO in the background. The lab then opens over the current screen, or in its place."""
        raise NotImplementedError

    def open_file(self, source: str, in_place: bool = False) -> None:
        """The same for any file. A lesson, a game or homework always opens over the current screen."""
        raise NotImplementedError

    def go_back(self) -> None:
        """To the screen beneath, or home if this one was opened from the command line."""
        raise NotImplementedError

    def show_error(self, error: InputError, title: str = "That did not work") -> None:
        from mctui.ui.dialogs.basic import MessageDialog

        self.push_screen(MessageDialog(title, str(error)))

    def warn(self, problem: InputError | str) -> None:
        self.clear_notifications()
        self.notify(printable(str(problem)), severity="warning", markup=False)

    def tell(self, message: str) -> None:
        self.clear_notifications()
        self.notify(printable(message), markup=False, timeout=4)
