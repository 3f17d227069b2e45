"""The model that episodes suggest: how often each pair led where, and its mean reward on the way.

Solving it gives `model`. With the actions ignored it gives the values at which batch TD(0) settles.
Sutton and Barto, section 6.3.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mctui.engine.kernel.layout import END, UNKNOWN
from mctui.engine.method import Method
from mctui.engine.model import Floats, Ints, Model
from mctui.engine.scenario import Scenario
from mctui.engine.solver.solution import Solution, optimal
from mctui.engine.solver.sweeps import sweep
from mctui.engine.space import Space
from mctui.errors import InputError
from mctui.homework.problem import Problem
from mctui.homework.tables import NO_ACTION, ValueTable, distinct, space_of
from mctui.notation import counted

ONLY_ACTION = "next"  # what a model calls the action of steps that have none
_SWEPT_STATES = 100


class CountedOutcome(NamedTuple):
    to: str
    n: int
    p: float
    reward: float
    is_end: bool
    fixed_value: float | None  # for an end, or a state that no step leaves


@dataclass(frozen=True, eq=False)
class CountedModel:
    problem: Problem
    space: Space
    targets: list[str]  # the episodes' states and final states, and last the name for an unnamed end
    # By outcome, in the order of the pairs:
    pair: Ints
    target: Ints
    is_end: Ints
    n: Ints
    reward: Floats

    @cached_property
    def pair_n(self) -> Ints:
        return np.bincount(self.pair, self.n).astype(np.int64)

    @cached_property
    def unexplored(self) -> dict[str, float]:
        """The value of each state that is no end, though steps only lead to it and none leaves it."""
        reached = (self.targets[it] for it in np.unique(self.target[self.is_end == 0]).tolist())
        best: dict[str, float] = {}
        for (state, action), value in self.problem.initial.items():
            best[state] = max(value, best.get(state, value)) if action else best.get(state, value)
        usual = self.problem.method.initial_q or 0.0
        return {
            state: self.problem.initial.get((state, None), best.get(state, usual))
            for state in reached
            if state not in self.space.state_index
        }

    def rows(self) -> Iterator[tuple[str, str, list[CountedOutcome]]]:
        """Each pair's state and action, with its outcomes."""
        chance = self.n / self.pair_n[self.pair]
        by_pair: list[list[CountedOutcome]] = [[] for _ in range(self.space.pair_count)]
        columns = (self.pair, self.target, self.n, chance, self.reward, self.is_end > 0)
        for pair, target, n, p, reward, is_end in zip(*(it.tolist() for it in columns), strict=True):
            to = self.targets[target]
            by_pair[pair].append(
                CountedOutcome(to, n, p, reward, is_end, 0.0 if is_end else self.unexplored.get(to))
            )
        return ((*self.space.pair_names(pair), outcomes) for pair, outcomes in enumerate(by_pair))

    def as_dict(self) -> dict[str, dict[str, dict[str, dict[str, float]]]]:
        table: dict[str, Any] = {state: {} for state in self.space.states}
        for state, action, outcomes in self.rows():
            table[state][action or ONLY_ACTION] = {
                it.to: {"p": it.p, "reward": it.reward, "n": it.n} for it in outcomes
            }
        return table

    def solved(self) -> tuple[ValueTable, ValueTable]:
        """The optimal V and Q."""
        space, gamma = self.space, self.problem.method.gamma
        next_state = np.array([space.state_index.get(name, END) for name in self.targets])[self.target]
        worth = np.array([self.unexplored.get(name, 0.0) for name in self.targets])[self.target]
        model = Model(
            **{name: getattr(space, name) for name in ("states", "actions", "first_pair", "pair_action")},
            labels=[""],
            first_outcome=np.append(
                np.searchsorted(self.pair, np.arange(space.pair_count + 1)), len(self.n) + 1
            ),
            chance=np.append(self.n / self.pair_n[self.pair], 1.0),
            next_state=np.append(np.where(self.is_end, END, next_state), 0).astype(np.int32),
            reward=np.append(self.reward + gamma * worth * (1 - self.is_end), 0.0),
            noise=np.zeros(len(self.n) + 1),
            label=np.zeros(len(self.n) + 1, np.int32),
        )
        solution: Solution
        if space.state_count <= _SWEPT_STATES and _has_no_circle(model):  # then SciPy need not load
            solution = sweep(Scenario("", model), Method(gamma=gamma), space.state_count)
        else:
            solution = optimal(model, gamma)
        v = ValueTable.of_states(space.states, solution.v_array, space.by_state(np.add, self.pair_n))
        return v, ValueTable(space, solution.q_array, self.pair_n, solution.chosen)

    def as_document(self) -> dict[str, Any]:
        """As the contents of a scenario file. Episodes start where the recorded ones did."""
        recorded = self.problem.recorded
        states: dict[str, dict[str, Any]] = {state: {} for state in self.space.states}
        ends: dict[str, None] = {}
        for state, action, outcomes in self.rows():
            total = sum(it.n for it in outcomes)
            chances = [{"p": f"{it.n}/{total}"} if it.n < total else {} for it in outcomes]
            rows = [p | {"to": it.to, "reward": it.reward} for p, it in zip(chances, outcomes, strict=True)]
            states[state][action or ONLY_ACTION] = rows
            ends |= {it.to: None for it in outcomes if it.fixed_value is not None}
        firsts = (recorded.states[it] for it in recorded.state[np.append(0, recorded.ends[:-1])].tolist())
        starts = Counter(state for state in firsts if state in states) or Counter(self.space.states[:1])
        shares = {state: f"{count}/{starts.total()}" for state, count in starts.items()}
        return {
            "about": f"Estimated from {counted(len(recorded), 'step')}, as frequencies and mean rewards.",
            "gamma": self.problem.method.gamma,
            "start": shares if len(shares) > 1 else next(iter(shares)),
            "terminal": list(ends),
            "states": states,
        }


def _has_no_circle(model: Model) -> bool:
    goes_on = np.ones(model.state_count, bool)  # for so many steps
    for _ in model.states:
        by_outcome = np.append(goes_on, False)[model.next_state[:-1]]
        goes_on = np.logical_or.reduceat(by_outcome, model.first_outcome[model.first_pair[:-1]])
    return not goes_on.any()


def count_model(problem: Problem) -> CountedModel:
    recorded, chains = problem.recorded, problem.chains
    if problem.algorithm == "batch-td":
        recorded = replace(recorded, actions=[], action=np.zeros_like(recorded.action))
    names, actions = [*recorded.states, *recorded.final_states], recorded.actions or [NO_ACTION]
    lasts, ends = chains.ends - 1, chains.last_state == END
    target, is_end = np.append(recorded.state[1:], 0).astype(np.int64), np.zeros(len(recorded), np.int64)
    target[lasts], is_end[lasts] = np.where(ends, recorded.next_state[lasts], chains.last_state), ends
    # An end keeps its name, unless it has none or shares it with a state that goes on.
    going_on = np.append(np.arange(len(recorded.states)), chains.last_state[chains.last_state >= 0])
    free = (name for name in ("end", "terminal", *(f"end {n}" for n in range(len(names) + 1))))
    taken = {names[it] for it in going_on.tolist()}
    end_name = next(name for name in free if name not in taken)
    targets = names if end_name in names else [*names, end_name]
    target[(is_end > 0) & ((target < 0) | np.isin(target, going_on))] = targets.index(end_name)

    used = target != UNKNOWN
    if not used.any():
        raise InputError("no step has a known next state, so there is nothing to count.")
    pairs, pair = distinct((recorded.state.astype(np.int64) * len(actions) + recorded.action)[used])
    outcomes, outcome = distinct((pair * len(targets) + target[used]) * 2 + is_end[used])
    n, rewards = np.bincount(outcome), recorded.reward[used]
    mean = np.bincount(outcome, rewards) / n
    mean += np.bincount(outcome, rewards - mean[outcome]) / n  # so that the mean of equal rewards is exact
    space, moves = space_of(recorded.states, actions, pairs), outcomes // 2
    return CountedModel(
        problem, space, targets, moves // len(targets), moves % len(targets), outcomes % 2, n, mean
    )
