"""Confidence intervals and significance tests over seeds.

Seeds with infinite or missing values are kept, as dropping them would make a method look too good.
The rank tests are written out because importing `scipy.stats` takes longer than a small comparison does.
The tests hold them to SciPy's results.
"""

import itertools
import math
from functools import cache
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mctui.engine.model import Floats, Mask

CONFIDENCE = 0.95
_NORMAL = NormalDist()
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
    share, z = flags.mean(axis=0), _NORMAL.inv_cdf((1 + CONFIDENCE) / 2)
    middle = share + z**2 / (2 * count)
    margin = z * np.sqrt(share * (1 - share) / count + (z / (2 * count)) ** 2)
    low, high = ((middle + side * margin) / (1 + z**2 / count) for side in (-1, 1))
    return Band(share, np.where(share == 0, 0.0, low), np.where(share == 1, 1.0, high))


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
    differences = differences[differences != 0]
    n, (ranks, ties) = len(differences), _ranks(np.abs(differences))
    total = float(ranks[differences > 0].sum())
    if n > _MOST_EXACT_SEEDS:
        variance = n * (n + 1) * (2 * n + 1) / 24 - ties / 48
        return _normal_tail((total - n * (n + 1) / 4) / math.sqrt(variance))
    ways = np.ones(1)  # by sum of ranks, how many choices of signs give it
    for rank in range(1, n + 1):
        ways = np.pad(ways, (0, rank)) + np.pad(ways, (rank, 0))
    return float(ways[int(total) :].sum() / 2.0**n)


def _rank_sum_test(ours: Floats, theirs: Floats) -> float:
    """Mann and Whitney's test sees a wide gap in a few seeds."""
    # Scores that differ only by rounding share a level.
    values, places = np.unique(_ordered(np.concatenate([ours, theirs])), return_inverse=True)
    levels = np.cumsum([0, *(leads(values[1:], values[:-1]) > 0)])[places]
    n, (ranks, ties) = len(ours), _ranks(levels)
    wins = float(ranks[:n].sum()) - n * (n + 1) / 2
    # The exact test makes no allowance for ties between the two sides.
    if n <= _MOST_EXACT_SEEDS and not set(levels[:n].tolist()) & set(levels[n:].tolist()):
        return sum(_orders_by_wins(n)[round(wins) :]) / math.comb(2 * n, n)
    variance = n * n / 12 * (2 * n + 1 - ties / (2 * n * (2 * n - 1)))
    return _normal_tail((wins - n * n / 2 - 0.5) / math.sqrt(variance)) if variance > 0 else 1.0


def _ranks(values: NDArray[Any]) -> tuple[Floats, float]:
    """Ranks from 1, which equal values share. Also the sum of t³ - t over all groups of t equal values."""
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(sizes) - (sizes - 1) / 2)[group], float((sizes.astype(float) ** 3 - sizes).sum())


@cache
def _orders_by_wins(n: int) -> list[int]:
    """For each k, in how many orders of n scores a side one side wins k of the n² matches.

    These are the coefficients of the product, over i from 1 to n, of (1 - xⁿ⁺ⁱ) / (1 - xⁱ).
    """
    ways = [1] + [0] * (n * n)
    for i in range(1, n + 1):
        for k in reversed(range(n + i, len(ways))):
            ways[k] -= ways[k - n - i]
        for k in range(i, len(ways)):
            ways[k] += ways[k - i]
    return ways


def _normal_tail(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2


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
