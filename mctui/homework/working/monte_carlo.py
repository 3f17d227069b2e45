"""Monte Carlo estimation step by step, in fractions, either correctly or with named mistakes.

Returns and first visits are found for all steps at once, so that many mistakes can be tried on a long log.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mctui.engine.method import Method
from mctui.engine.space import Ints, Mask
from mctui.episodes.recorded import NamedStep, Recorded
from mctui.homework.keys import Key
from mctui.homework.working.numbers import EXACT_STEPS, Number, as_fraction
from mctui.homework.working.running_value import RunningValue

Episodes = Sequence[Sequence[NamedStep]]
Numbers = NDArray[Any]  # of Fractions or of floats

UNNAMED_END = ""  # stands for a last state that the episodes do not name


class MonteCarloRow(NamedTuple):
    """What happens at one step."""

    episode: int  # from 1
    t: int
    key: Key
    reward: Number
    later: Number  # the next step's return
    g: Number
    counts: bool
    first_t: int  # of the first visit to the key in this episode
    n: int
    before: Number
    rate: Number
    value: Number


class _Passes(NamedTuple):
    """The steps of every pass, one after another. Each episode is one pass, except under update-in-loop."""

    step: Ints  # an index into the recorded steps
    t: Ints
    episode: Ints
    number: Ints  # of the pass
    is_last: Mask  # in its pass
    is_whole: Mask  # the pass is over the finished episode


class MonteCarloWorking:
    def __init__(self, recorded: Recorded, initial: Mapping[Key, float], exact: bool = True) -> None:
        self._recorded, self._initial = recorded, initial
        is_exact = exact and len(recorded) <= EXACT_STEPS
        self._number: Callable[[float], Number] = as_fraction if is_exact else float
        self._rewards = (
            np.array(list(map(as_fraction, recorded.reward.tolist()))) if is_exact else recorded.reward
        )
        self._states = [*recorded.states, *recorded.final_states, UNNAMED_END]
        self._width = max(len(recorded.actions), 1)
        # Most mistakes leave these as they are.
        self._passes, self._visits = cache(self._find_passes), cache(self._find_visits)
        self._plain_returns = cache(self._find_plain_returns)

    def rows(self, method: Method, by_state: bool, mistakes: Collection[str] = ()) -> Iterator[MonteCarloRow]:
        """A row for each step, in the order of the updates."""
        looped, keyed = "update-in-loop" in mistakes, "keyed-by-next-state" in mistakes
        passes, order = self._passes(looped), self._order(method, mistakes)
        g, later = self._returns(method, mistakes)
        columns = (
            *(passes.episode + 1, passes.t, self._keys(by_state, keyed)[passes.step]),
            *(self._rewards[passes.step], later, g, self._counts(method, by_state, mistakes)),
            *(self._visits(looped, keyed, by_state, False), passes.is_whole),
        )
        table = self._table(method, by_state, mistakes)
        for episode, t, code, reward, later, g, counts, first_t, is_whole in zip(
            *(column[order].tolist() for column in columns), strict=True
        ):
            key, entry = table.entry(code)
            before, rate = entry.value, table.update(code, g) if counts else 0
            if is_whole:
                yield MonteCarloRow(
                    episode, t, key, reward, later, g, counts, first_t, entry.n, before, rate, entry.value
                )

    def values(
        self, method: Method, by_state: bool, mistakes: Collection[str] = (), only: str | None = None
    ) -> dict[Key, Number]:
        """The final value of each key that was updated. With `only`, of the keys of that state."""
        passes, order = self._passes("update-in-loop" in mistakes), self._order(method, mistakes)
        keys = self._keys(by_state, "keyed-by-next-state" in mistakes)[passes.step]
        counts = self._counts(method, by_state, mistakes)
        if only is not None:
            counts = counts & (keys // self._width == self._states.index(only))
        order, table = order[counts[order]], self._table(method, by_state, mistakes)
        for code, g in zip(
            keys[order].tolist(), self._returns(method, mistakes)[0][order].tolist(), strict=True
        ):
            table.update(code, g)
        return {key: entry.value for key, entry in table.entries.values()}

    def _table(self, method: Method, by_state: bool, mistakes: Collection[str]) -> "_MonteCarloTable":
        def begin(code: int) -> tuple[Key, RunningValue]:
            state, action = divmod(code, self._width)
            key = (
                self._states[state],
                None if by_state or not self._recorded.actions else self._recorded.actions[action],
            )
            return key, RunningValue(self._number(self._initial.get(key, method.initial_q or 0.0)))

        return _MonteCarloTable(begin, method, frozenset(mistakes), self._number)

    def _find_passes(self, looped: bool) -> _Passes:
        ends = self._recorded.ends
        begins = np.append(0, ends[:-1])
        stops = np.arange(1, ends[-1] + 1) if looped else ends
        episode = np.searchsorted(ends, stops)
        lengths = stops - begins[episode]
        number = np.repeat(np.arange(len(stops)), lengths)
        t = np.arange(len(number)) - (np.cumsum(lengths) - lengths)[number]
        is_last, is_whole = t == lengths[number] - 1, (stops == ends[episode])[number]
        return _Passes(begins[episode][number] + t, t, episode[number], number, is_last, is_whole)

    def _order(self, method: Method, mistakes: Collection[str]) -> Ints:
        passes = self._passes("update-in-loop" in mistakes)
        places = np.arange(len(passes.t))
        is_forward = "forward-order" in mistakes or (
            method.order == "forward" and "backward-order" not in mistakes
        )
        if is_forward or "past-rewards" in mistakes:
            return places
        backward: Ints = np.flatnonzero(passes.is_last)[passes.number] - passes.t
        return backward

    def _keys(self, by_state: bool, keyed_by_next: bool) -> Ints:
        """For each recorded step, its state × the number of actions + its action."""
        recorded, state = self._recorded, self._recorded.state.astype(np.int64)
        if keyed_by_next:
            state = np.roll(state, -1)
            state[recorded.ends - 1] = recorded.next_state[recorded.ends - 1] % len(self._states)
        return state * self._width + (0 if by_state else recorded.action)

    def _find_visits(self, looped: bool, keyed_by_next: bool, by_state: bool, last: bool) -> Ints:
        """For each step, the t of the first or last visit to its key in its pass."""
        passes, direction = self._passes(looped), -1 if last else 1
        keys = self._keys(by_state, keyed_by_next)[passes.step]
        joint = passes.number * (len(self._states) * self._width) + keys
        _, firsts, groups = np.unique(joint[::direction], return_index=True, return_inverse=True)
        visits: Ints = passes.t[::direction][firsts[groups]]
        return visits[::direction]

    def _counts(self, method: Method, by_state: bool, mistakes: Collection[str]) -> Mask:
        looped, keyed = "update-in-loop" in mistakes, "keyed-by-next-state" in mistakes
        passes, tests_state = self._passes(looped), "visit-by-state" in mistakes
        rules = (
            name for name in ("start-only", "last-visit", "every-visit", "first-visit") if name in mistakes
        )
        rule = next(rules, "first" if tests_state and method.visits == "every" else method.visits).split("-")[
            0
        ]
        counts: Mask = np.ones(len(passes.t), bool) if rule == "every" else passes.t == 0
        if rule in ("first", "last"):
            counts = passes.t == self._visits(looped, keyed, by_state or tests_state, rule == "last")
        if self._recorded.counted is not None:
            counts &= (passes.t < self._recorded.counted[passes.episode]) | ~passes.is_whole
        return counts

    def _find_plain_returns(self, looped: bool, gamma: Number) -> Numbers:
        passes = self._passes(looped)
        return _discounted_sums(self._rewards[passes.step][::-1], gamma, passes.is_last[::-1])[::-1]

    def _returns(self, method: Method, mistakes: Collection[str]) -> tuple[Numbers, Numbers]:
        """What is used as each step's return, and the return of the step after it."""
        looped, from_start = "update-in-loop" in mistakes, "discount-from-start" in mistakes
        passes, gamma = self._passes(looped), self._number(1.0 if "no-discount" in mistakes else method.gamma)
        rewards, g = self._rewards[passes.step], self._plain_returns(looped, gamma)
        later = np.where(passes.is_last, 0, np.roll(g, -1))

        def powers(exponents: Ints) -> Numbers:
            return np.power(np.array(gamma, rewards.dtype), exponents.astype(rewards.dtype))

        # With some mistakes G does not begin at 0. `share` is how much of that beginning is in each G.
        lasts = np.flatnonzero(passes.is_last)
        carries = "return-runs-on" in mistakes or "return-not-reset" in mistakes
        share = powers(passes.t[lasts][passes.number] + 1 - passes.t) if carries else 0 * rewards
        handed_on = (g, share, passes.t == 0)  # the G with which a pass ends
        if "discount-once" in mistakes:
            rewards, gamma, share = gamma * rewards, self._number(1.0), 0 * rewards + 1
            g = gamma * self._number(method.gamma) * self._plain_returns(looped, gamma)
        if "past-rewards" in mistakes:
            # Either G += γᵗ × reward, or the backward pass run forward.
            terms, fade = (powers(passes.t) * rewards, 1) if from_start else (rewards, gamma)
            g, share = _discounted_sums(terms, fade, passes.t == 0), powers((passes.t + 1) * (not from_start))
            handed_on = (g, share, passes.is_last) if "return-not-reset" in mistakes else handed_on
        start = 0 * rewards
        if carries:
            sums, shares, at = handed_on
            start = _carried(
                sums[at & passes.is_whole], shares[at & passes.is_whole], "return-runs-on" in mistakes
            )
            start = start[passes.episode]
            g = g + share * start

        if "reward-only" in mistakes:
            g = rewards
        elif "episode-return" in mistakes:
            g = g[passes.t == 0][passes.number]
        if from_start and "past-rewards" not in mistakes:
            g = powers(passes.t) * g
        if "first-reward-discounted" in mistakes:
            g = gamma * g
        return np.where(passes.is_last, start, np.roll(g, -1)) if "reward-shift" in mistakes else g, later


class _MonteCarloTable:
    """The values learned so far, by the number of their key."""

    def __init__(
        self,
        begin: Callable[[int], tuple[Key, RunningValue]],
        method: Method,
        mistakes: frozenset[str],
        number: Callable[[float], Number],
    ) -> None:
        self.entries: dict[int, tuple[Key, RunningValue]] = {}
        self._begin, self._mistakes, self._one = begin, mistakes, number(1.0)
        self._rule = method.step_size if isinstance(method.step_size, str) else number(method.step_size)
        self._state_n: Counter[str] = Counter()

    def entry(self, code: int) -> tuple[Key, RunningValue]:
        return self.entries.get(code) or self.entries.setdefault(code, self._begin(code))

    def update(self, code: int, g: Number) -> Number:
        """Moves the entry toward the return `g`, and returns the step size used."""
        (state, _), entry = self.entry(code)
        mistakes, error = self._mistakes, g - entry.value
        rate = entry.visit(error, self._rule, self._one)
        entry.total += g
        if "count-by-state" in mistakes and self._rule == "mean":
            self._state_n[state] += 1
            rate = self._one / self._state_n[state]
        if "sum-not-mean" in mistakes:
            entry.value = entry.total
        elif "count-from-one" in mistakes:
            entry.value = entry.total / (entry.n + 1)
        else:
            entry.value = g if rate == 1 or "latest-return" in mistakes else entry.value + rate * error
        return rate


def working(
    episodes: Episodes, method: Method, by_state: bool, mistakes: Collection[str] = ()
) -> Iterator[MonteCarloRow]:
    """The rows for episodes that are lists of steps."""
    recorded = Recorded.of(episodes, [False] * len(episodes))
    return MonteCarloWorking(recorded, {}).rows(method, by_state, mistakes)


def values_of(rows: Iterator[MonteCarloRow]) -> dict[Key, Number]:
    """The final value of each key. A key that never counted keeps its initial value."""
    return {row.key: row.value for row in rows}


def _discounted_sums(rewards: Numbers, gamma: Number, restarts: Mask) -> Numbers:
    """G ← reward + γ G along the array, with G set back to 0 before each restart."""
    g, sums = 0, []
    for reward, restart in zip(rewards.tolist(), restarts.tolist(), strict=True):
        sums.append(g := reward if restart else reward + gamma * g)
    return np.array(sums, rewards.dtype)


def _carried(sums: Numbers, shares: Numbers, from_later: bool) -> Numbers:
    """By episode, the G that it takes over from the one before it, or from the one after it."""
    direction, starts = -1 if from_later else 1, [0 * sums[0]]
    for own, share in zip(sums[::direction].tolist(), shares[::direction].tolist(), strict=True):
        starts.append(own + share * starts[-1])
    return np.array(starts[:-1], sums.dtype)[::direction]
