"""Episodes from outside, as flat arrays, with a report of how they were read. They come without a model."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from mctui.engine.model import Floats, Ints, Mask
from mctui.errors import InputError, printable, quoted
from mctui.formats.columns import coded
from mctui.schema import loosely

NamedStep = tuple[str, str | None, float]
UNSTATED = -1  # in place of a next state
_NAMES_COMPARED = 10_000
_MOST_LISTED = 12
_LONGEST_SHOWN = 40


@dataclass(frozen=True)
class LogReport:
    """How a log was read. Typed episodes have no columns, and their report is empty."""

    columns: Mapping[str, str] = field(default_factory=dict)  # the log's own heading, by what it holds
    ignored: Sequence[str] = ()
    ends: str = ""  # finishes the sentence "Episodes end …"
    inferred: bool = False  # nothing in the log states where they end
    doubts: Sequence[str] = ()

    def lines(self) -> list[str]:
        if not self.columns:
            return []
        used = [
            _short(name) + f" ({role.replace('_', ' ')})" * (name.lower().replace(" ", "_") != role)
            for role, name in self.columns.items()
        ]
        ignored = [_short(name) for name in self.ignored[:_MOST_LISTED]]
        if rest := len(self.ignored) - len(ignored):
            ignored.append(f"{rest:,} more")
        return [
            f"Columns used: {', '.join(used)}. Ignored: {', '.join(ignored) or 'none'}.",
            printable(f"{'Episode ends were inferred:' if self.inferred else 'Episodes end'} {self.ends}."),
        ]

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {"ignored": list(self.ignored), "doubts": list(self.doubts)}


class Gap(NamedTuple):
    """The first step that does not begin where the step before it, in the same episode, led."""

    episode: int  # from 0
    t: int
    problem: str


@dataclass(frozen=True, eq=False, repr=False)
class Recorded:
    """The steps of all episodes, one after another. Names stand in the order in which they first occur."""

    states: list[str]
    actions: list[str]  # empty where the steps have none
    state: Ints
    action: Ints  # all 0 where the steps have none
    reward: Floats
    ends: Ints  # by episode, one past its last step
    cuts: Mask  # by episode: its last step is no real end
    next_state: Ints  # as each step states it: a place in `states + final_states`, or UNSTATED
    final_states: list[str]  # those that steps lead to, and none leaves
    numbers: Sequence[str] = ()  # the episodes' own, if they have any
    gammas: Sequence[float] = ()  # each discount that the text states
    reading: LogReport = field(default_factory=LogReport)
    gap: Gap | None = None
    counted: Ints | None = None  # by episode, how many of its first steps are learned from; None if all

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

    def last_states(self) -> list[str | None]:
        """Where each episode is said to stop."""
        names = [*self.states, *self.final_states, None]
        return [names[state] for state in self.next_state[self.ends - 1].tolist()]

    def number(self, episode: int) -> int | str:
        """What the user calls the episode at this place: its own number, or else its count from 1."""
        own = _short(self.numbers[episode]) if self.numbers else str(episode + 1)
        return int(own) if own.isdecimal() else own

    def doubts(self) -> Iterator[str]:
        """What was read in the one way that fits, and yet may not have been meant."""
        yield from self.reading.doubts
        if len(self.ends) == len(self) and len(self.states) > 1:
            advice = " Steps that belong together go on one line, or in one list."
            yield "each episode is one step long." + advice * (not self.reading.columns)
        for names, what in ((self.states, "states"), (self.actions, "actions")):
            spellings: dict[str, str] = {}
            for name in names[:_NAMES_COMPARED]:
                if (other := spellings.setdefault(loosely(name), name)) != name:
                    yield f"{quoted(other)} and {quoted(name)} count as two {what}."
                    break

    def with_gap(self, place: Callable[[int], str]) -> "Recorded":
        """Looks for a break in the chain of states. `place` says where a step stands in the user's text."""
        breaks = (self.next_state[:-1] != self.state[1:]) & (self.next_state[:-1] != UNSTATED)
        breaks[self.ends[:-1] - 1] = False
        if not breaks.any():
            return self
        if (self.state[1:] == self.state[:-1])[breaks].all():
            cause = "The state never moves on. Is `state = next_state` missing from the loop?"
        elif (self.next_state == self.state)[self.next_state != UNSTATED].all():
            cause = "Each state is its own next state. Store the step before `state = next_state`, not after."
        else:
            cause = "Spell them alike, restore the steps between them, or mark the end of the episode."
        step = int(breaks.argmax()) + 1
        names = [*self.states, *self.final_states]
        state, led_to = quoted(names[self.state[step]]), quoted(names[self.next_state[step - 1]])
        problem = f"{place(step)}: the state is {state}, but the next state of the step before is {led_to}."
        episode = int(np.searchsorted(self.ends, step, side="right"))
        t = step - (int(self.ends[episode - 1]) if episode else 0)
        return replace(self, gap=Gap(episode, t, f"{problem} {cause}"))

    def require_chain(self) -> None:
        """A return needs every step of its episode."""
        if self.gap:
            raise InputError(self.gap.problem)

    @classmethod
    def of(
        cls, episodes: Sequence[Sequence[NamedStep]], cuts: Sequence[bool], led_to: Sequence[str | None] = ()
    ) -> "Recorded":
        """`led_to` holds the stated next state of every step, if any has one."""
        if not episodes:
            raise InputError("there are no episodes. Give one, such as (s0, go, 1) (s1, go, 4).")
        steps = [step for episode in episodes for step in episode]
        states, state = coded([step[0] for step in steps])
        actions, action = coded([step[1] or "" for step in steps])
        reward = np.array([step[2] for step in steps], float)
        ends = np.cumsum([len(episode) for episode in episodes])
        next_state, finals = places_among(states, led_to) if led_to else (np.full_like(state, UNSTATED), [])
        actions = actions if actions[0] else []
        return cls(states, actions, state, action, reward, ends, np.array(cuts, bool), next_state, finals)


def places_among(states: Sequence[str], led_to: Sequence[str | None]) -> tuple[Ints, list[str]]:
    """Each next state's place among the states followed by the final ones, and those final ones."""
    names, places = coded([None, *states, *led_to])
    return places[1 + len(states) :] - 1, [printable(name or "") for name in names[1 + len(states) :]]


def told_apart(numbers: Sequence[str]) -> list[str]:
    """Where episode numbers start again, each says which run it is of."""
    if len(set(numbers)) == len(numbers):
        return list(numbers)
    seen: Counter[str] = Counter()
    apart = []
    for number in numbers:
        seen[number] += 1
        apart.append(f"{number} (run {seen[number]})")
    return apart


def _short(name: str) -> str:
    text = printable(" ".join(name[:200].split()))
    return text if len(text) <= _LONGEST_SHOWN else f"{text[: _LONGEST_SHOWN - 1]}…"
