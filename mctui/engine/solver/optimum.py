"""The optimal values and actions of a process. At gamma 1 it first sorts out the states that never end."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mctui.engine.model import Floats, Mask
from mctui.engine.solver import graph
from mctui.engine.solver.chains import term_sizes
from mctui.engine.solver.policy_iteration import Plan, best_plan, paying_circles
from mctui.engine.solver.process import ROUNDING, STOP, Process, marked


class Optimum(NamedTuple):
    values: Floats
    chosen: Mask  # any choice among these pairs is worth the values; none where those are -inf or NaN


def find_optimum(process: Process) -> Optimum:
    everything = np.ones(len(process.owner), bool)
    if not graph.sustained(process, process.ending == 0).any():  # every policy ends
        plan = best_plan(process)
        return Optimum(plan.values, _tied(process, plan, everything))

    # A state that can avoid all costs for ever is worth at least 0, as if it could stop.
    free = graph.sustained(process, process.reward >= 0)
    paying, swinging = _paying_and_swinging(process)
    earning = process.states_with(paying)
    safe = graph.sure_to_arrive(process, process.states_with(free) | earning)
    safe_pairs = process.within(safe)
    rich = graph.reaching(process, earning, safe_pairs)
    finite = safe & ~rich

    allowed = process.within(finite)
    ending, origin = process.restricted(allowed, process.states_with(free))
    choice, values = best_plan(ending)
    taken = origin[choice]
    chosen = _tied(process, Plan(taken[taken != STOP], values), allowed)
    resting = (
        free
        & (finite & ((taken == STOP) | (values <= ROUNDING * term_sizes(ending.choosing(choice), values))))[
            process.owner
        ]
    )
    chosen = _without_dawdling(process, chosen, resting & allowed)
    if rich.any():
        chosen |= paying | (_nearest(process, safe_pairs, earning, False) & (rich & ~earning)[process.owner])

    lost = np.where(graph.reaching(process, earning | swinging), np.nan, -np.inf)
    return Optimum(np.select([finite, rich], [values, np.inf], lost), chosen)


def _tied(process: Process, plan: Plan, allowed: Mask) -> Mask:
    """The plan's pairs, and those that fall short of them by rounding alone."""
    sizes = term_sizes(process.choosing(plan.choice), plan.values)
    slack = 3 * replace(process, is_relative=True).rounding(sizes)
    return allowed & (process.advantage(plan.values) >= -slack) | marked(plan.choice, len(allowed))


def _nearest(process: Process, pairs: Mask, goals: Mask, or_end: bool) -> Mask:
    """The pairs that begin a shortest way to a goal."""
    nearness = -graph.heading(process, pairs, goals, or_end)
    return pairs & (nearness >= process.highest(nearness)[process.owner] - 1e-9)


def _without_dawdling(process: Process, tied: Mask, resting: Mask) -> Mask:
    """Drop the tied pairs that could circle for ever and so never collect their value."""
    circling = graph.circles(process, tied | resting) & ~resting
    if not circling.any():
        return tied | resting
    at_rest = process.states_with(resting)
    onward = _nearest(process, tied, at_rest, True) & ~at_rest[process.owner]
    return tied & (~circling | onward) | resting


def _paying_and_swinging(process: Process) -> tuple[Mask, Mask]:
    """The pairs of a profitable circle wherever there is one, and the states of circles that break even."""
    paying, nowhere = np.zeros(len(process.owner), bool), np.zeros(process.state_count, bool)
    if not (process.reward[process.ending == 0] > 0).any():
        return paying, nowhere
    pairs = graph.circles(process, ~paying)
    label = graph.components(process, pairs)
    hopeful = marked(label[process.owner[pairs & (process.reward > 0)]], len(label))
    while (pairs := pairs & hopeful[label[process.owner]]).any():
        # With leave to stop anywhere, only a profit makes policy iteration close a circle.
        stoppable, origin = process.restricted(pairs, ~nowhere)
        plan, earning = paying_circles(stoppable)
        if not earning.any():
            even = process.advantage(plan.values) >= -100 * process.rounding(plan.values)
            return paying, process.states_with(graph.circles(process, pairs & even))
        paying[origin[plan.choice[earning]]] = True
        hopeful[label[earning]] = False
    return paying, nowhere
