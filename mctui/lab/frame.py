"""All that a screen needs to draw the lab once."""

from dataclasses import dataclass
from enum import StrEnum

from mctui.engine.method import Method
from mctui.engine.scenario import Scenario
from mctui.lab.history.curve import Point
from mctui.lab.pace import Speed
from mctui.lab.playback.scene import Phase, Scene


class Mode(StrEnum):
    WATCH = "watch"
    START = "start"
    DRIVE = "drive"


@dataclass(frozen=True)
class Work:
    """Learning that goes on unseen, as fast as the kernel can."""

    description: str
    episodes_a_second: float
    steps_a_second: float


@dataclass(frozen=True, eq=False)
class Frame:
    scenario: Scenario
    scene: Scene
    seed: int
    steps: int
    cut: int
    mode: Mode
    playing: bool
    at_rest: bool
    speed: Speed
    chosen_level: int | None  # the speed, once the user has set it
    work: Work | None
    message: str  # what has just happened, until the next command
    offer: bool  # the scenario has made its point, and waits for the user
    points: tuple[Point, ...]
    changes: tuple[int, ...]  # the episode counts at which the method changed

    @property
    def method(self) -> Method:
        return self.scene.tables.method

    @property
    def asks(self) -> bool:
        """Whether the lab is waiting for the user's state or action."""
        waiting = self.at_rest and not self.playing and not self.work
        return self.mode != Mode.WATCH and (waiting or self.scene.phase == Phase.DRIVING)
