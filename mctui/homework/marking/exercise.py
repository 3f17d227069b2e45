"""One student's exercise: its episodes, its blanks, and what belongs in each blank."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from msgspec import structs

from mctui.homework.checking.mistakes import MISTAKES
from mctui.homework.keys import Key
from mctui.homework.problem import Problem
from mctui.homework.working.monte_carlo import MonteCarloRow, MonteCarloWorking
from mctui.homework.working.temporal_difference import TdTable, TdWorking

# A step's blank holds its return or, with temporal differences, the value after its update.
Part = Literal["step", "first", "every", "greedy"]
# The parts of Monte Carlo's working, as the table of mistakes names them, behind a return and an average.
OF_RETURNS = ("discount", "shift", "sum", "ends")
OF_AVERAGES = ("visits", "test of visits", "average", "order")


class Blank(NamedTuple):
    part: Part
    state: str
    action: str | None = None
    episode: int = 0  # from 0, for a step
    t: int = 0

    @property
    def key(self) -> Key:
        return self.state, self.action


class Expected(NamedTuple):
    numbers: dict[Blank, float]
    q: dict[Key, float]  # the table by which a greedy action is chosen


@dataclass(frozen=True, eq=False)
class Exercise:
    problem: Problem
    blanks: Sequence[Blank]

    @cached_property
    def right(self) -> Expected:
        return self.expected({})

    @cached_property
    def tried(self) -> dict[str, list[str]]:
        """By state, the actions that the episodes take there."""
        tried: dict[str, list[str]] = {}
        for state, action in self.problem.recorded.pairs():
            tried.setdefault(state, []).append(action or "")
        return {state: sorted(actions) for state, actions in tried.items()}

    def expected(self, own: Mapping[Blank, float], mistakes: Collection[str] = ()) -> Expected:
        """What each blank comes to, if worked out from a student's `own` numbers in the blanks before it."""
        if self.problem.method.bootstraps:
            return self._by_temporal_differences(own, mistakes)
        return self._by_monte_carlo(own, mistakes)

    def monte_carlo_rows(
        self, mistakes: Collection[str] = (), visits: str = "first"
    ) -> Iterator[MonteCarloRow]:
        method = structs.replace(self.problem.method, visits=visits)
        return self._monte_carlo.rows(method, False, mistakes)

    def returns_with(self, mistakes: Collection[str]) -> dict[Blank, float]:
        """Monte Carlo's returns, for someone who makes these mistakes from beginning to end."""
        return {
            Blank("step", *row.key, row.episode - 1, row.t): row.g for row in self.monte_carlo_rows(mistakes)
        }

    @cached_property
    def _monte_carlo(self) -> MonteCarloWorking:
        return MonteCarloWorking(self.problem.recorded, {}, exact=False)

    def td_table(self, mistakes: Collection[str] = ()) -> TdTable:
        problem, by_state = self.problem, self.problem.algorithm == "td"
        actions = self.tried | dict(problem.actions or {})
        keys = [(state, action) for state, its in actions.items() for action in ([None] if by_state else its)]
        return TdWorking(problem, keys, exact=False).table(by_state, mistakes)

    def greedy(self, state: str, q: Mapping[Key, float], within: float) -> list[str]:
        values = {action: q.get((state, action), 0.0) for action in self.tried[state]}
        return [action for action, value in values.items() if value >= max(values.values()) - within]

    def _by_monte_carlo(self, own: Mapping[Blank, float], mistakes: Collection[str]) -> Expected:
        """Only mistakes in counting and averaging are made. Those in the returns show in `own`."""
        mistakes = [name for name in mistakes if name in MISTAKES and MISTAKES[name].part in OF_AVERAGES]
        method, recorded = self.problem.method, self.problem.recorded
        numbers, returns = {}, list[float]()
        for episode, steps in enumerate(recorded.episodes()):
            later = [0.0]
            for t, (state, action, reward) in reversed(list(enumerate(steps))):
                blank = Blank("step", state, action, episode, t)
                numbers[blank] = reward + method.gamma * later[-1]
                later.append(own.get(blank, numbers[blank]))
            returns += later[:0:-1]
        # Without a discount each step's return is its reward, so the student's returns stand in as rewards.
        working = MonteCarloWorking(replace(recorded, reward=np.array(returns)), {}, exact=False)
        tables = {
            visits: working.values(structs.replace(method, gamma=0.0, visits=visits), False, mistakes)
            for visits in ("first", "every")
        }
        numbers |= {it: tables[it.part].get(it.key, 0.0) for it in self.blanks if it.part in tables}
        return Expected(numbers, tables["first"] | {it.key: own[it] for it in own if it.part == "first"})

    def _by_temporal_differences(self, own: Mapping[Blank, float], mistakes: Collection[str]) -> Expected:
        table, numbers = self.td_table(mistakes), {}
        for row in table.rows():
            if row.changes:
                blank = Blank("step", *row.key, row.step.episode, row.step.t)
                numbers[blank] = row.changes[0].value
                if blank in own:
                    table.set(row.key, own[blank])
        return Expected(numbers, {key: entry.value for key, entry in table.entries.items()})
