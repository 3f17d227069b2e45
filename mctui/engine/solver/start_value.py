"""A policy's value from the start. In a large world, only the states near the start have to be solved."""

import math
from dataclasses import replace

import numpy as np

from mctui.engine.model import END, Floats, Ints, Model
from mctui.engine.solver import graph
from mctui.engine.solver.chains import fine_chain_values
from mctui.engine.solver.linear import total_rewards
from mctui.engine.solver.process import OVERFLOW, Process, process_of
from mctui.engine.solver.solution import evaluate

_MANY_STATES = 5000
_FIRST_REGION = 1000
_TOLERANCE = 1e-10  # the most, as a share of the value, that the states left out may change it


def start_value(model: Model, gamma: float, policy: Floats) -> float:
    """As `evaluate(...).start_value`."""
    value = _from_region(model, gamma, policy) if model.state_count > _MANY_STATES else None
    return evaluate(model, gamma, policy).start_value if value is None else value


def _from_region(model: Model, gamma: float, policy: Floats) -> float | None:
    """Solves ever larger regions around the start. None if no small one settles the value.

    Leaving a region is taken as an end. The error is at most the discounted chance of leaving, times the
    largest value that any state can have.
    """
    start = model.start_outcomes
    goes_on = model.next_state[start] != END
    firsts, shares = model.next_state[start][goes_on], model.chance[start][goes_on]
    largest_region = model.state_count // 3  # beyond that, the full solve is about as quick
    if len(firsts) > largest_region:
        return None
    chain = process_of(model, gamma).under(policy)
    nearest = _by_distance(chain, firsts)
    paid = float((model.chance[start] * model.reward[start]).sum())
    largest_value = np.abs(chain.reward).max() / (1 - gamma) if gamma < 1 else np.inf

    size = max(_FIRST_REGION, len(firsts)) if gamma < 1 else len(nearest)
    while (size := min(size, len(nearest))) <= largest_region:
        region, leaving, place = _region(chain, nearest[:size])
        with np.errstate(invalid="ignore"):
            value = paid + float((shares * fine_chain_values(region)[place[firsts]]).sum())
        if not leaving.any() and not region.reward.any():
            return value
        # The full solve knows better what to make of a value that is 0 but for rounding, or overflows.
        if not 1e-9 * region.unit < abs(value) < OVERFLOW / 2:
            return None
        if not leaving.any():
            return value
        leaves = float((shares * total_rewards(replace(region, reward=leaving))[place[firsts]]).sum())
        allowed = _TOLERANCE * abs(value) / largest_value
        if leaves <= allowed:
            return value
        # On a map, the chance of leaving falls exponentially with the square root of the region's size.
        size = int(size * max(1.5, 1.1 * (math.log(allowed) / math.log(min(leaves, 0.5))) ** 2))
    return None


def _by_distance(chain: Process, firsts: Ints) -> Ints:
    """The states that can be reached from the first ones, the nearest first."""
    from scipy.sparse.csgraph import breadth_first_order

    origin = chain.state_count
    sources, targets = np.append(chain.pair, np.full(len(firsts), origin)), np.append(chain.target, firsts)
    return breadth_first_order(graph.links(origin + 1, sources, targets), origin, return_predecessors=False)[
        1:
    ]


def _region(chain: Process, states: Ints) -> tuple[Process, Floats, Ints]:
    """The chain on only these states; each one's chance of leaving them; and each old state's new number."""
    states, place = np.sort(states), np.full(chain.state_count, -1)
    place[states] = np.arange(len(states))
    moves = np.flatnonzero(place[chain.pair] >= 0)
    source, target, chance = place[chain.pair[moves]], place[chain.target[moves]], chain.chance[moves]
    stays = target >= 0
    leaving = np.bincount(source[~stays], chance[~stays], len(states)).astype(float)
    kept = source[stays], target[stays], chance[stays]
    ending, owner = chain.ending[states] + leaving, np.arange(len(states))
    return Process(len(states), owner, chain.reward[states], ending, *kept, is_relative=True), leaving, place
