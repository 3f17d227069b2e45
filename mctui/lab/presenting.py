"""Giving a talk: the speed that a lab opens at, and what a clicker's two keys do in a list of scenarios."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from mctui.lab.frame import Frame
from mctui.lab.lab import Lab
from mctui.lab.pace import ChosenSpeed

if TYPE_CHECKING:
    from mctui.lab.versus.versus_lab import VersusLab

_MOST_STEPS = 12  # of one episode; nobody wants to click through hundreds


class Talk(NamedTuple):
    """A list of scenarios that are shown in turn."""

    titles: Sequence[str]
    show: Callable[["Talk"], object]  # opens the scenario at `place`, instead of the one on screen
    place: int = 0

    @property
    def progress(self) -> str:
        return f"{self.place + 1} of {len(self.titles)}"

    def title_at(self, by: int) -> str | None:
        """Of the next scenario (1) or the one before (-1), if there is one."""
        return self.titles[self.place + by] if 0 <= self.place + by < len(self.titles) else None

    def move(self, by: int) -> None:
        self.show(self._replace(place=self.place + by))


class Click(Enum):
    STEP = auto()
    TIME_LAPSE = auto()
    LEAVE = auto()  # for the next scenario


def open_at(lab: "Lab | VersusLab", speed: ChosenSpeed | None) -> None:
    if isinstance(speed, int):
        lab.pace.set_level(speed)
    elif speed == "time-lapse":
        lab.use_time_lapse()
    elif speed == "full" and lab.playing:
        lab.toggle_full_speed()


def next_click(frame: Frame) -> Click:
    """Forward goes step by step through the first episodes, then starts the time-lapse, then leaves."""
    if frame.work or (frame.speed.time_lapse_end and (frame.playing or frame.scene.finished)):
        return Click.LEAVE
    is_early = frame.scene.finished < _first_episodes(frame) and not frame.speed.time_lapse_end
    has_steps = (is_early or not frame.at_rest) and len(frame.scene.rows) <= _MOST_STEPS
    return Click.STEP if has_steps and not frame.playing else Click.TIME_LAPSE


def click_forward(lab: "Lab | VersusLab") -> bool:
    """Returns whether it is time for the next scenario."""
    click = next_click(_frame_of(lab))
    if click == Click.STEP:
        lab.step()
    elif click == Click.TIME_LAPSE:
        lab.play_time_lapse()
    return click == Click.LEAVE


def click_back(lab: "Lab | VersusLab") -> bool:
    """Back a step or, later in the run, to its start. Returns whether it was at the start already."""
    frame, start = _frame_of(lab), lab.timeline.earliest if isinstance(lab, Lab) else 0
    if frame.scene.number <= start:
        return True
    if frame.work or frame.speed.time_lapse_end or frame.scene.finished > _first_episodes(frame):
        lab.pace.time_lapse = None
        lab.go_to(start)
    else:
        lab.back()
    return False


def _first_episodes(frame: Frame) -> int:
    """How many are worth seeing step by step."""
    return max(2 if frame.scenario.pause_on_flip else 1, len(frame.scenario.opening))


def _frame_of(lab: "Lab | VersusLab") -> Frame:
    if isinstance(lab, Lab):
        return lab.frame()
    return min((side.frame for side in lab.frame().sides), key=lambda frame: frame.scene.finished)
