"""Intervals and tests over seeds. No seed is dropped for a value that is not finite: that would flatter."""

import math
from typing import NamedTuple

import numpy as np

from mctui.engine.model import TIE, Floats, Mask

CONFIDENCE = 0.95
_Z = 1.959963984540054  # the normal quantile for that confidence
_MOST_EXACT_RANKS = 150


class Band(NamedTuple):
    """By checkpoint, the mean over seeds and its 95% interval. NaN is none."""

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
    """Wilson's interval, which unlike Student's stays honest when all seeds or none have the flag."""
    count = len(flags)
    if not count:
        return mean_band(flags.astype(float))
    share, pull = flags.mean(axis=0), _Z**2 / count
    centre = (share + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Band(share, np.clip(centre - margin, 0, share), np.clip(centre + margin, share, 1))


def median_interval(values: Floats) -> tuple[float, float, float]:
    """The lower median, and the order statistics that hold the true one with 95% or more. NaN is none.

    It needs no more than the order of the values, so a seed that never got there can count as infinite.
    """
    from scipy.special import bdtr

    count, ordered = len(values), np.sort(values).tolist()
    if not count:
        return math.nan, math.nan, math.nan
    outside = int(np.count_nonzero(bdtr(np.arange(count), count, 0.5) <= (1 - CONFIDENCE) / 2))
    low, high = (ordered[outside - 1], ordered[-outside]) if outside else (math.nan, math.nan)
    return ordered[(count - 1) // 2], low, high


def leads(ours: Floats, theirs: Floats) -> Floats:
    """By how much ours is higher, seed by seed. No value at all ranks above -inf and below any number."""
    ours, theirs = (np.where(np.isnan(values), -1e300, values) for values in (ours, theirs))
    with np.errstate(invalid="ignore"):
        return np.where(np.isclose(ours, theirs, rtol=TIE, atol=0), 0.0, ours - theirs)


def chance_of_lead(differences: Floats) -> float:
    """Wilcoxon's signed-rank test, one-sided: how often two equal methods would differ so much, this way.

    Ranks take infinite differences and heavy tails in their stride, where a t test would not.
    """
    differences = differences[differences != 0]
    _, size, repeats = np.unique(np.abs(differences), return_inverse=True, return_counts=True)
    ranks = (2 * np.cumsum(repeats) - repeats + 1)[size]  # doubled, so that shared ranks are whole
    won = int(ranks[differences > 0].sum())
    if len(ranks) > _MOST_EXACT_RANKS:
        spread = math.sqrt(np.square(ranks.astype(float)).sum()) / 2
        return math.erfc((won - 1 - int(ranks.sum()) / 2) / spread / math.sqrt(2)) / 2
    chances = np.zeros(int(ranks.sum()) + 1)  # of each sum of ranks, if signs were tossed for
    chances[0] = 1
    for rank in ranks:
        chances[rank:] += chances[:-rank].copy()
        chances /= 2
    return float(chances[won:].sum())
