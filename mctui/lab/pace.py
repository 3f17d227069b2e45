"""How fast the lab plays."""

import math
import re
from typing import Literal, NamedTuple

from mctui.errors import InputError, quoted
from mctui.lab.time_lapse import TimeLapse
from mctui.notation import compact


class Speed(NamedTuple):
    rate: int
    unit: str
    time_lapse_end: int = 0  # the episode at which it stops; 0 for a steady speed

    def __str__(self) -> str:
        rate = f"{compact(self.rate)} {self.unit}{'s' * (self.rate > 1)}/s"
        return f"time-lapse · {rate}" if self.time_lapse_end else rate


SPEEDS = [
    *(Speed(rate, "step") for rate in (1, 2, 4, 8, 16)),
    *(Speed(rate, "episode") for rate in (3, 10, 30, 100, 300, 1000, 10_000, 100_000)),
]
FRAMES_A_SECOND = 10
_FIRST_LEVEL = 1
_SLOW_EPISODES = 3
_SECONDS_A_LEVEL = 3
_SECONDS_AFTER_A_ROUND = 1.2
_UNHURRIED_ROWS = 5
_MOST_STEPS = 16

ChosenSpeed = int | Literal["time-lapse", "full"]  # a number is a place in SPEEDS


def read_speed(text: str) -> ChosenSpeed:
    """From `time-lapse`, `full`, or a rate such as `4 steps` or `100 episodes/s`."""
    word = re.sub(r"[\s_-]+(?!\d)", "", text.strip().lower())
    if word in ("timelapse", "full"):
        return "full" if word == "full" else "time-lapse"
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)(?:(step|episode)s?)?(?:/s)?", word)
    if not found or not (rate := float(found[1])):
        raise InputError(f"{quoted(text)} is no speed. Give time-lapse, full, 4steps or 100episodes.")
    return _nearest_level(rate, found[2] or ("step" if rate <= _MOST_STEPS else "episode"))


def _nearest_level(rate: float, unit: str) -> int:
    alike = (speed for speed in SPEEDS if speed.unit == unit)
    return SPEEDS.index(min(alike, key=lambda speed: abs(math.log(speed.rate / rate))))


class Pace:
    """Starts at reading pace and rises by itself after the third episode, until the user sets it."""

    def __init__(self, episodes_needed: int, level: int | None = None) -> None:
        self.is_set = level is not None
        self.level = _FIRST_LEVEL if level is None else max(0, min(level, len(SPEEDS) - 1))
        self.time_lapse: TimeLapse | None = None  # overrides the level
        enough = min(max(300, episodes_needed // 100), SPEEDS[-1].rate)
        self._top = next(level for level, speed in enumerate(SPEEDS) if speed.rate >= enough)
        self._seconds = 0.0
        self._episodes = 0  # finished, at a time-lapse's last tick
        self._owed = 0  # episodes that this tick had no time for

    @property
    def speed(self) -> Speed:
        if lapse := self.time_lapse:
            return Speed(round(lapse.rate(self._episodes)), "episode", lapse.end)
        return SPEEDS[self.level]

    @property
    def episodes_a_tick(self) -> int:
        """0 at the speeds that show single steps."""
        return max(1, self.speed.rate // FRAMES_A_SECOND) if self.speed.unit == "episode" else 0

    def set_level(self, level: int) -> None:
        self.is_set, self.level, self.time_lapse = True, max(0, min(level, len(SPEEDS) - 1)), None

    def shift(self, by: int) -> None:
        self.set_level(_nearest_level(self.speed.rate, self.speed.unit) + by)

    def delay(self, rows: int) -> float:
        """Seconds between two ticks. Until the user sets the speed, long episodes play faster."""
        if self.time_lapse and self._owed:
            return 0.0
        if self.episodes_a_tick:
            return self.episodes_a_tick / self.speed.rate
        hurry = 1 if self.is_set else max(1, rows / (_UNHURRIED_ROWS + 2))
        return max(1 / 30, 1 / (self.speed.rate * hurry))

    def pause_after_round(self, episodes: int) -> float:
        """Seconds to read what a round of so many episodes changed. Never more than the round itself took."""
        if self.time_lapse:
            return 0.0
        return min(_SECONDS_AFTER_A_ROUND, episodes / self.speed.rate)

    def spend(self, seconds: float, episodes_finished: int) -> None:
        if self.is_set or self.time_lapse or episodes_finished < _SLOW_EPISODES or self.level >= self._top:
            return
        self._seconds += seconds
        if self._seconds >= _SECONDS_A_LEVEL or self.level == _FIRST_LEVEL:
            self.level, self._seconds = self.level + 1, 0.0

    def begin_time_lapse(self, episodes: int, needed: int) -> None:
        self.time_lapse, self._episodes, self._owed = TimeLapse(episodes, needed), episodes, 0

    def tick_end(self, episodes: int) -> int:
        """The episode that the next tick should reach, when so many are finished."""
        if self.time_lapse is None:
            return episodes + self.episodes_a_tick
        if episodes >= self.time_lapse.end:
            self.begin_time_lapse(episodes, self.time_lapse.end)
        elif episodes != self._episodes:  # the user has moved
            self._episodes, self._owed = episodes, 0
        return min(episodes + (self._owed or self.episodes_a_tick), self.time_lapse.end)

    def time_lapse_ends(self, episodes: int, tick_end: int) -> bool:
        """Call after a tick, with the episodes that it reached and those that it should have."""
        self._episodes, self._owed = episodes, max(0, tick_end - episodes)
        return self.time_lapse is not None and episodes >= self.time_lapse.end
