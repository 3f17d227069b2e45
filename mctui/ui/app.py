"""The application: which screen is open, the theme, and leaving without losing anything."""

import asyncio
import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import SystemCommand
from textual.screen import Screen
from textual.theme import Theme

from mctui.errors import InputError, printable
from mctui.interrupts import on_console_close
from mctui.storage.data_folder import save_preferences
from mctui.ui.background import in_background
from mctui.ui.base_app import BaseApp
from mctui.ui.keypad import as_main_key
from mctui.ui.screen import BaseScreen
from mctui.ui.terminal import terminal_to_itself
from mctui.ui.widgets.bars import key_name
from mctui.ui.widgets.themes import DARK, LIGHT

if TYPE_CHECKING:
    from mctui.engine.agent import Agent
    from mctui.engine.scenario import Scenario
    from mctui.lab.pace import ChosenSpeed
    from mctui.lab.presenting import Talk
    from mctui.lab.versus.matchup import Matchup

_SECONDS_TO_LEAVE = 3


class MctuiApp(BaseApp):
    TITLE = "mctui"
    ALLOW_SELECT = False  # Textual's selection fails on a widget that is just being removed
    CSS = """
    Toast { max-width: 90%; padding: 0 1; }
    ToastRack { margin-bottom: 2; }
    CommandPalette > Vertical { max-width: 80; margin-top: 2; }
    CommandPalette SearchIcon { display: none; }
    CommandList, VerticalScroll {
        scrollbar-size-vertical: 1; scrollbar-background: $panel; scrollbar-color: $primary 70%;
    }
    """

    def __init__(
        self,
        begin: Callable[["MctuiApp"], object],
        theme: str | None = None,
        speed: "ChosenSpeed | None" = None,
    ) -> None:
        """`begin` opens the first screen. The theme and the speed are for this start only."""
        super().__init__()
        self._begin, self.opening_speed = begin, speed
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.stylesheet.set_variables(self.get_css_variables())
        if theme:
            self.theme = theme
        elif self.preferences.theme in self.available_themes and "TEXTUAL_THEME" not in os.environ:
            self.theme = self.preferences.theme
        self._first_theme = self.theme

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, self._remember_theme)
        if not self.is_headless:
            # Left alone, Textual would die without saving and leave the terminal broken.
            for name in ("SIGTERM", "SIGHUP"):
                with suppress(NotImplementedError, AttributeError):
                    asyncio.get_running_loop().add_signal_handler(getattr(signal, name), self._end_by_signal)
        self._begin(self)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            as_main_key(event)
        await super().on_event(event)

    def _remember_theme(self, theme: Theme) -> None:
        if theme.name != self._first_theme:
            self._first_theme = theme.name
            save_preferences(theme=theme.name)

    def end_from_thread(self) -> None:
        self.call_from_thread(self._end_by_signal)

    def _end_by_signal(self) -> None:
        for screen in self.screen_stack:
            if isinstance(screen, BaseScreen):
                screen.keep_work()
        self.exit()
        # Writing to a terminal that is gone may never return.
        timer = threading.Timer(_SECONDS_TO_LEAVE, os._exit, [1])
        timer.daemon = True
        timer.start()

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if isinstance(screen, BaseScreen):
            bindings = screen.described_bindings()
            for description in dict.fromkeys(binding.description for binding in bindings):
                alike = [binding for binding in bindings if binding.description == description]
                if len({binding.action for binding in alike}) == 1 and alike[0].key != "colon":
                    run = partial(screen.call_later, screen.run_action, alike[0].action)
                    yield SystemCommand(description, f"Key: {key_name(alike[0].key)}", run)
        yield SystemCommand("Theme", "Change the colours", self.action_change_theme)

    # Moving between screens

    def open_home(self) -> None:
        from mctui.ui.home.screen import HomeScreen

        self.push_screen(HomeScreen())

    def open_lab(
        self,
        scenario: "Scenario",
        seed: int | None = None,
        options: Mapping[str, object] | None = None,
        goto: int | None = None,
        in_place: bool = False,
    ) -> None:
        from mctui.engine.agent import Agent

        try:
            agent = Agent(scenario, seed, **(options or {}))
        except InputError as error:
            self.show_error(error)
        else:
            self.open_agent(agent, paused=goto is not None, goto=goto, in_place=in_place)

    def open_agent(
        self,
        agent: "Agent",
        paused: bool = False,
        manual: bool = False,
        goto: int | None = None,
        in_place: bool = False,
        talk: "Talk | None" = None,
    ) -> None:
        from mctui.lab.frame import Mode
        from mctui.lab.live.lab import lab_for
        from mctui.lab.presenting import open_at
        from mctui.ui.lab.screen import LabScreen

        lab = lab_for(agent.learner, playing=not paused, speed_level=self.preferences.speed)
        if manual:
            lab.set_mode(Mode.START)
        open_at(lab, self.opening_speed)
        if goto is not None:
            lab.go_to(goto)
        (self.switch_screen if in_place else self.push_screen)(LabScreen(lab, talk))

    def open_versus(
        self,
        matchup: "Matchup",
        seed: int,
        paused: bool = False,
        manual: bool = False,
        in_place: bool = False,
        talk: "Talk | None" = None,
    ) -> None:
        from mctui.lab.frame import Mode
        from mctui.lab.live.versus import versus_for
        from mctui.lab.presenting import open_at
        from mctui.ui.lab.versus_screen import VersusScreen

        lab = versus_for(matchup, seed, not paused, self.preferences.speed)
        if manual:
            lab.set_mode(Mode.START)
        open_at(lab, self.opening_speed)
        (self.switch_screen if in_place else self.push_screen)(VersusScreen(lab, talk))

    def open_source(self, source: str, in_place: bool = False) -> None:
        asker = self.screen

        def loaded(scenario: "Scenario") -> None:
            if self.screen is asker:
                self.open_lab(scenario, in_place=in_place)

        in_background(self, "open", partial(_load, source), loaded, self.show_error)

    def open_file(self, source: str, in_place: bool = False) -> None:
        asker = self.screen

        def read() -> Callable[[], object]:
            from mctui.ui.home.own_files import opener_of  # slow, so it is imported in the thread

            return opener_of(source, self, in_place)

        def show(opener: Callable[[], object]) -> None:
            if self.screen is asker:
                opener()

        in_background(self, "open", read, show, self.show_error)

    def go_back(self) -> None:
        from mctui.ui.home.screen import HomeScreen

        if len(self.screen_stack) > 2:
            self.pop_screen()
        elif not isinstance(self.screen, HomeScreen):
            self.switch_screen(HomeScreen())


def _load(source: str) -> "Scenario":
    from mctui.storage.loading import load

    return load(source)


def launch(
    begin: Callable[[MctuiApp], object], theme: str | None = None, speed: "ChosenSpeed | None" = None
) -> int:
    """Run the app in the terminal, and give its exit status."""
    # The screen shares the interpreter with the lab's thread: neither should wait long for the other.
    sys.setswitchinterval(0.0005)
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)
    with terminal_to_itself():
        app = MctuiApp(begin, theme, speed)
        with on_console_close(app.end_from_thread):
            app.run()
    with suppress(OSError):
        for message in app.exit_messages:
            print(f"mctui: {printable(message)}", file=sys.stderr, flush=True)
    from mctui.engine.runtime.compiled import is_compiling

    status = app.return_code or 0
    if is_compiling():
        os._exit(status)  # a normal exit would free LLVM's memory while the compiling thread still uses it
    return status
