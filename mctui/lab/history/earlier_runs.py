"""Runs that a restart has put aside, so that going back can undo it."""

from dataclasses import replace
from typing import NamedTuple

from mctui.lab.history.checkpoints import Checkpoints
from mctui.lab.history.curve import Curve
from mctui.lab.history.timeline import History, Timeline

_BUDGET_EACH = 16 * 2**20
_BUDGET = 48 * 2**20
_MOST = 50


class _EarlierRun(NamedTuple):
    history: History
    curve: Curve
    episode: int
    beat: int | None
    number: int


class EarlierRuns:
    def __init__(self) -> None:
        self._runs: list[_EarlierRun] = []

    def __bool__(self) -> bool:
        return bool(self._runs)

    def put(self, timeline: Timeline, beat: int | None, number: int) -> None:
        history = timeline.history()
        checkpoints = Checkpoints(history.checkpoints)
        checkpoints.thin(_BUDGET_EACH, timeline.learner.steps)
        history = replace(history, checkpoints=tuple(checkpoints.snapshots))
        earlier = _EarlierRun(history, timeline.curve, timeline.episodes, beat, number)
        self._runs = [*self._runs[1 - _MOST :], earlier]
        # The oldest runs give up their checkpoints first: they can still be replayed, only more slowly.
        used = 0
        for index, run in reversed(list(enumerate(self._runs))):
            used += sum(snapshot.size for snapshot in run.history.checkpoints) + run.curve.waiting_bytes
            if used > _BUDGET:
                run.curve.drop_unsolved()
                self._runs[index] = run._replace(history=replace(run.history, checkpoints=()))

    def take(self) -> tuple[Timeline, int, int | None, int]:
        """The last run put aside, the episode and beat at which it was left, and its number."""
        history, curve, episode, beat, number = self._runs.pop()
        return Timeline(history.learner_at(None), history, curve), episode, beat, number
