"""One run's environment, and a log of its latest answers. Every learner that replays the run shares it."""

import ctypes
import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mctui.engine.kernel.layout import ANSWER, LOG_HEAD, NONE, Records
from mctui.engine.kernel.live import SEEDING_GAP, reset_parts
from mctui.engine.live.callbacks import Callback, reset_callback, step_callback
from mctui.engine.live.environment import Environment
from mctui.engine.live.faults import Forgotten, StartOver, Waiting
from mctui.engine.live.generators import Generators
from mctui.engine.live.reserving import reserved
from mctui.engine.live.scenario import LiveScenario
from mctui.engine.live.states import KnownStates, StoredStates
from mctui.engine.runtime.compiled import is_compiling

LOG_LENGTH = 2**20  # 16 MiB
_TRIED_ANSWERS = 2000
_STORED_ANSWERS = 2**17  # a saved run keeps all of a log that is no longer


class Callbacks(NamedTuple):
    step: Callback
    reset: Callback
    catch_up: Callback


class Cut(NamedTuple):
    """How many answers and states were left when the run took another way."""

    place: int
    states: int


@dataclass(frozen=True, eq=False)
class StoredExperience:
    states: StoredStates
    answers: Records  # ANSWER: the latest ones, up to the run's place in the log


class Experience:
    def __init__(self, scenario: LiveScenario, states: KnownStates) -> None:
        self.scenario, self.states = scenario, states
        self.log, self.head = reserved(LOG_LENGTH, ANSWER), np.zeros(1, LOG_HEAD)
        self.head["stands_at"] = NONE
        # If set, the environment runs in another thread, and a call that takes longer raises `Waiting`.
        self.patience: float | None = None
        self.is_running = False  # a call that may come to the user's code is under way
        self.has_repeated = True  # it has never been seen to give other answers after the same seed
        self.on_answer: Callable[[Environment, int, int], None] | None = None  # gets the place and the state
        self._environment: Environment | None = None
        self.cuts: list[Cut] = []
        self._thread: threading.Thread | None = None
        self._generators = Generators(0)
        self._unfinished: Future[None] | None = None
        self._is_wanted = False
        self._has_asked = False  # the latest call has come to the user's code

    @classmethod
    def begin(cls, scenario: LiveScenario, seed: int) -> "Experience":
        """With the first state already met, so that there is never a table without rows."""
        experience = cls(scenario, KnownStates())
        environment = experience._environment = scenario.new_environment()
        scenario.take_over(experience)
        with Generators(seed % 2**32).in_use():
            experience.states.meet(environment, environment.reset(seed=seed % 2**32), position=-1)
        return experience

    @classmethod
    def restored(cls, scenario: LiveScenario, stored: StoredExperience, end: int) -> "Experience":
        experience, begin = cls(scenario, KnownStates.restored(stored.states)), end - len(stored.answers)
        experience.log[np.arange(begin, end) % LOG_LENGTH] = stored.answers
        experience.head["begin"], experience.head["end"] = begin, end
        return experience

    def stored(self, states: int, seeded_at: int, end: int) -> StoredExperience:
        """A long run keeps the answers since its last seeding, which lead back to where it stood."""
        begin = 0 if end <= _STORED_ANSWERS else seeded_at if seeded_at >= 0 else end
        return StoredExperience(self.states.stored(states), self.answers(max(begin, self.begin_at), end))

    @property
    def begin_at(self) -> int:
        """The place of the oldest answer that is still in the log."""
        return int(self.head[0]["begin"])

    @property
    def end_at(self) -> int:
        return int(self.head[0]["end"])

    def answers(self, begin: int, end: int) -> Records:
        return self.log.take(np.arange(begin, end), mode="wrap")

    def read(self, job: Callable[[Callbacks], None]) -> None:
        """Do a job from the log alone."""
        job(Callbacks(*[self._refuse] * 3))

    def run(self, job: Callable[[Callbacks], None]) -> None:
        """Do a job from the log, and where that does not serve, from the environment."""
        if self._unfinished and self._unfinished.done() and not self._unfinished.exception():
            self._unfinished, self._is_wanted = None, False
        if self._unfinished:
            job(Callbacks(*[self._wait_for_unfinished] * 3))
        elif self.patience is None:
            self._run_here(job)
        else:
            self._unfinished = call = Future[None]()
            self._has_asked = self._environment is None
            self._thread = threading.Thread(
                target=self._run_for, args=(call, job), name="environment", daemon=True
            )
            self._thread.start()
            # A call that has only read the log would be no quicker if it were tried again.
            while not wait([call], self.patience).done:
                if self._has_asked or is_compiling():
                    raise Waiting
            self._unfinished = None
            call.result()

    def cut(self, position: int, is_sound: bool = True) -> None:
        """Forget the answers from a place on. Unless it `is_sound`, the environment has to be reset."""
        if call := self._unfinished:
            self._is_wanted = self.head["checks_in"] = True
            if not wait([call], self.patience).done:
                raise Waiting
            self._unfinished, self._is_wanted, is_sound = None, False, False
        self._cut(position)
        if not is_sound:
            self.head["stands_at"] = NONE

    def give_up_call(self) -> None:
        """Have a call that still runs in another thread stop, so that it takes no more time from others."""
        if not (self._unfinished and self._thread):
            return
        self._is_wanted = self.head["checks_in"] = True
        if not wait([self._unfinished], self.patience).done and not is_compiling():
            # This ends a loop in Python at once, and a sleep when it is over.
            thread = ctypes.c_ulong(self._thread.ident or 0)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(KeyboardInterrupt))

    def try_again(self, seeded_at: int) -> None:
        """See if the environment gives its recorded answers again, after a recent seeding."""
        answers = self.answers(max(self.begin_at, seeded_at - SEEDING_GAP), seeded_at + 1)["request"]
        seedings = np.flatnonzero((answers < 0) & (reset_parts(answers)[1] == 1))
        if self.has_repeated and len(seedings) and self.scenario.make:
            begin = seeded_at + 1 - len(answers) + int(seedings[0])
            self.head["stands_at"] = NONE
            self.scenario.take_over(self)
            with self._generators.in_use():
                self._run_again(begin, min(self.end_at, begin + _TRIED_ANSWERS), time.monotonic() + 1)

    # Inside

    def _cut(self, position: int) -> None:
        self.states.forget_from(position)
        if position < self.end_at:
            self.head["end"], self.head["stands_at"] = position, NONE
            self.cuts.append(Cut(position, len(self.states)))

    def _run_for(self, call: Future[None], job: Callable[[Callbacks], None]) -> None:
        try:
            self._run_here(job)
        except BaseException as error:
            call.set_exception(error)
        else:
            call.set_result(None)

    def _run_here(self, job: Callable[[Callbacks], None]) -> None:
        with ExitStack() as stack, self._running():
            self.head["checks_in"] = True
            step, reset = self._callbacks() if self.scenario.make else (self._refuse, self._refuse)
            job(Callbacks(step, reset, partial(self._catch_up, stack)))

    @contextmanager
    def _running(self) -> Iterator[None]:
        self.is_running = True
        try:
            yield
        finally:
            self.is_running = False

    def _callbacks(self) -> tuple[Callback, Callback]:
        environment = self._environment = self._environment or self.scenario.new_environment()
        made = (make(environment, self.states, self.head[0]) for make in (step_callback, reset_callback))
        step, reset = (partial(self._watched, environment, it) if self.on_answer else it for it in made)
        return step, reset

    def _watched(self, environment: Environment, callback: Callback, *request: int) -> tuple[int, float]:
        state, reward = callback(*request)
        if self.on_answer:
            self.on_answer(environment, self.end_at, state)
        return state, reward

    def _catch_up(self, stack: ExitStack, request: int, position: int, seeded_at: int) -> tuple[int, float]:
        """The kernel calls this before a job's first question, and wherever a job leaves the log."""
        self.head["checks_in"], self._has_asked = False, True
        if self._is_wanted:
            raise Waiting
        self._environment = self._environment or self.scenario.new_environment()
        if position < self.begin_at:
            raise Forgotten
        stack.enter_context(self._generators.in_use())
        self._cut(position)
        if self.scenario.take_over(self) or self.head[0]["stands_at"] != position:
            self.head["stands_at"] = NONE
            if request >= 0:
                raise StartOver
            if self.has_repeated and seeded_at >= self.begin_at:
                self._run_again(seeded_at, position)
        return 0, 0.0

    def _run_again(self, begin: int, end: int, deadline: float = math.inf) -> None:
        """From a seeding on, so that the random numbers go on as if nothing had come between."""
        on_answer, self.on_answer = self.on_answer, None
        (step, reset), self.on_answer = self._callbacks(), on_answer
        for reward, request, state in self.answers(begin, end).tolist():
            if self._is_wanted:
                raise Waiting
            if time.monotonic() > deadline:
                break
            if (step(request) if request >= 0 else reset(request, int(reward))) != (state, reward):
                self.has_repeated = False
                break
        self.states.forget_from(self.end_at)

    def _refuse(self, *_: int) -> Any:
        raise Forgotten

    def _wait_for_unfinished(self, *_: int) -> Any:
        call = self._unfinished
        if call and wait([call], self.patience).done and (error := call.exception()):
            self._unfinished, was_given_up, self._is_wanted = None, self._is_wanted, False
            self.head["stands_at"] = NONE
            raise StartOver if was_given_up else error
        raise Waiting
