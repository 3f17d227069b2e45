"""Values from recorded episodes, learned by the same kernel as any other episode."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mctui.engine.method import Method
from mctui.engine.views import PairView, PolicyView, StateView
from mctui.episodes.recorded import LogReport, Recorded
from mctui.errors import InputError
from mctui.formats.documents.typeset import as_html
from mctui.homework.counted_model import CountedModel, count_model
from mctui.homework.keys import Key, label
from mctui.homework.options import COUNTING, USES_ALL_ACTIONS
from mctui.homework.problem import Problem
from mctui.homework.tables import ValueTable, learn_table
from mctui.notation import brief, counted


@dataclass(frozen=True, eq=False, repr=False)
class Estimate:
    """The result of `mctui.estimate`.

    Attributes:
        q: `q[state][action]` is the pair's estimated value.
        n: `n[state][action]` counts the pair's updates.
        policy: `policy[state]` lists the actions with the highest Q.
        v: `v[state]` is estimated from visits to the state, whatever the action. It is not the highest Q,
            except under q-learning and model. Under expected-sarsa it is the ε-greedy average of Q.
        model: For model and batch-td, `model[state][action][next_state]` has `p`, `reward` and `n`.
        state_n: `state_n[state]` counts the updates of V.
        episodes, steps, cut: How many episodes and steps were read, and how many episodes were cut short.
        reading: Which columns of a log were used, and where its episodes end.
    """

    problem: Problem
    by_state: ValueTable
    by_pair: ValueTable | None
    counted: CountedModel | None = None

    @property
    def recorded(self) -> Recorded:
        return self.problem.recorded

    @property
    def method(self) -> Method:
        return self.problem.method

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
        return replace(self.recorded.reading, doubts=self.problem.doubts())

    @property
    def v(self) -> StateView:
        return StateView(self.by_state.model, self.by_state.q_array)

    @property
    def state_n(self) -> StateView:
        return StateView(self.by_state.model, self.by_state.n_array)

    @property
    def q(self) -> PairView:
        return PairView(self._pairs().model, self._pairs().q_array)

    @property
    def n(self) -> PairView:
        return PairView(self._pairs().model, self._pairs().n_array)

    @property
    def policy(self) -> PolicyView:
        return PolicyView(self._pairs().model, self._pairs().chosen)

    @cached_property
    def model(self) -> dict[str, dict[str, dict[str, dict[str, float]]]]:
        if self.counted is None:
            raise InputError("only the algorithms model and batch-td estimate a model.")
        return self.counted.as_dict()

    @property
    def keys(self) -> list[Key]:
        """Each pair as `(state, action)`, and then each state as `(state, None)`."""
        return (self.by_pair.keys if self.by_pair else []) + self.by_state.keys

    def entries(self) -> Iterator[tuple[Key, float, int]]:
        """Each of `keys` with its value and its N."""
        return (entry for table in (self.by_pair, self.by_state) if table for entry in table.entries())

    def as_dict(self) -> dict[str, Any]:
        """What `mctui estimate --json` prints."""
        tables = {
            key: getattr(self, key).as_dict()
            for key in ["v", "state_n", *["q", "n", "policy"] * bool(self.by_pair)]
        }
        tables |= {"model": self.model} if self.counted else {}
        about = {
            "algorithm": self.problem.algorithm,
            "gamma": self.method.gamma,
            "reading": self.reading.as_dict(),
        }
        return (
            {"episodes": self.episodes, "steps": self.steps, "cut": self.cut}
            | tables
            | about
            | {"notes": self.notes()}
        )

    def notes(self) -> list[str]:
        """Lines that say how the episodes were read, and what was assumed or left out."""
        notes = self.problem.notes()
        if self.counted and (unexplored := self.counted.unexplored):
            listed = ", ".join(
                f"{label((state, None))} = {brief(value)}" for state, value in list(unexplored.items())[:5]
            )
            listed += ", …" * (len(unexplored) > 5)
            notes.append(f"No step leaves some states, which keep their starting value: {listed}.")
        if self.counted and not np.isfinite(self.by_state.q_array).all():
            notes.append("Some states never reach an end, and have no finite value. Try a gamma below 1.")
        return notes

    def summary(self) -> str:
        """Such as `3 episodes, 6 steps · first visit · γ 0.9`."""
        counts = f"{counted(self.episodes, 'episode')}, {counted(self.steps, 'step')}"
        cut = f", {self.cut:,} cut" * bool(self.cut)
        return f"{counts}{cut} · {self.problem.title()}"

    def __repr__(self) -> str:
        caption, table = self._shown()
        return "\n".join([caption, *self.notes(), repr(table)])

    def _repr_html_(self) -> str:
        caption, table = self._shown()
        return as_html(["\n".join([caption, *self.notes()])]) + table._repr_html_()

    def _shown(self) -> tuple[str, PairView | StateView]:
        return (f"Q from {self.summary()}", self.q) if self.by_pair else (f"V from {self.summary()}", self.v)

    def _pairs(self) -> ValueTable:
        if self.problem.algorithm == "batch-td":
            raise InputError("batch-td gives only v. For Q and a policy, use the algorithm model.")
        if self.by_pair is None:
            raise InputError("these episodes have no actions, so there is no Q and no policy. Use v.")
        return self.by_pair


def estimate_for(problem: Problem) -> Estimate:
    """Refuses to assume which actions there are, where that would change the answer."""
    result = learn(problem)
    if problem.algorithm in USES_ALL_ACTIONS and problem.actions is None and result.by_pair:
        q, other = result.by_pair.q_array, learn_table(problem, by_state=False, with_untried=True).q_array
        if (changed := ~np.isclose(q, other, rtol=1e-12, atol=0)).any():
            seen = ",".join(result.by_pair.model.actions[:4])
            name = label(result.by_pair.keys[changed.argmax()])
            raise InputError(
                f"{name} depends on whether there are actions that no step takes. Give --actions as the list "
                f"that every state has ({seen},…), or as seen if each state has only those taken in it."
            )
    return result


def learn(problem: Problem, with_untried: bool = False) -> Estimate:
    """`with_untried` gives every state one more action, which no step takes."""
    has_pairs = bool(problem.recorded.actions) and problem.algorithm != "batch-td"
    if problem.algorithm in COUNTING:
        model = count_model(problem)
        v, q = model.solved()
        return Estimate(problem, v, q if has_pairs else None, model)
    if problem.algorithm not in USES_ALL_ACTIONS:
        by_pair = learn_table(problem, by_state=False) if has_pairs else None
        return Estimate(problem, learn_table(problem, by_state=True), by_pair)
    q, epsilon = learn_table(problem, False, with_untried), problem.method.epsilon
    space = q.model
    best, total = (space.by_state(combine, q.q_array) for combine in (np.maximum, np.add))
    values = (1 - epsilon) * best + epsilon * total / space.action_counts
    return Estimate(problem, ValueTable.of_states(space.states, values, space.by_state(np.add, q.n_array)), q)
