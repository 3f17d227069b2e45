"""The states that a run has met, numbered in that order, with their actions."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable
from typing import Any

import msgspec
import numpy as np

from mctui import limits
from mctui.engine.live.bins import needs_bins
from mctui.engine.live.environment import OWN_START, Environment
from mctui.engine.live.faults import EnvironmentFault, users_code
from mctui.engine.live.observations import as_literal, floats_in, from_literal, key_of, name_for, own_copy
from mctui.engine.live.reserving import reserved
from mctui.engine.model import Model
from mctui.errors import quoted

_MOST_FRACTIONS = 100  # different values with many digits that one part of the state may take


class StoredStates(msgspec.Struct):
    """All by state. A state that is no plain data has no literal, and is known again by its name."""

    names: list[str]
    literals: list[str]
    met_at: list[int]
    actions: list[list[int]]  # places in `action_names`
    action_names: list[str]


class KnownStates:
    def __init__(self) -> None:
        self.index: dict[Hashable, int] = {}  # by key
        self.names: list[str] = []
        self.values: list[Any] = []  # as `reset` takes them
        self.met_at: list[int] = []  # the place in the log
        self.first_pair = reserved(limits.LIVE_STATES + 1, np.int64)
        self.actions: list[Any] = []  # by pair, as `step` takes them
        self._pair_action = reserved(limits.LIVE_PAIRS, np.int32)
        self._action_index: dict[str, int] = {}
        self._last_actions: tuple[list[Any], list[int]] = [], []
        self._by_name: dict[str, int] = {}
        self._not_met_again: set[int] = set()  # read from a saved run, so their actions are only names yet
        self._fractions: defaultdict[int, set[float]] = defaultdict(set)

    def __len__(self) -> int:
        return len(self.names)

    def meet(self, environment: Environment, observation: Any, position: int) -> int:
        """The number of the state that the environment has just come to."""
        with users_code("while its state was read"):
            key = environment.key(observation)
            state = self.index.get(key)
        if state is not None:
            return state
        name, state = self._name(key)
        actions = environment.actions_in(observation)
        numbers = self._action_numbers(actions)
        if state is None:
            self._check_bounded(observation, key, len(actions))
            state = self._add(name, numbers, position)
        pairs = slice(self.first_pair[state], self.first_pair[state + 1])
        if self._pair_action[pairs].tolist() != numbers:
            raise EnvironmentFault(
                f"the state {name} had other actions in the saved run. Give the environment as it was then."
            )
        self.actions[pairs] = actions
        self.values[state] = own_copy(observation)
        self.index[key] = state
        self._not_met_again.discard(state)
        return state

    def name_of(self, key: Hashable) -> str:
        """Also of a state that has not been met."""
        if key in self.index:
            return self.names[self.index[key]]
        name, state = self._name(key)
        return name_for(key) if state is None else name

    def owner_of(self, pair: int) -> int:
        """The pair's state; the count of states if it is none that is known."""
        return int(np.searchsorted(self.first_pair[: len(self) + 1], pair, "right")) - 1

    def describe(self, pair: int) -> str:
        state = self.owner_of(pair)
        action = list(self._action_index)[self._pair_action[pair]]
        return f"on the action {action} in the state {self.names[state]}"

    def forget_from(self, position: int) -> None:
        """Drop the states that were first met at that place in the log, or later."""
        count = bisect_left(self.met_at, position)
        if count == len(self.met_at):
            return
        del self.names[count:], self.values[count:], self.met_at[count:]
        del self.actions[self.first_pair[count] :]
        tables: list[dict[Any, int]] = [self.index, self._by_name]
        for table in tables:
            for key in [key for key, state in table.items() if state >= count]:
                del table[key]
        self._not_met_again = {state for state in self._not_met_again if state < count}

    def model(self, count: int) -> Model:
        """The first states. The table has no outcomes, as nobody knows them."""
        first_pair, nothing = self.first_pair[: count + 1].copy(), np.zeros(0)
        pair_action = self._pair_action[: first_pair[-1]].copy()
        return Model(
            states=self.names[:count],
            actions=list(self._action_index)[: pair_action.max() + 1],
            first_pair=first_pair,
            pair_action=pair_action,
            labels=[""],
            first_outcome=np.zeros(len(pair_action) + 2, int),
            chance=nothing,
            next_state=nothing.astype(int),
            reward=nothing,
            noise=nothing,
            label=nothing.astype(int),
        )

    def stored(self, count: int) -> StoredStates:
        bounds = self.first_pair[: count + 1].tolist()
        numbers = self._pair_action[: bounds[-1]].tolist()
        actions = [numbers[bounds[state] : bounds[state + 1]] for state in range(count)]
        literals = [as_literal(value) for value in self.values[:count]]
        return StoredStates(self.names[:count], literals, self.met_at[:count], actions, [*self._action_index])

    @classmethod
    def restored(cls, stored: StoredStates) -> "KnownStates":
        states = cls()
        states._action_index = {name: number for number, name in enumerate(stored.action_names)}
        for name, literal, position, actions in zip(
            stored.names, stored.literals, stored.met_at, stored.actions, strict=True
        ):
            state = states._add(name, actions, position)
            states.values[state] = from_literal(literal) if literal else OWN_START
        states._not_met_again = set(range(len(states)))
        return states

    def _add(self, name: str, actions: list[int], position: int) -> int:
        state = len(self)
        first = int(self.first_pair[state])
        self.met_at.append(position)
        self.first_pair[state + 1] = first + len(actions)
        self._pair_action[first : first + len(actions)] = actions
        self.actions += [None] * len(actions)
        self.values.append(OWN_START)
        self.names.append(name)
        self._by_name[name] = state
        return state

    def _name(self, key: Hashable) -> tuple[str, int | None]:
        """A name for a key that is not in the index, and the saved run's state that it stands for, if any."""
        name = plain = name_for(key)
        for rival in range(2, 1000):  # 1 and "1" are two states
            state = self._by_name.get(name)
            if state is None or (state in self._not_met_again and self._may_be(state, key)):
                return name, state
            name = f"{plain} #{rival}"
        raise EnvironmentFault(
            f"many different states are all called {plain}. Give each state as a number, a text or a tuple."
        )

    def _may_be(self, state: int, key: Hashable) -> bool:
        value = self.values[state]
        is_rival = f"{self.names[state]} #2" in self._by_name or " #" in self.names[state]
        return not is_rival or value is OWN_START or key_of(value) == key

    def _action_numbers(self, actions: list[Any]) -> list[int]:
        last, numbers = self._last_actions
        if len(last) != len(actions) or any(
            one is not other for one, other in zip(last, actions, strict=True)
        ):
            names = [name_for(key_of(action)) for action in actions]
            if len(set(names)) < len(names):
                raise EnvironmentFault(f"the actions {quoted(names)} hold the same one twice. Keep one.")
            numbers = [self._action_index.setdefault(name, len(self._action_index)) for name in names]
            self._last_actions = actions, numbers
        return numbers

    def _check_bounded(self, observation: Any, key: Hashable, actions: int) -> None:
        for part, number in enumerate(floats_in(key)):
            if math.isnan(number):
                raise EnvironmentFault(f"the state {name_for(key)} holds a NaN. Give only real numbers.")
            if not math.isclose(number, round(number, 3), rel_tol=1e-6):
                self._fractions[part].add(number)
                if len(self._fractions[part]) > _MOST_FRACTIONS:
                    raise needs_bins(observation)
        if len(self) == limits.LIVE_STATES or len(self.actions) + actions > limits.LIVE_PAIRS:
            raise EnvironmentFault(
                f"there are too many states: the limit is {limits.LIVE_STATES:,} states with "
                f"{limits.LIVE_PAIRS:,} actions in all, and the latest is {name_for(key)[:60]}. "
                "Leave out of the state what does not matter, or group its numbers with --bins."
            )
