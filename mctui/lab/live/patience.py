"""Lets a lab wait for an environment, whose code may be slow, stuck or wrong.

That code runs in a thread of its own. What has to wait for it is tried again at each tick, until it is done
or the user gives another command. No answer is asked for twice, as the log keeps them.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from mctui.engine.live.faults import EnvironmentFault, Forgotten, Waiting
from mctui.engine.live.learner import LiveLearner
from mctui.engine.runtime.compiled import is_compiling
from mctui.lab.frame import Frame

_QUIET_SECONDS = 0.5
NO_LONGER_RECORDED = "Those steps are no longer recorded."


class Patience:
    def __init__(self, learners: Callable[[], Sequence[LiveLearner]], stop: Callable[[bool], None]) -> None:
        """`stop` halts the lab after a fault. It is told whether the log had lost the steps asked for."""
        self._learners, self._stop = learners, stop
        self.pending: Callable[[], object] | None = None
        self.fault = ""
        self._since: float | None = None
        self._has_waited = False

    @property
    def is_waiting(self) -> bool:
        return self._since is not None

    def give_up(self) -> None:
        self.pending, self._since, self.fault = None, None, ""

    def do(self, command: Callable[[], object]) -> None:
        """If it has to wait, it becomes `pending`."""
        self.pending = None
        if not self.attempt(command):
            self.pending = command

    def attempt(self, action: Callable[[], object]) -> bool:
        """Gives False if it has to be tried again."""
        since, places, is_done, self._has_waited = self._since, self._places(), True, False
        try:
            action()
        except Waiting:
            is_done, self._has_waited = False, True
        except EnvironmentFault as fault:
            self._stop(False)
            self.fault = str(fault)
        except Forgotten:
            self._stop(True)
        if not self._has_waited:
            self._since = None
        else:
            self._since = since if since and places == self._places() else time.monotonic()
        return is_done

    def keep_trying(self, job: Callable[[], Iterator[None]]) -> Iterator[None]:
        while True:
            try:
                yield from job()
                return
            except Waiting:
                self._has_waited = True
                yield

    def noted_in(self, frame: Frame) -> Frame:
        frame = replace(frame, fault=self.fault)
        if self._since is None or time.monotonic() < self._since + _QUIET_SECONDS:
            return frame
        steps = max(1, *(it.experience.end_at - it.place.answers for it in self._learners()))
        text = f"Waiting for the environment, at step {steps:,} of the next episode…"
        text = "Compiling… That takes a few seconds, once." if is_compiling() else text
        return replace(frame, message=text, is_waiting=True)

    def _places(self) -> object:
        return [learner.place for learner in self._learners()]
