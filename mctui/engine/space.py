"""States and their actions, which is all that a learner has to know of a world."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mctui.errors import unknown_name, within
from mctui.schema import name_of

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


class Wording(NamedTuple):
    """How the screen says the names of states and actions, where those are codes."""

    state: Callable[[str], str] = str
    action: Callable[[str], str] = str


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Space:
    """A pair is a state with one of its actions. Pairs are numbered state by state."""

    states: list[str]
    actions: list[str]  # the distinct action names
    first_pair: Ints  # by state, and one past the last
    pair_action: Ints
    aliases: Mapping[str, str] = field(default_factory=dict)  # other names for states and actions
    wording: Wording = field(default_factory=Wording)

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.setflags(write=False)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.state_count:,} states, {self.pair_count:,} pairs>"

    @property
    def state_count(self) -> int:
        return len(self.states)

    @property
    def pair_count(self) -> int:
        return len(self.pair_action)

    @cached_property
    def action_counts(self) -> Ints:
        return np.diff(self.first_pair)

    @cached_property
    def pair_state(self) -> Ints:
        return self.by_pair(np.arange(self.state_count, dtype=np.int32))

    @cached_property
    def uniform_policy(self) -> Floats:
        return self.by_pair(1 / self.action_counts)

    @cached_property
    def state_index(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.states)}

    def pairs_of(self, state: int) -> range:
        return range(self.first_pair[state], self.first_pair[state + 1])

    def action_name(self, pair: int) -> str:
        return self.actions[int(self.pair_action[pair])]

    def same_pair(self, other: "Space", pair: int) -> int | None:
        """Its number here for a pair of another run in the same environment; None if it has not been met."""
        if other is self:
            return pair
        state = other.pair_state[pair] if pair < other.pair_count else None
        if state is None or (own := self.state_index.get(other.states[state])) is None:
            return None
        return next(
            (it for it in self.pairs_of(own) if self.action_name(it) == other.action_name(pair)), None
        )

    def pair_names(self, pair: int) -> tuple[str, str]:
        return self.states[int(self.pair_state[pair])], self.action_name(pair)

    @cached_property
    def noise_floor(self) -> float:
        """A value that is smaller is rounding noise. Only the rewards can tell."""
        return 0.0

    def state_words(self, state: int) -> str:
        return self.wording.state(self.states[state])

    def action_words(self, pair: int) -> str:
        return self.wording.action(self.action_name(pair))

    def pair_words(self, pair: int) -> tuple[str, str]:
        return self.state_words(int(self.pair_state[pair])), self.action_words(pair)

    def own_name(self, given: object, known: Container[str]) -> str:
        """The known name that is meant by a name, a number, a tuple as such or as printed, or an alias."""
        if (name := name_of(given)) in known:
            return name
        bare = name[1:-1].replace(" ", "") if name.startswith(("(", "[")) else name
        spellings = (str(given), bare, self.aliases.get(bare, name))
        return next((spelling for spelling in spellings if spelling in known), name)

    def find_state(self, name: object) -> int:
        if (own := self.own_name(name, self.state_index)) not in self.state_index:
            raise unknown_name("state", own, self.states)
        return self.state_index[own]

    def find_pair(self, state_name: object, action_name: object) -> int:
        pairs = self.pairs_of(self.find_state(state_name))
        names = [self.action_name(pair) for pair in pairs]
        if (own := self.own_name(action_name, names)) not in names:
            with within(f"in state {state_name}"):
                raise unknown_name("action", own, names)
        return pairs[names.index(own)]

    def by_pair(self, of_states: NDArray[Any]) -> NDArray[Any]:
        """Give each pair its state's value."""
        return np.repeat(of_states, self.action_counts)

    def by_state(self, combine: np.ufunc, of_pairs: NDArray[Any]) -> NDArray[Any]:
        """Combine the values of each state's pairs, as with np.add or np.maximum."""
        return combine.reduceat(of_pairs, self.first_pair[:-1])

    def only_pair(self, taken: Mask) -> Ints:
        """By state, its one pair among those taken, or -1 where there are several."""
        last = self.by_state(np.maximum, np.where(taken, np.arange(self.pair_count), 0))
        return np.where(self.by_state(np.add, taken) == 1, last, -1)

    def even_mix(self, chosen: Mask) -> Floats:
        """The policy that shares each state's chance equally among its chosen pairs."""
        shares: Floats = chosen / self.by_pair(np.maximum(self.by_state(np.add, chosen), 1))
        return shares

    def if_mixed(self, policy: Floats) -> Floats | None:
        """The policy's chances, or None if it takes one action in each state."""
        return policy if np.count_nonzero(policy) > self.state_count else None

    def softened(self, policy: Floats, epsilon: float | Floats) -> Floats:
        """The policy that acts at random with chance epsilon, and else like the given one."""
        return (1 - epsilon) * policy + epsilon * self.uniform_policy
