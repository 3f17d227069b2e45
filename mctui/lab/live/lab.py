"""The lab for a live environment."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from mctui.engine.learner import Learner
from mctui.engine.live.faults import EnvironmentFault, Waiting
from mctui.engine.live.learner import LiveLearner
from mctui.engine.method import Method
from mctui.engine.scenario import Scenario
from mctui.lab.frame import Frame, Mode
from mctui.lab.goals import Goal
from mctui.lab.lab import Lab
from mctui.lab.live.patience import NO_LONGER_RECORDED, Patience

_LONGEST_WAIT = 0.05  # seconds; a key waits no longer than this for the environment


def lab_for(learner: Learner, playing: bool = False, speed_level: int | None = None) -> Lab:
    return (LiveLab if isinstance(learner, LiveLearner) else Lab)(learner, playing, speed_level)


class LiveLab(Lab):
    def __init__(self, learner: Learner, playing: bool = False, speed_level: int | None = None) -> None:
        super().__init__(learner, playing, speed_level)
        self._patience = Patience(lambda: [self.learner], self._stop)
        self._take_in_learner()

    @property
    def learner(self) -> LiveLearner:
        learner = self.player.learner
        assert isinstance(learner, LiveLearner)
        return learner

    def frame(self) -> Frame:
        return self._patience.noted_in(super().frame())

    def close(self) -> None:
        self.learner.experience.give_up_call()

    # Time

    @property
    def delay(self) -> float | None:
        is_held_up = self._patience.pending or (self.playing and self._patience.is_waiting)
        return 0.0 if is_held_up or self._needs_start else super().delay

    def tick(self) -> None:
        if pending := self._patience.pending:
            self._patience.do(pending)
        elif self._needs_start:
            self._patience.do(self.player.find_start)
        else:
            self._patience.attempt(super().tick)

    def wait(self) -> None:
        while self.delay == 0:
            self.tick()

    # Commands that may need the environment

    def pause(self) -> None:
        self._patience.give_up()
        self._patience.attempt(super().pause)  # if it has to wait, it stops between two episodes

    def toggle_play(self) -> None:
        if self._patience.pending:
            self.pause()
        else:
            self._patience.do(super().toggle_play)

    def step(self) -> None:
        self._patience.do(super().step)

    def end_episode(self) -> None:
        self._patience.do(super().end_episode)

    def set_mode(self, mode: Mode) -> None:
        self._patience.do(partial(super().set_mode, mode))

    def take(self, pair: int) -> None:
        self._patience.do(partial(super().take, pair))

    def drive(self, pick: Callable[[int], int | None], start: int | None) -> None:
        def pick_if_shown(state: int) -> int | None:
            try:
                return pick(state)
            except IndexError:  # the key came before the screen had shown this new state
                return None

        super().drive(pick_if_shown, start)

    def hand_over(self, state: int) -> None:
        self._patience.do(partial(super().hand_over, state))

    def change(self, method: Method, seed: int) -> None:
        self._patience.do(partial(super().change, method, seed))

    def finish_episode(self) -> None:
        """A drive that the environment cannot finish just now is left out."""
        with suppress(Waiting, EnvironmentFault):
            super().finish_episode()

    def back_episode(self) -> None:
        at_edge = self.timeline.episodes == self.timeline.earliest > 0 and not self.player.driven
        if at_edge and not self._job:
            self.pause()
            self._message = "Earlier steps are no longer recorded, so this is as far back as it goes."
        else:
            super().back_episode()

    def restart(
        self, seed: int | None = None, method: Method | None = None, world: Scenario | None = None
    ) -> None:
        self.close()
        self.player.driven.clear()
        super().restart(seed, method, world)
        self._take_in_learner()

    # Inside

    def _take_in_learner(self) -> None:
        self.learner.experience.patience = _LONGEST_WAIT
        if self.learner.episodes == 0:  # for a first picture
            with suppress(Waiting, EnvironmentFault):
                self.learner.own_start()

    @property
    def _needs_start(self) -> bool:
        """Whether the user is to pick the first action in a state that only a reset can tell."""
        asks = self.mode != Mode.WATCH and self.player.at_rest and not (self._job or self._patience.fault)
        return asks and not self.learner.scenario.starts_anywhere and self.player.only_start is None

    def _stop(self, has_forgotten: bool) -> None:
        self._job, self.playing = None, False
        if has_forgotten:
            self.player.playback, self._message = None, NO_LONGER_RECORDED
            self.timeline.jump_toward(self.timeline.earliest)

    def _seek(
        self, episode: int, beat: int | None = None, update_at: int | None = None, jump: bool = True
    ) -> Iterator[None]:
        return self._patience.keep_trying(partial(super()._seek, episode, beat, update_at, jump))

    def _run_until(self, goal: Goal) -> Iterator[None]:
        return self._patience.keep_trying(partial(super()._run_until, goal))
