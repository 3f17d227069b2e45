"""Runs one seed of one variant, and measures it against the exact answer at each checkpoint."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mctui.comparisons.plan import Plan, goal_of
from mctui.engine.agent import Agent
from mctui.engine.estimates import Estimates
from mctui.engine.history.snapshot import Origin
from mctui.engine.kernel import loop
from mctui.engine.kernel.compiled import PLAIN_STEPS, is_loaded
from mctui.engine.learner import NO_LIMIT, Learner
from mctui.engine.method import Method
from mctui.engine.model import END, Floats, Model
from mctui.engine.run import BATCH_STEPS
from mctui.engine.solver.assessment import Truth
from mctui.engine.solver.process import ROUNDING

SCORE = np.dtype([("policy_value", "f8"), ("rms_error", "f8"), ("optimal", "?"), ("reward", "f8")])
Scores = NDArray[Any]

# Up to here the discount alone keeps a plain dense solve accurate, and solving is quicker than calling.
_SMALL_STATES, _SMALL_PAIRS, _SAFE_GAMMA = 64, 1024, 0.999


class Trial(NamedTuple):
    variant: int
    seed: int
    scores: Scores  # by checkpoint; the reward is the mean return since the checkpoint before
    cut: int
    optimal_value: float


Submit = Callable[[int, range], Future[list[Trial]]]  # takes a variant and seeds


class Trials:
    """Runs the seeds of a plan. Threads may share it, and so share its exact answers."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        judges: dict[Method, _Judge] = {}
        goals = [goal_of(variant.method) for variant in plan.variants]
        self._judges = [judges.setdefault(goal, _Judge(Truth(plan.scenario, goal))) for goal in goals]

    def load_kernel(self) -> None:
        """An agent compiles the kernel only once its own run proves long, which many short ones never do."""
        if self.plan.runs * self.plan.checkpoints[-1] > PLAIN_STEPS // 10 and not is_loaded(loop.run):
            Learner(self.plan.scenario, Origin(Method(max_steps=1), 0, opening=False)).advance(NO_LIMIT, 1)

    def run(self, variant: int, seeds: range, stopped: Callable[[], bool]) -> list[Trial]:
        """The seeds that finished before `stopped` said so."""
        self.load_kernel()
        return [trial for seed in seeds if (trial := self._run_seed(variant, seed, stopped))]

    def _run_seed(self, variant: int, seed: int, stopped: Callable[[], bool]) -> Trial | None:
        if stopped():
            return None
        checkpoints, judge = self.plan.checkpoints, self._judges[variant]
        agent = Agent(self.plan.scenario, seed, **self.plan.variants[variant].options)
        first, cut, earned = agent.episodes, agent.cut, [agent.earned]
        scores, waiting = np.zeros(len(checkpoints), SCORE), []
        for index, count in enumerate(checkpoints):
            while agent.episodes < first + count:
                if stopped():
                    return None
                agent.advance(first + count, BATCH_STEPS)
            earned.append(agent.earned)
            # The last one is scored as `mctui run` scores it, so that the two agree to the last bit.
            if judge.is_small and count != checkpoints[-1]:
                waiting.append(agent.estimates)
            else:
                judge.score(agent.estimates, scores[index])
        if waiting:
            judge.score_together(waiting, scores[:-1])
        scores["reward"] = np.diff(earned) / np.diff((0, *checkpoints))
        return Trial(variant, seed, scores, agent.cut - cut, judge.truth.optimal.start_value)


class _SideBySide(Model):
    """A model whose arrays by pair or by state have a column for each of several moments."""

    def by_pair(self, of_states: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(of_states, self.action_counts, axis=0)


@dataclass(frozen=True)
class _Judge:
    truth: Truth

    def score(self, tables: Estimates, score: Any) -> None:
        found = self.truth.assess(tables)
        score["policy_value"], score["rms_error"] = found.policy_value, found.rms_error
        score["optimal"] = tables.method.is_control and found.right.all() and self.truth.is_optimal(tables)

    @cached_property
    def is_small(self) -> bool:
        model, method = self.truth.model, self.truth.method
        fits = model.state_count <= _SMALL_STATES and model.pair_count <= _SMALL_PAIRS
        return fits and method.gamma <= _SAFE_GAMMA and method.temperature is None

    @cached_property
    def _dense(self) -> tuple[Model, Floats, Floats]:
        """The model; and by pair, with the start last, the chance of each next state and the mean reward."""
        model = self.truth.model
        rows = np.repeat(np.arange(model.pair_count + 1), np.diff(model.first_outcome))
        moves = np.zeros((model.pair_count + 1, model.state_count + 1))
        np.add.at(moves, (rows, model.next_state), model.chance)
        side_by_side = _SideBySide(**{field.name: getattr(model, field.name) for field in fields(model)})
        return side_by_side, moves[:, :END], np.bincount(rows, model.chance * model.reward).astype(float)

    def score_together(self, moments: Sequence[Estimates], scores: Scores) -> None:
        """As `score`, for many checkpoints at once: in a small world each would cost more than learning."""
        model, moves, rewards = self._dense
        first, exact = moments[0], self.truth.values(moments[0])
        q, n = np.array([one.q_array for one in moments]).T, np.array([one.n_array for one in moments]).T
        sizes = np.array([np.broadcast_to(one.term_sizes, len(q)) for one in moments]).T
        held = None if first.held is None else np.array([one.held for one in moments]).T
        tables = Estimates(
            model, first.method, np.broadcast_to(first.base[:, None], q.shape), q, n, sizes, held
        )

        policies = tables.reported_policy
        chains = model.by_state(np.add, policies[:, :, None] * moves[:-1, None, :]).swapaxes(0, 1)
        paid = model.by_state(np.add, policies * rewards[:-1, None]).T[:, :, None]
        values = np.linalg.solve(np.eye(model.state_count) - first.method.gamma * chains, paid)[:, :, 0]
        worth = rewards[-1] + (values * moves[-1]).sum(axis=1)
        scores["policy_value"] = np.where(np.abs(worth) < ROUNDING * np.abs(values).max(axis=1), 0.0, worth)
        scores["rms_error"] = np.sqrt(np.nanmean(np.square(q - exact.q_array[:, None]), axis=0))
        if first.method.is_control:
            for index in np.flatnonzero(~(tables.chosen & ~exact.best[:, None]).any(axis=0)).tolist():
                scores["optimal"][index] = self.truth.is_optimal(moments[index])
