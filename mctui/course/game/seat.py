"""A level as a player sees it: by name, and only what the screen shows."""

import numpy as np
from numpy.typing import NDArray

from mctui.course.game.running_level import RunningLevel
from mctui.engine.episode import Step
from mctui.engine.estimates import Estimates
from mctui.worlds.grid import GridLayout

Names = tuple[str, str]  # a state and an action


class Seat:
    def __init__(self, running: RunningLevel) -> None:
        self._running, model = running, running.learner.model
        self.starts = [model.pair_names(pair) for pair in running.level.starts]
        self.pages = [[model.pair_names(pair) for pair in page.pairs] for page in running.level.pages]

    @property
    def left(self) -> int:
        return self._running.left

    @property
    def tables(self) -> Estimates:
        return self._running.learner.estimates

    @property
    def is_proven(self) -> bool:
        return self._running.is_proven

    @property
    def marks(self) -> NDArray[np.str_]:
        layout = self._running.level.as_seen(self._running.learner.memory.met).layout
        assert isinstance(layout, GridLayout)
        return layout.marks

    def start(self, state: str, action: str) -> list[Step]:
        self._running.take(self._running.learner.model.find_pair(state, action))
        return self._last_steps()

    def turn(self, value: object) -> list[Step]:
        """Set the dial to a value, and play."""
        assert self._running.level.dial is not None
        self._running.set_dial(self._running.level.dial.values.index(value))
        self._running.play_turn()
        return self._last_steps()

    def open(self, page: list[Names]) -> None:
        self._running.open_page(self.pages.index(page))

    def _last_steps(self) -> list[Step]:
        assert self._running.lab.player.playback is not None
        return self._running.lab.player.playback.episode.steps
