"""Scores a round by the exact value of the learned policy, and says what went wrong."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mctui import limits
from mctui.engine.estimates import Estimates
from mctui.engine.learner import Learner
from mctui.engine.method import Method, spelled
from mctui.engine.model import END, TIE
from mctui.engine.solver import Solution
from mctui.engine.truth import Truth
from mctui.files.progress import Score
from mctui.lab.oracle import Verdict
from mctui.lab.play.lead import lead, pooled_errors
from mctui.lab.play.level import Level
from mctui.notation import brief, counted

_MOST_NAMED = 4


class Spending(NamedTuple):
    """One episode of the budget."""

    pair: int  # its first
    g: float
    updates: int
    setting: int | None
    page: int | None


@dataclass(frozen=True, eq=False)
class Debrief:
    score: Score
    value: float
    par: float  # the optimal value
    verdict: Verdict
    faults: tuple[str, ...]  # what was believed wrongly, in the order that the policy meets it
    budget: str  # where it went


def debrief(level: Level, learner: Learner, spent: Sequence[Spending], left: int) -> Debrief:
    game, tables = level.game, learner.estimates
    truth = Truth(level.scenario, Method(gamma=learner.method.gamma))
    assessment = truth.assess(tables)
    value, par = assessment.policy_value, assessment.optimal_value
    is_optimal = math.isclose(value, par, rel_tol=TIE, abs_tol=TIE)
    stars = 3 if is_optimal else sum(value >= least - TIE for least in game.stars)
    faults = [] if is_optimal else _faults(tables, assessment.values)
    if game.lead and (ahead := lead(tables, pooled_errors(learner))) < game.lead and is_optimal:
        stars, shown = 2, math.floor(ahead * 10) / 10
        faults = [f"Right, but unproven: a lead of {brief(shown)} standard errors, not {brief(game.lead)}."]
    # JSON has no infinity, and a policy that never ends may be worth that.
    shortfall = 0.0 if is_optimal else round(value - par, 9) if math.isfinite(value - par) else -limits.REWARD
    verdict = Verdict(tables, learner.episodes, truth.name, assessment)
    return Debrief(Score(stars, shortfall, left), value, par, verdict, tuple(faults), _budget(level, spent))


def _faults(tables: Estimates, exact: Solution) -> list[str]:
    model, faults = tables.model, []
    reached = list(dict.fromkeys(model.next_state[model.start_outcomes].tolist()))
    seen = set(reached)
    for state in reached:
        taken = [pair for pair in model.pairs_of(state) if tables.chosen[pair]] if state != END else []
        if wrong := [pair for pair in taken if not exact.best[pair]]:
            faults.append(_fault(tables, exact, state, wrong[0]))
        for pair in taken:
            fresh = sorted(set(model.next_state[model.outcomes_of(pair)].tolist()) - seen)
            seen.update(fresh)
            reached += fresh
    return faults[:_MOST_NAMED]


def _fault(tables: Estimates, exact: Solution, state: int, taken: int) -> str:
    model = tables.model
    best = next(pair for pair in model.pairs_of(state) if exact.best[pair])
    place, right, wrong = model.states[state], model.action_name(best), model.action_name(taken)
    if not tables.follows_q[state]:
        return f"{place}: never had a return, so the agent guesses. Best is {right}."
    true_right, true_wrong = (brief(exact.q_array[pair], 3) for pair in (best, taken))
    if np.isnan(tables.q_array[best]):
        return f"{place}: {right} had no return, yet is worth {true_right} to {wrong}'s {true_wrong}."
    believed_right, believed_wrong = (brief(tables.q_array[pair], 3) for pair in (best, taken))
    return (
        f"{place}: {right} seemed worth {believed_right} to {wrong}'s {believed_wrong}; "
        f"truly {true_right} to {true_wrong}."
    )


def _budget(level: Level, spent: Sequence[Spending]) -> str:
    model = level.scenario.model
    if not spent:
        return "You spent nothing."
    if level.pages:
        steps = sum(len(level.pages[it.page or 0].pairs) for it in spent)
        carried = sum(it.updates for it in spent)
        return f"You opened {counted(len(spent), 'page')}: {carried} of their {steps} steps carried weight."
    if level.dial:
        option = level.dial.option.replace("_", " ")
        places = [f"{option} {spelled(level.dial.values[it.setting or 0])}" for it in spent]
    else:
        states = [model.states[int(model.pair_state[it.pair])] for it in spent]
        places = states if len(set(states)) > 1 else [model.action_name(it.pair) for it in spent]
    tally = Counter(places).most_common()
    if len(tally) > _MOST_NAMED and tally[0][1] <= 2:
        return f"You spent {counted(len(spent), 'episode')} in {len(tally)} places, from {places[0]} to {places[-1]}."
    parts = [f"{count} on {place}" for place, count in tally[: _MOST_NAMED - 1]]
    rest = sum(count for _, count in tally[_MOST_NAMED - 1 :])
    return f"You spent {', '.join(parts)}{f' and {rest} elsewhere' * bool(rest)}."
