"""Policy iteration, over policies that are sure to end."""

from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from mctui.engine.model import Floats, Ints, Mask
from mctui.engine.solver import graph
from mctui.engine.solver.chains import circle_values, trapped
from mctui.engine.solver.linear import DENSE_STATES, total_rewards
from mctui.engine.solver.lookahead import leap, swept
from mctui.engine.solver.process import ROUNDING, Process

_PLAIN_ROUNDS = 20


class Plan(NamedTuple):
    choice: Ints  # each state's pair
    values: Floats


def best_plan(process: Process) -> Plan:
    """The best policy that is sure to end. Every state must have such a policy, and no circle may pay."""
    plan = _iterate(process, _first_plan(process), stop_if_paying=False)[0]
    if not (process.has_faint(plan.values) or process.has_faint(process.reward)):
        return plan
    # Far from a discounted prize, values are tiny and still differ. They get a second, finer pass.
    fine = replace(process, is_relative=True)
    guess = None
    if process.state_count > DENSE_STATES and process.ending.all():
        guess = swept(fine, np.where(np.abs(plan.values) < 1e-9 * process.unit, 0, plan.values))
        plan = Plan(_greedy_for(fine, guess, plan.choice), guess)
    plan = Plan(plan.choice, total_rewards(fine.choosing(plan.choice), guess))
    return _iterate(fine, plan, stop_if_paying=False)[0]


def paying_circles(process: Process) -> tuple[Plan, Mask]:
    """A policy and the states where it circles at a profit; else the best plan and no states."""
    return _iterate(process, _first_plan(process), stop_if_paying=True)


def _iterate(process: Process, plan: Plan, stop_if_paying: bool) -> tuple[Plan, Mask]:
    large = process.state_count > DENSE_STATES
    record = plan.values
    for turn in count():
        gains = process.advantage(plan.values)
        gains[np.abs(gains) <= process.rounding(plan.values)] = 0
        gains[plan.choice] = 0
        greedy = np.where(process.highest(gains) > 0, process.argmax(gains), plan.choice)
        if np.array_equal(greedy, plan.choice):
            break
        if stop_if_paying and (paying := _paying(process.choosing(greedy))).any():
            return Plan(greedy, plan.values), paying

        if (large or turn >= _PLAIN_ROUNDS) and turn % 3 == 2:
            plan = _best_of_both(process, plan, leap(process, gains, plan.choice))
        elif large and turn % 3 == 0:
            hint = swept(process, plan.values)
            plan = _best_of_both(process, plan, _greedy_for(process, hint, greedy), hint)
        else:
            plan = _valued(process, greedy, plan)
            # A greedy step that raises nothing came from rounding, and could be repeated for ever.
            if not _above(process, plan.values, record).any():
                break
        record = np.maximum(record, plan.values)
    return plan, np.zeros(process.state_count, bool)


def _first_plan(process: Process) -> Plan:
    guess, large = None, process.state_count > DENSE_STATES
    if process.ending.all():
        choice = process.argmax(process.reward)
        if large and len(process.owner) > process.state_count:
            least = process.highest(process.reward / process.ending).min()
            guess = swept(process, np.full(process.state_count, least))
            choice = process.argmax(process.advantage(guess))
    elif process.states_with(process.ending > 0).all():
        choice = process.argmax(process.ending)
    else:
        choice = process.argmax(-_way_out(process, np.ones(len(process.owner), bool)))
    return Plan(choice, total_rewards(process.choosing(choice), guess))


def _way_out(process: Process, pairs: Mask) -> Floats:
    return graph.heading(process, pairs, np.zeros(process.state_count, bool))


def _greedy_for(process: Process, values: Floats, otherwise: Ints) -> Ints:
    """The greedy policy. Where pairs tie and may circle, it takes the one nearest the end."""
    gains = process.advantage(values)
    if process.ending.all():
        return process.argmax(gains)
    tied = gains >= process.highest(gains)[process.owner] - process.rounding(values)
    nearness = -_way_out(process, tied)
    return np.where(process.highest(nearness) > -np.inf, process.argmax(nearness), otherwise)


def _valued(process: Process, choice: Ints, old: Plan, guess: Floats | None = None) -> Plan:
    """The plan for a policy, except that states which it would trap keep their old pair."""
    chain = process.choosing(choice)
    if (stuck := trapped(chain)).any():
        choice = np.where(stuck, old.choice, choice)
        chain = process.choosing(choice)
    if np.array_equal(choice, old.choice):
        return old
    return Plan(choice, total_rewards(chain, old.values if guess is None else guess))


def _best_of_both(process: Process, plan: Plan, choice: Ints, guess: Floats | None = None) -> Plan:
    """Follow in each state whichever policy is worth more there. That is at least as good as either."""
    other = _valued(process, choice, plan, guess)
    if not _above(process, plan.values, other.values).any():
        return other
    mixed = np.where(_above(process, other.values, plan.values), other.choice, plan.choice)
    return _valued(process, mixed, plan, np.maximum(plan.values, other.values))


def _above(process: Process, values: Floats, others: Floats) -> Mask:
    return values > others + 10 * ROUNDING * (np.abs(others) + process.unit)


def _paying(chain: Process) -> Mask:
    stuck = trapped(chain)
    return circle_values(chain, stuck)[1] == np.inf if stuck.any() else stuck
