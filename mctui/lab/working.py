"""Monte Carlo estimation as on paper, in fractions: rightly, or with one of the usual mistakes.

This is the only implementation beside the kernel, and is tested against it.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from mctui.engine.method import Method
from mctui.engine.recorded import NamedStep
from mctui.files.answers import Key
from mctui.notation import brief

Number = Any  # a Fraction, or a float where the episodes are too long for fractions
Episodes = Sequence[Sequence[NamedStep]]

# Each step adds digits to a discounted return's fraction.
EXACT_STEPS = 500
_LONGEST_DENOMINATOR = 10_000
_MOST_DECIMALS = 8


class Row(NamedTuple):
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


class _Tally:
    def __init__(self, value: Number) -> None:
        self.value, self.total = value, 0
        self.n = self.sign = self.sign_changes = 0


@lru_cache(1024)
def as_fraction(value: float) -> Fraction:
    """The number that was typed: 1/10 for 0.1, and 1/3 for the float nearest to it."""
    simple = Fraction(value).limit_denominator(_LONGEST_DENOMINATOR)
    return simple if float(simple) == value and abs(value) < 1e6 else Fraction(repr(value))


def working(episodes: Episodes, method: Method, by_state: bool, mistake: str = "") -> Iterator[Row]:
    """A row for each step, each episode from its last step to its first."""
    number: Callable[[float], Number] = as_fraction if sum(map(len, episodes)) <= EXACT_STEPS else float
    gamma, one = number(1.0 if mistake == "no-discount" else method.gamma), number(1.0)
    initial = number(method.initial_q or 0.0)
    constant = None if isinstance(method.step_size, str) else number(method.step_size)
    tallies: dict[Key, _Tally] = {}
    state_n: Counter[str] = Counter()
    carried = 0
    for episode, steps in enumerate(episodes, 1):
        if not steps:  # left out by a search, which keeps the others' numbers
            continue
        keys = [(state, None if by_state else action) for state, action, _ in steps]
        rewards = [number(step[2]) for step in steps]
        returns = _returns(rewards, gamma, carried)
        carried = returns[0] if mistake == "return-not-reset" else 0
        used = _returns_used(returns, rewards, gamma, mistake)
        counted = _counted(keys, method.visits, mistake)
        first = _first_visits(keys)
        rows = []
        for t in range(len(steps))[:: 1 if mistake == "forward-order" else -1]:
            tally = tallies.get(keys[t]) or tallies.setdefault(keys[t], _Tally(initial))
            before, rate = tally.value, 0 * one
            if t in counted:
                tally.n += 1
                state_n[keys[t][0]] += 1
                n = state_n[keys[t][0]] if mistake == "count-by-state" else tally.n
                rate = constant or one / (1 + tally.sign_changes if method.step_size == "adaptive" else n)
                _update(tally, used[t], rate, mistake)
            visit = (episode, t, keys[t], rewards[t], returns[t + 1], used[t], t in counted, first[keys[t]])
            rows.append(Row(*visit, tally.n, before, rate, tally.value))
        yield from rows


def values_of(rows: Iterator[Row]) -> dict[Key, Number]:
    """Where the working ends. A key that never counted keeps its initial value."""
    return {row.key: row.value for row in rows}


def _returns(rewards: list[Number], gamma: Number, after: Number = 0) -> list[Number]:
    """With the 0 that follows the last step's."""
    returns = [after]
    for reward in reversed(rewards):
        returns.append(reward + gamma * returns[-1])
    return returns[::-1]


def _returns_used(returns: list[Number], rewards: list[Number], gamma: Number, mistake: str) -> list[Number]:
    match mistake:
        case "discount-from-start":
            return [gamma**t * g for t, g in enumerate(returns)]
        case "first-reward-discounted":
            return [gamma * g for g in returns]
        case "reward-shift":
            return returns[1:]
        case "reward-only":
            return rewards
        case "episode-return":
            return [returns[0]] * len(rewards)
        case "discount-once":
            return [gamma * g for g in _returns(rewards, 1)]
    return returns


def _first_visits(keys: Sequence[Any]) -> dict[Any, int]:
    return {key: t for t, key in reversed(list(enumerate(keys)))}


def _counted(keys: list[Key], visits: str, mistake: str) -> set[int]:
    if mistake == "start-only":
        return {0}
    if mistake == "last-visit":
        return set({key: t for t, key in enumerate(keys)}.values())
    if mistake == "visit-by-state":
        return set(_first_visits([state for state, _ in keys]).values())
    if mistake == "every-visit" or (visits == "every" and mistake != "first-visit"):
        return set(range(len(keys)))
    return set(_first_visits(keys).values())


def _update(tally: _Tally, g: Number, rate: Number, mistake: str) -> None:
    error = g - tally.value
    if tally.n > 1 and error != 0:
        sign = 1 if error > 0 else -1
        tally.sign_changes += sign == -tally.sign
        tally.sign = sign
    tally.total += g
    if mistake == "sum-not-mean":
        tally.value = tally.total
    elif mistake == "count-from-one":
        tally.value = tally.total / (tally.n + 1)
    else:
        tally.value = g if rate == 1 else tally.value + rate * error


def written(value: Number) -> str:
    """Exactly where that is short, as 4.75 or 17/3, and otherwise to six digits."""
    if not is_written_exactly(value):
        return brief(float(value), 6)
    sign, size = "−" * (value < 0), abs(Fraction(value))
    if 10**_MOST_DECIMALS % size.denominator:
        return f"{sign}{size}"
    whole, decimals = divmod(int(size * 10**_MOST_DECIMALS), 10**_MOST_DECIMALS)
    return f"{sign}{whole}.{decimals:0{_MOST_DECIMALS}}".rstrip("0").removesuffix(".")


def is_written_exactly(value: Number) -> bool:
    if abs(value) >= 1e12:
        return False
    if isinstance(value, float):
        return value.is_integer()
    return bool(10**_MOST_DECIMALS % value.denominator == 0 or value.denominator <= _LONGEST_DENOMINATOR)


def equals(value: Number) -> str:
    """`= 4.75`, `= 17/3 ≈ 5.667` or `≈ 0.387420`."""
    text = written(value)
    if "/" in text:
        return f"= {text} ≈ {brief(float(value))}"
    return f"= {text}" if is_written_exactly(value) or float(text.replace("−", "-")) == value else f"≈ {text}"
