"""Values from recorded episodes, learned by the same kernel as any other episode."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from html import escape
from typing import Any

import numpy as np

from mctui.engine.estimates import Estimates
from mctui.engine.given_episodes import given_episodes, learn_given
from mctui.engine.method import Method
from mctui.engine.model import Ints
from mctui.engine.space import Space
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
    episodes = given_episodes(recorded.ends, recorded.cuts, recorded.counted)
    states = _space(recorded.states, [""], np.arange(len(recorded.states)))
    by_state = learn_given(states, method, recorded.state, recorded.reward, episodes)
    if not recorded.actions:
        return Estimate(recorded, method, by_state, None)
    seen, pairs = _pairs_seen(recorded)
    by_pair = learn_given(
        _space(recorded.states, recorded.actions, seen), method, pairs, recorded.reward, episodes
    )
    return Estimate(recorded, method, by_state, by_pair)


def _pairs_seen(recorded: Recorded) -> tuple[Ints, Ints]:
    """The pairs that occur, numbered as state × actions + action, and each step's place among them."""
    numbers = recorded.state.astype(np.int64) * len(recorded.actions) + recorded.action
    if len(recorded.states) * len(recorded.actions) > 4 * len(recorded):
        return np.unique(numbers, return_inverse=True)
    occurs = np.bincount(numbers) > 0  # spares the sort
    return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[numbers]


def _space(states: list[str], actions: list[str], pairs: Ints) -> Space:
    first_pair = np.searchsorted(pairs // len(actions), np.arange(len(states) + 1))
    return Space(states=states, actions=actions, first_pair=first_pair, pair_action=pairs % len(actions))
