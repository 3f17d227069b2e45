"""Scores a round by the exact value of the learned policy, and says what went wrong."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from mctui import limits
from mctui.course.game.lead import lead_of
from mctui.course.game.level import Level
from mctui.course.progress import LevelScore
from mctui.engine.estimates import Estimates
from mctui.engine.learner import Learner
from mctui.engine.model import END, Mask, Model
from mctui.engine.solver.assessment import Assessment
from mctui.engine.solver.solution import Solution
from mctui.lab.exact_solver import ExactAnswer
from mctui.notation import brief, counted

_MOST_NAMED = 4
_SLACK = 1e-9  # a policy that is worth par must not miss it by rounding


class Spending(NamedTuple):
    """One episode of the budget."""

    pair: int  # the pair that it started with
    g: float
    steps: int
    updates: int
    setting: int  # of the dial, if there is one
    page: int | None
    news: str = ""  # what the move that it ended has shown


@dataclass(frozen=True, eq=False)
class Debrief:
    score: LevelScore
    value: float
    par: float  # the optimal value
    exact_answer: ExactAnswer
    faults: tuple[str, ...]  # its wrong choices, those nearest the start first
    budget: str  # a sentence on how the episodes were spent
    best_way: frozenset[int]  # the states that an optimal policy can come to


def stars_for(level: Level, learner: Learner) -> int:
    assessment = level.truth.assess(learner.estimates)
    if not _is_optimal(assessment):
        return sum(assessment.policy_value >= least - _SLACK for least in level.game.stars)
    return 2 if level.game.lead and lead_of(learner) < level.game.lead else 3


def _is_optimal(assessment: Assessment) -> bool:
    return math.isclose(assessment.policy_value, assessment.optimal_value, abs_tol=_SLACK)


def debrief(level: Level, learner: Learner, spent: Sequence[Spending], left: int) -> Debrief:
    game, tables, truth = level.game, learner.estimates, level.truth
    assessment, stars = truth.assess(tables), stars_for(level, learner)
    value, par, is_optimal = assessment.policy_value, assessment.optimal_value, _is_optimal(assessment)
    faults = [] if is_optimal else _faults(tables, assessment.values)
    if is_optimal and stars < 3:
        ahead = brief(math.floor(lead_of(learner) * 10) / 10)
        faults = [f"Correct, but not proven: the lead is {ahead} standard errors, not {brief(game.lead)}."]
    if not spent:
        stars, faults = 0, ["A guess wins no stars. Play at least one episode."]
    # JSON has no infinity, and a policy that never ends may be worth that.
    against_par = (
        0.0 if is_optimal else round(value - par, 9) if math.isfinite(value - par) else -limits.REWARD
    )
    exact_answer = ExactAnswer(tables, learner.episodes, truth.name, assessment)
    score, best_way = (
        LevelScore(stars, against_par, left),
        frozenset(reached_states(learner.model, assessment.values.best)),
    )
    return Debrief(score, value, par, exact_answer, tuple(faults), _budget(level, spent), best_way)


def reached_states(model: Model, taken: Mask) -> list[int]:
    """The states that the taken pairs can lead to from the start, the nearest first."""
    reached, seen = list[int](), {END}

    def meet(outcomes: slice) -> None:
        fresh = [it for it in dict.fromkeys(model.next_state[outcomes].tolist()) if it not in seen]
        seen.update(fresh)
        reached.extend(fresh)

    meet(model.start_outcomes)
    for state in reached:
        for pair in model.pairs_of(state):
            if taken[pair]:
                meet(model.outcomes_of(pair))
    return reached


def _faults(tables: Estimates, exact: Solution) -> list[str]:
    faults, stray = [], tables.chosen & ~exact.best
    for state in reached_states(exact.model, tables.chosen):
        if wrong := [pair for pair in tables.model.pairs_of(state) if stray[pair]]:
            faults.append(_fault(tables, exact, state, wrong[0]))
    return faults[:_MOST_NAMED]


def _fault(tables: Estimates, exact: Solution, state: int, taken: int) -> str:
    model = tables.model
    best = next(pair for pair in model.pairs_of(state) if exact.best[pair])
    place, right, wrong = model.states[state], model.action_name(best), model.action_name(taken)
    if not tables.follows_q[state]:
        return f"In {place} the agent has had no return, so it guesses. The best action is {right}."
    believed = "never tried" if np.isnan(tables.q_array[best]) else f"Q {brief(tables.q_array[best], 3)}"
    return (
        f"In {place} the agent prefers {wrong} (Q {brief(tables.q_array[taken], 3)}) to {right} "
        f"({believed}). Their true values are {brief(exact.q_array[taken], 3)} and "
        f"{brief(exact.q_array[best], 3)}."
    )


def _budget(level: Level, spent: Sequence[Spending]) -> str:
    model, episodes = level.scenario.model, counted(len(spent), "episode")
    if not spent:
        return ""
    if level.pages:
        steps, used = sum(it.steps for it in spent), sum(it.updates for it in spent)
        return (
            f"You opened {counted(len(spent), 'page')}. The agent learned from {used} of their {steps} steps."
        )
    if level.dial:
        spells = groupby(level.dial.label(it.setting) for it in spent)
        tally = [(setting, len(list(spell))) for setting, spell in spells]
        return f"Your {episodes}: {_listed(tally, ', then ')}."
    states = [model.states[int(model.pair_state[it.pair])] for it in spent]
    is_one_place = len(set(model.pair_state[list(level.starts)])) == 1
    tally = Counter([model.action_name(it.pair) for it in spent] if is_one_place else states).most_common()
    if len(tally) > _MOST_NAMED and tally[0][1] <= 2 and not is_one_place:
        return f"Your {episodes} began in {len(tally)} places, first {states[0]} and last {states[-1]}."
    return f"Your {episodes}: {_listed(tally, ' · ')}."


def _listed(tally: list[tuple[str, int]], joint: str) -> str:
    named = len(tally) if len(tally) <= _MOST_NAMED else _MOST_NAMED - 1
    rest = sum(count for _, count in tally[named:])
    return joint.join(f"{name} ×{count}" for name, count in tally[:named]) + f" and {rest} more" * bool(rest)
