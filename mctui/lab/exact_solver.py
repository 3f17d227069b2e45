"""Works out exact answers in a thread of its own, so that solving never holds up a frame."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from mctui.engine.estimates import Estimates
from mctui.engine.method import Method
from mctui.engine.scenario import Scenario
from mctui.lab.frame import Frame
from mctui.lab.history.curve import Point

if TYPE_CHECKING:
    from mctui.engine.solver.assessment import Assessment, Truth

_REST_FACTOR, _LONGEST_REST = 3, 5.0  # it rests so many times as long as it solved, up to so many seconds


@dataclass(frozen=True, eq=False)
class ExactAnswer:
    tables: Estimates  # what was assessed, which may be a frame or two behind the screen
    episodes: int
    name: str  # what the exact values are
    assessment: "Assessment"

    def fits(self, frame: Frame) -> bool:
        return self.tables.model is frame.scenario.model and self.tables.method == frame.method


def load_truth(scenario: Scenario, method: Method) -> "Truth":
    """Imports the solver on first use, so that a first frame need not wait for it."""
    from mctui.engine.solver.assessment import Truth

    return Truth(scenario, method)


class ExactSolver:
    """Assesses the latest frame that it was asked about, and solves that frame's curve points."""

    def __init__(
        self,
        on_answer: Callable[[ExactAnswer], object],
        on_points: Callable[[dict[Point, Point]], object],
        on_crash: Callable[[Exception], None],
    ) -> None:
        """These are called in the solver's thread. `on_points` gets what `Curve.fill_in` takes."""
        self._on_answer, self._on_points, self._on_crash = on_answer, on_points, on_crash
        self._truth = lru_cache(2)(load_truth)
        self._solved = WeakKeyDictionary[Point, Point]()  # frames may still hold these as waiting
        self._frame: Frame | None = None
        self._asked = threading.Event()
        self._stopped = False
        self._thread = threading.Thread(target=self._loop, name="solver", daemon=True)

    def ask(self, frame: Frame) -> None:
        if self._frame is None:
            self._thread.start()
        self._frame = frame
        self._asked.set()

    def stop(self) -> None:
        self._stopped = True
        self._asked.set()

    def _loop(self) -> None:
        answer: ExactAnswer | None = None
        try:
            while self._asked.wait() and not self._stopped:
                self._asked.clear()
                frame, began = self._frame, time.monotonic()
                assert frame is not None
                tables, episodes = frame.scene.tables, frame.scene.finished
                if answer is None or (answer.tables, answer.episodes) != (tables, episodes):
                    truth = self._truth(frame.scenario, tables.method)
                    answer = ExactAnswer(tables, episodes, truth.name, truth.assess(tables))
                    self._on_answer(answer)
                if points := self._solve_points(frame):
                    self._on_points(points)
                self._rest(_REST_FACTOR * (time.monotonic() - began))
        except Exception as error:
            self._on_crash(error)

    def _rest(self, seconds: float) -> None:
        """At full speed there is always a newer frame, and solving them all would slow the keys."""
        until = time.monotonic() + min(seconds, _LONGEST_REST)
        while (
            self._frame and self._frame.work and not self._stopped and (left := until - time.monotonic()) > 0
        ):
            time.sleep(min(left, 0.05))

    def _solve_points(self, frame: Frame) -> dict[Point, Point]:
        """Solve waiting points until a newer frame needs an answer, but at least a few."""
        solved, pairs_done = {}, 0
        for point in frame.points:
            if (tables := point.tables) is None:
                continue
            if point not in self._solved:
                exact = self._truth(frame.scenario, tables.method).assess(tables)
                self._solved[point] = replace(
                    point, tables=None, policy_value=exact.policy_value, rms_error=exact.rms_error
                )
                pairs_done += tables.model.pair_count
            solved[point] = self._solved[point]
            if self._stopped or (self._asked.is_set() and pairs_done > 10_000):
                break
        return solved
