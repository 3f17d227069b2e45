"""What a comparison found: the seeds of each variant, and their curves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mctui.comparisons.plan import Variant
from mctui.comparisons.scores import SCORE, Scores
from mctui.comparisons.statistics import Band, leads, mean_band, median_interval, share_band
from mctui.comparisons.trials import Trial
from mctui.engine.method import Method
from mctui.engine.model import Floats


class Measure(NamedTuple):
    key: str  # the attribute of VariantResult that holds its curve
    title: str
    for_prediction: bool  # whether the curve says anything when the policy is fixed


MEASURES = (
    Measure("policy_value", "Exact value of the policy", for_prediction=False),
    Measure("rms_error", "Error of Q", for_prediction=True),
    Measure("optimal", "Share of seeds at the optimum", for_prediction=False),
    Measure("reward", "Return while learning", for_prediction=True),
)
LIVE_MEASURES = (Measure("policy_value", "Estimated value of the policy", for_prediction=True), MEASURES[-1])


@dataclass(frozen=True, eq=False, repr=False)
class VariantResult:
    """The runs of one variant. Each curve is a `Band` with a `mean`, `low` and `high` by checkpoint.

    Attributes:
        variant: Its options.
        episodes: The checkpoints, as counts of episodes.
        trials: The runs that finished, in the order of their seeds.
        optimal_value: The best possible value from the start.
        max_steps: The cap on an episode's length.
        is_live: The world is a live environment. A policy's value is then the mean return of fresh
            episodes, and nothing is known of the optimum or of the error of Q.
    """

    variant: Variant
    episodes: tuple[int, ...]
    trials: Sequence[Trial]
    optimal_value: float
    max_steps: int
    is_live: bool = False

    def __repr__(self) -> str:
        return f"<{self.name}: {len(self.trials):,} seeds>"

    @property
    def name(self) -> str:
        return self.variant.name

    @property
    def method(self) -> Method:
        return self.variant.method

    @cached_property
    def seeds(self) -> list[int]:
        return [trial.seed for trial in self.trials]

    @cached_property
    def scores(self) -> Scores:
        """By seed and checkpoint."""
        rows = b"".join(trial.scores.tobytes() for trial in self.trials)  # far quicker than stacking records
        return np.frombuffer(rows, SCORE).reshape(-1, len(self.episodes))

    @cached_property
    def policy_value(self) -> Band:
        """The exact value from the start of the learned policy, without its exploration."""
        return mean_band(self.scores["policy_value"])

    @cached_property
    def rms_error(self) -> Band:
        """The root mean square error of Q, against the values that the method converges to."""
        return mean_band(self.scores["rms_error"])

    @cached_property
    def reward(self) -> Band:
        """An episode's mean return since the checkpoint before, exploration and all."""
        return mean_band(self.scores["reward"])

    @cached_property
    def optimal(self) -> Band:
        """The share of seeds whose policy takes only best actions."""
        return share_band(self.scores["optimal"])

    def band(self, measure: Measure) -> Band:
        band: Band = getattr(self, measure.key)
        return band

    @property
    def final_policy_values(self) -> Floats:
        """By seed, the policy's value at the last checkpoint."""
        return self.scores["policy_value"][:, -1]

    @property
    def final_rms_errors(self) -> Floats:
        """By seed, the error of Q at the last checkpoint."""
        return self.scores["rms_error"][:, -1]

    @cached_property
    def mean_rewards(self) -> Floats:
        """By seed, the mean return of all its episodes."""
        totals: Floats = (self.scores["reward"] * np.diff((0, *self.episodes))).sum(axis=1)
        return totals / self.episodes[-1]

    @cached_property
    def episodes_to_optimum(self) -> Floats:
        """By seed, the checkpoint from which it is optimal at every later one; inf if it does not end so."""
        stays = np.logical_and.accumulate(self.scores["optimal"][:, ::-1], axis=1).sum(axis=1)
        counts: Floats = np.array([math.inf, *self.episodes[::-1]])[stays]
        return counts

    @property
    def cut(self) -> int:
        return sum(trial.cut for trial in self.trials)

    def worst_and_best(self) -> tuple[int, int]:
        """The worst and the best seed: by final policy value, then episodes to the optimum, then error."""
        if self.is_live:
            order = np.argsort(self.final_policy_values, kind="stable")
            return self.seeds[order[0]], self.seeds[order[-1]]
        values = leads(self.final_policy_values, np.full(len(self.trials), self.optimal_value))
        order = np.lexsort((-self.final_rms_errors, -self.episodes_to_optimum, values))
        return self.seeds[order[0]], self.seeds[order[-1]]

    def as_dict(self) -> dict[str, Any]:
        shown = [one for one in MEASURES if self.method.is_control or one.key != "optimal"]
        shown = [*LIVE_MEASURES] if self.is_live else shown
        report = {
            "name": self.name,
            "options": dict(self.variant.options),
            "method": self.method.as_dict() | {"max_steps": self.max_steps},
            "seeds": self.seeds,
            "episodes": list(self.episodes),
            "cut": self.cut,
            "optimal_value": _json_numbers(self.optimal_value),
            **{one.key: dict(zip(Band._fields, _json_numbers(self.band(one)), strict=True)) for one in shown},
            "seeds_with_finite_value": np.isfinite(self.scores["policy_value"]).sum(axis=0).tolist(),
            "final_policy_values": _json_numbers(self.final_policy_values),
            "final_rms_errors": _json_numbers(self.final_rms_errors),
            "mean_rewards": _json_numbers(self.mean_rewards),
        }
        if self.is_live:
            report["values_are_estimates"] = True
        elif self.method.is_control:
            needed = self.episodes_to_optimum
            median, low, high, *by_seed = _json_numbers([*median_interval(needed), *needed], int)
            report["episodes_to_optimum"] = {"median": median, "low": low, "high": high, "by_seed": by_seed}
        return report


def _json_numbers(values: Any, kind: type = float) -> Any:
    """Plain numbers, with None for those that are not finite."""
    finite = np.isfinite(values)
    return np.where(finite, np.where(finite, values, 0).astype(kind).astype(object), np.array(None)).tolist()
