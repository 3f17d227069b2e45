"""The clock and the playback commands that the lab and the side-by-side lab share."""

from abc import ABC, abstractmethod

from mctui.lab.frame import Mode
from mctui.lab.jobs import Job
from mctui.lab.pace import Pace
from mctui.lab.time_lapse import ending


class Controls(ABC):
    """Call `tick` whenever `delay` has passed. Long commands return at once and go on in ticks."""

    def __init__(self, pace: Pace, playing: bool) -> None:
        self.mode, self.playing, self.pace = Mode.WATCH, playing, pace
        self._job: Job | None = None
        self._message = ""

    def tick(self) -> None:
        if self._job:
            if not self._job.run_slice():
                self._job = None
            return
        if self.mode == Mode.WATCH:
            self.pace.spend(self.delay or 0, self._episodes - (not self._at_rest))
        if not self.pace.episodes_a_tick:
            self._next_beat()
            return
        last = self._skip_ahead() if self._at_rest else self._episodes
        self._to_end()
        if self.pace.time_lapse_ends(self._episodes, last):
            self.playing, self._message = False, ending(self._episodes)

    def wait(self) -> None:
        """Tick until the long command under way is done."""
        while self._job:
            self.tick()

    def end_episode(self) -> None:
        self.pause()
        self._to_end()

    def shift_speed(self, by: int) -> None:
        self.pace.shift(by)

    def play_time_lapse(self) -> None:
        self.set_mode(Mode.WATCH)
        self.use_time_lapse()
        self.playing = True

    def toggle_full_speed(self) -> None:
        if self._job:
            self.pause()
        else:
            self.set_mode(Mode.WATCH)
            self._begin_full_speed()

    # What each lab does in its own way

    @property
    @abstractmethod
    def delay(self) -> float | None:
        """Seconds from one tick to the next, or None while nothing moves."""

    @property
    @abstractmethod
    def _episodes(self) -> int:
        """Those learned so far, with the one on show."""

    @property
    @abstractmethod
    def _at_rest(self) -> bool:
        """Whether no episode is partly shown."""

    @abstractmethod
    def pause(self) -> None: ...

    @abstractmethod
    def set_mode(self, mode: Mode) -> None: ...

    @abstractmethod
    def use_time_lapse(self) -> None: ...

    @abstractmethod
    def _begin_full_speed(self) -> None: ...

    @abstractmethod
    def _next_beat(self) -> None: ...

    @abstractmethod
    def _to_end(self) -> None: ...

    @abstractmethod
    def _skip_ahead(self) -> int:
        """Learn the episodes of this tick that are not shown. Gives the one that the tick should end on."""
