"""Episodes from outside, as flat arrays. They come without a model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from mctui import limits, schema
from mctui.engine.model import Floats, Ints, Mask
from mctui.errors import InputError, quoted, within

T = TypeVar("T")
NamedStep = tuple[str, str | None, float]
_NAMES_COMPARED = 10_000


@dataclass(frozen=True, eq=False, repr=False)
class Recorded:
    """The steps of all episodes, one after another. Names stand in the order in which they first occur."""

    states: list[str]
    actions: list[str]  # empty where the steps have none
    state: Ints
    action: Ints  # all 0 where the steps have none
    reward: Floats
    ends: Ints  # by episode, one past its last step
    cuts: Mask

    def __len__(self) -> int:
        return len(self.reward)

    def spans(self) -> Iterator[slice]:
        return (slice(begin, end) for begin, end in pairwise([0, *self.ends.tolist()]))

    def episodes(self) -> Iterator[list[NamedStep]]:
        actions: Sequence[str | None] = self.actions or [None]
        states = [self.states[state] for state in self.state.tolist()]
        taken = [actions[action] for action in self.action.tolist()]
        steps = list(zip(states, taken, self.reward.tolist(), strict=True))
        return (steps[span] for span in self.spans())

    def doubts(self) -> Iterator[str]:
        """What was read in the one way that fits, and yet may not have been meant."""
        if len(self.ends) == len(self) and len(self.states) > 1:
            yield "each episode is one step long. Steps that belong together go on one line, or in one list."
        for names, what in ((self.states, "states"), (self.actions, "actions")):
            spellings: dict[str, str] = {}
            for name in names[:_NAMES_COMPARED]:
                if (other := spellings.setdefault(name.casefold(), name)) != name:
                    yield f"{quoted(other)} and {quoted(name)} count as two {what}."
                    break

    @classmethod
    def of(cls, episodes: Sequence[Sequence[NamedStep]], cuts: Sequence[bool]) -> "Recorded":
        if not episodes:
            raise InputError("there are no episodes. Give one, such as (s0, go, 1) (s1, go, 4).")
        steps = [step for episode in episodes for step in episode]
        states, state = coded([step[0] for step in steps])
        actions, action = coded([step[1] or "" for step in steps])
        reward = np.array([step[2] for step in steps], float)
        ends = np.cumsum([len(episode) for episode in episodes])
        return cls(states, actions if actions[0] else [], state, action, reward, ends, np.array(cuts, bool))


def coded(names: Sequence[T]) -> tuple[list[T], Ints]:
    """The distinct names in order of appearance, and for each given one its place among them."""
    places = {name: place for place, name in enumerate(dict.fromkeys(names))}
    return list(places), np.fromiter(map(places.__getitem__, names), np.int32, len(names))


def from_lists(episodes: Iterable[Iterable[Sequence[Any]]]) -> Recorded:
    """From episodes whose steps are all `(state, action, reward)` or all `(state, reward)`."""
    read, cuts, size = [], [], 0
    names: dict[object, str] = {}  # by role too, as the state 1 equals the action True

    def name(value: object, what: str) -> str:
        with suppress(KeyError, TypeError):
            return names[what, value]
        text = schema.name(schema.name_of(value), what)
        with suppress(TypeError):  # an array cannot be a key
            names[what, value] = text
        return text

    for number, episode in enumerate(_listed(episodes, "a list of episodes"), 1):
        steps: list[NamedStep] = []
        with within(f"episode {number}"):
            for step in _listed(episode, "a list of steps"):
                parts = step.tolist() if isinstance(step, np.ndarray) else step
                if not isinstance(parts, list | tuple) or len(parts) not in ((size,) if size else (2, 3)):
                    shape = "(state, reward)" if size == 2 else "(state, action, reward)"
                    raise InputError(f"expected a step {shape}, not {quoted(step)}. Each episode is a list.")
                size = len(parts)
                action = name(parts[1], "the action") if size == 3 else None
                steps.append((name(parts[0], "the state"), action, schema.number(parts[-1], "the reward")))
            if not steps:
                raise InputError("it has no steps. Leave it out.")
            limits.at_most(len(steps), limits.EPISODE_STEPS, "steps in an episode")
        read.append(steps)
        cuts.append(bool(getattr(episode, "cut", False)))
    return Recorded.of(read, cuts)


def _listed(value: Any, expected: str) -> Iterable[Any]:
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise InputError(f"expected {expected}, not {quoted(value)}.")
    return value
