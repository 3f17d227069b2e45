"""Works out exact answers in a thread of its own, so that solving never holds up a frame."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from mctui.engine.estimates import Estimates
from mctui.engine.method import Method
from mctui.engine.scenario import Scenario
from mctui.lab.frame import Frame

if TYPE_CHECKING:
    from mctui.engine.solver.assessment import Assessment, Truth

_RESTS_A_SOLVE, _LONGEST_REST = 3, 5.0


@dataclass(frozen=True, eq=False)
class ExactAnswer:
    tables: Estimates  # what was assessed, which may be a frame or two behind the screen
    episodes: int
    name: str  # what the exact values are
    assessment: "Assessment"

    def fits(self, frame: Frame) -> bool:
        return self.tables.model is frame.scenario.model and self.tables.method == frame.method


def _truth(scenario: Scenario, method: Method) -> "Truth":
    from mctui.engine.solver.assessment import Truth

    return Truth(scenario, method)


class ExactSolver:
    """Assesses the latest frame that it was asked about, and fills in that frame's curve points."""

    def __init__(
        self, on_answer: Callable[[ExactAnswer], object], on_crash: Callable[[Exception], None]
    ) -> None:
        self._on_answer, self._on_crash = on_answer, on_crash
        self._truth = lru_cache(2)(_truth)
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
        exact_answer: ExactAnswer | None = None
        try:
            while self._asked.wait() and not self._stopped:
                self._asked.clear()
                frame, began = self._frame, time.monotonic()
                assert frame is not None
                tables, episodes = frame.scene.tables, frame.scene.finished
                if exact_answer is None or (exact_answer.tables, exact_answer.episodes) != (tables, episodes):
                    truth = self._truth(frame.scenario, tables.method)
                    exact_answer = ExactAnswer(tables, episodes, truth.name, truth.assess(tables))
                    self._on_answer(exact_answer)
                if self._solve_points(frame):
                    self._on_answer(exact_answer)
                self._rest(_RESTS_A_SOLVE * (time.monotonic() - began))
        except Exception as error:
            self._on_crash(error)

    def _rest(self, seconds: float) -> None:
        """At full speed there is always a newer frame, and solving them all would slow the keys."""
        until = time.monotonic() + min(seconds, _LONGEST_REST)
        while (
            self._frame and self._frame.work and not self._stopped and (left := until - time.monotonic()) > 0
        ):
            time.sleep(min(left, 0.05))

    def _solve_points(self, frame: Frame) -> bool:
        """Solve waiting points until there is a newer frame to see to, but at least a few."""
        solved = 0
        for point in frame.points:
            if (tables := point.tables) is not None:
                assessment = self._truth(frame.scenario, tables.method).assess(tables)
                point.policy_value, point.rms_error = assessment.policy_value, assessment.rms_error
                point.tables = None
                solved += 1
                if self._stopped or (self._asked.is_set() and solved * tables.model.pair_count > 10_000):
                    break
        return solved > 0
