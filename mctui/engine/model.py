"""The one sparse table that every kind of world compiles to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mctui.engine.rounding import noise_floor
from mctui.engine.space import Floats, Ints, Mask, Space

__all__ = ["END", "Floats", "Ints", "Mask", "Model"]

END = -1


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model(Space):
    """A space with its dynamics: each pair has a row of outcomes. The start is one more row, after the last.

    Every row has an outcome, and a row's chances are above 0 and sum to 1.
    """

    labels: list[str]  # the distinct outcome labels; the first is ""
    first_outcome: Ints  # by pair, then the start's, and one past the last
    chance: Floats
    next_state: Ints  # or END
    reward: Floats
    noise: Floats  # the standard deviation of Gaussian noise on the reward
    label: Ints

    @cached_property
    def outcome_pair(self) -> Ints:
        """The pair of each outcome, without the start's outcomes."""
        return np.repeat(np.arange(self.pair_count, dtype=np.int32), np.diff(self.first_outcome[:-1]))

    @cached_property
    def noise_floor(self) -> float:
        return noise_floor(self.reward)

    @property
    def start_outcomes(self) -> slice:
        return self.outcomes_of(self.pair_count)

    def outcomes_of(self, pair: int) -> slice:
        return slice(int(self.first_outcome[pair]), int(self.first_outcome[pair + 1]))
