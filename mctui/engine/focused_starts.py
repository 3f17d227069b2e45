"""Focused starts: begin most episodes where the best action is still in doubt."""

import numpy as np

from mctui.engine.greedy import greedy_pairs
from mctui.engine.kernel.loop import Records
from mctui.engine.model import Floats, Model

EVEN_SHARE = 0.1
# Until the least tried pair has about so many returns, values are still moving and most starts stay even.
WARM_UP_RETURNS = 300
# Each pair borrows so many returns' worth of the usual spread: a rare prize may not have come up yet.
BORROWED_RETURNS = 30


def next_refocus(model: Model, episodes: int) -> int:
    """When to reweight again. It depends on the episode count alone, so batches cannot change a run."""
    return episodes + max(50 * model.pair_count, episodes // 25)


def start_chances(model: Model, pairs: Records) -> Floats:
    """Each pair's chance of being the start, from nothing but the returns seen."""
    doubt, fewest = _doubt(model, pairs), int(pairs["n"].min())
    even = EVEN_SHARE + (1 - EVEN_SHARE) * WARM_UP_RETURNS**4 / (WARM_UP_RETURNS**4 + fewest**4)
    if not doubt.any():
        doubt += 1
    chances: Floats = (1 - even) * doubt / doubt.sum() + even / model.pair_count
    return chances


def _doubt(model: Model, pairs: Records) -> Floats:
    """Each action's contest with its state's leader, by how close it is, shared by who is less certain."""
    n = pairs["n"]
    q = np.where(n > 0, pairs["q"], -np.inf)
    numbers = np.arange(model.pair_count)
    leaders = model.by_state(np.maximum, np.where(greedy_pairs(model, q, tie=0), numbers, 0))
    leader = model.by_pair(leaders)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        usual_variance = np.mean(pairs["m2"] / np.maximum(n - 1, 1))
        squared_error = (pairs["m2"] + BORROWED_RETURNS * usual_variance) / (n * (n - 1.0))
        gap_variance = squared_error + squared_error[leader]
        closeness = np.nan_to_num(np.exp(-((q - q[leader]) ** 2) / gap_variance / 4))
        own_share = np.nan_to_num(squared_error / gap_variance, nan=0.5)
    closeness[(n < 2) | (n[leader] < 2)] = 1
    closeness[leaders] = 0
    doubt: Floats = closeness * own_share
    doubt[leaders] = model.by_state(np.maximum, closeness - doubt)
    # Rounding hides the last bits of exp, which differ between processors.
    return doubt.round(6)
