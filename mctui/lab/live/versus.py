"""Two learners side by side in a live environment. Each has its own instance and its own state numbers."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import cast

from mctui.engine.live.faults import Waiting
from mctui.errors import InputError
from mctui.lab.frame import Mode
from mctui.lab.live.lab import LiveLab
from mctui.lab.live.patience import NO_LONGER_RECORDED, Patience
from mctui.lab.versus.matchup import Matchup
from mctui.lab.versus.versus_lab import VersusFrame, VersusLab


def versus_for(matchup: Matchup, seed: int, playing: bool, speed_level: int | None) -> VersusLab:
    return (LiveVersusLab if matchup.scenario.is_live else VersusLab)(matchup, seed, playing, speed_level)


class LiveVersusLab(VersusLab):
    lab_class = LiveLab

    def __init__(
        self, matchup: Matchup, seed: int, playing: bool = False, speed_level: int | None = None
    ) -> None:
        super().__init__(matchup, seed, playing, speed_level)
        self._patience = Patience(lambda: [cast(LiveLab, lab).learner for lab in self.labs], self._stop)

    def frame(self) -> VersusFrame:
        frame = super().frame()
        sides = (replace(side, frame=self._patience.noted_in(side.frame)) for side in frame.sides)
        return replace(frame, sides=tuple(sides))

    @property
    def delay(self) -> float | None:
        is_held_up = self._patience.pending or (self.playing and self._patience.is_waiting)
        return 0.0 if is_held_up else super().delay

    def tick(self) -> None:
        if pending := self._patience.pending:
            self._patience.do(pending)
        else:
            self._patience.attempt(super().tick)

    def pause(self) -> None:
        self._patience.give_up()
        self._patience.attempt(super().pause)

    def toggle_play(self) -> None:
        if self._patience.pending:
            self.pause()
        else:
            super().toggle_play()

    def step(self) -> None:
        self._patience.do(super().step)

    def end_episode(self) -> None:
        self._patience.do(super().end_episode)

    def go_to(self, episode: int, update_at: int | None = None, side: int = 0) -> None:
        if 0 < (earliest := max(lab.timeline.earliest for lab in self.labs)) >= episode:
            raise InputError(f"{NO_LONGER_RECORDED} Pick an episode after {earliest:,}.")
        self._patience.attempt(partial(super().go_to, episode, update_at, side))

    def set_mode(self, mode: Mode) -> None:
        if mode != Mode.WATCH:
            self.matchup.require_manual_starts()
        super().set_mode(mode)

    def take(self, pair: int, side: int = 0) -> None:
        def take() -> None:
            self._come_to_rest()
            self._catch_up()
            self._choose(pair, side)
            with suppress(Waiting):  # the next tick goes on with it
                self._begin()

        self._patience.do(take)

    def _stop(self, has_forgotten: bool) -> None:
        self._job, self.playing, self._message = None, False, NO_LONGER_RECORDED * has_forgotten

    def _run_to_last_episode(self) -> Iterator[None]:
        return self._patience.keep_trying(super()._run_to_last_episode)

    def _seek(self, episode: int, update_at: int | None, side: int) -> Iterator[None]:
        return self._patience.keep_trying(partial(super()._seek, episode, update_at, side))
