"""Runs one seed of one variant, and measures it against the exact answer at each checkpoint."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

import numpy as np

from mctui.comparisons.plan import ComparisonPlan, convergence_target
from mctui.comparisons.scores import SCORE, CheckpointScorer, Scores
from mctui.engine.agent import Agent
from mctui.engine.history.snapshot import Origin
from mctui.engine.learner import Learner, entry_for
from mctui.engine.run import BATCH_STEPS
from mctui.engine.runtime.compiled import PLAIN_STEPS, is_loaded


class Trial(NamedTuple):
    """One run of one variant with one seed."""

    variant: int
    seed: int
    scores: Scores  # by checkpoint; the reward is the mean return since the checkpoint before
    cut: int
    optimal_value: float


Submit = Callable[[int, range], Future[list[Trial]]]  # takes a variant and seeds


class TrialRunner:
    """Runs the seeds of a plan. Threads may share it, and so share its exact answers."""

    def __init__(self, plan: ComparisonPlan) -> None:
        self.plan = plan
        targets = [convergence_target(variant.method) for variant in plan.variants]
        shared = {target: CheckpointScorer(plan.scenario, target) for target in targets}
        self._scorers = [shared[target] for target in targets]

    def load_kernel(self) -> None:
        """Load the compiled kernel if the plan is long. No single short run would load it by itself."""
        if self.plan.runs * self.plan.checkpoints[-1] > PLAIN_STEPS // 10:
            for method in (variant.method for variant in self.plan.variants):
                if not is_loaded(entry_for(method)):
                    Learner(self.plan.scenario, Origin(method, 0, opening=False)).load_kernel()

    def run(self, variant: int, seeds: range, stopped: Callable[[], bool]) -> list[Trial]:
        """The seeds that finished before `stopped` said so."""
        self.load_kernel()
        return [trial for seed in seeds if (trial := self._run_seed(variant, seed, stopped))]

    def _run_seed(self, variant: int, seed: int, stopped: Callable[[], bool]) -> Trial | None:
        if stopped():
            return None
        checkpoints, scorer = self.plan.checkpoints, self._scorers[variant]
        agent = Agent(self.plan.scenario, seed, **self.plan.variants[variant].options).learner
        first, cut, earned = agent.episodes, agent.cut, [agent.earned]
        scores, waiting = np.zeros(len(checkpoints), SCORE), []
        for index, count in enumerate(checkpoints):
            while agent.episodes < first + count:
                if stopped():
                    return None
                agent.advance(first + count, BATCH_STEPS)
            earned.append(agent.earned)
            # The last one is scored as `mctui run` scores it, so that the two agree to the last bit.
            if scorer.is_small and count != checkpoints[-1]:
                waiting.append(agent.estimates)
            else:
                scorer.score(agent.estimates, scores[index])
        if waiting:
            scorer.score_together(waiting, scores[:-1])
        scores["reward"] = np.diff(earned) / np.diff((0, *checkpoints))
        return Trial(variant, seed, scores, agent.cut - cut, scorer.truth.optimal.start_value)
