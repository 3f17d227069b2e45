"""Temporal differences step by step, in fractions, either correctly or with named mistakes."""

from collections.abc import Callable, Collection, Iterator, Sequence
from heapq import heapify, heappop, heappush
from itertools import groupby, islice
from typing import NamedTuple

from mctui.engine.kernel.temporal_difference import LARGEST_Q, NEGLIGIBLE_TRACE
from mctui.episodes.transitions import Transition, chained_steps
from mctui.homework.keys import Key
from mctui.homework.options import USES_ALL_ACTIONS
from mctui.homework.problem import Problem
from mctui.homework.working.numbers import Number, as_fraction, shortened
from mctui.homework.working.running_value import RunningValue

MOST_LISTED = 6  # of a state's actions, or of a step's traces


class Bootstrap(NamedTuple):
    """The estimate of all that follows a step."""

    value: Number
    step: Transition
    options: Sequence[Number] = ()  # the Q of the next state's actions, if they are few
    best: Number = 0
    mean: Number = 0


class ValueChange(NamedTuple):
    key: Key
    before: Number
    rate: Number
    trace: Number
    value: Number


class TdRow(NamedTuple):
    """What is learned for one step. A step that is left out has no bootstrap and no changes."""

    step: Transition
    key: Key
    rewards: Sequence[Number] = ()
    bootstrap: Bootstrap | None = None
    target: Number = 0
    changes: Sequence[ValueChange] = ()  # of the step's own key, and then of those that traces reach


class _StateActions:
    """The highest and the mean Q of a state, kept up to date so that many actions cost no more than few."""

    def __init__(self, entries: dict[str | None, RunningValue]) -> None:
        self.entries, self.total = entries, sum(entry.value for entry in entries.values())
        self._heap = [(-entry.value, action or "") for action, entry in entries.items()]
        heapify(self._heap)

    def changed(self, action: str | None, before: Number) -> None:
        value = self.entries[action].value
        self.total += value - before
        heappush(self._heap, (-value, action or ""))

    def best(self) -> Number:
        while -self._heap[0][0] != self.entries[self._heap[0][1] or None].value:  # that Q has changed since
            heappop(self._heap)
        return -self._heap[0][0]


class TdWorking:
    def __init__(self, problem: Problem, keys: Sequence[Key], exact: bool = True) -> None:
        """`keys` are all the states and pairs of the table."""
        self.problem, self._keys, self._exact = problem, keys, exact
        self._chains = chained_steps(problem.recorded, problem.chains)

    def table(self, by_state: bool, mistakes: Collection[str] = ()) -> "TdTable":
        by_state = by_state and self.problem.algorithm not in USES_ALL_ACTIONS  # their V follows from Q
        keys = [key for key in self._keys if (key[1] is None) == by_state]
        return TdTable(
            self.problem, self._chains, keys, frozenset(mistakes), as_fraction if self._exact else float
        )

    def values(self, by_state: bool, mistakes: Collection[str] = ()) -> dict[Key, Number]:
        """The final value of each key that was updated."""
        table = self.table(by_state, mistakes)
        for _ in table.rows():
            pass
        if by_state and self.problem.algorithm in USES_ALL_ACTIONS:
            return {(state, None): table.state_value(state) for state in table.states}
        return {key: entry.value for key, entry in table.entries.items() if entry.n}


class TdTable:
    """The values learned so far, and how each step updates them."""

    def __init__(
        self,
        problem: Problem,
        chains: Sequence[Sequence[Transition]],
        keys: Sequence[Key],
        mistakes: frozenset[str],
        number: Callable[[float], Number],
    ) -> None:
        method = self._method = problem.method
        self._problem, self._chains, self._mistakes, self._number = problem, chains, mistakes, number
        self._by_state, self._one = keys[0][1] is None, number(1.0)
        self._gamma = self._one if "no-discount" in mistakes else number(method.gamma)
        self._fade = number(method.lambda_) * (1 if "traces-without-gamma" in mistakes else self._gamma)
        self._epsilon = number(method.epsilon)
        self._rule = method.step_size if isinstance(method.step_size, str) else number(method.step_size)
        self._traces: dict[Key, Number] = {}
        self.entries = {key: RunningValue(number(problem.start_value(key))) for key in keys}
        self.states = {
            state: _StateActions({key[1]: self.entries[key] for key in its})
            for state, its in groupby(keys, lambda key: key[0])
        }

    def rows(self) -> Iterator[TdRow]:
        """A row for each step, in the order of the updates."""
        for chain in self._chains:
            steps = chain if self._can_bootstrap(chain[-1]) else chain[:-1]
            order = range(len(steps))[:: -1 if "backward-order" in self._mistakes else 1]
            rewards = [self._number(step.reward) for step in steps]
            stale = list(map(self._bootstrap, steps)) if "stale-values" in self._mistakes else None
            bootstrap = None
            for t in order:
                last = min(t + self._method.n_steps, len(steps)) - 1
                # A chain's last updates are all made at once, so they share one bootstrap.
                if bootstrap is None or bootstrap.step is not steps[last]:
                    bootstrap = stale[last] if stale else self._bootstrap(steps[last])
                yield self._learn(steps[t], rewards[t : last + 1], bootstrap)
            if len(steps) < len(chain):
                yield TdRow(chain[-1], self._key(chain[-1].state, chain[-1].action))
            if "traces-not-reset" not in self._mistakes:
                self._traces = {}

    def set(self, key: Key, value: Number) -> None:
        """Between two rows, puts another value in the table, such as a student's own."""
        before, self.entries[key].value = self.entries[key].value, value
        if not self._by_state:
            self.states[key[0]].changed(key[1], before)

    def state_value(self, state: str) -> Number:
        """The highest Q, or its average under the ε-greedy policy."""
        actions = self.states[state]
        return (1 - self._epsilon) * actions.best() + self._epsilon * actions.total / len(actions.entries)

    def _key(self, state: str, action: str | None) -> Key:
        return state, None if self._by_state else action

    def _can_bootstrap(self, step: Transition) -> bool:
        if step.is_end or "cut-as-end" in self._mistakes or self._mistakes & {"reward-only", "own-state"}:
            return True
        needs_action = (
            self._method.algorithm == "sarsa" and not self._by_state and "same-action" not in self._mistakes
        )
        return step.next_state is not None and not (needs_action and step.next_action is None)

    def _bootstrap(self, step: Transition) -> Bootstrap:
        mistakes, state, action = self._mistakes, step.next_state or "", step.next_action
        is_end = (
            "end-bootstraps" not in mistakes if step.is_end else step.is_last and "cut-as-end" in mistakes
        )
        if is_end or "reward-only" in mistakes:
            return Bootstrap(0 * self._one, step)
        if "own-state" in mistakes:
            state, action = step.state, step.action
        elif "same-action" in mistakes:
            action = step.action
        follows_one = "same-action" in mistakes or (self._method.algorithm == "sarsa" and action is not None)
        if self._by_state or follows_one or state not in self.states:
            entry = self.entries.get(key := self._key(state, action))
            return Bootstrap(entry.value if entry else self._number(self._problem.start_value(key)), step)
        actions = self.states[state]
        count = len(actions.entries)
        options = [entry.value for entry in actions.entries.values()] if count <= MOST_LISTED else ()
        return Bootstrap(self.state_value(state), step, options, actions.best(), actions.total / count)

    def _learn(self, step: Transition, rewards: Sequence[Number], bootstrap: Bootstrap) -> TdRow:
        mistakes, key = self._mistakes, self._key(step.state, step.action)
        is_once = "bootstrap-discounted-once" in mistakes
        target = 0 if is_once else bootstrap.value
        for reward in reversed(rewards):
            target = reward + self._gamma * target
        if is_once:
            target += self._gamma * bootstrap.value
        if "first-reward-discounted" in mistakes:
            target += (self._gamma - 1) * rewards[0]
        entry = self.entries[key]
        error = target if "old-value-not-subtracted" in mistakes else target - entry.value
        rate = entry.visit(error, self._rule, self._one)
        rate = 1 - rate if "step-size-swapped" in mistakes else 1 if "latest-target" in mistakes else rate
        if not self._method.lambda_:
            return TdRow(step, key, rewards, bootstrap, target, [self._change(key, rate, 1, error)])

        faded = {other: shortened(trace * self._fade) for other, trace in self._traces.items()}
        is_replacing = (self._method.traces == "replacing") != ("other-traces" in mistakes)
        own = faded.pop(key, 0)
        self._traces = {key: self._one if is_replacing else own + 1}
        self._traces |= {other: trace for other, trace in faded.items() if trace >= NEGLIGIBLE_TRACE}
        changes = [self._change(key, rate, self._traces[key], error)]
        for other, trace in islice(self._traces.items(), 1, None):
            changes.append(
                self._change(other, self.entries[other].step_size(self._rule, self._one), trace, error)
            )
        return TdRow(step, key, rewards, bootstrap, target, changes)

    def _change(self, key: Key, rate: Number, trace: Number, error: Number) -> ValueChange:
        entry = self.entries[key]
        before = entry.value
        if isinstance(self._rule, str) and trace > 1:  # these step sizes begin at 1, and would overshoot
            rate = min(rate, 1 / trace)
        value = before + rate * trace * error
        entry.value = (
            shortened(value) if abs(float(value)) < LARGEST_Q else LARGEST_Q if value > 0 else -LARGEST_Q
        )
        if not self._by_state:
            self.states[key[0]].changed(key[1], before)
        return ValueChange(key, before, rate, trace, entry.value)
