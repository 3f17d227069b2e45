"""A run with its past and its future. It is deterministic, so checkpoints and events replay any part."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mctui.engine.history.replay import Replay
from mctui.engine.history.snapshot import Change, Choice, Event, Origin, SavedRun, Snapshot
from mctui.engine.learner import Learner
from mctui.engine.method import Method
from mctui.engine.scenario import Scenario
from mctui.lab.history.checkpoints import BUDGET, Checkpoints
from mctui.lab.history.curve import Curve, solved


@dataclass(frozen=True, eq=False)
class History:
    """Enough to replay a run, safe to hand to another thread."""

    scenario: Scenario
    origin: Origin | None
    first: Snapshot | None  # stands in for the origin of a run that cannot be replayed from its start
    events: tuple[Event, ...]
    checkpoints: tuple[Snapshot, ...]

    @property
    def earliest(self) -> int:
        return self.first.episodes if self.first else 0

    @property
    def has_rounds(self) -> bool:
        settings = [self.origin, self.first, *(event for event in self.events if isinstance(event, Change))]
        return any(it is not None and it.method.by_rounds for it in settings)

    def learner_at(self, snapshot: Snapshot | None) -> Learner:
        """A new learner at a checkpoint, or else as early as the run can be replayed."""
        snapshot = snapshot or self.first
        if snapshot is None:
            assert self.origin is not None
            return Learner(self.scenario, self.origin)
        learner = Learner(self.scenario, Origin(snapshot.method, snapshot.seed, opening=False))
        learner.restore(snapshot, self.events)
        learner.origin = self.origin
        return learner


class Timeline(Replay):
    """A replay that leaves checkpoints and curve points behind it, can go back, and can branch."""

    events: list[Event]

    def __init__(self, learner: Learner, past: History | None = None, curve: Curve | None = None) -> None:
        scenario = learner.scenario
        self._first = past.first if past else learner.snapshot() if learner.origin is None else None
        self.checkpoints = Checkpoints(past.checkpoints if past else ())
        saved_points = scenario.saved.curve if scenario.saved and learner.episodes else ()
        self.curve = curve or Curve(scenario.model.pair_count, saved_points)
        self._spacing = max(2000, 8 * scenario.model.pair_count)
        self._affordable = (48 + 56 * learner.method.by_rounds) * scenario.model.pair_count + len(
            scenario.model.chance
        ) < BUDGET
        super().__init__(learner, list(past.events if past else learner.journal()))

    @property
    def episodes(self) -> int:
        return self.learner.episodes

    @property
    def earliest(self) -> int:
        return self._first.episodes if self._first else 0

    def history(self) -> History:
        learner, checkpoints = self.learner, tuple(self.checkpoints.snapshots)
        return History(learner.scenario, learner.origin, self._first, tuple(self.events), checkpoints)

    def is_that_of(self, history: History) -> bool:
        ours = (self.learner.scenario, self.learner.origin, tuple(self.events))
        return ours == (history.scenario, history.origin, history.events)

    def saved_run(self) -> SavedRun:
        ahead = tuple(self.events[len(self.learner.events) :])
        return replace(self.learner.saved_run(), ahead=ahead, curve=solved(self.curve.points, self.episodes))

    def choose(self, state: int, pairs: Sequence[int]) -> None:
        """Make the next episode the user's."""
        self._branch(Choice(self.episodes, state, tuple(pairs)))

    def change(self, method: Method, seed: int | None) -> None:
        self.learner.scenario.base_policy(method)
        self._branch(Change(self.episodes, method, seed))
        self._arrive()

    def jump_toward(self, episodes: int) -> None:
        """Stand at the nearest known place from which the given episode count can be reached."""
        snapshot = self.checkpoints.latest(episodes)
        if (snapshot.episodes if snapshot else 0) <= self.episodes <= episodes:
            return
        if snapshot:
            self.learner.restore(snapshot, self.events)
        else:
            self.learner = self.history().learner_at(None)
        self._arrive()

    def keep_checkpoint(self, spacing: int = 1) -> None:
        latest = self.checkpoints.latest(self.episodes)
        if self._affordable and self.learner.steps - (latest.counters.steps if latest else 0) >= spacing:
            self.checkpoints.add(self.learner.snapshot())

    def _branch(self, event: Event) -> None:
        if event != self._next_event():
            self.events[len(self.learner.events) :] = [event]
            self.checkpoints.drop_after(self.episodes)
            self.curve.drop_after(self.episodes)

    def _next_stop(self, last_episode: int) -> int:
        return min(super()._next_stop(last_episode), self.curve.next_stop(self.episodes))

    def _arrive(self) -> None:
        self.curve.note(self.learner)
        super()._arrive()
        self.keep_checkpoint(self._spacing)
