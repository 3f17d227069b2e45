"""Long commands, such as running at full speed, done in slices so that other commands can come between."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

from mctui.engine.scenario import Scenario

# About a hundredth of a second, so that a command never waits long for its turn.
SLICE_STEPS = 400_000
_UNSEEN_SECONDS = 0.05
_LIVE_SLICE_SECONDS = 0.04


def slice_deadline(scenario: Scenario) -> float:
    """When a slice that begins now should end. The steps of a live environment may take any time."""
    return time.monotonic() + _LIVE_SLICE_SECONDS if scenario.is_live else math.inf


@dataclass(frozen=True)
class JobStatus:
    description: str
    episodes_a_second: float
    steps_a_second: float


class Job:
    def __init__(self, description: str, slices: Iterator[None], target: int | None = None) -> None:
        """`target` is the episode that it is going to, if the user named one."""
        self._description, self._slices, self.target = description, slices, target
        self._readings: list[tuple[float, int, int]] = []  # time, episodes, steps

    def run_slice(self) -> bool:
        """Returns whether there is more to do."""
        return next(self._slices, self) is not self

    def run_briefly(self) -> bool:
        """Run slices for a moment, so that a quick job shows only its end. Returns whether there is more."""
        deadline = time.monotonic() + _UNSEEN_SECONDS
        while (has_more := self.run_slice()) and time.monotonic() < deadline:
            pass
        return has_more

    def status(self, episodes: int, steps: int) -> JobStatus:
        """Give the counts so far. The rates are taken over the last ten calls."""
        now = (time.monotonic(), episodes, steps)
        self._readings = [*self._readings[-9:], now]
        seconds, *counts = (late - early for late, early in zip(now, self._readings[0], strict=True))
        return JobStatus(self._description, *(max(0, it / seconds) if seconds else 0 for it in counts))
