"""Traces a pair's estimate back to its returns, by replaying the run with every step recorded."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mctui.engine.episode import Recording
from mctui.engine.history.replay import Replay
from mctui.engine.history.snapshot import Snapshot
from mctui.engine.kernel.layout import Records
from mctui.engine.live.faults import Forgotten
from mctui.engine.live.learner import LiveLearner
from mctui.engine.model import Floats, Ints
from mctui.engine.rounding import NOISE, without_noise
from mctui.lab.history.timeline import History

RETURN = np.dtype([("episode", "i8"), ("t", "i8"), ("g", "f8"), ("weight", "f8"), ("q", "f8"), ("n", "i8")])
MOST_RETURNS = 500_000
AT_ONCE_STEPS = 2_000_000
_RECORDED_STEPS = 50_000
_COURSE_POINTS = 150


@dataclass(frozen=True, eq=False)
class TracedReturns:
    """A pair's latest returns, in the order in which they were learned."""

    rows: Records  # RETURN
    n: int  # how many there are in all
    since: int  # these came after so many episodes
    has_older: bool  # whether replaying further back would add any
    forgets: bool = False  # rounds have let go of old returns, so N no longer counts them all

    @property
    def is_whole(self) -> bool:
        return not self.has_older and not self.since if self.forgets else len(self.rows) == self.n

    def moments(self, ordinary: bool) -> tuple[float, float]:
        """The mean and the spread of what Q averages: W × G if `ordinary`, and else G, weighted by W."""
        g, weights = self.rows["g"], self.rows["weight"]
        if ordinary:
            g, weights = g * weights, np.ones(len(g))
        if not weights.any():
            return math.nan, math.nan
        shares = weights / weights.sum()
        mean, freedom = float(shares @ g), 1 - shares @ shares
        spread = math.sqrt(shares @ np.square(g - mean) / freedom) if freedom > 1e-12 else math.nan
        floor = NOISE * float(shares @ np.abs(g))
        return without_noise(mean, floor), without_noise(spread, floor)


class Tracer:
    """Collects the `n` returns that a pair had within so many episodes, from the latest stretch backward."""

    def __init__(self, history: History, pair: int, episodes: int, n: int) -> None:
        self._history, self._pair, self._n = history, pair, n
        self._since = episodes
        self._forgets = history.has_rounds
        self._starts: list[Snapshot | None] = [
            None,
            *(it for it in history.checkpoints if it.episodes < episodes),
        ]
        self._parts: list[Records] = []
        self._count = 0
        self.steps_replayed = 0

    @property
    def has_older(self) -> bool:
        return bool(self._starts) and self._count < min(math.inf if self._forgets else self._n, MOST_RETURNS)

    def result(self) -> TracedReturns:
        rows = np.concatenate([np.zeros(0, RETURN), *reversed(self._parts)])[-MOST_RETURNS:]
        since = int(rows[0]["episode"]) - 1 if self._count > MOST_RETURNS else self._since
        return TracedReturns(rows, self._n, since, self.has_older, self._forgets)

    def course(self, rows: Records) -> tuple[Ints, Floats]:
        """N and Q over the whole run: at some of these returns and, before them, at checkpoints."""
        if self._forgets:
            rows = rows.copy()
            rows["n"] = np.arange(len(rows)) + 1
        if len(rows) > _COURSE_POINTS:
            rows = rows[np.unique(np.geomspace(1, len(rows), _COURSE_POINTS).round().astype(int)) - 1]
        tables = (it.arrays for it in self._history.checkpoints)
        kept = [(it["n"][self._pair], it["q"][self._pair]) for it in tables if self._pair < len(it["n"])]
        first = rows["n"][0] if len(rows) else self._n + 1
        points = [(n, q) for n, q in kept if 0 < n < first and not self._forgets] + rows[["n", "q"]].tolist()
        return np.array([n for n, _ in points], int), np.array([q for _, q in points], float)

    def replay(self, steps: float = math.inf) -> Iterator[int]:
        """Go back by about so many steps, yielding the episode reached. Stopping midway loses one stretch."""
        enough = self.steps_replayed + steps
        while self.has_older and self.steps_replayed < enough:
            replay = Replay(self._history.learner_at(self._starts[-1]), self._history.events)
            if isinstance(replay.learner, LiveLearner):
                replay.learner.only_reads = True
            began, found = replay.learner.episodes, [np.zeros(0, RETURN)]
            while replay.learner.episodes < self._since:
                try:
                    recording = replay.record(self._since, _RECORDED_STEPS)
                except Forgotten:
                    self._starts.clear()
                    return
                found.append(self._pick(recording))
                while sum(map(len, found[1:])) > MOST_RETURNS:
                    del found[0]
                self.steps_replayed += len(recording)
                yield began
            self._starts.pop()
            self._parts.append(np.concatenate(found))
            self._count += len(self._parts[-1])
            self._since = began

    def _pick(self, recording: Recording) -> Records:
        updates = recording.own_updates[recording.own_updates["pair"] == self._pair]
        updates = updates[(updates["n"] <= self._n) | self._forgets]
        steps, rows = updates["t"], np.zeros(len(updates), RETURN)
        rows["q"], rows["n"], rows["episode"] = updates["q"], updates["n"], recording.numbers[steps]
        rows["g"], rows["weight"] = recording.notes["target"][steps], recording.notes["weight"][steps]
        rows["t"] = steps - np.searchsorted(recording.numbers, rows["episode"])
        return rows
