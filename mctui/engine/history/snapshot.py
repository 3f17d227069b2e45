"""An agent's state between two episodes, and the choices that led to it."""

from dataclasses import dataclass
from typing import Any

import msgspec
from numpy.typing import NDArray

from mctui.engine.method import Method
from mctui.engine.rounds.progress import Progress

LEARNED_FIELDS = ("q", "n", "m2", "sign", "tally")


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

    def goes_on_from(self, earlier: "SavedRun | None") -> bool:
        """Whether this run holds all that the earlier one did."""
        if earlier is None or self.origin is None or self.origin != earlier.origin:
            return False
        ours, theirs = self.events + self.ahead, earlier.events + earlier.ahead
        episodes = [self.snapshot.episodes, *(event.episodes for event in ours[len(theirs) :])]
        return ours[: len(theirs)] == theirs and min(episodes) >= earlier.snapshot.episodes
