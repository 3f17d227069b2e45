"""Guesses at a good policy that see further than one greedy step. Policy iteration checks each of them."""

from dataclasses import replace
from functools import partial

import numpy as np

from mctui.engine import graph
from mctui.engine.linear import move_matrix
from mctui.engine.model import Floats, Ints
from mctui.engine.process import Process

_SWEEPS_A_CHECK = 20


def swept(process: Process, values: Floats, sweeps: int) -> Floats:
    """The values after so many sweeps of value iteration, or fewer if nearly all have settled."""
    count, idle = process.state_count, process.leaving == 0
    scale = 1 / np.where(idle, 1, process.leaving)
    moves, rewards = move_matrix(process, scale), np.where(idle, -np.inf, process.reward * scale)
    sizes = np.diff(process.first_pair, append=len(scale))
    highest = process.highest
    if sizes.max() * count <= 2 * len(scale):
        # With one block of rows for each action, the maximum runs over whole arrays.
        rows = (process.first_pair + np.minimum(np.arange(sizes.max())[:, None], sizes - 1)).ravel()
        moves, rewards, highest = moves[rows], rewards[rows], partial(_highest_of_blocks, count)
    for sweep in range(1, sweeps + 1):
        q = moves @ values
        q += rewards
        before, values = values, highest(q)
        if sweep % _SWEEPS_A_CHECK == 0:
            moving = np.abs(values - before) > 1e-13 * (np.abs(values) + process.unit)
            if np.count_nonzero(moving) <= count // 2000:
                break
    return values


def _highest_of_blocks(count: int, of_pairs: Floats) -> Floats:
    highest: Floats = of_pairs.reshape(-1, count).max(axis=0)
    return highest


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
    toward = dijkstra(backward, indices=count, return_predecessors=True)[1][:count]
    on_way = ways.pairs_with(ways.target == toward[ways.source]) | (toward == count)[process.owner]
    return np.where(toward >= 0, process.argmax(np.where(on_way, gains, -np.inf)), choice)
