"""How fast the lab plays."""

from typing import NamedTuple

from mctui.notation import compact


class Speed(NamedTuple):
    rate: int
    unit: str

    def __str__(self) -> str:
        return f"{compact(self.rate)} {self.unit}{'s' * (self.rate > 1)}/s"


SPEEDS = [
    *(Speed(rate, "step") for rate in (1, 2, 4, 8, 16)),
    *(Speed(rate, "episode") for rate in (3, 10, 30, 100, 300, 1000, 10_000, 100_000)),
]
FRAMES_A_SECOND = 10
_FIRST_LEVEL = 1
_SLOW_EPISODES = 3
_SECONDS_A_LEVEL = 3
_UNHURRIED_ROWS = 5


class Pace:
    """Starts at reading pace and rises by itself after the third episode, until the user sets it."""

    def __init__(self, episodes_needed: int, level: int | None = None) -> None:
        self.is_set = level is not None
        self.level = _FIRST_LEVEL if level is None else max(0, min(level, len(SPEEDS) - 1))
        enough = min(max(300, episodes_needed // 100), SPEEDS[-1].rate)
        self._top = next(level for level, speed in enumerate(SPEEDS) if speed.rate >= enough)
        self._seconds = 0.0

    @property
    def speed(self) -> Speed:
        return SPEEDS[self.level]

    @property
    def episodes_a_tick(self) -> int:
        """0 at the speeds that show single steps."""
        return max(1, self.speed.rate // FRAMES_A_SECOND) if self.speed.unit == "episode" else 0

    def shift(self, by: int) -> None:
        self.is_set, self.level = True, max(0, min(self.level + by, len(SPEEDS) - 1))

    def delay(self, rows: int) -> float:
        """Seconds between two ticks. Until the user sets the speed, long episodes play faster."""
        if self.episodes_a_tick:
            return self.episodes_a_tick / self.speed.rate
        hurry = 1 if self.is_set else max(1, rows / (_UNHURRIED_ROWS + 2))
        return max(1 / 30, 1 / (self.speed.rate * hurry))

    def spend(self, seconds: float, episodes_finished: int) -> None:
        if self.is_set or episodes_finished < _SLOW_EPISODES or self.level >= self._top:
            return
        self._seconds += seconds
        if self._seconds >= _SECONDS_A_LEVEL or self.level == _FIRST_LEVEL:
            self.level, self._seconds = self.level + 1, 0.0
