"""Guesses at a good policy that see further than one greedy step. Policy iteration checks each of them."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from mctui.engine.model import Floats, Ints
from mctui.engine.solver import graph
from mctui.engine.solver.linear import move_matrix
from mctui.engine.solver.process import ROUNDING, Process

_SWEEPS_A_CHECK = 10
_LAYERS = 8


def swept(process: Process, values: Floats) -> Floats:
    """The values after value iteration from below, until nearly all have settled or LU would be quicker.

    States are updated in layers outward from the ends, so that one sweep carries news several steps.
    """
    count, exits = process.state_count, process.states_with(process.ending > process.ending.min())
    hops = graph.distances(process, np.ones(len(process.owner), bool), exits)
    depth = np.nan_to_num(hops, posinf=0) % _LAYERS
    # Among states with equally many pairs, the maximum runs over whole arrays.
    sizes = np.diff(process.first_pair, append=len(process.owner))
    widths = np.minimum(2 ** np.ceil(np.log2(sizes)), sizes.max()).astype(int)
    groups = depth * (widths.max() + 1) + widths
    order = np.argsort(groups, kind="stable")
    bounds = np.append(np.unique(groups[order], return_index=True)[1], count)

    idle = process.leaving == 0
    scale = 1 / np.where(idle, 1, process.leaving)
    place = np.argsort(order).astype(np.int32)
    moves = move_matrix(replace(process, target=place[process.target]), scale)
    rewards = np.where(idle, -np.inf, process.reward * scale)
    layers = []
    for low, high in pairwise(bounds):
        states = order[low:high]
        rows = process.first_pair[states] + np.minimum(
            np.arange(widths[states[0]])[:, None], sizes[states] - 1
        )
        layers.append((slice(low, high), moves[rows.ravel()], rewards[rows]))

    values = values[order]
    for _ in range(max(100, 3 * math.isqrt(count)) // _SWEEPS_A_CHECK):
        before = values.copy()
        for span, onward, paid in layers * _SWEEPS_A_CHECK:
            q = (onward @ values).reshape(paid.shape)
            q += paid
            q.max(axis=0, out=values[span])
        moving = np.abs(values - before) > ROUNDING * (np.abs(values) + process.unit)
        if np.count_nonzero(moving) <= count // 2000:
            break
    swept: Floats = values[place]
    return swept


def leap(process: Process, gains: Floats, choice: Ints) -> Ints:
    """A policy that heads for the states that can improve, by the way that gives up least.

    Greedy steps carry such news back one state a round, which in a corridor takes as many rounds as states.
    """
    from scipy.sparse.csgraph import dijkstra

    count, tiny = process.state_count, np.finfo(float).tiny
    gains = gains / np.maximum(process.leaving, 1e-12)
    top = process.highest(gains)
    sources = np.flatnonzero(top > 0)
    likeliest = np.zeros(len(gains))
    np.maximum.at(likeliest, process.pair, process.chance)
    main = process.chance == likeliest[process.pair]
    ways = replace(process, pair=process.pair[main], target=process.target[main], chance=process.chance[main])
    costs = np.maximum(-gains[ways.pair], 0) + max(1e-9 * top.max(), tiny)
    backward = graph.links(
        count + 1,
        np.append(ways.target, np.full(len(sources), count)),
        np.append(ways.source, sources),
        np.append(costs, top.max() - top[sources] + tiny),
    )
    # A way that gives up more than it gains is not taken.
    toward = dijkstra(backward, indices=[count], return_predecessors=True, limit=top.max())[1][0, :count]
    on_way = ways.pairs_with(ways.target == toward[ways.source]) | (toward == count)[process.owner]
    return np.where(toward >= 0, process.argmax(np.where(on_way, gains, -np.inf)), choice)
