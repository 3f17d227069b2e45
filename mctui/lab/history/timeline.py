"""A run with its past and its future. It is deterministic, so checkpoints and events replay any part."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mctui.engine.history.replay import Replay
from mctui.engine.history.snapshot import Change, Choice, Event, Origin, SavedRun, Snapshot
from mctui.engine.learner import Learner
from mctui.engine.learners import new_learner
from mctui.engine.live.experience import LOG_LENGTH, Experience
from mctui.engine.live.learner import LiveLearner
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
    experience: Experience | None = None  # of a live environment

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
            return new_learner(self.scenario, self.origin, self.experience)
        learner = new_learner(
            self.scenario, Origin(snapshot.method, snapshot.seed, opening=False), self.experience
        )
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
        self.experience = learner.experience if isinstance(learner, LiveLearner) else None
        self._cuts = len(self.experience.cuts) if self.experience else 0
        self.curve = curve or Curve(learner.model.pair_count, saved_points)
        super().__init__(learner, list(past.events if past else learner.journal()))

    @property
    def episodes(self) -> int:
        return self.learner.episodes

    @property
    def earliest(self) -> int:
        self._follow_log()
        return self._first.episodes if self._first else 0

    def history(self) -> History:
        self._follow_log()
        learner, events, checkpoints = self.learner, tuple(self.events), tuple(self.checkpoints.snapshots)
        return History(learner.scenario, learner.origin, self._first, events, checkpoints, self.experience)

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
        if isinstance(self.learner, LiveLearner):
            self.learner.experience.cut(self.learner.place.answers)
        self._branch(Change(self.episodes, method, seed))
        self._arrive()

    def jump_toward(self, episodes: int) -> None:
        """Stand at the nearest known place from which the given episode count can be reached."""
        earliest, snapshot = self.earliest, self.checkpoints.latest(episodes)
        if (snapshot.episodes if snapshot else earliest) <= self.episodes <= episodes:
            return
        if snapshot:
            self.learner.restore(snapshot, self.events)
        else:
            self.learner = self.history().learner_at(None)
        self._arrive()

    def keep_checkpoint(self, spacing: int = 1) -> None:
        latest = self.checkpoints.latest(self.episodes)
        if self._is_affordable and self.learner.steps - (latest.counters.steps if latest else 0) >= spacing:
            self.checkpoints.add(self.learner.snapshot())

    @property
    def _is_affordable(self) -> bool:
        model = self.learner.model
        return (48 + 56 * self.learner.method.by_rounds) * model.pair_count + len(model.chance) < BUDGET

    def _branch(self, event: Event) -> None:
        self._follow_log()
        if event != self._next_event():
            self._drop_future()
            self.events.append(event)

    def _drop_future(self) -> None:
        del self.events[len(self.learner.events) :]
        self.checkpoints.drop_after(self.episodes)
        self.curve.drop_after(self.episodes)

    def _follow_log(self) -> None:
        """A live run reaches only as far as the log of its environment's answers, in both directions."""
        if (experience := self.experience) is None:
            return
        if self._cuts != (cuts := len(experience.cuts)):
            self._cuts = cuts
            self._drop_future()
        # The oldest quarter is left unused, as a call that is still under way may write over it.
        oldest = max(experience.begin_at, experience.end_at - LOG_LENGTH * 3 // 4)
        if _place_of(self._first) < oldest:
            self.checkpoints = Checkpoints(it for it in self.checkpoints.snapshots if _place_of(it) >= oldest)
            self._first = next(iter(self.checkpoints.snapshots), None) or self.learner.snapshot()

    def _next_stop(self, last_episode: int) -> int:
        return min(super()._next_stop(last_episode), self.curve.next_stop(self.episodes))

    def _arrive(self) -> None:
        self._follow_log()
        self.curve.note(self.learner)
        super()._arrive()
        self.keep_checkpoint(max(2000, 8 * self.learner.model.pair_count))


def _place_of(snapshot: Snapshot | None) -> int:
    """In the log of a live environment."""
    return snapshot.counters.live.answers if snapshot and snapshot.counters.live else 0
