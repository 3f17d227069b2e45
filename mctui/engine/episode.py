"""Episodes as the kernel recorded them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mctui.engine.kernel import loop
from mctui.engine.kernel.loop import Records
from mctui.engine.method import Method
from mctui.engine.model import END, Ints, Model


class Step(NamedTuple):
    state: str
    action: str
    reward: float


class Update(NamedTuple):
    t: int
    state: str
    action: str
    g: float
    weight: float
    step_size: float
    q_before: float  # `initial_q`, or 0, before a first return
    q: float
    n: int


@dataclass(frozen=True, eq=False, repr=False)
class Recording:
    """The steps of one or more episodes in a row, and beside each what the backward pass did there."""

    model: Model
    path: Records  # loop.STEP
    trace: Records  # loop.TRACE

    def __len__(self) -> int:
        return len(self.path)

    @cached_property
    def next_states(self) -> Ints:
        """Where each step led. After a step from outside the model, only the next step can tell."""
        model, outcomes = self.model, self.path["outcome"]
        following = np.append(model.pair_state[self.path["pair"][1:]], END)[: len(self)]
        return np.where(outcomes == loop.NONE, following, model.next_state[outcomes])


@dataclass(frozen=True, eq=False, repr=False)
class Episode(Recording):
    number: int
    cut: bool
    method: Method

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __repr__(self) -> str:
        shown = " ".join("({}, {}, {:g})".format(*self.step(t)) for t in range(min(len(self), 12)))
        return f"<Episode {self.number}: {shown}{' …' * (len(self) > 12)}{', cut' * self.cut}>"

    def step(self, t: int) -> Step:
        return Step(*self.model.pair_names(self.path[t]["pair"]), float(self.path[t]["reward"]))

    def update(self, t: int) -> Update:
        """What the backward pass did at a step. Its step size is 0 if the step did not count."""
        _, _, g, weight, rate, q_before, q, n, *_ = self.trace[t].item()
        return Update(t, *self.model.pair_names(self.path[t]["pair"]), g, weight, rate, q_before, q, n)

    @property
    def steps(self) -> list[Step]:
        return [self.step(t) for t in range(len(self))]

    @property
    def returns(self) -> list[float]:
        return list(self.trace["g"].tolist())

    @property
    def updates(self) -> list[Update]:
        """The updates in the order they were made: last step first."""
        return [self.update(t) for t in np.flatnonzero(self.trace["rate"])[::-1].tolist()]
