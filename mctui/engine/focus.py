"""Focused starts: begin most episodes where the best action is still in doubt."""

import numpy as np

from mctui.engine.kernel import Records
from mctui.engine.model import Floats, Model

EVEN_SHARE = 0.1


def next_refocus(model: Model, episodes: int) -> int:
    """When to reweight again. It depends on the episode count alone, so batches cannot change a run."""
    return episodes + max(50 * model.pair_count, episodes // 25)


def start_chances(model: Model, pairs: Records) -> Floats:
    """Each pair's chance of being the start, from nothing but the returns seen."""
    n = pairs["n"]
    q = np.where(n > 0, pairs["q"], -np.inf)
    numbers = np.arange(model.pair_count)
    leaders = model.by_state(np.maximum, np.where(model.best_pairs(q, tolerance=0), numbers, 0))
    leader = model.by_pair(leaders)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        squared_error = pairs["m2"] / (n * (n - 1.0))
        gap_variance = squared_error + squared_error[leader]
        doubt = np.where(gap_variance > 0, np.exp(-((q - q[leader]) ** 2) / gap_variance / 4), 0)
    doubt[(n < 2) | (n[leader] < 2)] = 1
    doubt[leaders] = 0
    doubt[leaders] = model.by_state(np.maximum, doubt)
    # Rounding hides the last bits of exp, which differ between processors.
    doubt = doubt.round(6)
    if not doubt.any():
        doubt += 1
    chances: Floats = (1 - EVEN_SHARE) * doubt / doubt.sum() + EVEN_SHARE / model.pair_count
    return chances
