"""Estimates the policy's value in a thread of its own, from fresh episodes in another instance."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakSet

from mctui.engine.estimates import Estimates
from mctui.engine.live.evaluation import Effort, Evaluator, ValueEstimate, trial_seed
from mctui.engine.live.scenario import LiveScenario
from mctui.engine.live.states import KnownStates
from mctui.errors import InputError
from mctui.lab.frame import Frame
from mctui.lab.history.curve import Point

_FOR_NOW, _FOR_A_POINT = Effort(1000, 5000, seconds=1), Effort(100, 1000, seconds=0.2)
_POINTS_AT_ONCE = 8
_REST_FACTOR = 2  # while the lab learns at full speed, this thread rests so many times as long as it works


class LiveAnswer(NamedTuple):
    world: object  # the scenario's `model`, which only tells it from another
    estimate: ValueEstimate | None  # None if the environment failed
    episodes: int


class Estimator:
    """It has the part of `ExactSolver`, and its callbacks are called in the same way."""

    def __init__(
        self,
        on_answer: Callable[[LiveAnswer], object],
        on_points: Callable[[dict[Point, Point]], object],
        on_crash: Callable[[Exception], None],
    ) -> None:
        self._on_answer, self._on_points, self._on_crash = on_answer, on_points, on_crash
        self._frame: Frame | None = None
        self._evaluator: tuple[object, Evaluator] | None = None
        self._done = WeakSet[Point]()  # frames may still hold these as waiting
        self._asked, self._stopped = threading.Event(), threading.Event()

    def ask(self, frame: Frame) -> None:
        if self._frame is None:
            threading.Thread(target=self._loop, name="estimator", daemon=True).start()
        self._frame = frame
        self._asked.set()

    def stop(self) -> None:
        self._stopped.set()
        self._asked.set()

    def _loop(self) -> None:
        judged: object = None
        try:
            while self._asked.wait() and not self._stopped.is_set():
                self._asked.clear()
                frame, began = self._frame, time.monotonic()
                assert frame is not None
                scene, world = frame.scene, frame.scenario.model
                if judged != (now := (world, frame.seed, frame.method, scene.finished, frame.steps)):
                    judged, estimate = now, self._estimate(frame, scene.tables, scene.finished, _FOR_NOW)
                    self._on_answer(LiveAnswer(world, estimate, scene.finished))
                self._fill_in_points(frame)
                if frame.work or frame.playing:
                    self._stopped.wait(_REST_FACTOR * (time.monotonic() - began))
        except Exception as error:
            self._on_crash(error)

    def _fill_in_points(self, frame: Frame) -> None:
        waiting = [point for point in frame.points if point.tables is not None and point not in self._done]
        solved = {}
        # Spread over the run, so that the whole curve shows soon, and gets its detail later.
        for point in waiting[:: -max(1, len(waiting) // _POINTS_AT_ONCE)]:
            assert point.tables is not None
            self._done.add(point)
            if estimate := self._estimate(frame, point.tables, point.episodes, _FOR_A_POINT):
                solved[point] = replace(point, tables=None, policy_value=estimate.mean)
        if solved and not self._stopped.is_set():
            self._on_points(solved)

    def _estimate(
        self, frame: Frame, tables: Estimates, episodes: int, effort: Effort
    ) -> ValueEstimate | None:
        scenario = frame.scenario
        assert isinstance(scenario, LiveScenario)
        if self._evaluator is None or self._evaluator[0] is not scenario.model:
            self._evaluator = scenario.model, Evaluator(scenario, KnownStates(), is_patient=True)
        try:
            return self._evaluator[1].estimate(
                tables, trial_seed(frame.seed, episodes), effort, self._stopped.is_set
            )
        except InputError:  # the lab shows a fault when its own run comes to it
            return None
