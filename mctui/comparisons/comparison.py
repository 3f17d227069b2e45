"""The result of a comparison."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mctui.comparisons.figure import draw
from mctui.comparisons.plan import ComparisonPlan
from mctui.comparisons.ranking import Ranking, rankings
from mctui.comparisons.results import LIVE_MEASURES, MEASURES, Measure, VariantResult
from mctui.comparisons.summary import caveats
from mctui.comparisons.verdict import detail, verdict
from mctui.notation import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `mctui.compare` found. Printing it gives the verdict.

    Attributes:
        plan: The scenario, variants, seeds and checkpoints that were asked for.
        variants: The results of each variant, in the order of `vary`.
        failure: Why a cluster stopped before the end, if it did.
    """

    plan: ComparisonPlan
    variants: list[VariantResult]
    failure: str = ""

    def __repr__(self) -> str:
        return "\n".join([self.heading, *self.summary])

    @property
    def finished(self) -> int:
        """How many runs finished, in all variants together."""
        return sum(len(result.trials) for result in self.variants)

    @property
    def complete(self) -> bool:
        """False if Ctrl+C or a failed cluster stopped it early."""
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
        """Which variant did best, in one sentence. It is empty if there is only one variant."""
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
        """The verdict, the details and the caveats, line by line."""
        return [line for line in (self.verdict, *self.details, *self.caveats) if line]

    @property
    def measures(self) -> list[Measure]:
        """The curves that say something about these variants."""
        if self.plan.scenario.is_live:
            return [*LIVE_MEASURES]
        control = any(variant.method.is_control for variant in self.plan.variants)
        return [measure for measure in MEASURES if control or measure.for_prediction]

    @property
    def main_measure(self) -> Measure:
        """The curve to show first: the policy's value, or the error of Q if that is fixed or not finite."""
        ends = [result.policy_value.mean[-1] for result in self.variants if result.trials]
        return self.measures[0] if np.isfinite(ends).all() else MEASURES[1]

    @property
    def optimal_value(self) -> float:
        """The best possible value from the start. NaN if the variants differ in it."""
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
            measures = LIVE_MEASURES if result.is_live else MEASURES
            part |= {measure.key: scores[measure.key].tolist() for measure in measures}
            if not (result.method.is_control or result.is_live):
                part["optimal"] = [None] * len(scores)
            for name, cells in part.items():
                columns.setdefault(name, []).extend(cells)
        return columns

    def figure(self) -> "Figure":
        """The curves as a Matplotlib figure."""
        return draw(self.heading, self.variants, self.measures, len(self.plan.seeds), self.optimal_value)
