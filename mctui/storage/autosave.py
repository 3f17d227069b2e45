"""Saving a run now and then as it learns, so that a kill or a power cut loses only seconds."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mctui.engine.learner import Learner
from mctui.errors import InputError
from mctui.formats.disk import Replaceable, TakenError, is_stream, stamp
from mctui.storage.saved_runs import write_saved

SECONDS_BETWEEN_SAVES = 5.0
_WORK_PER_SAVE = 30  # a large world is saved less often, so that saving takes about 3% of the time


class SaveTimer:
    """Says when the next save is due."""

    def __init__(self) -> None:
        self._next = time.monotonic() + SECONDS_BETWEEN_SAVES

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next

    @contextmanager
    def saving(self) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        finally:
            now = time.monotonic()
            self._next = now + max(SECONDS_BETWEEN_SAVES, _WORK_PER_SAVE * (now - began))


class Autosave:
    """Keeps a learner's run in one file. Call `save_if_due` between batches; leaving the `with` saves too."""

    def __init__(self, learner: Learner, path: Path, over: Replaceable, warn: Callable[[str], None]) -> None:
        self._learner, self._path, self._over, self._warn = learner, path, over, warn
        self._timer = SaveTimer()
        self._taken: TakenError | None = None
        self._has_warned = False

    def __enter__(self) -> "Autosave":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        # Anything else, such as a second Ctrl+C, may have left an episode half learned.
        if error is None or isinstance(error, InputError):
            self._save()
            if self._taken and error is None:
                raise self._taken

    def save_if_due(self) -> None:
        if not self._timer.is_due or is_stream(self._path):
            return
        try:
            with self._timer.saving():
                self._save()
        except InputError as error:
            if not self._has_warned:
                self._has_warned = True
                self._warn(f"mctui: {error} The run goes on, and will try again.")

    def _save(self) -> None:
        try:
            write_saved(self._path, self._learner.scenario, self._learner.saved_run(), self._over)
        except TakenError as taken:
            self._taken, self._path = taken, taken.written
        if self._over != "anything":
            self._over = stamp(self._path)
