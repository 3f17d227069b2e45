"""Episodes as the kernel recorded them: the steps, and an ordered log of what was learned."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from mctui.engine.kernel.layout import LEADS_TO, NONE, Record, Records
from mctui.engine.method import Method
from mctui.engine.model import END, Ints, Model


class Step(NamedTuple):
    """An action in a state, and the reward that followed."""

    state: str
    action: str
    reward: float


class Update(NamedTuple):
    """One change of a Q: `q = q_before + step_size × (g − q_before)`.

    With eligibility traces, `g` is the target of step `t`, whose error moves this Q by `step_size × weight`.
    """

    t: int  # the step that caused it
    state: str
    action: str
    g: float  # the return, or the TD target
    weight: float  # the importance weight, or the eligibility
    step_size: float
    q_before: float  # `initial_q`, or 0, before a first update
    q: float
    n: int


@dataclass(frozen=True, eq=False, repr=False)
class Recording:
    """The steps of one or more episodes in a row, with a note on each, and the updates that they caused."""

    model: Model
    number: int  # of the first episode, counted from 1
    path: Records  # layout.STEP
    notes: Records  # layout.NOTE
    log: Records  # layout.UPDATE

    def __len__(self) -> int:
        return len(self.path)

    @cached_property
    def numbers(self) -> Ints:
        """Each step's episode."""
        is_last = self.notes["last"]
        numbers: Ints = self.number + np.cumsum(is_last) - is_last
        return numbers

    def next_states(self, begin: int = 0, end: int | None = None) -> Ints:
        """Where these steps led. After a step from outside the model, only the next step can tell."""
        model, outcomes = self.model, self.path["outcome"][begin:end]
        if len(outcomes) and outcomes[0] < NONE:
            live: Ints = LEADS_TO - outcomes
            return live
        later = self.path["pair"][begin + 1 : begin + 1 + len(outcomes)]
        following = np.append(model.pair_state[later], END)[: len(outcomes)]
        following[outcomes != NONE] = model.next_state[outcomes[outcomes != NONE]]
        return following

    @cached_property
    def own_updates(self) -> Records:
        """The log without the updates that traces passed on to earlier pairs."""
        is_own = self.log["pair"] == self.path["pair"][self.log["t"]]
        return self.log if is_own.all() else self.log[is_own]


@dataclass(frozen=True, eq=False, repr=False)
class Episode(Recording):
    """One episode: its `steps`, their `returns`, the `updates` that it made, and whether it was `cut`."""

    cut: bool
    method: Method

    @classmethod
    def of(cls, recording: Recording, cut: bool, method: Method) -> "Episode":
        return cls(
            recording.model, recording.number, recording.path, recording.notes, recording.log, cut, method
        )

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __repr__(self) -> str:
        shown = " ".join("({}, {}, {:g})".format(*self.step(t)) for t in range(min(len(self), 12)))
        return f"<Episode {self.number}: {shown}{' …' * (len(self) > 12)}{', cut' * self.cut}>"

    def step(self, t: int) -> Step:
        return Step(*self.model.pair_names(self.path[t]["pair"]), float(self.path[t]["reward"]))

    def update(self, t: int) -> Update | None:
        """The update of a step's own pair, if the step counted."""
        found = np.flatnonzero(self.own_updates["t"] == t)
        return self._named(self.own_updates[found[0]]) if len(found) else None

    @property
    def steps(self) -> list[Step]:
        return [self.step(t) for t in range(len(self))]

    @property
    def returns(self) -> list[float]:
        """Each step's discounted sum of the rewards from there on."""
        gamma, rewards = self.method.gamma, self.path["reward"].tolist()
        return list(accumulate(reversed(rewards), lambda later, reward: reward + gamma * later))[::-1]

    @property
    def updates(self) -> list[Update]:
        """The updates in the order they were made. Monte Carlo begins with the last step."""
        return [self._named(entry) for entry in self.log]

    def _named(self, entry: Record) -> Update:
        t, pair, _, weight, step_size, q_before, q, n = entry.item()
        g = float(self.notes[t]["target"])
        return Update(t, *self.model.pair_names(pair), g, weight, step_size, q_before, q, n)
