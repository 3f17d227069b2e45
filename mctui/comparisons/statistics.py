"""Confidence intervals and significance tests over seeds.

Seeds with infinite or missing values are kept, as dropping them would make a method look too good.
"""

import itertools
import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mctui.engine.model import Floats, Mask

CONFIDENCE = 0.95
_MOST_EXACT_SEEDS = 50  # with more, the normal approximation is close, and exact tests are slow
_POWER = 0.8  # `seeds_to_show` aims for this chance of detecting a real lead
_LARGEST_USEFUL_P = 0.2  # a lead with a larger p-value says nothing about its true size


class Band(NamedTuple):
    """By checkpoint, the mean over seeds and its 95% interval. NaN means that there is none."""

    mean: Floats
    low: Floats
    high: Floats


def mean_band(values: Floats) -> Band:
    """Student's interval, from values by seed and checkpoint. It needs two seeds, and all values finite."""
    from scipy.special import stdtrit

    count, nothing = len(values), np.full(values.shape[1], np.nan)
    if not count:
        return Band(nothing, nothing, nothing)
    with np.errstate(invalid="ignore", over="ignore"):
        # Where all seeds agree, rounding in the sum must not make up a spread.
        mean = np.where((values == values[0]).all(axis=0), values[0], values.mean(axis=0))
        if count == 1:
            return Band(mean, nothing, nothing)
        error = np.sqrt(np.square(values - mean).sum(axis=0) / (count * (count - 1)))
        margin = stdtrit(count - 1, (1 + CONFIDENCE) / 2) * error
        return Band(mean, mean - margin, mean + margin)


def share_band(flags: Mask) -> Band:
    """Wilson's interval for the share of flagged seeds. Student's would have no width at 0% or 100%."""
    count = len(flags)
    if not count:
        return mean_band(flags.astype(float))
    low, high = np.transpose([_wilson(flagged, count) for flagged in flags.sum(axis=0).tolist()])
    return Band(flags.mean(axis=0), low, high)


@lru_cache(maxsize=4096)
def _wilson(flagged: int, count: int) -> tuple[float, float]:
    from scipy.stats import binomtest

    interval = binomtest(flagged, count).proportion_ci(CONFIDENCE, method="wilson")
    return interval.low, interval.high


def median_interval(values: Floats) -> tuple[float, float, float]:
    """The lower median and its 95% interval, which is NaN if there are too few values.

    It uses only the order of the values, so a seed that never reached the optimum can count as infinite.
    """
    from scipy.special import bdtr

    count, ordered = len(values), np.sort(values).tolist()
    if not count:
        return math.nan, math.nan, math.nan
    outside = int(np.count_nonzero(bdtr(np.arange(count), count, 0.5) <= (1 - CONFIDENCE) / 2))
    low, high = (ordered[outside - 1], ordered[-outside]) if outside else (math.nan, math.nan)
    return ordered[(count - 1) // 2], low, high


def leads(ours: Floats, theirs: Floats) -> Floats:
    """By how much ours is higher, seed by seed."""
    ours, theirs = _ordered(ours), _ordered(theirs)
    with np.errstate(invalid="ignore"):
        return np.where(np.isclose(ours, theirs, rtol=1e-9, atol=0), 0.0, ours - theirs)


def _ordered(values: Floats) -> Floats:
    """Makes NaN sortable: it ranks above -inf and below every number."""
    return np.where(np.isnan(values), -1e300, values)


def chance_of_lead(ours: Floats, theirs: Floats) -> float:
    """The one-sided p-value of our lead: how often chance alone would give so clear a lead.

    Two tests look for a lead, so the smaller p-value counts double (Bonferroni's rule). Both use only ranks.
    A t test cannot take infinite scores, and finds false leads among a few tied ones.
    """
    differences = leads(ours, theirs)
    if not differences.any():
        return 1.0
    return min(1.0, 2 * _signed_rank_test(differences), 2 * _rank_sum_test(ours, theirs))


def _signed_rank_test(differences: Floats) -> float:
    """Wilcoxon's test sees a small lead that recurs seed by seed. Its p-value is never below 1 / 2ⁿ."""
    from scipy.stats import wilcoxon

    differences = differences[differences != 0]
    few = len(differences) <= _MOST_EXACT_SEEDS
    return float(wilcoxon(differences, alternative="greater", method="exact" if few else "auto").pvalue)


def _rank_sum_test(ours: Floats, theirs: Floats) -> float:
    """Mann and Whitney's test sees a wide gap in a few seeds."""
    from scipy.stats import mannwhitneyu

    # Scores that differ only by rounding share a level.
    values, places = np.unique(_ordered(np.concatenate([ours, theirs])), return_inverse=True)
    levels = np.cumsum([0, *(leads(values[1:], values[:-1]) > 0)])
    our_levels, their_levels = np.split(levels[places], 2)
    # SciPy's exact test makes no allowance for ties.
    exact = len(ours) <= _MOST_EXACT_SEEDS and not np.isin(our_levels, their_levels).any()
    test = mannwhitneyu(
        our_levels, their_levels, alternative="greater", method="exact" if exact else "asymptotic"
    )
    return float(test.pvalue)


def fewest_seeds(level: float) -> int:
    """The fewest seeds with which `chance_of_lead` can fall to this significance level."""
    return next(seeds for seeds in itertools.count(1) if 2 / math.comb(2 * seeds, seeds) <= level)


def seeds_to_show(chance: float, seeds: int, level: float) -> int | None:
    """Roughly how many seeds bring a lead's p-value down to the level, if the lead is as large as it looks.

    A test's z score grows with the square root of the number of seeds.
    """
    from scipy.special import ndtri

    if chance > _LARGEST_USEFUL_P:
        return None
    needed = seeds * ((ndtri(_POWER) - ndtri(level / 2)) / ndtri(chance / 2)) ** 2
    step: int = 5 * 10 ** max(0, int(math.log10(needed / 25)))
    return int(math.ceil(needed / step) * step)
