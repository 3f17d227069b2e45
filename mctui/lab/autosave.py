"""Keeps each of a lab's runs for Continue: now and then, before a restart, and at the end."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from mctui.engine.history.snapshot import Event, SavedRun
from mctui.engine.scenario import Scenario
from mctui.errors import InputError
from mctui.formats.disk import stamp
from mctui.formats.drafts import remove
from mctui.lab.lab import Lab
from mctui.storage import data_folder
from mctui.storage.autosave import SaveTimer
from mctui.storage.data_folder import RunKind
from mctui.storage.saved_runs import write_saved

LONG_RUN_STEPS = 1_000_000


@dataclass(frozen=True)
class _Kept:
    path: Path
    run: SavedRun  # without its tables, which may be large


class Autosaver:
    """The lab's thread only copies the tables. Another thread writes them, so no key waits for the disk."""

    def __init__(self, lab: Lab, source: Path | None, warn: Callable[[str], object]) -> None:
        """`source` is the scenario's file, for Continue to watch. `warn` hears of a first failure."""
        self._lab, self._source, self._warn = lab, source and source.absolute(), warn
        self._opened = opened = lab.learner.scenario
        self._continued = opened.path if opened.path and data_folder.is_kept(opened.path) else None
        self._continued_stamp = self._continued and stamp(self._continued)
        self._timer = SaveTimer()
        self._writer = ThreadPoolExecutor(1, "autosaver")
        self._writing: Future[None] | None = None
        self._place: object = None  # where the lab stood at the last timed save
        # By run number: its latest save, and its save from before the user went back.
        self._latest: dict[int, _Kept] = {}
        self._furthest: dict[int, _Kept] = {}
        self._problems: dict[int, str] = {}
        lab.before_leaving_run = self.keep

    def keep_if_due(self) -> None:
        lab, is_idle = self._lab, self._writing is None or self._writing.done()
        place = lab.run_number, lab.learner.steps, tuple(lab.timeline.events)
        has_moved = place != self._place or lab.run_number in self._problems
        if has_moved and is_idle and self._timer.is_due and not lab.is_going_back:
            self._place = place
            self.keep()

    def keep(self) -> None:
        lab = self._lab
        scenario, timeline = lab.learner.scenario, lab.timeline
        has_begun = timeline.episodes or timeline.events or any(it.episodes for it in timeline.curve.points)
        if has_begun and not scenario.recorded:
            if self._writing and self._writing.done():
                self._writing.result()  # a fault in that thread must not pass unseen
            self._writing = self._writer.submit(self._write, lab.run_number, scenario, timeline.saved_run())

    def close(self) -> list[str]:
        """Keep the run and wait for the disk. Gives the reasons why any run could not be kept."""
        self._lab.finish_episode()
        self.keep()
        self._writer.shutdown()
        if self._writing:
            self._writing.result()
        return list(dict.fromkeys(self._problems.values()))

    def _write(self, number: int, scenario: Scenario, run: SavedRun) -> None:
        latest = self._latest.get(number)
        if latest and _same(latest.run, run) and latest.path.exists():
            return
        # After going back or branching, save to a new file, so that the later work is not lost.
        sets_aside = latest is not None and number not in self._furthest and _loses_work(latest.run, run)
        own = None if sets_aside or latest is None else latest.path
        try:
            with self._timer.saving():
                path = data_folder.kept_path(self._kind(run), own)
                write_saved(path, scenario, run, source=self._source)
        except InputError as error:
            if not self._problems:
                self._warn(f"The run cannot be kept for Continue: {error}")
            self._problems[number] = str(error)
            return
        self._problems.pop(number, None)
        self._latest[number] = _Kept(path, replace(run, snapshot=replace(run.snapshot, arrays={})))
        if latest and sets_aside:
            self._furthest[number] = latest
        elif own and own != path:
            remove(own)
        self._remove_outgrown(number, scenario, run)
        data_folder.tidy_kept()

    def _remove_outgrown(self, number: int, scenario: Scenario, run: SavedRun) -> None:
        if number in self._furthest and run.goes_on_from(self._furthest[number].run):
            remove(self._furthest.pop(number).path)
        # Another copy of the program may still be adding to the file that this run was continued from.
        is_as_opened = self._continued and stamp(self._continued) == self._continued_stamp
        if self._continued and is_as_opened and run.goes_on_from(scenario.saved):
            remove(self._continued)

    def _kind(self, run: SavedRun) -> RunKind:
        events, steps = _events(run), run.snapshot.counters.steps
        # Count only the work that is not yet in the user's own save.
        if (saved := self._opened.saved) and not self._continued and saved.origin == run.origin:
            events, steps = events - _events(saved), steps - saved.snapshot.counters.steps
        return RunKind.MANUAL if events else RunKind.LONG if steps >= LONG_RUN_STEPS else RunKind.SHORT


def _events(run: SavedRun) -> set[Event]:
    return {*run.events, *run.ahead}


def _same(one: SavedRun, other: SavedRun) -> bool:
    ours, theirs = ((it.snapshot.counters, it.events, it.ahead, len(it.curve)) for it in (one, other))
    return ours == theirs


def _loses_work(earlier: SavedRun, run: SavedRun) -> bool:
    is_long = earlier.snapshot.counters.steps >= LONG_RUN_STEPS
    return not run.goes_on_from(earlier) and (is_long or not _events(earlier) <= _events(run))
