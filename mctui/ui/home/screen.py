"""The home screen. The list paints first; NumPy and the picture follow."""

import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from mctui.formats.disk import shown
from mctui.formats.toml_files import CatalogueEntry, catalogue
from mctui.notation import counted
from mctui.ui.background import in_background
from mctui.ui.screen import BaseScreen
from mctui.ui.widgets.bars import KeyBar, TitleBar
from mctui.ui.widgets.canvas import FRAME_CSS, Canvas, Page, clip, pad, wrapped
from mctui.ui.widgets.scroll import Scroll

if TYPE_CHECKING:
    from mctui.ui.home.preview import Preview

_BUTTONS = [("p", "Paste episodes"), ("l", "Lessons"), ("g", "Game"), ("c", "Continue"), ("o", "Open a file")]


class _Buttons(Canvas):
    def paint(self, page: Page) -> None:
        needed = sum(len(label) + 4 for _, label in _BUTTONS)
        gap = max(0, min(4, (page.width - needed) // (len(_BUTTONS) + 1)))
        x, colours = max(0, (page.width - needed - gap * (len(_BUTTONS) - 1)) // 2), page.colours
        for key, label in _BUTTONS:
            button = colours.button
            end = page.write(
                x, page.height // 2, [(f" {key} ", button + colours.accent), (f"{label} ", button)]
            )
            page.on_click(x, 0, end - x, page.height, partial(self.app.simulate_key, key))
            x = end + gap


class _List(Canvas):
    def __init__(self, home: "HomeScreen") -> None:
        super().__init__()
        self._home, self._scroll = home, Scroll()

    def paint(self, page: Page) -> None:
        home, colours = self._home, page.colours
        lines: list[CatalogueEntry | str] = []
        for group in dict.fromkeys(entry.group for entry in home.matches):
            gap = [""] * bool(lines and page.height > 24)
            lines += [*gap, group, *(it for it in home.matches if it.group == group)]
        if not lines:
            page.put(1, 0, "Nothing matches.", colours.muted)
        wanted = lines.index(home.chosen) if home.chosen else None
        for y, index in enumerate(self._scroll.visible(page.height, len(lines), wanted)):
            line = lines[index]
            if isinstance(line, str):
                page.put(1, y, clip(line, page.width - 1), colours.bar + colours.strong)
            else:
                mark, style = ("›", colours.cursor) if line == home.chosen else (" ", colours.plain)
                text = pad(f" {mark} {line.title}", page.width)
                page.button(0, y, [(text, style)], partial(home.clicked, line))

    def turn_wheel(self, notches: int) -> None:
        self._home.action_move(notches)


class _PreviewPanel(Canvas):
    def __init__(self, home: "HomeScreen") -> None:
        super().__init__()
        self._home = home

    def paint(self, page: Page) -> None:
        entry = self._home.chosen
        if entry is None:
            return
        about = wrapped(entry.about, page.width - 2)
        for y, line in enumerate(about, page.height - len(about)):
            page.put(1, y, line)
        if preview := self._home.previews.get(entry.name):
            preview.paint(page, page.height - max(len(about), 3) - 1)
        page.on_click(0, 0, page.width, page.height, partial(self._home.clicked, entry))


class HomeScreen(BaseScreen):
    DEFAULT_CSS = f"""
    HomeScreen {{
        Horizontal {{ height: 1fr; }}
        _List {{ {FRAME_CSS} width: 27; max-width: 50%; height: 100%; border: round $primary; }}
        _PreviewPanel {{ {FRAME_CSS} width: 1fr; height: 100%; }}
        _Buttons {{ height: 7h; min-height: 1; max-height: 3; }}
    }}
    """
    BINDINGS = [
        Binding("up", "move(-1)", "Pick a scenario"),
        Binding("down", "move(1)", "Pick a scenario"),
        Binding("enter", "watch", "Watch it learn"),
        Binding("slash", "search", "Search the scenarios"),
        Binding("p", "paste", "Paste episodes"),
        Binding("l", "lessons", "Lessons"),
        Binding("g", "game", "Game"),
        Binding("c", "resume", "Continue a run"),
        Binding("o", "open", "Open a file"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._entries = self.matches = catalogue()
        self.chosen: CatalogueEntry | None = self.matches[0]
        self.previews: dict[str, Preview] = {}
        self._search: str | None = None
        self._list, self._preview_panel, self._key_bar = _List(self), _PreviewPanel(self), KeyBar()
        self._set_titles()

    def compose(self) -> ComposeResult:
        yield TitleBar("mctui", "Monte Carlo reinforcement learning, one step at a time")
        with Horizontal():
            yield from (self._list, self._preview_panel)
        yield from (_Buttons(), self._key_bar)

    def on_mount(self) -> None:
        self.call_after_refresh(self._show)

    def _set_titles(self) -> None:
        self._list.entitle("Scenarios" if self._search is None else f"Search: {self._search}▏")
        self._preview_panel.entitle(
            *((self.chosen.title, f"mctui {self.chosen.name}") if self.chosen else ("", ""))
        )
        searching = [("escape", "end the search")] if self._search is not None else []
        others = searching or [("slash", "search"), ("question_mark", "help"), ("q", "quit")]
        self._key_bar.show([("↑↓", "select"), ("enter", "watch it learn"), *others])

    def _show(self) -> None:
        self._set_titles()
        self._list.redraw()
        self._preview_panel.redraw()
        if self.chosen and self.chosen.name not in self.previews:
            name = self.chosen.name
            show = partial(self._show_preview, name)
            in_background(self, "preview", partial(_make_preview, name), show, self.app.show_error)

    def _show_preview(self, name: str, preview: "Preview") -> None:
        self.previews[name] = preview
        self._preview_panel.redraw()

    def clicked(self, entry: CatalogueEntry) -> None:
        if entry == self.chosen:
            self.action_watch()
        self.chosen = entry
        self._show()

    def on_key(self, event: events.Key) -> None:
        if self._search is not None and (event.is_printable or event.key == "backspace"):
            event.stop()
            event.prevent_default()
            self._filter(self._search + (event.character or "") if event.is_printable else self._search[:-1])

    def _filter(self, search: str | None) -> None:
        self._search, words = search, (search or "").lower().split()
        self.matches = [it for it in self._entries if all(word in " ".join(it).lower() for word in words)]
        named = [it for it in self.matches if all(word in f"{it.name} {it.title}".lower() for word in words)]
        if self.chosen not in (named or self.matches):
            self.chosen = next(iter(named or self.matches), None)
        self._show()

    def action_search(self) -> None:
        self._filter("")

    def action_back(self) -> None:
        self._filter(None)

    def action_move(self, by: int) -> None:
        if self.chosen:
            self.chosen = self.matches[(self.matches.index(self.chosen) + by) % len(self.matches)]
            self._show()

    def action_watch(self) -> None:
        if self.chosen:
            self.app.open_source(self.chosen.name)

    def action_paste(self) -> None:
        from mctui.ui.homework.screen import PasteScreen

        self.app.push_screen(PasteScreen())

    def action_lessons(self) -> None:
        from mctui.ui.course.lessons.map import LessonsScreen

        self.app.push_screen(LessonsScreen())

    def action_game(self) -> None:
        from mctui.ui.course.game.map import LevelsScreen

        self.app.push_screen(LevelsScreen())

    def action_open(self) -> None:
        from mctui.ui.dialogs.files import ask_to_open

        ask_to_open(self.app, self.app.open_source)

    def action_resume(self) -> None:
        from mctui.storage.data_folder import KeptRun, RunKind, kept_runs
        from mctui.ui.dialogs.basic import MenuDialog

        def label(run: KeptRun) -> str:
            episodes = "unreadable" if run.episodes is None else counted(run.episodes, "episode")
            when = time.strftime("%d %b %H:%M", time.localtime(run.time))
            name, mark = shown(Path(run.scenario).name), "manual" * (run.kind == RunKind.MANUAL)
            return f"{pad(name, 20)}{episodes:>23}  {mark:6}  {when}"

        def chosen(path: Any) -> None:
            if path:
                self.app.open_source(str(path))

        if runs := kept_runs():
            self.app.push_screen(MenuDialog("Continue", [(label(run), run.path) for run in runs]), chosen)
        else:
            self.app.tell("There is no run to continue yet. Each run in the lab is kept here.")


def _make_preview(name: str) -> "Preview":
    from mctui.ui.home.preview import Preview

    return Preview(name)
