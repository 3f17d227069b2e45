"""A model as the solver sees it: expected rewards, and the discount as one more way to end."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from mctui.engine.model import END, Floats, Ints, Mask, Model

# Sums that differ by less than this share of their terms differ by rounding alone.
ROUNDING = 1e-14
# Values are held at this size while solving, so that their differences stay numbers.
OVERFLOW = 1e280
STOP = -1
SMALLEST = 1e-290  # floats lose digits not far below this
_FAINT = 1e-6


@dataclass(frozen=True, eq=False, repr=False)
class Process:
    """States own pairs, and pairs own moves to other states. A chain is a process with one pair a state.

    The chance of staying put is never stored: taking it from 1 would lose a rare way out to rounding.
    """

    state_count: int
    owner: Ints  # by pair, ascending
    reward: Floats
    ending: Floats
    pair: Ints  # by move, ascending
    target: Ints
    chance: Floats
    is_relative: bool = False  # solve each value to its own last digits, however small it is

    @cached_property
    def first_pair(self) -> Ints:
        return np.searchsorted(self.owner, np.arange(self.state_count))

    @cached_property
    def source(self) -> Ints:
        return self.owner[self.pair]

    @cached_property
    def leaving(self) -> Floats:
        """Each pair's chance of ending or moving."""
        return self.ending + self.summed(self.chance)

    @cached_property
    def unit(self) -> float:
        """The size of value below which only absolute errors matter."""
        return SMALLEST if self.is_relative else min(1.0, float(np.abs(self.reward).max()))

    def has_faint(self, values: Floats) -> bool:
        """Whether some value is so small beside the rewards that it needs relative precision."""
        return bool(((values != 0) & (np.abs(values) < _FAINT * self.unit)).any())

    def summed(self, of_moves: Floats) -> Floats:
        return np.bincount(self.pair, of_moves, len(self.owner)).astype(float, copy=False)

    def highest(self, of_pairs: Floats) -> Floats:
        return np.maximum.reduceat(of_pairs, self.first_pair)

    def argmax(self, of_pairs: Floats) -> Ints:
        """Each state's first pair with the highest value."""
        tops = np.flatnonzero(of_pairs >= self.highest(of_pairs)[self.owner])
        return tops[np.searchsorted(tops, self.first_pair)]

    def pairs_with(self, moves: Mask) -> Mask:
        return marked(self.pair[moves], len(self.owner))

    def states_with(self, pairs: Mask) -> Mask:
        return marked(self.owner[pairs], self.state_count)

    def within(self, states: Mask) -> Mask:
        """The pairs of these states that lead to no others."""
        return states[self.owner] & ~self.pairs_with(~states[self.target])

    def advantage(self, values: Floats) -> Floats:
        """Q less V for each pair, from differences, which stay accurate beside huge values."""
        rises = values[self.target]
        rises -= values[self.source]
        rises *= self.chance
        return self.reward + self.summed(rises) - self.ending * values[self.owner]

    def rounding(self, values: Floats) -> Floats:
        """How far rounding alone may move each pair's advantage, given the values or their terms' sizes."""
        sizes = np.abs(values) + self.unit
        onward = self.summed(self.chance * sizes[self.target])
        return ROUNDING * (np.abs(self.reward) + onward + self.leaving * sizes[self.owner])

    def under(self, policy: Floats) -> "Process":
        """The chain that follows from each pair's chance."""
        count, chance = self.state_count, self.chance * policy[self.pair]
        taken = chance.nonzero()
        reward = _net(self.owner, policy * self.reward, count)
        ending = np.bincount(self.owner, policy * self.ending, count).astype(float, copy=False)
        moves = self.source[taken], self.target[taken], chance[taken]
        return Process(count, np.arange(count, dtype=np.int32), reward, ending, *moves, self.is_relative)

    def choosing(self, choice: Ints) -> "Process":
        """The chain in which each state takes its one given pair."""
        return self.restricted(marked(choice, len(self.owner)))[0]

    def restricted(self, pairs: Mask, stops: Mask | None = None) -> tuple["Process", Ints]:
        """Only the given pairs, and each one's old number.

        States in `stops`, and those left without a pair, gain one that ends for nothing: its number is STOP.
        """
        bare = ~self.states_with(pairs)
        stopping = np.flatnonzero(bare if stops is None else bare | stops)
        kept = np.flatnonzero(pairs)
        places = np.searchsorted(self.owner[kept], stopping)
        origin = np.insert(kept, places, STOP)
        real = origin != STOP
        renumbered = np.zeros(len(self.owner), np.int32)
        renumbered[kept] = np.flatnonzero(real)
        moves = np.flatnonzero(pairs[self.pair])
        return Process(
            self.state_count,
            np.insert(self.owner[kept], places, stopping),
            np.where(real, self.reward[origin], 0.0),
            np.where(real, self.ending[origin], 1.0),
            renumbered[self.pair[moves]],
            self.target[moves],
            self.chance[moves],
            self.is_relative,
        ), origin

    def exploring(self, uniform: Floats, epsilon: float) -> "Process":
        """The process whose best policy is the best ε-soft one. The old states and pairs keep their numbers.

        Each state gains a twin that moves at random, and each pair turns to that twin with chance epsilon.
        """
        count, pairs, wander = self.state_count, np.arange(len(self.owner)), self.under(uniform)
        stays = np.bincount(self.owner, uniform * np.maximum(1 - self.leaving, 0), count)
        back = np.flatnonzero(stays > ROUNDING)
        rewards = np.append((1 - epsilon) * self.reward, epsilon * wander.reward[self.owner])
        pair = np.concatenate([self.pair, pairs, len(pairs) + wander.pair, len(pairs) + back])
        target = np.concatenate([self.target, count + self.owner, wander.target, back])
        turns = np.full(len(pairs), epsilon)
        chance = np.concatenate([(1 - epsilon) * self.chance, turns, wander.chance, stays[back]])
        order = np.argsort(pair, kind="stable")
        return Process(
            2 * count,
            np.append(self.owner, count + wander.owner),
            np.append(_net(np.tile(pairs, 2), rewards, len(pairs)), np.zeros(count)),
            np.append((1 - epsilon) * self.ending, wander.ending),
            pair[order].astype(np.int32),
            target[order].astype(np.int32),
            chance[order],
        )


def marked(indices: Ints, count: int) -> Mask:
    mask = np.zeros(count, bool)
    mask[indices] = True
    return mask


def _net(groups: Ints, amounts: Floats, count: int) -> Floats:
    """Sums by group. Amounts that cancel give exactly 0, or a fair circle would seem to pay."""
    sums = np.bincount(groups, amounts, count).astype(float, copy=False)
    sums[np.abs(sums) <= ROUNDING * np.bincount(groups, np.abs(amounts), count)] = 0
    return sums


_latest: WeakKeyDictionary[Model, tuple[float, Process]] = WeakKeyDictionary()


def process_of(model: Model, gamma: float) -> Process:
    """A model's process, which is kept for the next call with the same gamma."""
    known = _latest.get(model)
    if known is None or known[0] != gamma:
        known = _latest[model] = gamma, _discounted(model, gamma)
    return known[1]


def _discounted(model: Model, gamma: float) -> Process:
    pair, count = model.outcome_pair, model.pair_count
    chance, target = model.chance[: len(pair)], model.next_state[: len(pair)]
    ends = target == END
    ending = (1 - gamma) + gamma * np.bincount(pair[ends], chance[ends], count).astype(float)
    reward = _net(pair, chance * model.reward[: len(pair)], count)
    moves = ~ends & (target != model.pair_state[pair]) & (gamma > 0)
    return Process(
        model.state_count, model.pair_state, reward, ending, pair[moves], target[moves], gamma * chance[moves]
    )
