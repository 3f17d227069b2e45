"""Monte Carlo estimation step by step, in fractions, either correctly or with named mistakes."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from mctui.engine.method import Method
from mctui.engine.model import Ints
from mctui.episodes.recorded import NamedStep
from mctui.homework.keys import Key
from mctui.homework.working.numbers import EXACT_STEPS, Number, as_fraction

Episodes = Sequence[Sequence[NamedStep]]

UNNAMED_END = ""  # stands for a last state that the episodes do not name


class MonteCarloRow(NamedTuple):
    """What the backward pass does at one step."""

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


class _RunningValue:
    def __init__(self, value: Number) -> None:
        self.value, self.total = value, 0
        self.n = self.sign = self.sign_changes = 0


def working(
    episodes: Episodes,
    method: Method,
    by_state: bool,
    mistakes: Collection[str] = (),
    last_states: Sequence[str | None] = (),
    *,
    only: str | None = None,
    exact: bool = True,
    counted: Ints | None = None,
) -> Iterator[MonteCarloRow]:
    """A row for each step, each episode from its last step to its first. With `only`, that state's rows."""
    is_exact = exact and sum(map(len, episodes)) <= EXACT_STEPS
    number: Callable[[float], Number] = as_fraction if is_exact else float
    table = _MonteCarloTable(method, frozenset(mistakes), number, only)
    rewards = [[number(step[2]) for step in steps] for steps in episodes]
    after = _returns_that_follow(rewards, table.gamma) if "return-runs-on" in mistakes else None
    carried = 0
    for at, steps in enumerate(episodes):
        keys = [(state, None if by_state else action) for state, action, _ in steps]
        if "keyed-by-next-state" in mistakes:
            led_to = [*(state for state, _ in keys[1:]), last_states[at] or UNNAMED_END]
            keys = [(state, action) for state, (_, action) in zip(led_to, keys, strict=True)]
        start = after[at] if after else carried
        for length in range(1, len(steps)) if "update-in-loop" in mistakes else ():
            table.learn(at + 1, keys[:length], rewards[at][:length], start)
        rows, last_return = table.learn(
            at + 1, keys, rewards[at], start, None if counted is None else counted[at]
        )
        carried = last_return if "return-not-reset" in mistakes else 0
        yield from rows


class _MonteCarloTable:
    """The values learned so far, and how an episode updates them."""

    def __init__(
        self, method: Method, mistakes: frozenset[str], number: Callable[[float], Number], only: str | None
    ) -> None:
        self._method, self._mistakes, self._only = method, mistakes, only
        self.gamma, self._one = number(1.0 if "no-discount" in mistakes else method.gamma), number(1.0)
        self._initial = number(method.initial_q or 0.0)
        self._constant = None if isinstance(method.step_size, str) else number(method.step_size)
        self._is_forward = bool(mistakes & {"forward-order", "past-rewards"})
        self._entries: dict[Key, _RunningValue] = {}
        self._state_n: Counter[str] = Counter()

    def learn(
        self, episode: int, keys: list[Key], rewards: list[Number], start: Number, limit: int | None = None
    ) -> tuple[list[MonteCarloRow], Number]:
        """Learns one episode, and returns its rows and last G. Only the first `limit` steps count."""
        returns = _returns(rewards, self.gamma, start)
        used = _returns_used(returns, rewards, self.gamma, self._mistakes) if self._mistakes else returns
        steps = [t for t, key in enumerate(keys) if self._only is None or key[0] == self._only]
        last_return = used[len(keys) - 1] if "past-rewards" in self._mistakes else returns[0]
        if not steps:
            return [], last_return
        first = _first_visits(keys, steps)
        counted = _counted(keys, steps, first, self._method.visits, self._mistakes)
        rows = []
        for t in steps if self._is_forward else reversed(steps):
            key = keys[t]
            entry = self._entries.get(key) or self._entries.setdefault(key, _RunningValue(self._initial))
            before, counts = entry.value, t in counted and (limit is None or t < limit)
            rate = self._update(entry, key[0], used[t]) if counts else 0 * self._one
            visit = (episode, t, key, rewards[t], returns[t + 1], used[t], counts, first[key])
            rows.append(MonteCarloRow(*visit, entry.n, before, rate, entry.value))
        return rows, last_return

    def _update(self, entry: _RunningValue, state: str, g: Number) -> Number:
        """Moves the entry toward the return `g`, and returns the step size used."""
        mistakes, error = self._mistakes, g - entry.value
        entry.n += 1
        entry.total += g
        n = entry.n
        if "count-by-state" in mistakes:
            n = self._state_n[state] = self._state_n[state] + 1
        is_adaptive = self._method.step_size == "adaptive"
        rate = self._constant or self._one / (1 + entry.sign_changes if is_adaptive else n)
        if is_adaptive and entry.n > 1 and error != 0:
            sign = 1 if error > 0 else -1
            entry.sign_changes += sign == -entry.sign
            entry.sign = sign
        if "sum-not-mean" in mistakes:
            entry.value = entry.total
        elif "count-from-one" in mistakes:
            entry.value = entry.total / (entry.n + 1)
        else:
            entry.value = g if rate == 1 or "latest-return" in mistakes else entry.value + rate * error
        return rate


def values_of(rows: Iterator[MonteCarloRow]) -> dict[Key, Number]:
    """The final value of each key. A key that never counted keeps its initial value."""
    return {row.key: row.value for row in rows}


def _returns(rewards: list[Number], gamma: Number, after: Number = 0) -> list[Number]:
    """The return of each step, followed by `after`."""
    returns = [after]
    for reward in reversed(rewards):
        returns.append(reward + gamma * returns[-1])
    return returns[::-1]


def _returns_that_follow(rewards: list[list[Number]], gamma: Number) -> list[Number]:
    """For each episode, the return of all the later ones, as if they were one."""
    following = [0]
    for its in rewards[:0:-1]:
        following.append(_returns(its, gamma, following[-1])[0])
    return following[::-1]


def _returns_used(
    returns: list[Number], rewards: list[Number], gamma: Number, mistakes: Collection[str]
) -> list[Number]:
    """What the mistakes use in place of each step's return."""
    start, from_start = returns[-1], "discount-from-start" in mistakes
    if "discount-once" in mistakes:
        rewards, gamma = [gamma * reward for reward in rewards], 1
        returns = _returns(rewards, gamma, start)
    if "past-rewards" in mistakes and from_start:  # G += γᵗ × reward
        returns = [*accumulate((gamma**t * it for t, it in enumerate(rewards)), initial=start), 0][1:]
    elif "past-rewards" in mistakes:  # the backward pass, run forward
        returns = [*_returns(rewards[::-1], gamma, start)[-2::-1], 0]
    else:
        if "reward-only" in mistakes:
            returns = [*rewards, 0]
        elif "episode-return" in mistakes:
            returns = [*[returns[0]] * len(rewards), 0]
        returns = [gamma**t * g for t, g in enumerate(returns)] if from_start else returns
    if "first-reward-discounted" in mistakes:
        returns = [gamma * g for g in returns]
    return returns[1:] if "reward-shift" in mistakes else returns


def _first_visits(keys: Sequence[Any], steps: Sequence[int]) -> dict[Any, int]:
    return {keys[t]: t for t in reversed(steps)}


def _counted(
    keys: list[Key], steps: list[int], first: dict[Key, int], visits: str, mistakes: frozenset[str]
) -> Collection[int]:
    if "start-only" in mistakes or (visits == "start" and not mistakes & {"every-visit", "last-visit"}):
        return {0}
    by_state = "visit-by-state" in mistakes
    tested = [state for state, _ in keys] if by_state else keys
    if "last-visit" in mistakes:
        return set(_first_visits(tested, steps[::-1]).values())
    if "every-visit" in mistakes or (visits == "every" and not by_state and "first-visit" not in mistakes):
        return range(len(keys))
    return set((_first_visits(tested, steps) if by_state else first).values())
