"""What the returns of several rounds say about each state's actions.

Only arithmetic and square roots are used here: exp and log differ between processors in their last bits.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mctui.engine.kernel.layout import Records
from mctui.engine.space import Floats, Ints, Mask, Space

# A pair's variance counts so many returns' worth of its state's: a few returns may all be alike by luck.
_BORROWED_RETURNS = 4
# A state's old returns are dropped when new ones contradict them by this many standard errors.
_CONTRADICTION = 3.5
# The leader has the highest Q less so many standard errors, so a few lucky returns do not win.
_CAUTION = 2.0


@dataclass(frozen=True, eq=False)
class Returns:
    """By pair: how many returns, their mean, and their summed squared errors."""

    n: Floats
    mean: Floats
    m2: Floats

    @classmethod
    def of(cls, pairs: Records) -> "Returns":
        return cls(pairs["n"].astype(float), pairs["q"].copy(), pairs["m2"].copy())

    def write_to(self, pairs: Records) -> None:
        pairs["n"], pairs["q"], pairs["m2"] = self.n, self.mean, self.m2

    def since(self, earlier: "Returns") -> "Returns":
        """The returns that have been added to the earlier ones."""
        n = self.n - earlier.n
        shift = _ratio((self.mean - earlier.mean) * self.n, n)
        m2 = self.m2 - earlier.m2 - shift**2 * _ratio(n * earlier.n, self.n)
        # What the subtraction leaves of a large sum may be rounding alone.
        return Returns(n, earlier.mean + shift, np.where(m2 > 1e-10 * self.m2, m2, 0))

    def reduced_to(self, n: Floats) -> "Returns":
        """The same means and spreads, as if from fewer returns."""
        return Returns(n, self.mean, self.m2 * _ratio(np.maximum(n - 1, 0), np.maximum(self.n - 1, 0)))


def pooled(space: Space, old: Returns, new: Returns, precision: float) -> Returns:
    """Old returns together with a round's new ones, which came from a slightly different policy.

    A better policy downstream raises all of a state's Q alike, and leaves the differences between its actions
    valid. So the old means are first moved by the state's common change, and dropped if they still disagree.
    """
    freedom = np.maximum(old.n - 1, 0) + np.maximum(new.n - 1, 0)
    variance = _variance(space, old.m2 + new.m2, freedom) + _resolution(space, new.mean, precision) ** 2
    weight = _ratio(_ratio(old.n * new.n, old.n + new.n), variance + 1e-290)
    change = new.mean - old.mean
    shares = _ratio(weight, space.by_pair(space.by_state(np.add, weight)))
    moved = old.mean + space.by_pair(space.by_state(np.add, shares * change))
    with np.errstate(over="ignore"):
        is_stale = space.by_state(np.maximum, weight * (new.mean - moved) ** 2) > _CONTRADICTION**2
    # A pair without a new return keeps its last word.
    old = old.reduced_to(np.where(space.by_pair(is_stale), np.minimum(old.n, new.n == 0), old.n))
    n = old.n + new.n
    mean = np.where(new.n > 0, new.mean + (moved - new.mean) * _ratio(old.n, n), moved)
    return Returns(n, np.where(n > 0, mean, 0), old.m2 + new.m2)


@dataclass(frozen=True, eq=False)
class Evidence:
    """How each pair stands against its state's leader. Arrays are by pair, unless they say otherwise."""

    space: Space
    returns: Returns
    precision: float  # differences below this share of a state's values mean nothing

    @cached_property
    def is_tried(self) -> Mask:
        return self.returns.n > 0

    @cached_property
    def variance(self) -> Floats:
        """Of one return; 0 where they are all the same."""
        variance = _variance(self.space, self.returns.m2, np.maximum(self.returns.n - 1, 0))
        return np.where(variance > self._resolution**2, variance, 0)

    @cached_property
    def error(self) -> Floats:
        """The standard error of Q."""
        return np.sqrt(_ratio(self.variance, self.returns.n))

    @cached_property
    def leader(self) -> Ints:
        """By state, the pair that is best even when every Q is doubted."""
        space = self.space
        cautious = np.where(self.is_tried, self.returns.mean - _CAUTION * self.error, -np.inf)
        is_top = cautious == space.by_pair(space.by_state(np.maximum, cautious))
        return space.by_state(np.minimum, np.where(is_top, np.arange(space.pair_count), space.pair_count))

    def leaders(self, of_pairs: Floats) -> Floats:
        """For each pair, its leader's figure."""
        return self.space.by_pair(of_pairs[self.leader])

    @cached_property
    def gap(self) -> Floats:
        """How far Q is behind the leader's. It is below 0 for a rival that is ahead but uncertain."""
        gap = self.leaders(self.returns.mean) - self.returns.mean
        return np.where(self.is_tried & (np.abs(gap) > self._resolution), gap, 0)

    @cached_property
    def gap_error(self) -> Floats:
        return np.sqrt(self.error**2 + self.leaders(self.error) ** 2)

    @cached_property
    def z(self) -> Floats:
        """The gap in standard errors. A gap that is certain counts as a million."""
        return _ratio(self.gap, np.maximum(self.gap_error, 1e-6 * np.abs(self.gap)))

    @cached_property
    def is_rival(self) -> Mask:
        is_rival: Mask = np.arange(self.space.pair_count) != self.space.by_pair(self.leader)
        return is_rival

    @cached_property
    def possible_gain(self) -> Floats:
        """By state, what the best rival may be expected to add to the leader's Q, once all is known."""
        # This ratio is near the normal loss function, E max(0, X − z) for a standard normal X.
        fall = 1 + np.maximum(self.z, 0) / 2.2
        cube = fall * fall * fall
        gain = 0.4 * self.gap_error / (cube * cube) + np.maximum(-self.gap, 0)
        return self.space.by_state(np.maximum, gain * self.is_rival)

    def rival_weights(self) -> Floats:
        """How often to take each pair, beside a weight of 1 for the state's arrow.

        A close rival costs little to try, and every try is a return for it, in the middle of an episode that
        is being played anyway. A clear loser gets returns from exploring starts only.
        """
        n, space = self.returns.n, self.space
        # The gap that the state's returns could tell from 0 by two standard errors, were they shared evenly.
        visible = 4 * _ratio(
            self.variance + self.leaders(self.variance), space.by_pair(space.by_state(np.add, n))
        )
        closeness = _ratio(visible, visible + np.maximum(self.gap - self.error, 0) ** 2)
        # A rival that has seldom been tried may be dreadful, so its share grows step by step.
        weights = np.minimum(0.5 * closeness**2, 4 * _ratio(n + 1, self.leaders(n)))
        return np.where(n < 2, np.maximum(weights, 0.1 * ~self.is_tried), weights * (weights > 1e-4))

    def doubt(self) -> Floats:
        """How much one more return of each pair would help to tell it from the leader."""
        closeness = 1 / (1 + self.z**2 / 4)
        own_share = _ratio(self.error**2, self.gap_error**2)
        doubt: Floats = closeness**2 * np.sqrt(self.variance) * own_share * self.is_rival
        return doubt

    @cached_property
    def _resolution(self) -> Floats:
        return _resolution(self.space, self.returns.mean, self.precision)


def _variance(space: Space, m2: Floats, freedom: Floats) -> Floats:
    of_state = _ratio(space.by_state(np.add, m2), space.by_state(np.add, freedom))
    variance: Floats = (m2 + _BORROWED_RETURNS * space.by_pair(of_state)) / (freedom + _BORROWED_RETURNS)
    return variance


def _resolution(space: Space, means: Floats, precision: float) -> Floats:
    sizes: Floats = space.by_pair(space.by_state(np.maximum, np.abs(means)))
    return precision * sizes


def _ratio(above: Floats, below: Floats) -> Floats:
    """0 where there is nothing to divide by."""
    ratio = np.zeros(len(below))
    np.divide(above, below, out=ratio, where=below != 0)
    return ratio
