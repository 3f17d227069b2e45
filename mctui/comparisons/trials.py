"""Runs one seed of one variant, and measures it at each checkpoint: exactly, or else by fresh episodes."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from mctui.comparisons.plan import ComparisonPlan, convergence_target
from mctui.comparisons.scores import SCORE, CheckpointScorer, LiveScorer, Scores
from mctui.engine.agent import Agent
from mctui.engine.history.snapshot import Origin
from mctui.engine.learner import entry_for
from mctui.engine.learners import new_learner
from mctui.engine.live.learner import LiveLearner
from mctui.engine.live.scenario import LiveScenario
from mctui.engine.run import BATCH_STEPS
from mctui.engine.runtime.compiled import PLAIN_STEPS, is_loaded
from mctui.engine.scenario import Scenario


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
        scorer = cache(partial(CheckpointScorer, plan.scenario))
        self._scorers = [] if plan.scenario.is_live else [*map(scorer, targets)]

    def load_kernel(self) -> None:
        """Load the compiled kernel if the plan is long. No single short run would load it by itself."""
        if self.plan.runs * self.plan.checkpoints[-1] > PLAIN_STEPS // 10:
            for method in (variant.method for variant in self.plan.variants):
                if not is_loaded(entry_for(method, self.plan.scenario.is_live)):
                    new_learner(self._own_scenario(), Origin(method, 0, opening=False)).load_kernel()

    def run(self, variant: int, seeds: range, stopped: Callable[[], bool]) -> list[Trial]:
        """The seeds that finished before `stopped` said so."""
        self.load_kernel()
        return [trial for seed in seeds if (trial := self._run_seed(variant, seed, stopped))]

    def _own_scenario(self) -> Scenario:
        scenario = self.plan.scenario
        return scenario.with_own_instance() if isinstance(scenario, LiveScenario) else scenario

    def _run_seed(self, variant: int, seed: int, stopped: Callable[[], bool]) -> Trial | None:
        if stopped():
            return None
        checkpoints = self.plan.checkpoints
        agent = Agent(self._own_scenario(), seed, **self.plan.variants[variant].options).learner
        scorer = LiveScorer(agent, stopped) if isinstance(agent, LiveLearner) else self._scorers[variant]
        first, cut, earned = agent.episodes, agent.cut, [agent.earned]
        scores, waiting = np.zeros(len(checkpoints), SCORE), []
        for index, count in enumerate(checkpoints):
            while agent.episodes < first + count:
                if stopped():
                    return None
                agent.advance(first + count, BATCH_STEPS)
            earned.append(agent.earned)
            if isinstance(scorer, LiveScorer):
                scorer.score(scores[index], is_last=count == checkpoints[-1])
            # The last one is scored as `mctui run` scores it, so that the two agree to the last bit.
            elif scorer.is_small and count != checkpoints[-1]:
                waiting.append(agent.estimates)
            else:
                scorer.score(agent.estimates, scores[index])
        if isinstance(scorer, LiveScorer) and stopped():  # its last estimate may have been cut short
            return None
        if waiting and isinstance(scorer, CheckpointScorer):
            scorer.score_together(waiting, scores[:-1])
        scores["reward"] = np.diff(earned) / np.diff((0, *checkpoints))
        return Trial(variant, seed, scores, agent.cut - cut, scorer.optimal_value)
