"""Snapshots of a run, thinned out to a fixed memory."""

from bisect import bisect_right
from collections.abc import Iterable

from mctui.engine.history.snapshot import Snapshot

BUDGET = 96 * 2**20
_MOST = 1024


class Checkpoints:
    def __init__(self, snapshots: Iterable[Snapshot] = ()) -> None:
        self.snapshots = list(snapshots)  # in the order of their episodes

    def _count_up_to(self, episodes: int) -> int:
        return bisect_right(self.snapshots, episodes, key=lambda snapshot: snapshot.episodes)

    def latest(self, episodes: int) -> Snapshot | None:
        """The last one that is not past the given episode count."""
        count = self._count_up_to(episodes)
        return self.snapshots[count - 1] if count else None

    def add(self, snapshot: Snapshot) -> None:
        self.snapshots.insert(self._count_up_to(snapshot.episodes), snapshot)
        self.thin(BUDGET, snapshot.counters.steps)

    def drop_after(self, episodes: int) -> None:
        del self.snapshots[self._count_up_to(episodes) :]

    def thin(self, budget: int, steps_now: int) -> None:
        """If they outgrow the budget, keep those nearest the present and a spread of the others."""
        if not self.snapshots:
            return
        room = min(_MOST, budget // self.snapshots[-1].size)
        if len(self.snapshots) <= room:
            return
        by_distance = sorted(self.snapshots, key=lambda snapshot: abs(snapshot.counters.steps - steps_now))
        near = by_distance[: (room + 3) // 4]
        parts, total = room // 2, self.snapshots[-1].counters.steps + 1
        spread = {snapshot.counters.steps * parts // total: snapshot for snapshot in self.snapshots if parts}
        # Most learning happens early, so also keep one for each doubling of the steps.
        early = {snapshot.counters.steps.bit_length(): snapshot for snapshot in reversed(self.snapshots)}
        kept = {*near, *spread.values(), *list(early.values())[: room // 8]}
        self.snapshots = [snapshot for snapshot in self.snapshots if snapshot in kept]
