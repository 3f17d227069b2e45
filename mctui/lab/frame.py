"""All that a screen needs to draw the lab once."""

from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar

from mctui.engine.history.snapshot import Change
from mctui.engine.method import Method
from mctui.engine.model import Model
from mctui.engine.scenario import Scenario
from mctui.lab.history.curve import Point
from mctui.lab.jobs import JobStatus
from mctui.lab.pace import Speed
from mctui.lab.playback.player import Player
from mctui.lab.playback.scene import Phase, Scene


class Mode(StrEnum):
    WATCH = "watch"
    START = "start"
    DRIVE = "drive"


@dataclass(frozen=True, eq=False)
class Frame:
    has_secrets: ClassVar[bool] = (
        False  # in a game, not even a picture's shape may tell what has not been met
    )

    scenario: Scenario
    scene: Scene
    seed: int
    steps: int
    cut: int
    mode: Mode
    playing: bool
    at_rest: bool  # between two episodes
    speed: Speed
    points: tuple[Point, ...]  # of the learning curve
    changes: tuple[int, ...]  # the episode counts at which the method changed
    work: JobStatus | None = None  # learning that goes on unseen, as fast as the kernel can
    message: str = ""  # what has just happened, until the next command
    paused_on_flip: bool = False  # the scenario asked for a pause when the policy first changes
    fault: str = ""  # what went wrong in a live environment
    is_waiting: bool = False  # for that environment; the message says so

    @property
    def method(self) -> Method:
        return self.scene.tables.method

    @property
    def model(self) -> Model:
        """The world's table or, of a live environment, what has been seen of it."""
        model = self.scene.tables.model
        return model if isinstance(model, Model) and self.scenario.is_live else self.scenario.model

    @property
    def asks(self) -> bool:
        """Whether the lab is waiting for the user's state or action."""
        waiting = self.at_rest and not self.playing and not self.work
        return self.mode != Mode.WATCH and (waiting or self.scene.phase == Phase.DRIVING)


def frame_of(player: Player, mode: Mode, playing: bool, speed: Speed) -> Frame:
    learner, scene = player.learner, player.scene()
    _ = scene.tables.chosen, scene.tables.shown_q, scene.tables.shown_v  # cached, so the screen need not wait
    return Frame(
        scenario=learner.scenario,
        scene=scene,
        seed=learner.seed,
        steps=learner.steps,
        cut=learner.cut,
        mode=mode,
        playing=playing,
        at_rest=player.at_rest,
        speed=speed,
        points=player.timeline.curve.points,
        changes=tuple(event.episodes for event in learner.events if isinstance(event, Change)),
    )
