"""Focused starts: begin most episodes where the best action is still in doubt."""

import numpy as np

from mctui.engine.greedy import greedy_pairs
from mctui.engine.kernel.layout import Memory, Records
from mctui.engine.runtime.alias_tables import alias_slots
from mctui.engine.space import Floats, Space

EVEN_SHARE = 0.1
# Until the least tried pair has about so many returns, values are still moving and most starts stay even.
WARM_UP_RETURNS = 300
# Each pair borrows so many returns' worth of the usual spread: a rare prize may not have come up yet.
BORROWED_RETURNS = 30


class FocusedStarts:
    def __init__(self, space: Space, memory: Memory) -> None:
        self._space, self._memory = space, memory
        self.chances = np.zeros(0)  # by pair; empty until starts are first focused
        self.due = 0  # the episode count at which they are worked out again

    def grow(self, space: Space, memory: Memory) -> None:
        """New states become starts at the next refresh."""
        self._space, self._memory = space, memory

    def refresh(self, episodes: int) -> int:
        """Gives the next due count. It depends on the episodes alone, so batches cannot change a run."""
        if episodes >= self.due:
            due = episodes + max(50 * self._space.pair_count, episodes // 25)
            self.set(start_chances(self._space, self._memory.pairs), due)
        return self.due

    def set(self, chances: Floats, due: int) -> None:
        self.chances, self.due = chances, due
        if len(chances):
            self._memory.focus[: len(chances)] = alias_slots(chances, np.array([0, len(chances)]))


def start_chances(space: Space, pairs: Records) -> Floats:
    """Each pair's chance of being the start, from nothing but the returns seen."""
    doubt, fewest = _doubt(space, pairs), int(pairs["n"].min())
    even = EVEN_SHARE + (1 - EVEN_SHARE) * WARM_UP_RETURNS**4 / (WARM_UP_RETURNS**4 + fewest**4)
    if not doubt.any():
        doubt += 1
    chances: Floats = (1 - even) * doubt / doubt.sum() + even / space.pair_count
    return chances


def _doubt(space: Space, pairs: Records) -> Floats:
    """Each action's contest with its state's leader, by how close it is, shared by who is less certain."""
    n = pairs["n"]
    q = np.where(n > 0, pairs["q"], -np.inf)
    numbers = np.arange(space.pair_count)
    leaders = space.by_state(np.maximum, np.where(greedy_pairs(space, q, tie=0), numbers, 0))
    leader = space.by_pair(leaders)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        usual_variance = np.mean(pairs["m2"] / np.maximum(n - 1, 1))
        squared_error = (pairs["m2"] + BORROWED_RETURNS * usual_variance) / (n * (n - 1.0))
        gap_variance = squared_error + squared_error[leader]
        closeness = np.nan_to_num(np.exp(-((q - q[leader]) ** 2) / gap_variance / 4))
        own_share = np.nan_to_num(squared_error / gap_variance, nan=0.5)
    closeness[(n < 2) | (n[leader] < 2)] = 1
    closeness[leaders] = 0
    doubt: Floats = closeness * own_share
    doubt[leaders] = space.by_state(np.maximum, closeness - doubt)
    # Rounding hides the last bits of exp, which differ between processors.
    return doubt.round(6)
