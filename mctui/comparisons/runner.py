"""Runs a comparison: many seeds of several methods."""

import math
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from functools import cached_property

from mctui.comparisons.cluster import ClusterError
from mctui.comparisons.comparison import Comparison
from mctui.comparisons.plan import ComparisonPlan, make_plan
from mctui.comparisons.results import VariantResult
from mctui.comparisons.tasks import run_trials
from mctui.comparisons.trials import Trial
from mctui.engine.live.scenario import LiveScenario
from mctui.engine.method.cap import cap_for, live_cap
from mctui.engine.scenario import Scenario
from mctui.interrupts import interruption


class ComparisonRunner:
    """A comparison under way. One thread runs it, and any other may stop it."""

    def __init__(self, plan: ComparisonPlan) -> None:
        self.plan = plan
        self.finished: list[Trial] = []
        self._failure = ""

    def run(
        self,
        stop: threading.Event,
        report: Callable[[int], object] = int,
        jobs: object = None,
        scheduler: str | None = None,
    ) -> Comparison:
        """Run until done or `stop` is set. `report` gets the count of finished runs ten times a second."""
        try:
            with closing(run_trials(self.plan, stop, jobs, scheduler)) as batches:
                for batch in batches:
                    self.finished += batch
                    report(len(self.finished))
        except ClusterError as error:
            if not self.finished:
                raise
            self._failure = str(error)
        return self.so_far()

    @cached_property
    def _caps(self) -> list[int]:
        scenario, methods = self.plan.scenario, [variant.method for variant in self.plan.variants]
        if isinstance(scenario, LiveScenario):
            return [live_cap(method, scenario.time_limit).max_steps for method in methods]
        return [cap_for(scenario.model, method, scenario.base_policy(method)).max_steps for method in methods]

    def so_far(self) -> Comparison:
        by_variant: list[list[Trial]] = [[] for _ in self.plan.variants]
        for trial in sorted(self.finished, key=lambda trial: trial.seed):
            by_variant[trial.variant].append(trial)
        results = []
        for variant, trials, cap in zip(self.plan.variants, by_variant, self._caps, strict=True):
            best = trials[0].optimal_value if trials else math.nan
            results.append(
                VariantResult(variant, self.plan.checkpoints, trials, best, cap, self.plan.scenario.is_live)
            )
        return Comparison(self.plan, results, self._failure)


def compare(
    scenario: Scenario,
    *,
    vary: Mapping[str, Iterable[object]] | None = None,
    seeds: int | str | None = None,
    seed: int | str | None = None,
    episodes: float | str | None = None,
    jobs: int | str | None = None,
    scheduler: str | None = None,
    **options: object,
) -> Comparison:
    """Run many seeds of several methods, and say which differences are more than chance.

    Args:
        scenario: The world, from `mctui.load`.
        vary: The values to try for each option, such as `{"epsilon": [0, 0.1]}`. Each combination is a
            variant.
        seeds: How many runs of each variant. The default is 20.
        seed: The first seed; the others follow it. The default is a fresh one.
        episodes: How many in each run. The default is the scenario's.
        jobs: How many cores to use. The default is all.
        scheduler: The address of a Dask scheduler, to run on its cluster instead.
        **options: Method options that all variants share.

    Returns:
        The comparison. After Ctrl+C, or if the cluster fails, it holds the seeds that finished and is not
        `complete`.
    """
    runner = ComparisonRunner(make_plan(scenario, vary, seeds, seed, episodes, options))
    with interruption() as stop:
        comparison = runner.run(stop, jobs=jobs, scheduler=scheduler)
    if stop.is_set() and not comparison.finished:
        raise KeyboardInterrupt
    return comparison
