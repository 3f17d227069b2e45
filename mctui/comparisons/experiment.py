"""Many seeds of several methods: the honest experiment."""

import math
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mctui.comparisons.cluster import ClusterError
from mctui.comparisons.plan import Plan, make_plan
from mctui.comparisons.ranking import Ranking, rankings
from mctui.comparisons.results import MEASURES, Measure, VariantResult
from mctui.comparisons.summary import caveats
from mctui.comparisons.tasks import run_trials
from mctui.comparisons.trials import Trial
from mctui.comparisons.verdict import detail, verdict
from mctui.engine.cap import cap_for
from mctui.engine.scenario import Scenario
from mctui.interrupts import interruption
from mctui.notation import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    plan: Plan
    variants: list[VariantResult]
    failure: str = ""  # why a cluster stopped before the end

    def __repr__(self) -> str:
        return "\n".join([self.heading, *self.summary])

    @property
    def finished(self) -> int:
        return sum(len(result.trials) for result in self.variants)

    @property
    def complete(self) -> bool:
        return self.finished == self.plan.runs

    @property
    def heading(self) -> str:
        plan = self.plan
        episodes = counted(plan.checkpoints[-1], "episode") + " more" * bool(plan.scenario.saved)
        seeds = f"{counted(len(plan.seeds), 'seed')} from {plan.seeds[0]}"
        stopped = f" ({self.finished:,} of {counted(plan.runs, 'run')} finished)" * (not self.complete)
        return f"{plan.scenario.title}: {episodes}, {seeds}{stopped}"

    @cached_property
    def rankings(self) -> list[Ranking]:
        return rankings(self.variants)

    @property
    def verdict(self) -> str:
        """One sentence, or none for a single variant."""
        return verdict(self.variants, self.rankings)

    @property
    def details(self) -> list[str]:
        """A line for each ranking."""
        return [detail(self.variants, ranking) for ranking in self.rankings]

    @property
    def caveats(self) -> list[str]:
        return list(caveats(self.variants))

    @property
    def summary(self) -> list[str]:
        return [line for line in (self.verdict, *self.details, *self.caveats) if line]

    @property
    def measures(self) -> list[Measure]:
        """The curves that say something about these variants."""
        control = any(variant.method.is_control for variant in self.plan.variants)
        return [measure for measure in MEASURES if control or measure.for_prediction]

    @property
    def main_measure(self) -> Measure:
        """The policy's value, unless it is fixed or some variant's mean has none."""
        ends = [result.policy_value.mean[-1] for result in self.variants if result.trials]
        return self.measures[0] if np.isfinite(ends).all() else MEASURES[1]

    @property
    def optimal_value(self) -> float:
        """NaN unless all variants share it."""
        values = {result.optimal_value for result in self.variants if result.trials}
        return values.pop() if len(values) == 1 else math.nan

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "scenario": self.plan.scenario.name,
            "seed": self.plan.seeds[0],
            "complete": self.complete,
            "variants": [result.as_dict() for result in self.variants],
            "verdict": self.verdict,
            "verdicts": [
                {
                    "measure": ranking.criterion.key,
                    "leader": ranking.leader,
                    "ahead_of": ranking.ahead_of,
                    "level_with": ranking.level_with,
                    "seeds_needed": ranking.seeds_needed,
                    "text": text,
                }
                for ranking, text in zip(self.rankings, self.details, strict=True)
            ],
            "summary": self.summary,
        }

    def columns(self) -> dict[str, list[Any]]:
        """What `--csv` prints, and `pandas.DataFrame` takes: a row for each variant, seed and checkpoint."""
        columns: dict[str, list[Any]] = {}
        for result in self.variants:
            scores, checkpoints = result.scores.ravel(), list(result.episodes)
            same = {"variant": result.name, **result.variant.varied}
            part = {name: [value] * len(scores) for name, value in same.items()}
            part["seed"] = [seed for seed in result.seeds for _ in checkpoints]
            part["episodes"] = checkpoints * len(result.seeds)
            part |= {measure.key: scores[measure.key].tolist() for measure in MEASURES}
            if not result.method.is_control:
                part["optimal"] = [None] * len(scores)
            for name, cells in part.items():
                columns.setdefault(name, []).extend(cells)
        return columns

    def figure(self) -> "Figure":
        """The curves as a Matplotlib figure."""
        from mctui.comparisons.figure import draw

        return draw(self)


class Race:
    """A comparison under way. One thread runs it, and any other may stop it."""

    def __init__(self, plan: Plan) -> None:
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
        """`report` hears how many runs have finished, at least ten times a second."""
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
        return [cap_for(scenario.model, method, scenario.base_policy(method)).max_steps for method in methods]

    def so_far(self) -> Comparison:
        by_variant: list[list[Trial]] = [[] for _ in self.plan.variants]
        for trial in sorted(self.finished, key=lambda trial: trial.seed):
            by_variant[trial.variant].append(trial)
        results = []
        for variant, trials, cap in zip(self.plan.variants, by_variant, self._caps, strict=True):
            best = trials[0].optimal_value if trials else math.nan
            results.append(VariantResult(variant, self.plan.checkpoints, trials, best, cap))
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
    """Learn with every combination of the values in `vary`, for `seeds` seeds from `seed` upward.

    Other keywords are method options that all variants share. The work goes to `jobs` cores, by default all,
    or to the Dask cluster at `scheduler`. After Ctrl+C, or if the cluster fails, the result
    holds the seeds that finished and is not `complete`.
    """
    race = Race(make_plan(scenario, vary, seeds, seed, episodes, options))
    with interruption() as stop:
        comparison = race.run(stop, jobs=jobs, scheduler=scheduler)
    if stop.is_set() and not comparison.finished:
        raise KeyboardInterrupt
    return comparison
