"""Episodes that a user recorded, as flat arrays, with a report of how they were read."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from mctui.engine.model import Floats, Ints, Mask
from mctui.errors import InputError, printable, quoted
from mctui.formats.columns import Column, coded
from mctui.schema import loosely

NamedStep = tuple[str, str | None, float]
UNSTATED = -1  # the next state of a step that gives none
_NAMES_COMPARED = 10_000
_MOST_LISTED = 12
_LONGEST_SHOWN = 40


@dataclass(frozen=True)
class LogReport:
    """How a log was read. Typed episodes have no columns, and their report is empty."""

    columns: Mapping[str, str] = field(default_factory=dict)  # by role, the log's own heading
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


class ChainBreak(NamedTuple):
    """The first step that does not begin where the step before it, in the same episode, led."""

    episode: int  # from 0
    t: int
    problem: str
    is_bug: bool  # the breaks have the pattern of a well-known slip in a training loop


@dataclass(frozen=True, eq=False, repr=False)
class Recorded:
    """The steps of all episodes, one after another. Names stand in the order in which they first occur."""

    states: list[str]
    actions: list[str]  # empty where the steps have none
    state: Ints
    action: Ints  # all 0 where the steps have none
    reward: Floats
    ends: Ints  # by episode, one past its last step
    cuts: Mask  # by episode: it was stopped before a terminal state
    next_state: Ints  # by step, an index into `states + final_states`, or UNSTATED
    final_states: list[str]  # states that occur only as a next state
    numbers: Sequence[str] = ()  # the episodes' own, if they have any
    gammas: Sequence[float] = ()  # each discount that the text states
    sentences: Mapping[int, str] = field(default_factory=dict)  # by line: the words around typed episodes
    reading: LogReport = field(default_factory=LogReport)
    chain_break: ChainBreak | None = None
    counted: Ints | None = None  # by episode, how many of its first steps are learned from; None if all
    flagged_ends: Mask | bool = False  # by episode: a flag says that its last step reached a terminal state
    next_actions: Column | None = None  # by step, if any step names one; "" where it does not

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

    def pairs(self) -> list[tuple[str, str]]:
        """The distinct states and actions of the steps. None at all if the steps have no actions."""
        width = len(self.actions)
        numbers = np.unique(self.state.astype(np.int64) * width + self.action).tolist() if width else []
        return [(self.states[it // width], self.actions[it % width]) for it in numbers]

    def last_states(self) -> list[str | None]:
        """For each episode, the state after its last step, or None if that is not given."""
        names = [*self.states, *self.final_states, None]
        return [names[state] for state in self.next_state[self.ends - 1].tolist()]

    def number(self, episode: int) -> int | str:
        """An episode's number for messages: the user's own, or else its index plus 1."""
        own = _short(self.numbers[episode]) if self.numbers else str(episode + 1)
        return int(own) if own.isdecimal() else own

    def doubts(self, loose: bool = False, is_text: bool = True) -> Iterator[str]:
        """Warnings about input that could be read, but may not be what the user meant."""
        yield from self.reading.doubts
        if loose and self.chain_break and self.chain_break.is_bug and self.reading.columns:
            yield self.chain_break.problem
        if not is_text:  # a program makes no typing errors
            return
        are_transitions = loose and (self.next_state != UNSTATED).any()
        if len(self.ends) == len(self) and len(self.states) > 1 and not are_transitions:
            advice = " Steps that belong together go on one line, or in one list."
            yield "each episode is one step long." + advice * (not self.reading.columns)
        for names, what in ((self.states, "states"), (self.actions, "actions")):
            spellings: dict[str, str] = {}
            for name in names[:_NAMES_COMPARED]:
                if (other := spellings.setdefault(loosely(name), name)) != name:
                    yield f"{quoted(other)} and {quoted(name)} count as two {what}."
                    break

    def chain_breaks(self, by_action: bool = True) -> Mask:
        """For each step but the last: whether the step after it is not the one that it names."""
        breaks: Mask = (self.next_state[:-1] != self.state[1:]) & (self.next_state[:-1] != UNSTATED)
        if by_action and self.next_actions is not None:
            names, codes = self.next_actions
            indices = {action: index for index, action in enumerate(self.actions)} | {"": UNSTATED}
            named = np.array([indices.get(name, len(indices)) for name in names])[codes[:-1]]
            breaks |= (named != self.action[1:]) & (named != UNSTATED) & (self.next_state[:-1] != UNSTATED)
        breaks[self.ends[:-1] - 1] = False
        return breaks

    def with_chain_checked(self, place: Callable[[int], str]) -> "Recorded":
        """Looks for a break in the chain of states. `place` says where a step stands in the user's text."""
        breaks, is_bug = self.chain_breaks(by_action=False), True
        if not breaks.any():
            return self
        if (self.state[1:] == self.state[:-1])[breaks].all():
            cause = "The state never moves on. Is `state = next_state` missing from the loop?"
        elif (self.next_state == self.state)[self.next_state != UNSTATED].all():
            cause = "Each state is its own next state. Store the step before `state = next_state`, not after."
        else:
            cause = "Spell them alike, restore the steps between them, or mark the end of the episode."
            is_bug = False
        step = int(breaks.argmax()) + 1
        names = [*self.states, *self.final_states]
        state, led_to = quoted(names[self.state[step]]), quoted(names[self.next_state[step - 1]])
        problem = f"{place(step)}: the state is {state}, but the next state of the step before is {led_to}."
        episode = int(np.searchsorted(self.ends, step, side="right"))
        t = step - (int(self.ends[episode - 1]) if episode else 0)
        return replace(self, chain_break=ChainBreak(episode, t, f"{problem} {cause}", is_bug))

    def require_chain(self) -> None:
        """Refuses steps that do not follow on from one another, as a return needs all of them."""
        if self.chain_break:
            raise InputError(self.chain_break.problem)

    @classmethod
    def of(
        cls, episodes: Sequence[Sequence[NamedStep]], cuts: Sequence[bool], led_to: Sequence[str | None] = ()
    ) -> "Recorded":
        """`led_to` holds the stated next state of every step, if any has one."""
        if not episodes:
            raise InputError("there are no episodes. Give one, such as (s0, go, 1) (s1, go, 4).")
        states, actions, rewards = zip(*(step for episode in episodes for step in episode), strict=True)
        ends = np.cumsum([len(episode) for episode in episodes])
        return cls.of_columns(states, actions if actions[0] else (), rewards, ends, cuts, led_to)

    @classmethod
    def of_columns(
        cls,
        states: Sequence[str],
        actions: Sequence[str],
        rewards: Sequence[float],
        ends: Sequence[int] | Ints,
        cuts: Sequence[bool],
        led_to: Sequence[str | None],
    ) -> "Recorded":
        """`actions` and `led_to` may be empty."""
        (names, state), (taken, action) = coded(states), coded(actions)
        next_state, finals = (
            next_state_indices(names, led_to) if led_to else (np.full_like(state, UNSTATED), [])
        )
        action, reward = action if taken else np.zeros_like(state), np.array(rewards, float)
        return cls(
            names, taken, state, action, reward, np.array(ends), np.array(cuts, bool), next_state, finals
        )


def next_state_indices(states: Sequence[str], led_to: Sequence[str | None]) -> tuple[Ints, list[str]]:
    """The index of each next state in `states + final_states`, and those final states."""
    names, places = coded([None, *states, *led_to])
    return places[1 + len(states) :] - 1, [printable(name or "") for name in names[1 + len(states) :]]


def with_run_numbers(numbers: Sequence[str]) -> list[str]:
    """Adds `(run 1)`, `(run 2)`, … to the episode numbers if some of them repeat."""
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
