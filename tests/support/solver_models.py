"""Random models, and their values by brute force in fractions."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
from hypothesis import strategies as st

from mctui.engine.model import END
from mctui.worlds.builder import Outcome, build_model


@st.composite
def models(draw, most_states=4, rewards=(0, 0, 0, 1, -1, 2, -3), ending=0):
    """Chances are in quarters, so floats hold them exactly. `ending` is each pair's least chance to end."""
    names = [f"s{state}" for state in range(draw(st.integers(1, most_states)))]
    places, pay = st.sampled_from([*names, *names, None]), st.sampled_from(rewards)

    def outcomes():
        shares = draw(st.sampled_from([(1,), (1,), (0.5, 0.5), (0.25, 0.75)]))
        onward = [Outcome(share * (1 - ending), draw(places), draw(pay)) for share in shares]
        return [*onward, Outcome(ending, None, draw(pay))]

    states = {name: {action: outcomes() for action in "abc"[: draw(st.integers(1, 3))]} for name in names}
    return build_model(states, [Outcome(1, names[0])])


def pure_policies(model, allowed=None):
    """Every policy that takes one pair in each state."""
    choices = [
        [pair for pair in model.pairs_of(state) if allowed is None or allowed[pair]]
        for state in range(model.state_count)
    ]
    for pairs in product(*choices):
        yield np.isin(np.arange(model.pair_count), pairs).astype(float)


def rank(value):
    """No value is better than certain ruin, and worse than any number."""
    return -1e300 if math.isnan(value) else value


def best_values(model, gamma, epsilon=0):
    tables = [policy_values(model, gamma, policy, epsilon) for policy in pure_policies(model)]
    return [max(column, key=rank) for column in zip(*tables, strict=True)]


def policy_values(model, gamma, policy, epsilon=0):
    states, gamma, epsilon = range(model.state_count), Fraction(gamma), Fraction(epsilon)
    moves, rewards = [[Fraction(0) for _ in states] for _ in states], [Fraction(0) for _ in states]
    for outcome, pair in enumerate(model.outcome_pair):
        state = model.pair_state[pair]
        share = (1 - epsilon) * Fraction(policy[pair]).limit_denominator(100)
        chance = (share + epsilon / len(model.pairs_of(state))) * Fraction(model.chance[outcome])
        rewards[state] += chance * Fraction(model.reward[outcome])
        if model.next_state[outcome] != END:
            moves[state][model.next_state[outcome]] += gamma * chance

    reach = [{state} for state in states]
    for _ in states:
        reach = [seen | {to for one in seen for to in states if moves[one][to]} for seen in reach]
    circling = [
        state for state in states if all(sum(moves[one]) == 1 and state in reach[one] for one in reach[state])
    ]
    passing = [state for state in states if state not in circling]
    rows = [[(one == to) - moves[one][to] for to in passing] + [rewards[one]] for one in passing]
    finite = dict(zip(passing, _solved(rows), strict=True))
    worth = {state: _circle_worth(sorted(reach[state]), moves, rewards) for state in circling}
    return [float(finite.get(state, 0)) + sum(worth.get(one, 0) for one in reach[state]) for state in states]


def _circle_worth(circle, moves, rewards):
    """From the share of time that is spent in each of its states."""
    if not any(rewards[state] for state in circle):
        return 0
    balance = [[(one == to) - moves[one][to] for one in circle] + [0] for to in circle[1:]]
    shares = _solved([*balance, [Fraction(1)] * (len(circle) + 1)])
    gain = sum(share * rewards[state] for share, state in zip(shares, circle, strict=True))
    return math.copysign(math.inf, gain) if gain else math.nan


def _solved(rows):
    """Gauss-Jordan elimination. Each row ends with its right side."""
    for column in range(len(rows)):
        pivot = rows.pop(next(index for index in range(column, len(rows)) if rows[index][column]))
        pivot = [cell / pivot[column] for cell in pivot]
        rows = [[cell - row[column] * by for cell, by in zip(row, pivot, strict=True)] for row in rows]
        rows.insert(column, pivot)
    return [row[-1] for row in rows]
