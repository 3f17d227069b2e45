"""Measures a run at its checkpoints."""

import math
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mctui.engine.estimates import Estimates
from mctui.engine.live.evaluation import Effort, Evaluator, trial_seed
from mctui.engine.live.learner import LiveLearner
from mctui.engine.method import Method
from mctui.engine.model import END, Floats, Ints, Model
from mctui.engine.scenario import Scenario
from mctui.engine.solver.assessment import Truth, rms_error
from mctui.engine.solver.solution import evaluate

SCORE = np.dtype([("policy_value", "f8"), ("rms_error", "f8"), ("optimal", "?"), ("reward", "f8")])
Scores = NDArray[Any]

_SMALL_OUTCOMES = 1000
_DENSE_STATES, _FEWEST_COPIES = 140, 8  # a dense solve of more states costs more than another call
# With no limit in seconds, so that a result does not depend on the machine.
_EFFORT, _LAST_EFFORT = Effort(episodes=50, steps=1000), Effort(episodes=2000, steps=10_000)


class LiveScorer:
    """Scores one run in a live environment, where there is no exact answer to measure Q against."""

    optimal_value = math.nan

    def __init__(self, learner: LiveLearner, stopped: Callable[[], bool]) -> None:
        self._learner, self._stopped = learner, stopped
        self._evaluator = Evaluator(learner.scenario, learner.experience.states)

    def score(self, score: Any, is_last: bool) -> None:
        learner, effort = self._learner, _LAST_EFFORT if is_last else _EFFORT
        seed = trial_seed(learner.seed, learner.episodes)
        found = self._evaluator.estimate(learner.estimates, seed, effort, self._stopped)
        score["policy_value"], score["rms_error"] = found.mean, math.nan


class CheckpointScorer:
    """Scores the runs of all variants that converge to the same values."""

    def __init__(self, scenario: Scenario, method: Method) -> None:
        self.truth = Truth(scenario, method)
        # Under softmax each checkpoint has exact values of its own, so they cannot be scored together.
        self.is_small = len(scenario.model.chance) <= _SMALL_OUTCOMES and method.temperature is None
        self._copies: dict[int, Model] = {}

    @property
    def optimal_value(self) -> float:
        return self.truth.optimal.start_value

    def score(self, tables: Estimates, score: Any) -> None:
        """Fill in one record of `SCORE`, except for its reward."""
        found = self.truth.assess(tables)
        score["policy_value"], score["rms_error"] = found.policy_value, found.rms_error
        score["optimal"] = tables.method.is_control and found.judged.any() and found.right[found.judged].all()

    def score_together(self, checkpoints: Sequence[Estimates], scores: Scores) -> None:
        """As `score`, for many checkpoints of one run.

        In a small world, a call to the solver for each checkpoint would cost more than the learning. So
        the solver is given a model that holds a copy of the world for each of several checkpoints.
        """
        size = _DENSE_STATES // self.truth.model.state_count
        if size < _FEWEST_COPIES:  # one sparse solve is quicker than many dense ones
            size = len(checkpoints)
        for first in range(0, len(checkpoints), size):
            self._score_copies(checkpoints[first : first + size], scores[first : first + size])

    def _score_copies(self, checkpoints: Sequence[Estimates], scores: Scores) -> None:
        model, count, method = self.truth.model, len(checkpoints), checkpoints[0].method
        if count not in self._copies:
            self._copies[count] = _copies_of(model, count)
        tables, exact = _joined(checkpoints, self._copies[count]), self.truth.values(checkpoints[0])

        values = evaluate(self._copies[count], method.gamma, tables.reported_policy).v_array
        scores["policy_value"] = _start_values(model, values.reshape(count, -1))
        scores["rms_error"] = rms_error(tables.q_array.reshape(count, -1), exact.q_array)
        if method.is_control:
            is_wrong = ~exact.best & model.by_pair(np.isfinite(exact.v_array))
            has_wrong_action = (tables.chosen.reshape(count, -1) & is_wrong).any(axis=1)
            for index in np.flatnonzero(~has_wrong_action).tolist():
                scores["optimal"][index] = self.truth.is_optimal(checkpoints[index])


def _copies_of(model: Model, count: int) -> Model:
    """Unconnected copies of the model, one after another. Episodes start in the first."""
    start = model.start_outcomes

    def repeated(of_outcomes: NDArray[Any]) -> NDArray[Any]:
        return np.append(np.tile(of_outcomes[: start.start], count), of_outcomes[start])

    def bounds(sizes: Ints) -> Ints:
        return np.append(0, np.cumsum(sizes))

    next_state = repeated(model.next_state)
    shifts = np.repeat(np.arange(count) * model.state_count, start.start)
    next_state[: len(shifts)] += shifts * (next_state[: len(shifts)] != END)
    outcome_counts = np.diff(model.first_outcome)
    return replace(
        model,
        states=model.states * count,
        first_pair=bounds(np.tile(model.action_counts, count)),
        pair_action=np.tile(model.pair_action, count),
        first_outcome=bounds(np.append(np.tile(outcome_counts[:-1], count), outcome_counts[-1])),
        next_state=next_state,
        chance=repeated(model.chance),
        reward=repeated(model.reward),
        noise=repeated(model.noise),
        label=repeated(model.label),
    )


def _joined(checkpoints: Sequence[Estimates], copies: Model) -> Estimates:
    """The tables of all checkpoints as those of one agent, in the model that holds a copy for each."""
    joined: dict[str, Any] = {}
    for field in fields(Estimates):
        parts = [getattr(one, field.name) for one in checkpoints]
        if size := next((part for part in parts if isinstance(part, np.ndarray)), np.zeros(0)).size:
            joined[field.name] = np.concatenate(
                [np.full(size, part) if np.isscalar(part) else part for part in parts]
            )
    return replace(checkpoints[0], model=copies, **joined)


def _start_values(model: Model, values: Floats) -> Floats:
    """For each row of state values, the value from the start."""
    start = model.start_outcomes
    firsts = model.next_state[start]
    returns = model.reward[start] + np.where(firsts == END, 0.0, values[:, firsts])
    with np.errstate(invalid="ignore"):
        start_values: Floats = (returns * model.chance[start]).sum(axis=1)
    return start_values
