"""The lab's dealings with files: saving, exporting, keeping the run for Continue, and reloading on edit."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from mctui.engine.scenario import Scenario
from mctui.errors import InputError
from mctui.formats.disk import stamp, write_text
from mctui.formats.toml_files import BUNDLED
from mctui.lab.autosave import Autosaver
from mctui.lab.frame import Frame
from mctui.lab.lab import Lab
from mctui.storage import autosave, data_folder
from mctui.storage.loading import load, load_again
from mctui.storage.saved_runs import SAVED_SUFFIX, write_saved
from mctui.ui.background import in_background
from mctui.ui.lab.run_screen import RunScreen
from mctui.ui.pane.screen import PaneScreen
from mctui.worlds.live.opening import is_code

_SECONDS_BETWEEN_LOOKS = 0.4
_EXPORTS = {
    ".csv": "The tables as CSV",
    ".json": "The tables as JSON",
    ".md": "The tables as Markdown",
    ".svg": "The screen as SVG",
}


class AutosaveTimer:
    """Keeps a lab's runs for Continue."""

    def __init__(self, screen: PaneScreen[Any, Any], lab: Lab) -> None:
        def warn(problem: str) -> None:
            screen.call_later(lambda: screen.app.warn(problem))

        self._screen, self._is_closed = screen, False
        self._autosaver = Autosaver(lab, _source_of(lab.learner.scenario), warn)

    def start(self) -> None:
        keep_if_due = partial(self._screen.runner.send_chore, self._autosaver.keep_if_due)
        self._screen.set_interval(autosave.SECONDS_BETWEEN_SAVES / 5, keep_if_due)

    def close(self) -> None:
        """Keep the run one last time. The lab's thread must have stopped."""
        if not self._is_closed:
            self._is_closed = True
            for problem in self._autosaver.close():
                self._screen.app.exit_messages.append(f"the run could not be kept for Continue: {problem}")


class LabFiles:
    def __init__(self, screen: RunScreen[Lab, Frame], lab: Lab) -> None:
        self._screen = screen
        scenario = screen.frame.scenario
        is_users = scenario.saved and scenario.path and not data_folder.is_kept(scenario.path)
        self._saved_to = scenario.path if is_users and str(scenario.path).isprintable() else None
        self._last_save = scenario.model, scenario.saved
        self._source = _source_of(scenario)
        self._stamp = self._source and stamp(self._source)
        self.autosave = AutosaveTimer(screen, lab)

    def _stem(self) -> str:
        return re.sub(r"[^\w.-]+", "-", Path(self._screen.frame.scenario.name).stem)[:60] or "run"

    def _report(self, path: Path, write: Callable[[Lab], None]) -> None:
        """Write a file in the lab's thread, and say how it went."""
        app = self._screen.app

        def attempt(lab: Lab) -> InputError | None:
            try:
                write(lab)
            except InputError as error:
                return error
            return None

        self._screen.send(
            attempt, lambda error: app.show_error(error) if error else app.tell(f"Wrote {path}")
        )

    def save(self) -> None:
        from mctui.ui.dialogs.files import ask_to_write

        def write(path: Path, lab: Lab) -> None:
            write_saved(path, lab.learner.scenario, run := lab.saved_run())
            self._saved_to, self._last_save = path, (lab.learner.scenario.model, run)

        def holds_the_last_save(lab: Lab) -> bool:
            model, run = self._last_save
            return lab.learner.scenario.model is model and lab.timeline.saved_run().goes_on_from(run)

        def ask(may_replace: bool) -> None:
            name, own = (
                str(self._saved_to or self._stem() + SAVED_SUFFIX),
                self._saved_to if may_replace else None,
            )
            ask_to_write(
                self._screen.app, "Save the run", name, lambda to: self._report(to, partial(write, to)), own
            )

        self._screen.send(holds_the_last_save, ask)

    def export(self) -> None:
        from mctui.lab.export import tables_as
        from mctui.ui.dialogs.basic import MenuDialog
        from mctui.ui.dialogs.files import ask_to_write

        app, with_exact = self._screen.app, self._screen.view.reveal
        picture = app.export_screenshot(simplify=True)

        def write(path: Path, lab: Lab) -> None:
            suffix = path.suffix.lower()
            if suffix != ".svg":
                lab.finish_episode()
            write_text(path, picture if suffix == ".svg" else tables_as(suffix, lab.learner, with_exact))

        def chosen(suffix: str | None) -> None:
            if suffix:
                ask_to_write(
                    app, "Export", self._stem() + suffix, lambda to: self._report(to, partial(write, to))
                )

        app.push_screen(MenuDialog("Export", [(label, suffix) for suffix, label in _EXPORTS.items()]), chosen)

    def watch(self) -> None:
        self.autosave.start()
        if self._source is None:
            return
        self._screen.set_interval(_SECONDS_BETWEEN_LOOKS, self._look_at_file)
        if (scenario := self._screen.frame.scenario).saved:
            tell = partial(self._tell_if_edited, scenario)
            in_background(self._screen, "reload", partial(load, self._source), tell, lambda _: None)

    def _tell_if_edited(self, old: Scenario, new: Scenario) -> None:
        if new.document != old.document:
            self._screen.app.warn(
                "The file has changed since this run. Save it again to restart in the new world."
            )

    def _look_at_file(self) -> None:
        if not self._screen.is_active:  # an open dialog or inspector still refers to the old world
            return
        # Editors replace a file in two moves, so for a moment there may be none.
        if self._source and (now := stamp(self._source)) not in (None, self._stamp):
            self._stamp = now
            reload = partial(self._reload, self._screen.frame.scenario)
            read = partial(load_again, self._screen.frame.scenario, self._source)
            in_background(self._screen, "reload", read, reload, self._show_bad_edit)

    def _show_bad_edit(self, problem: InputError) -> None:
        self._screen.show_problem(f"{problem}\nThe lab goes on with the last good version.")

    def _reload(self, old: Scenario, new: Scenario) -> None:
        self._screen.show_problem("")
        if not self._screen.is_active:
            self._stamp = None  # look again later
        elif new.document != old.document or old.is_live:
            self._screen.send(lambda lab: lab.reload(new))


def _source_of(scenario: Scenario) -> Path | None:
    """The user's file that the world came from. None for a user's save, which holds its own world."""
    if scenario.saved and (scenario.is_live or is_code(scenario.name)):  # a saved run never runs code
        return None
    if scenario.saved:
        named = Path(scenario.name)
        return named if scenario.path and data_folder.is_kept(scenario.path) and named.is_absolute() else None
    return None if scenario.recorded or scenario.name.lower() in BUNDLED else scenario.path
