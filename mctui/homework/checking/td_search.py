"""Finds the mistakes in temporal differences that give a user's answers."""

import math
from collections.abc import Collection
from functools import cached_property

import numpy as np

from mctui.engine.kernel.layout import END
from mctui.engine.kernel.temporal_difference import NEGLIGIBLE_TRACE
from mctui.homework.checking.mistakes import RARE, TD_MISTAKES, USUAL
from mctui.homework.checking.search import Departure, MistakeSearch, Values, differ
from mctui.homework.keys import label
from mctui.homework.options import USES_ALL_ACTIONS
from mctui.homework.working.numbers import written
from mctui.homework.working.temporal_difference import TdRow, TdWorking

SEARCHED_UPDATES = 50_000
PAIRED_UPDATES = 2000
_MOST_TARGETS = 5


class TdSearch(MistakeSearch):
    mistakes = TD_MISTAKES

    @cached_property
    def _work_per_step(self) -> int:
        """With n steps a target has n terms, and with traces a step makes many updates."""
        method = self._problem.method
        fade, longest = (
            method.gamma * method.lambda_,
            int(np.diff(self._problem.chains.ends, prepend=0).max()),
        )
        reach = longest if fade == 1 else math.log(NEGLIGIBLE_TRACE) / math.log(fade) if fade else 1
        traces = min(reach, longest, len(self._result.keys))
        return 1 + int(traces / 4 + min(method.n_steps, longest) / 40)

    @cached_property
    def most_steps(self) -> int:  # type: ignore[override]
        return SEARCHED_UPDATES // self._work_per_step

    @cached_property
    def paired_steps(self) -> int:  # type: ignore[override]
        return PAIRED_UPDATES // self._work_per_step

    @cached_property
    def _quick(self) -> TdWorking:
        return TdWorking(self._problem, self._result.keys, exact=False)

    @cached_property
    def _exact(self) -> TdWorking:
        return (
            TdWorking(self._problem, self._result.keys)
            if self._result.steps <= PAIRED_UPDATES
            else self._quick
        )

    def right_values(self) -> Values:
        exact = {key: it for by_state in self._by_states for key, it in self._exact.values(by_state).items()}
        return {**super().right_values(), **exact}

    def passing(self) -> list[str]:
        usual = [name for name in self._possible([USUAL, RARE]) if self._gives_all([name])]
        rivals = self._rivals(self._problem.method.step_size, ("monte-carlo", "sarsa", "q-learning"))
        return usual + [name for name, _ in rivals]

    def where_to_begin(self) -> str:
        key = self._simplest.key
        if key[1] is None and self._problem.algorithm in USES_ALL_ACTIONS:
            return f"Begin with the Q of {key[0]}, from which {label(key)} follows."
        rows = [row for row in self._exact.table(key[1] is None).rows() if row.key == key and row.changes]
        if not rows:
            return f"Begin with {label(key)}. No step of these episodes changes it."
        number = self._problem.recorded.number
        targets = (
            f"{written(it.target)} (episode {number(it.step.episode)}, t = {it.step.t})"
            for it in rows[:_MOST_TARGETS]
        )
        listed = ", ".join(targets) + ", …" * (len(rows) > _MOST_TARGETS)
        return f"Begin with {label(key)}. Its steps have the targets {listed}"

    def _possible(self, ranks: Collection[int], in_pairs: bool = False) -> list[str]:
        problem, chains = self._problem, self._problem.chains
        ends_in = problem.recorded.next_state[chains.ends - 1][chains.last_state == END]
        ends_have_values = ((ends_in >= 0) & (ends_in < len(problem.recorded.states))).any()
        has_no_effect = {
            "cut-as-end": len(ends_in) == len(chains.ends),
            "end-bootstraps": not (
                len(ends_in)
                and (ends_have_values or problem.method.initial_q or problem.known_states or problem.initial)
            ),
            "same-action": self._by_states == [True] and problem.algorithm not in USES_ALL_ACTIONS,
        }
        return [name for name in super()._possible(ranks) if not has_no_effect.get(name)]

    def _gives_all(self, mistakes: Collection[str]) -> bool:
        values = (self._quick.values(by_state, mistakes) for by_state in self._by_states)
        return self._fit({key: value for part in values for key, value in part.items()}, self._problem)

    def _departure(self, mistakes: Collection[str]) -> Departure | None:
        """The first step whose update differs. Later errors, in any value, may all stem from it."""
        for by_state in sorted({key[1] is None for key in self._wrong}):
            mistaken = {row.step[:2]: row for row in self._exact.table(by_state, mistakes).rows()}
            for row in self._exact.table(by_state).rows():
                if departure := _difference(row, mistaken[row.step[:2]]):
                    return row.step.episode, row.step.t, departure
        return None


def _difference(right: TdRow, yours: TdRow) -> str:
    name = label(right.key)
    if not right.changes:
        return "this step should be left out, as it is unknown what follows it." * bool(yours.changes)
    if differ(right.target, yours.target):
        return f"the target for {name} should be {written(right.target)}, not {written(yours.target)}."
    ours = {change.key: change.value for change in right.changes}
    for change in yours.changes:
        if differ(value := ours.get(change.key, change.before), change.value):
            return f"{label(change.key)} should become {written(value)}, not {written(change.value)}."
    return ""
