"""The points of the learning curve. They fall at fixed episode counts, and `ExactSolver` solves them."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from mctui.engine.estimates import Estimates
from mctui.engine.learner import Learner

_WAITING_BYTES, _BYTES_A_PAIR = 32 * 2**20, 20


@dataclass(frozen=True, eq=False)
class Point:
    episodes: int
    tables: Estimates | None  # dropped once solved
    policy_value: float = math.nan
    rms_error: float = math.nan


class Curve:
    def __init__(self, pair_count: int, solved: Iterable[tuple[float, float, float]] = ()) -> None:
        # A tuple of frozen points, as frames take it to other threads.
        self.points = tuple(Point(int(episodes), None, *values) for episodes, *values in solved)
        self.earned: tuple[tuple[int, float], ...] = ()  # at each point: episodes, and their summed returns
        self._growth = 1.1 if pair_count < 10_000 else 1.6
        self._bytes_each = _BYTES_A_PAIR * pair_count
        self._stops = [0]

    def next_stop(self, episodes: int) -> int:
        """The first point after so many episodes."""
        while self._stops[-1] <= episodes:
            self._stops.append(math.ceil(self._stops[-1] * self._growth) or 1)
        return self._stops[bisect_right(self._stops, episodes)]

    def note(self, learner: Learner) -> None:
        episodes = learner.episodes
        if self.next_stop(episodes - 1) != episodes or any(it.episodes == episodes for it in self.points):
            return
        self.earned = tuple(sorted((dict(self.earned) | {episodes: learner.earned}).items()))
        self._bytes_each = _BYTES_A_PAIR * learner.model.pair_count  # in a live environment it grows
        self.drop_unsolved(keep=_WAITING_BYTES // self._bytes_each)
        points = [*self.points, Point(episodes, learner.estimates)]
        self.points = tuple(sorted(points, key=lambda point: point.episodes))

    def fill_in(self, solved: Mapping[Point, Point]) -> None:
        """Replace waiting points by their solved versions."""
        self.points = tuple(solved.get(point, point) for point in self.points)

    @property
    def waiting_bytes(self) -> int:
        return self._bytes_each * sum(point.tables is not None for point in self.points)

    def drop_unsolved(self, keep: int = 0) -> None:
        """Drop all but the latest points that are not solved yet: their tables take room."""
        waiting = [point for point in self.points if point.tables is not None]
        given_up = set(waiting[: max(0, len(waiting) - keep)])
        self.points = tuple(point for point in self.points if point not in given_up)

    def drop_after(self, episodes: int) -> None:
        self.points = tuple(point for point in self.points if point.episodes <= episodes)
        self.earned = tuple(it for it in self.earned if it[0] <= episodes)

    def mean_returns(self, up_to: int) -> list[tuple[int, float]]:
        """For each point, its episode count and the mean return of the episodes since the point before."""
        stretches = pairwise(it for it in self.earned if it[0] <= up_to)
        return [(last, (total - before) / (last - first)) for (first, before), (last, total) in stretches]


def solved(points: Iterable[Point], up_to: int) -> tuple[tuple[float, float, float], ...]:
    ready = (point for point in points if point.tables is None and point.episodes <= up_to)
    return tuple((point.episodes, point.policy_value, point.rms_error) for point in ready)
