"""The home screen. Its doors paint first; NumPy and the preview follow."""

import asyncio
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.geometry import Size

from mctui.formats.disk import shown
from mctui.formats.toml_files import CatalogueEntry, catalogue
from mctui.notation import counted
from mctui.storage.data_folder import KeptRun, RunKind, kept_runs
from mctui.ui.home.doors import read_doors
from mctui.ui.home.panels import Banner, Doors, HomePart, PreviewPanel, WorldList
from mctui.ui.opening import ask_for_file, open_dropped
from mctui.ui.screen import BaseScreen
from mctui.ui.widgets.bars import HELP_AND_QUIT, KeyBar
from mctui.ui.widgets.canvas import pad

if TYPE_CHECKING:
    from mctui.ui.home.preview import PreviewFrame

_FIRST_WORLD = "gridworld"
_LAB_DOOR = 2
_WIDTH_FOR_PREVIEW, _WIDTH_FOR_ALL, _LIST_WIDTH = 60, 140, 27
_PREVIEW_SEEDS = range(1, 13)  # it then rests, so that a screen that is left open costs nothing


class HomeScreen(BaseScreen):
    DEFAULT_CSS = """
    HomeScreen {
        overflow: hidden;
        Horizontal { height: 1fr; }
        HomePart { height: 100%; }
        PreviewPanel { width: 1fr; }
    }
    """
    BINDINGS = [
        Binding("up", "move(-1)", "Select"),
        Binding("down", "move(1)", "Select"),
        Binding("pageup,shift+tab", "move(-1)"),
        Binding("tab", "move(1)"),
        Binding("enter,pagedown", "enter", "Open what is selected"),
        Binding("l", "lessons", "Lessons"),
        Binding("w,right", "worlds", "Lab: the list of worlds"),
        Binding("left", "back"),
        Binding("p", "paste", "Homework: paste episodes"),
        Binding("g", "game", "Game"),
        Binding("slash", "search", "Search the worlds"),
        Binding("c", "earlier_runs", "Continue an earlier run"),
        Binding("o", "open", "Open a file"),
    ]
    LEGEND = (
        "Paste an exercise here to solve it, or drag a file here to open it.\n"
        "In the picture, @ is the agent, and arrows or ★ show the actions that it likes best.\n"
        "Q is the reward that it expects from an action, N counts its tries, and G is the total of one try."
    )

    def __init__(self) -> None:
        super().__init__()
        self._entries = self.matches = catalogue()
        self.doors = read_doors(self._entries)
        self.door: int | None = 0
        self.chosen = next((it for it in self.matches if it.name == _FIRST_WORLD), None)
        self.preview: PreviewFrame | None = None
        self._search: str | None = None
        self._was_left = False
        self._banner, self._doors, self._list = Banner(), Doors(self), WorldList(self)
        self._preview_panel, self._key_bar = PreviewPanel(self), KeyBar()

    def compose(self) -> ComposeResult:
        self._arrange(self.app.size)
        self._set_titles()
        yield from (self._banner, Horizontal(self._doors, self._list, self._preview_panel), self._key_bar)

    def on_resize(self, event: events.Resize) -> None:
        self._arrange(event.size)

    def on_screen_resume(self) -> None:
        if self._was_left:
            self._read_doors()
            self.set_timer(0.5, self._read_doors)  # the screen that has just closed may still be saving
        self.call_after_refresh(self._start_preview)

    def on_screen_suspend(self) -> None:
        self._was_left = True
        self.workers.cancel_group(self, "preview")

    # Drawing

    def _arrange(self, size: Size) -> None:
        """The list of worlds stands beside the doors if there is room, and otherwise takes their place."""
        width, height = size
        is_large, has_preview = width >= 180 and height >= 44, width >= _WIDTH_FOR_PREVIEW
        column = 52 if is_large else 38 if width >= 110 else 29 if has_preview else width
        has_all = width >= _WIDTH_FOR_ALL
        self._banner.styles.height = (
            7 if is_large else 1 if height < 24 or width < 80 else 3 if height < 31 else 5
        )
        self._banner.text_column = column + 2
        self._doors.styles.width, self._list.styles.width = column, _LIST_WIDTH if has_all else column
        self._doors.display = has_all or self.door is not None
        self._list.display = has_all or self.door is None
        self._preview_panel.display = has_preview
        self._list.set_class(self.door is None, "-active")

    def _set_titles(self) -> None:
        self._list.entitle("Worlds" if self._search is None else f"Search: {self._search}▏")
        caption = self.preview.caption if self.preview else ""
        self._preview_panel.entitle(self.chosen.title if self.chosen else "", caption)
        if self._search is not None:
            keys = [("enter", "watch it learn"), ("escape", "end the search")]
        elif self.door is None:
            keys = [
                ("enter", "watch it learn"),
                ("escape", "back"),
                ("slash", "search"),
                ("o", "open a file"),
                *HELP_AND_QUIT,
            ]
        else:
            keys = [
                ("enter", "open"),
                ("o", "open a file"),
                ("c", "earlier runs"),
                ("slash", "search"),
                ("colon", "themes"),
                *HELP_AND_QUIT,
            ]
        self._key_bar.show([("↑↓", "select"), *keys])

    def _show(self) -> None:
        self._arrange(self.app.size)
        self._set_titles()
        for part in self.query(HomePart):
            part.redraw()

    def _read_doors(self) -> None:
        self.doors = read_doors(self._entries)
        self._doors.redraw()

    def _choose(self, entry: CatalogueEntry | None) -> None:
        if entry != self.chosen:
            self.chosen, self.preview = entry, None
            self._start_preview()
        self.door = None
        self._show()

    def _start_preview(self) -> None:
        self.workers.cancel_group(self, "preview")
        if self.chosen and self.is_active:
            play = partial(self._play_preview, self.chosen.name)
            self.run_worker(play, group="preview")  # type: ignore[arg-type]

    async def _play_preview(self, name: str) -> None:
        frames = _preview_frames(name, is_still=self.app.animation_level == "none")
        while preview := await asyncio.to_thread(next, frames, None):
            self.preview = preview
            self._set_titles()
            self._preview_panel.redraw()
            await asyncio.sleep(preview.seconds)

    # Keys, clicks and pasting

    def clicked_door(self, index: int) -> None:
        self.door = index
        self._show()
        self.call_later(self.action_enter)

    def clicked_world(self, entry: CatalogueEntry) -> None:
        if entry == self.chosen:
            self.action_watch()
        self._choose(entry)

    def turn_worlds(self, by: int) -> None:
        if self.chosen:
            self._choose(self.matches[(self.matches.index(self.chosen) + by) % len(self.matches)])

    def on_key(self, event: events.Key) -> None:
        if self._search is not None and (event.is_printable or event.key == "backspace"):
            event.stop()
            event.prevent_default()
            self._filter(self._search + (event.character or "") if event.is_printable else self._search[:-1])

    def on_paste(self, event: events.Paste) -> None:
        if self.is_active and event.text.strip() and not open_dropped(self.app, event.text):
            self.action_paste(event.text)

    def _filter(self, search: str | None) -> None:
        self._search, words = search, (search or "").lower().split()
        self.matches = [it for it in self._entries if all(word in " ".join(it).lower() for word in words)]
        named = [it for it in self.matches if all(word in f"{it.name} {it.title}".lower() for word in words)]
        best = named or self.matches
        self._choose(self.chosen if self.chosen in best else next(iter(best), None))

    def action_search(self) -> None:
        self._filter("")

    def action_back(self) -> None:
        if self._search is not None:
            self._filter(None)
        elif self.door is None:
            self.door = _LAB_DOOR
            self._show()

    def action_move(self, by: int) -> None:
        if self.door is None:
            self.turn_worlds(by)
        else:
            self.door = (self.door + by) % len(self.doors)
            self._show()

    async def action_enter(self) -> None:
        if self.door is None:
            self.action_watch()
        elif self.is_active:
            await self.run_action(self.doors[self.door].action)

    # The ways out

    def action_worlds(self) -> None:
        self._choose(self.chosen)

    def action_watch(self) -> None:
        if self.chosen:
            self.app.open_source(self.chosen.name)

    def action_resume(self, path: str) -> None:
        self.app.open_source(path)

    def action_paste(self, text: str | None = None) -> None:
        from mctui.ui.homework.screen import PasteScreen

        self.app.push_screen(PasteScreen(text))

    def action_lessons(self) -> None:
        from mctui.ui.course.lessons.map import LessonsScreen

        self.app.push_screen(LessonsScreen())

    def action_lesson(self, name: str) -> None:
        from mctui.course.files import open_course_file
        from mctui.ui.course.lessons.screen import LessonScreen

        self.action_lessons()  # escape leads from a lesson to their map
        self.app.push_screen(LessonScreen.of(open_course_file("lesson", name)))

    def action_game(self) -> None:
        from mctui.ui.course.game.map import LevelsScreen

        self.app.push_screen(LevelsScreen())

    def action_open(self) -> None:
        ask_for_file(self.app)

    def action_earlier_runs(self) -> None:
        from mctui.ui.dialogs.basic import MenuDialog

        def label(run: KeptRun) -> str:
            episodes = "unreadable" if run.episodes is None else counted(run.episodes, "episode")
            when = time.strftime("%d %b %H:%M", time.localtime(run.time))
            name, mark = shown(Path(run.scenario).name), "manual" * (run.kind == RunKind.MANUAL)
            return f"{pad(name, 20)}{episodes:>23}  {mark:6}  {when}"

        def chosen(path: Path | None) -> None:
            if path:
                self.action_resume(str(path))

        if runs := kept_runs():
            self.app.push_screen(MenuDialog("Continue", [(label(run), run.path) for run in runs]), chosen)
        else:
            self.app.tell("There is no run to continue yet. Each run in the lab is kept here.")


def _preview_frames(name: str, is_still: bool) -> Iterator["PreviewFrame"]:
    """Runs in another thread, which therefore also does the slow imports."""
    from mctui.ui.home.preview import Preview

    if is_still:
        yield Preview(name, _PREVIEW_SEEDS[0]).still()
        return
    for seed in _PREVIEW_SEEDS:
        yield from Preview(name, seed).frames()
