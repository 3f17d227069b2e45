"""An agent's state between two episodes, and the choices that led to it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from mctui.engine.method import Method
from mctui.engine.rounds.progress import Progress

if TYPE_CHECKING:
    from mctui.engine.learner import Learner
    from mctui.engine.live.experience import StoredExperience

_PAIR_FIELDS = ("q", "n", "m2", "sign", "tally")
_CLOCK_FIELDS = ("episodes", "steps", "cut", "earned", "sweep", "late")


class Choice(msgspec.Struct, frozen=True, tag="choice"):
    """The user began the episode after `episodes` finished ones, and picked its first actions."""

    episodes: int
    state: int
    pairs: tuple[int, ...]


class Change(msgspec.Struct, frozen=True, tag="change"):
    """The user changed the method, and perhaps the seed, after `episodes` finished ones."""

    episodes: int
    method: Method
    seed: int | None = None


Event = Choice | Change


class Origin(msgspec.Struct, frozen=True):
    """What a run began with. Together with its events, this repeats it."""

    method: Method
    seed: int
    opening: bool


class LivePlace(msgspec.Struct, frozen=True):
    """Where a learner stands in the log of a live environment."""

    answers: int
    seeded_at: int
    states: int  # how many it has met


class Counters(msgspec.Struct, frozen=True):
    episodes: int
    steps: int
    cut: int
    earned: float
    sweep: int
    opening_left: int
    refocus_at: int
    events: int
    late: int = 0
    round: Progress | None = None
    live: LivePlace | None = None


@dataclass(frozen=True, eq=False)
class Snapshot:
    method: Method
    seed: int
    counters: Counters
    arrays: dict[str, NDArray[Any]]  # docs/saved-runs.md lists them

    @property
    def episodes(self) -> int:
        return self.counters.episodes

    @property
    def size(self) -> int:
        return 1500 + sum(array.nbytes for array in self.arrays.values())


@dataclass(frozen=True, eq=False)
class SavedRun:
    snapshot: Snapshot
    origin: Origin | None  # None where episodes from outside went in, so that the past cannot be replayed
    events: tuple[Event, ...]
    ahead: tuple[Event, ...] = ()  # later ones, where the user went back before saving
    curve: tuple[tuple[float, float, float], ...] = ()  # episodes, policy value, error of Q
    experience: "StoredExperience | None" = None  # of a live environment

    def goes_on_from(self, earlier: "SavedRun | None") -> bool:
        """Whether this run holds all that the earlier one did."""
        if earlier is None or self.origin is None or self.origin != earlier.origin:
            return False
        ours, theirs = self.events + self.ahead, earlier.events + earlier.ahead
        episodes = [self.snapshot.episodes, *(event.episodes for event in ours[len(theirs) :])]
        return ours[: len(theirs)] == theirs and min(episodes) >= earlier.snapshot.episodes


def take(learner: "Learner") -> Snapshot:
    memory, rounds = learner.memory, learner.rounds
    counters = Counters(
        **{name: memory.clock[0][name].item() for name in _CLOCK_FIELDS},
        opening_left=learner.opening_left,
        refocus_at=learner.focus.due,
        events=len(learner.events),
        round=rounds.progress if rounds else None,
    )
    arrays = {name: memory.pairs[name].copy() for name in _PAIR_FIELDS}
    arrays |= {"rng": memory.rng.copy(), "met": memory.met.copy(), "start_chances": learner.focus.chances}
    if memory.term_sizes.any():
        arrays["term_sizes"] = memory.term_sizes.copy()
    return Snapshot(learner.method, learner.seed, counters, arrays | (rounds.arrays() if rounds else {}))


def restore(learner: "Learner", snapshot: Snapshot) -> None:
    memory, counters, arrays = learner.memory, snapshot.counters, snapshot.arrays
    for name in _PAIR_FIELDS:
        memory.pairs[name] = arrays[name]
    for name in _CLOCK_FIELDS:
        memory.clock[name] = getattr(counters, name)
    if "term_sizes" in arrays or memory.term_sizes.any():  # else it is still untouched, and takes no memory
        memory.term_sizes[:] = arrays.get("term_sizes", 0)
    memory.rng[:], memory.met[:] = arrays["rng"], arrays["met"]
    learner.seed, learner.opening_left = snapshot.seed, counters.opening_left
    learner.focus.set(arrays["start_chances"], counters.refocus_at)
    learner.adopt(snapshot.method, np.ones(len(memory.pairs), bool))
    if learner.rounds and counters.round:
        learner.rounds.restore(counters.round, arrays)
        memory.clock["sweep"] = counters.sweep
