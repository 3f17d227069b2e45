"""Values from recorded episodes, learned by the same kernel as any other episode."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from html import escape
from typing import Any

import numpy as np

from mctui.engine.estimates import Estimates
from mctui.engine.history.snapshot import Origin
from mctui.engine.kernel import loop
from mctui.engine.kernel.compiled import compiled
from mctui.engine.kernel.loop import Records
from mctui.engine.learner import Learner
from mctui.engine.method import Method
from mctui.engine.model import END, Ints, Model
from mctui.engine.scenario import Scenario
from mctui.engine.views import PairView, PolicyView, StateView
from mctui.episodes.recorded import LogReport, Recorded
from mctui.errors import InputError, within
from mctui.notation import brief, counted

OPTIONS = ("gamma", "visits", "step_size", "initial_q")


@dataclass(frozen=True, eq=False, repr=False)
class Estimate:
    """The result of `mctui.estimate`.

    Attributes:
        q: `q[state][action]` is the pair's estimated value.
        n: `n[state][action]` counts the pair's updates.
        policy: `policy[state]` lists the actions with the highest Q.
        v: `v[state]` is estimated from visits to the state, whatever the action. It is not the highest Q.
        state_n: `state_n[state]` counts the updates of V.
        episodes, steps, cut: How many episodes and steps were read, and how many episodes were cut short.
        reading: Which columns of a log were used, and where its episodes end.
    """

    recorded: Recorded
    method: Method
    by_state: Estimates
    by_pair: Estimates | None

    @property
    def episodes(self) -> int:
        return len(self.recorded.ends)

    @property
    def steps(self) -> int:
        return len(self.recorded)

    @property
    def cut(self) -> int:
        return int(self.recorded.cuts.sum())

    @property
    def reading(self) -> LogReport:
        return replace(self.recorded.reading, doubts=list(self.recorded.doubts()))

    @property
    def v(self) -> StateView:
        return StateView(self.by_state.model, self.by_state.q_array)

    @property
    def state_n(self) -> StateView:
        return StateView(self.by_state.model, self.by_state.n_array)

    @property
    def q(self) -> PairView:
        return self._pairs().q

    @property
    def n(self) -> PairView:
        return self._pairs().n

    @property
    def policy(self) -> PolicyView:
        return self._pairs().policy

    def as_dict(self) -> dict[str, Any]:
        """What `mctui estimate --json` prints."""
        keys = ["episodes", "steps", "cut", "v", "state_n", *["q", "n", "policy"] * bool(self.by_pair)]
        values = {key: getattr(self, key) for key in keys}
        tables = {key: it if isinstance(it, int) else it.as_dict() for key, it in values.items()}
        return tables | {"gamma": self.method.gamma, "reading": self.reading.as_dict()}

    def notes(self) -> list[str]:
        """Lines that say how the episodes were read: a log's columns and ends, and a stated discount."""
        notes, stated = self.recorded.reading.lines(), self.recorded.gammas
        if self.method.gamma in stated:
            notes.append(f"γ = {brief(self.method.gamma, 8)} is stated with the episodes.")
        elif stated:
            used = brief(self.method.gamma, 8)
            notes.append(
                f"The episodes state γ = {brief(stated[0], 8)}, but {used} was asked for, and is used."
            )
        return notes

    def summary(self) -> str:
        """Such as `3 episodes, 6 steps · first visit · γ 0.9`."""
        counts = f"{counted(self.episodes, 'episode')}, {counted(self.steps, 'step')}"
        cut = f", {self.cut:,} cut" * bool(self.cut)
        return f"{counts}{cut} · {self.method.summary(with_starts=False)}"

    def __repr__(self) -> str:
        caption, table = self._shown()
        return "\n".join([caption, *self.notes(), repr(table)])

    def _repr_html_(self) -> str:
        caption, table = self._shown()
        return f"<p>{'<br>'.join(map(escape, [caption, *self.notes()]))}</p>{table._repr_html_()}"

    def _shown(self) -> tuple[str, PairView | StateView]:
        return (f"Q from {self.summary()}", self.q) if self.by_pair else (f"V from {self.summary()}", self.v)

    def _pairs(self) -> Estimates:
        if self.by_pair is None:
            raise InputError("these episodes have no actions, so there is no Q and no policy. Use v.")
        return self.by_pair


def method_for(recorded: Recorded, options: Mapping[str, object], gamma: float = 1.0) -> Method:
    """The discount is that of the options, else the one stated with the episodes, else `gamma`."""
    method = Method(gamma=gamma).replace(options)
    if "gamma" in options or not recorded.gammas:
        return method
    first, *others = dict.fromkeys(recorded.gammas)
    if others:
        both = f"{brief(first, 8)} and {brief(others[0], 8)}"
        raise InputError(f"two discounts are stated, {both}. Choose one with --gamma.")
    with within("the stated discount"):
        return method.replace({"gamma": first})


def estimate_by(method: Method, recorded: Recorded) -> Estimate:
    path = np.zeros(len(recorded), loop.STEP)
    path["reward"], path["outcome"], path["pair"] = recorded.reward, loop.NONE, recorded.state
    by_state = _learned(
        _model(recorded.states, [""], np.arange(len(recorded.states))), method, path, recorded
    )
    if not recorded.actions:
        return Estimate(recorded, method, by_state, None)
    seen, path["pair"] = _pairs_seen(recorded)
    by_pair = _learned(_model(recorded.states, recorded.actions, seen), method, path, recorded)
    return Estimate(recorded, method, by_state, by_pair)


def load_kernel() -> None:
    """Load the compiled kernel ahead of need, as while a long log is being read."""
    learner = _learner(_model([""], [""], np.arange(1)), Method())
    path, ends, cuts = (np.zeros(0, kind) for kind in (loop.STEP, np.int64, bool))
    compiled(loop.learn_given, (learner.rules, learner.memory, _untraced(path), ends, cuts, ends))


def _untraced(path: Records) -> loop.Tape:
    return loop.Tape(path, np.zeros(0, loop.TRACE), keep=False)


def _pairs_seen(recorded: Recorded) -> tuple[Ints, Ints]:
    """The pairs that occur, numbered as state × actions + action, and each step's place among them."""
    numbers = recorded.state.astype(np.int64) * len(recorded.actions) + recorded.action
    if len(recorded.states) * len(recorded.actions) > 4 * len(recorded):
        return np.unique(numbers, return_inverse=True)
    occurs = np.bincount(numbers) > 0  # spares the sort
    return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[numbers]


def _model(states: list[str], actions: list[str], pairs: Ints) -> Model:
    """The given pairs, with outcomes that only fill their place: learning from a path reads none."""
    rows = len(pairs) + 1
    return Model(
        states=states,
        actions=actions,
        labels=[""],
        first_pair=np.searchsorted(pairs // len(actions), np.arange(len(states) + 1)),
        pair_action=pairs % len(actions),
        first_outcome=np.arange(rows + 1),
        chance=np.ones(rows),
        next_state=np.append(np.full(rows - 1, END), 0),
        reward=np.zeros(rows),
        noise=np.zeros(rows),
        label=np.zeros(rows, np.int32),
    )


def _learner(model: Model, method: Method) -> Learner:
    return Learner(Scenario("episodes", model, method), Origin(method, 0, opening=False))


def _learned(model: Model, method: Method, path: Records, recorded: Recorded) -> Estimates:
    learner = _learner(model, method)
    learner.learn_tape(_untraced(path), recorded.ends.astype(np.int64), recorded.cuts, recorded.counted)
    return learner.estimates
