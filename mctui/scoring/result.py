"""How good a user's Q table or policy is, by the exact model."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any, NamedTuple

import numpy as np

from mctui.engine.method.cap import reached_and_ending
from mctui.engine.model import Floats, Mask
from mctui.engine.scenario import Scenario
from mctui.engine.solver import graph
from mctui.engine.solver.assessment import rms_error
from mctui.engine.solver.process import process_of
from mctui.engine.solver.solution import Solution, evaluate, optimal
from mctui.engine.views import PolicyView, StateView, array_places
from mctui.figures.files import Pictured
from mctui.figures.subject import Subject
from mctui.notation import brief, counted, percent
from mctui.text_tables import aligned, in_notebook
from mctui.worlds.user_tables.table import UserTable

_MOST_LISTED = 15
_MOST_ACTIONS_LISTED = 4


class WrongChoice(NamedTuple):
    state: str
    chosen: list[str]
    best: list[str]
    cost: float  # what choosing so loses each time, if the best actions are taken afterwards
    reached: bool  # whether the policy ever comes here from the start


@dataclass(frozen=True, eq=False, repr=False)
class Score(Pictured):
    """What `mctui.score` found. Printing it gives a report.

    Attributes:
        scenario: The world.
        gamma: The discount.
        table: What was scored, as it was read.
    """

    scenario: Scenario
    gamma: float
    table: UserTable

    def __repr__(self) -> str:
        return "\n\n".join(filter(None, [self.heading, self.summary, self.listing, "\n".join(self.notes)]))

    def _repr_html_(self) -> str:
        return super()._repr_html_() + in_notebook(f"<pre>{escape(repr(self))}</pre>")

    def subject(self) -> Subject:
        worth = f"worth {brief(self.policy_value)} from the start, at best {brief(self.optimal_value)}"
        return Subject(
            title=self.scenario.title,
            subtitle=f"{self._what} · γ {brief(self.gamma, 8)} · {worth}",
            model=self.scenario.model,
            layout=self.scenario.layout,
            value_name="this policy's exact value",
            v=self.values.v_array,
            q=self.values.q_array,
            policy=self.table.policy,
            is_given=self.table.q is None,
            wrong=self.is_wrong,
        )

    @cached_property
    def values(self) -> Solution:
        """The exact values of the policy that was scored."""
        return evaluate(self.scenario.model, self.gamma, self.table.policy)

    @cached_property
    def optimum(self) -> Solution:
        """The optimal values."""
        return optimal(self.scenario.model, self.gamma)

    @property
    def policy_value(self) -> float:
        """The policy's exact value from the start."""
        return self.values.start_value

    @property
    def optimal_value(self) -> float:
        """The best possible value from the start."""
        return self.optimum.start_value

    @property
    def rms_error(self) -> float | None:
        """The root mean square error of the given Q against the optimal Q. None for a policy."""
        return None if self.table.q is None else float(rms_error(self.table.q, self.optimum.q_array))

    @property
    def wrong_states(self) -> list[str]:
        """The states where the policy may take an action that is not a best one, the costliest first."""
        return [self.scenario.model.states[state] for state in self._wrong_in_order]

    @property
    def policy(self) -> PolicyView:
        """The actions that the policy takes, as `policy[state]`."""
        return PolicyView(self.scenario.model, self.chosen)

    @property
    def v(self) -> StateView:
        """The policy's exact value in each state, as `v[state]`."""
        return self.values.v

    @cached_property
    def wrong_choices(self) -> list[WrongChoice]:
        """For each of `wrong_states`: the actions chosen, the best ones, the cost, and if it is reached."""
        return list(self._wrong_choices())

    @property
    def notes(self) -> list[str]:
        """What was assumed in reading the table."""
        return self.table.notes_with_missing(self.scenario.model)

    @property
    def chosen(self) -> Mask:
        return self.table.policy > 0

    @property
    def mixed_policy(self) -> Floats | None:
        """The chances, if a mixed policy was given. The greedy actions of a Q table only tie."""
        return self.scenario.model.if_mixed(self.table.policy) if self.table.q is None else None

    @cached_property
    def is_wrong(self) -> Mask:
        """By state. One without a finite optimal value has no best action, and is never wrong."""
        model, judged = self.scenario.model, np.isfinite(self.optimum.v_array)
        wrong: Mask = model.by_state(np.logical_or, self.chosen & ~self.optimum.best) & judged
        if self.gamma == 1:
            # Where waiting is free it ties with going on, yet a policy that always waits earns nothing.
            chain = process_of(model, 1.0).under(self.table.policy)
            wrong |= judged & ~graph.reaching(chain, (chain.ending > 0) | wrong | (self.optimum.v_array == 0))
        return wrong

    @cached_property
    def costs(self) -> Floats:
        """By state, V* less the Q* of what is chosen. Waiting for ever costs all that it gives up."""
        model, best = self.scenario.model, self.optimum
        with np.errstate(invalid="ignore"):
            gaps = model.by_pair(best.v_array) - np.nan_to_num(best.q_array, nan=-np.inf, neginf=-np.inf)
            costs = model.by_state(np.add, np.where(self.chosen & ~best.best, self.table.policy * gaps, 0))
            return np.where(self.is_wrong, np.where(costs > 0, costs, best.v_array - self.values.v_array), 0)

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "scenario": self.scenario.name,
            "gamma": self.gamma,
            "kind": "policy" if self.table.q is None else "q",
            "policy_value": self.policy_value,
            "optimal_value": self.optimal_value,
            "rms_error": self.rms_error,
            "wrong_states": self.wrong_states,
            "wrong_choices": [choice._asdict() for choice in self.wrong_choices],
            "notes": self.notes,
        }

    # The report, in parts

    @property
    def _what(self) -> str:
        return "your policy" if self.table.q is None else "the greedy policy of your Q table"

    @property
    def heading(self) -> str:
        return f"{self.scenario.title}: {self._what} · γ {brief(self.gamma, 8)}"

    @property
    def summary(self) -> str:
        judged, wrong = int(np.isfinite(self.optimum.v_array).sum()), int(self.is_wrong.sum())
        others = " that have a finite value" * (judged < self.scenario.model.state_count)
        worth, best = brief(self.policy_value, 6), brief(self.optimal_value, 6)
        lines = [f"From the start it is worth exactly {worth}; the optimum is {best}."]
        if (first := brief(self._value_with_argmax(), 6)) != worth:
            lines.append(
                f"Tied actions are picked at random. Taking the first, as argmax does, is worth {first}."
            )
        if not math.isfinite(self.policy_value):
            lines.append("It may never reach an end. A gamma below 1 makes every value finite.")
        if judged:
            lines.append(
                f"It takes only best actions in {judged - wrong:,} of {counted(judged, 'state')}{others}."
            )
        if self.rms_error is not None:
            lines.append(f"Your Q differs from the optimal Q by {brief(self.rms_error)} (root mean square).")
        return "\n".join(lines)

    @property
    def listing(self) -> str:
        """The worst of the wrong states, as a table."""
        count, shown = len(self._wrong_in_order), list(self._wrong_choices(_MOST_LISTED))
        if not count:
            return ""
        rows = [["wrong state", "yours", "best", "cost", ""]]
        for state, chosen, best, cost, reached in shown:
            remark = "never reached" * (not reached) or "never ends" * (set(chosen) <= set(best))
            rows.append(
                [state, self._yours(state, chosen), _either(self._explained(best)), brief(cost), remark]
            )
        more = f"… and {count - len(shown):,} more.\n" * (count > len(shown))
        key = "The cost is the return lost by taking that action once, and the best actions afterwards."
        return f"{aligned(rows, left=3)}\n{more}{key}"

    def _explained(self, actions: list[str]) -> list[str]:
        """An action's number with what it does, where that is known: `0 (left)`."""
        words = map(self.scenario.model.wording.action, actions)
        return [
            it + f" ({word})" * (it.isdecimal() and word != it)
            for it, word in zip(actions, words, strict=True)
        ]

    def _yours(self, state: str, chosen: list[str]) -> str:
        if (mixed := self.mixed_policy) is None or len(chosen) == 1:
            return _either(self._explained(chosen))
        chances = {action: mixed[self.scenario.model.find_pair(state, action)] for action in chosen}
        likeliest = sorted(chosen, key=lambda action: -chances[action])[:_MOST_ACTIONS_LISTED]
        return ", ".join(f"{it} {percent(chances[it])}" for it in likeliest) + ", …" * (
            len(chosen) > len(likeliest)
        )

    def _value_with_argmax(self) -> float:
        model = self.scenario.model
        if self.table.q is None or np.count_nonzero(self.chosen) == model.state_count:
            return self.policy_value
        columns = np.where(self.chosen, array_places(model.actions)[model.pair_action], np.inf)
        is_first = columns == model.by_pair(model.by_state(np.minimum, columns))
        return evaluate(model, self.gamma, is_first.astype(float)).start_value

    @cached_property
    def _wrong_in_order(self) -> list[int]:
        wrong = np.flatnonzero(self.is_wrong)
        return list(wrong[np.argsort(-self.costs[wrong], kind="stable")].tolist())

    def _wrong_choices(self, most: int | None = None) -> Iterator[WrongChoice]:
        if not self._wrong_in_order:
            return
        model, chosen, best = (
            self.scenario.model,
            self.policy,
            PolicyView(self.scenario.model, self.optimum.best),
        )
        reached = reached_and_ending(model, self.table.policy, from_anywhere=False)[0]
        for state in self._wrong_in_order[:most]:
            name = model.states[state]
            yield WrongChoice(name, chosen[name], best[name], self.costs[state].item(), bool(reached[state]))


def _either(actions: list[str]) -> str:
    return " or ".join(actions) if len(actions) < _MOST_ACTIONS_LISTED else f"any of {len(actions):,}"
