"""Finds the mistakes in Monte Carlo that give a user's answers."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import groupby

import numpy as np

from mctui.homework.checking.mistakes import KEYED_BY_NEXT_STATE, MISTAKES
from mctui.homework.checking.search import Departure, MistakeSearch, Values, differ, gives
from mctui.homework.keys import Key, label
from mctui.homework.working.monte_carlo import UNNAMED_END, MonteCarloRow, MonteCarloWorking
from mctui.homework.working.numbers import written
from mctui.notation import counted

PAIRED_STEPS = 20_000
_LOOPED_STEPS = 2_000_000  # the most updates that trying update-in-loop may take
_OF_PAIRS_ONLY = {"visit-by-state", "count-by-state"}
_MOST_RETURNS = 5


class MonteCarloSearch(MistakeSearch):
    """Tries each mistake first on the answer with the fewest visits, where nearly all of them fail."""

    mistakes = MISTAKES

    @property
    def paired_steps(self) -> int:  # type: ignore[override]
        return PAIRED_STEPS

    @cached_property
    def _quick(self) -> MonteCarloWorking:
        return MonteCarloWorking(self._problem.recorded, self._problem.initial, exact=False)

    @cached_property
    def _exact(self) -> MonteCarloWorking:
        return MonteCarloWorking(self._problem.recorded, self._problem.initial)

    @cached_property
    def _looped_steps(self) -> int:
        lengths = np.diff(self._problem.recorded.ends, prepend=0)
        return int((lengths * (lengths + 1) // 2).sum())

    def right_values(self) -> Values:
        return {**super().right_values(), **self._values(self._exact, ())}

    def untried(self) -> list[str]:
        too_long = ["The episodes are too long to try update-in-loop. Check again on fewer."]
        return super().untried() + too_long * (self._looped_steps > _LOOPED_STEPS)

    def where_to_begin(self) -> str:
        key, number = self._simplest.key, self._problem.recorded.number
        rows = [row for row in self._rows(key[1] is None) if row.key == key and row.counts]
        if not rows:
            return f"Begin with {label(key)}. No step of these episodes changes it."
        returns = (
            f"{written(it.g)} (episode {number(it.episode - 1)}, t = {it.t})" for it in rows[:_MOST_RETURNS]
        )
        listed = ", ".join(returns) + ", …" * (len(rows) > _MOST_RETURNS)
        return f"Begin with {label(key)}. It comes from {counted(len(rows), 'return')}: {listed}"

    def _possible(self, ranks: Collection[int], in_pairs: bool = False) -> list[str]:
        left_out = set() if False in self._by_states else set(_OF_PAIRS_ONLY)
        if self._looped_steps > (5 * PAIRED_STEPS if in_pairs else _LOOPED_STEPS):
            left_out.add("update-in-loop")
        return [name for name in super()._possible(ranks) if name not in left_out]

    def _values(self, working: MonteCarloWorking, mistakes: Collection[str]) -> Values:
        parts = (working.values(self._problem.method, by_state, mistakes) for by_state in self._by_states)
        return {key: value for part in parts for key, value in part.items()}

    def _rows(self, by_state: bool, mistakes: Collection[str] = ()) -> Iterator[MonteCarloRow]:
        return self._exact.rows(self._problem.method, by_state, mistakes)

    def _gives_all(self, mistakes: Collection[str]) -> bool:
        state, action = self._simplest.key
        if state in self._problem.recorded.states:
            its_values = self._quick.values(self._problem.method, action is None, mistakes, only=state)
            if self._simplest.occurs and not gives(self._simplest, its_values, self._problem):
                return False
        return self._fit(self._values(self._quick, mistakes), self._problem)

    def _departure(self, mistakes: Collection[str]) -> Departure | None:
        find = _first_misplaced if KEYED_BY_NEXT_STATE in mistakes else _first_departure
        for by_state in self._by_states:
            both = (groupby(self._rows(by_state, it), lambda row: row.episode) for it in ((), mistakes))
            for (episode, right), (_, mistaken) in zip(*both, strict=True):
                if found := find(right, mistaken, self._wrong):
                    return episode - 1, *found
        return None


def _first_misplaced(
    right: Iterable[MonteCarloRow], mistaken: Iterable[MonteCarloRow], wrong: set[Key]
) -> tuple[int, str] | None:
    stored = {row.t: row.key for row in mistaken}
    for row in right:
        if (
            row.counts
            and (key := stored[row.t]) != row.key
            and key[0] != UNNAMED_END
            and wrong & {key, row.key}
        ):
            return row.t, f"its return, {written(row.g)}, belongs to {label(row.key)}, not to {label(key)}."
    return None


def _first_departure(
    right: Iterable[MonteCarloRow], mistaken: Iterable[MonteCarloRow], wrong: set[Key]
) -> tuple[int, str] | None:
    """In one episode, the first step that spoils a wrong answer's value, and leaves it spoiled at the end."""
    # Side by side for each key, as forward order meets the keys in another order.
    rows: dict[Key, list[MonteCarloRow]] = {}
    for row in reversed([row for row in mistaken if row.key in wrong]):
        rows.setdefault(row.key, []).append(row)
    beside = [(row, rows[row.key].pop()) for row in right if row.key in wrong]
    ends_apart = {it.key: differ(it.value, yours.value) or not yours.n for it, yours in beside}
    for row, yours in beside:
        if ends_apart[row.key] and (difference := _difference(row, yours)):
            return row.t, difference
    return None


def _difference(right: MonteCarloRow, yours: MonteCarloRow) -> str:
    name = label(right.key)
    if yours.t != right.t:
        return f"{name} should take this return, {written(right.g)}, before that of t = {yours.t}."
    if right.counts and not yours.counts:
        return f"its return, {written(right.g)}, should count for {name}, but is skipped."
    if yours.counts and not right.counts:
        first = f"the first visit was at t = {right.first_t}"
        return f"its return, {written(yours.g)}, is counted for {name}, but {first}."
    if right.counts and differ(right.g, yours.g):
        return f"the return for {name} should be {written(right.g)}, not {written(yours.g)}."
    if differ(right.value, yours.value):
        return f"{name} should become {written(right.value)}, not {written(yours.value)}."
    return ""
