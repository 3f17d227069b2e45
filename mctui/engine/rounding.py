"""Tells rounding noise, such as the 3e-17 that is left of 0.1 + 0.2 − 0.3, from a number that is small."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

NOISE = 1e-12  # as a share of the numbers that a result came from


def noise_floor(rewards: NDArray[Any]) -> float:
    """The size below which a sum or a mean of these rewards is noise. Rewards of one sign cannot cancel."""
    low, high = rewards.min(initial=0), rewards.max(initial=0)
    if not low < 0 < high:
        return 0.0
    smallest = np.abs(rewards).min(where=rewards != 0, initial=high)
    return float(NOISE * min(max(high, -low), 1000 * smallest))  # a huge penalty must not hide small rewards


def without_noise[Numbers: (float, NDArray[np.float64])](values: Numbers, floor: Any) -> Numbers:
    if isinstance(values, np.ndarray):
        return np.where(np.abs(values) < floor, 0.0, values)
    return 0.0 if abs(values) < floor else values
