"""A lab that moves only when a lesson or a level tells it to."""

from collections.abc import Callable

from mctui.engine.episode import Episode
from mctui.engine.learner import Learner
from mctui.engine.scenario import Script
from mctui.lab.frame import Frame, Mode, frame_of
from mctui.lab.history.timeline import Timeline
from mctui.lab.pace import Pace
from mctui.lab.playback.beats import Playback
from mctui.lab.playback.player import Player


class GuidedLab:
    """Shows one episode at a time, and never begins another by itself."""

    def __init__(self, learner: Learner, last_beat: Callable[[Playback], int]) -> None:
        """`last_beat` says how far an episode may be shown just now."""
        self.player, self.pace = Player(Timeline(learner)), Pace(learner.scenario.episodes)
        self.mode, self.playing = Mode.WATCH, False
        self._last_beat = last_beat

    def frame(self) -> Frame:
        return frame_of(self.player, self.mode, self.playing, self.pace.speed)

    @property
    def delay(self) -> float | None:
        playback = self.player.playback
        return self.pace.delay(playback.row_count if playback else 0) if self.playing else None

    @property
    def last_beat(self) -> int:
        return self._last_beat(self.player.playback) if self.player.playback else 0

    def tick(self) -> None:
        last = self.last_beat
        self.player.beat = min(self.player.beat + 1, last)
        self.playing = self.player.beat < last

    def hurry(self) -> None:
        """Go at once to where playing would stop."""
        self.player.beat, self.playing = self.last_beat, False

    def play_script(self, script: Script) -> Episode:
        learner = self.player.learner
        before, met = learner.estimates, learner.memory.met.copy()
        episode = learner.learn_script(script)
        self.player.playback, self.player.beat, self.playing = Playback(episode, before, met), 1, True
        return episode

    def play_from(self, pair: int) -> Episode:
        self.playing = True
        return self.player.start(int(self.player.learner.model.pair_state[pair]), [pair]).episode
