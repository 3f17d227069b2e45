"""A bundled world that learns by itself: one episode step by step, then many at once, and so on."""

from collections.abc import Iterator
from typing import NamedTuple

from mctui.engine.agent import Agent
from mctui.engine.runtime.compiled import PLAIN_STEPS, is_loaded
from mctui.lab.frame import Mode, frame_of
from mctui.lab.history.timeline import Timeline
from mctui.lab.pace import Speed
from mctui.lab.playback.player import Player
from mctui.lab.playback.scene import Phase
from mctui.storage.loading import load
from mctui.ui.pictures import picture_for
from mctui.ui.pictures.base import WorldPicture
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page

# A small world learns in plain Python, so that merely looking at the home screen does not load Numba.
_PLAIN_STEPS, _COMPILED_STEPS, _FRAMES_AT_LEAST = PLAIN_STEPS * 5 // 6, 30_000_000, 8
_TINY_PAIRS, _SMALL_PAIRS, _LONGEST_SMALL_EPISODE = 4, 44, 25
_MOST_BEATS, _QUICK_FRAMES, _GROWTH = 14, 16, 1.15
_SLOW, _QUICK = Speed(3, "step"), Speed(8, "episode")
_SECONDS_AT_THE_END = 3
_DOING = {
    Phase.ACTING: "the agent acts",
    Phase.LOOKING_BACK: "it adds up the rewards",
}


class PreviewFrame(NamedTuple):
    picture: WorldPicture
    view: LabView
    caption: str
    seconds: float  # until the next

    def paint(self, page: Page, height: int) -> None:
        if height > 0:
            part = Page(page.width, height, page.colours)
            self.picture.paint(part, self.view, self)
            page.lines[:height] = part.lines

    def clicked_state(self, state: int) -> None:
        """A preview takes no clicks."""

    def clicked_pair(self, pair: int) -> None:
        """A preview takes no clicks."""


class Preview:
    def __init__(self, name: str, seed: int) -> None:
        self._scenario = scenario = load(name)
        # Early episodes in a grid may go round in circles, which would use up the steps.
        self._is_small = scenario.model.pair_count <= _SMALL_PAIRS and scenario.gamma < 0.95
        options = {"max_steps": _LONGEST_SMALL_EPISODE} if self._is_small else {}
        self._learner = Agent(scenario, seed, **options).learner
        self._player, self._picture = Player(Timeline(self._learner)), picture_for(scenario)

    def still(self) -> PreviewFrame:
        """For those who want no animation."""
        self._skip_to(self._scenario.episodes, _PLAIN_STEPS)
        return self._frame(_QUICK, "open it to see more")

    def frames(self) -> Iterator[PreviewFrame]:
        learner, pairs = self._learner, self._scenario.model.pair_count
        if pairs > _TINY_PAIRS:  # an empty table makes a dull first picture
            self._skip_to(4 * pairs, _PLAIN_STEPS // 4)
        else:
            yield from self._one_episode()
        while self._has_more:
            yield from self._one_episode()
            for _ in range(_QUICK_FRAMES):
                if self._has_more:
                    self._skip_to(int(learner.episodes * _GROWTH) + 1, self._steps // _FRAMES_AT_LEAST)
                    yield self._frame(_QUICK, "fast forward")
            if not (self._is_small or is_loaded(learner.entry)):  # the user has stayed, and it needs more
                learner.warm_up()
                while not is_loaded(learner.entry):
                    yield self._frame(_SLOW, "getting ready to go faster")
        yield self._frame(_QUICK, "open it to see more")._replace(seconds=_SECONDS_AT_THE_END)

    @property
    def _steps(self) -> int:
        """How many it may take in all."""
        return _COMPILED_STEPS if is_loaded(self._learner.entry) else _PLAIN_STEPS

    @property
    def _has_more(self) -> bool:
        return self._learner.steps < self._steps and self._learner.episodes < self._scenario.episodes

    def _skip_to(self, episode: int, most_steps: int) -> None:
        learner = self._learner
        last_step = min(learner.steps + most_steps, self._steps)
        while self._has_more and learner.episodes < episode and (steps := last_step - learner.steps) > 0:
            # A call that asks for many episodes at once would load Numba.
            self._player.skip(min(episode, self._scenario.episodes, learner.episodes + steps), steps)

    def _one_episode(self) -> Iterator[PreviewFrame]:
        player = self._player
        beats = player.begin().beats
        for player.beat in range(1, beats + 1) if beats <= _MOST_BEATS else ():
            yield self._frame(_SLOW, _DOING.get(player.scene().phase, "it learns"))

    def _frame(self, speed: Speed, doing: str) -> PreviewFrame:
        view = LabView(frame_of(self._player, Mode.WATCH, True, speed))
        return PreviewFrame(self._picture, view, f"episode {view.scene.number:,} · {doing}", 1 / speed.rate)
