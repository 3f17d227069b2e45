"""Where a process can go, whatever the chances: the questions that gamma 1 turns on."""

from typing import Any

import numpy as np

from mctui.engine.model import Floats, Ints, Mask
from mctui.engine.solver.process import Process

_WHOLE_PASSES = 8


def links(count: int, sources: Ints, targets: Ints, lengths: Floats | None = None) -> Any:
    """A graph for SciPy. Links that repeat stay apart, so that the shortest of them counts."""
    from scipy.sparse import csr_array

    order = np.argsort(sources, kind="stable")
    rows = np.append(0, np.cumsum(np.bincount(sources, minlength=count))).astype(np.int32)
    cells = np.ones(len(order)) if lengths is None else lengths[order]
    return csr_array((cells, targets[order].astype(np.int32), rows), shape=(count, count))


def distances(process: Process, pairs: Mask, goals: Mask, lengths: Floats | None = None) -> Floats:
    """Each state's shortest way to a goal by moves of these pairs; infinite where there is none."""
    from scipy.sparse.csgraph import dijkstra

    moves = pairs[process.pair]
    sizes = None if lengths is None else lengths[moves]
    backward = links(process.state_count, process.target[moves], process.source[moves], sizes)
    return np.asarray(dijkstra(backward, indices=np.flatnonzero(goals), min_only=True), float)


def reaching(process: Process, goals: Mask, pairs: Mask | None = None) -> Mask:
    """The states with some chance of coming to a goal."""
    if goals.all() or not goals.any():
        return goals.copy()
    allowed = np.ones(len(process.owner), bool) if pairs is None else pairs
    moves = allowed[process.pair] & ~goals[process.source]
    sources, targets, reached = process.source[moves], process.target[moves], goals.copy()
    # Shallow worlds are settled in a few passes, without SciPy.
    for _ in range(_WHOLE_PASSES):
        fresh = sources[reached[targets] & ~reached[sources]]
        if not len(fresh):
            return reached
        reached[fresh] = True
    return np.isfinite(distances(process, allowed, reached))


def heading(process: Process, pairs: Mask, goals: Mask, or_end: bool = True) -> Floats:
    """By pair, the length of the shortest way to a goal or the end that begins with it.

    A move counts as the tries that it takes, so that no way relies on a slip without need.
    """
    # Bounded, or one very rare move would hide all others from the sum.
    tries = 1 / np.maximum(process.chance, 1e-6)
    ends = pairs & (process.ending > 0) & or_end
    far = distances(process, pairs, goals | process.states_with(ends), tries)
    lengths = np.full(len(pairs), np.inf)
    np.minimum.at(lengths, process.pair, tries + far[process.target])
    lengths[ends] = 1 - process.ending[ends]
    lengths[~pairs] = np.inf
    return lengths


def components(process: Process, pairs: Mask) -> Ints:
    """A label for each state, shared by those that can reach one another by these pairs."""
    from scipy.sparse.csgraph import connected_components

    moves = pairs[process.pair]
    graph = links(process.state_count, process.source[moves], process.target[moves])
    graph.sum_duplicates()
    return connected_components(graph, connection="strong")[1]


def sustained(process: Process, pairs: Mask, havens: Mask | None = None) -> Mask:
    """Those of the pairs that lead only to havens, to the end, or to states that have such a pair again."""
    safe = np.zeros(process.state_count, bool) if havens is None else havens
    for _ in range(_WHOLE_PASSES):
        lost = ~(process.states_with(pairs) | safe)
        doomed = pairs & process.pairs_with(lost[process.target])
        if not doomed.any():
            return pairs
        pairs = pairs & ~doomed
    return _sustained_one_by_one(process, pairs, safe)


def _sustained_one_by_one(process: Process, pairs: Mask, havens: Mask) -> Mask:
    """Follows each loss backward, where whole passes would take one for every link of a long chain."""
    count, moves = process.state_count, pairs[process.pair]
    targets = process.target[moves]
    arrivals = np.bincount(targets, minlength=count)
    arriving = process.pair[moves][np.argsort(targets, kind="stable")].data
    first = np.append(0, np.cumsum(arrivals)).data
    spare = np.bincount(process.owner[pairs], minlength=count) + havens
    lost = np.flatnonzero((spare == 0) & (arrivals > 0)).tolist()
    kept = pairs.copy()
    alive, left, owner = kept.data, spare.data, process.owner.data
    for state in lost:
        for pair in arriving[first[state] : first[state + 1]]:
            if alive[pair]:
                alive[pair] = False
                left[owner[pair]] -= 1
                if not left[owner[pair]]:
                    lost.append(owner[pair])
    return kept


def circles(process: Process, pairs: Mask) -> Mask:
    """Those of the pairs that some policy repeats for ever, using no others."""
    # Set aside, a pair that stays put cannot make its state drop out a round at a time.
    idle = pairs & (process.leaving == 0)
    pairs = pairs & ~idle & (process.ending == 0)
    while (pairs := sustained(process, pairs)).any():
        label = components(process, pairs)
        straying = pairs & process.pairs_with(label[process.source] != label[process.target])
        if not straying.any():
            break
        pairs = pairs & ~straying
    circling: Mask = pairs | idle
    return circling


def sure_to_arrive(process: Process, goals: Mask) -> Mask:
    """The states from which some policy is certain to end or to come to a goal."""
    pairs = process.leaving > 0
    while True:
        hopeful = reaching(process, goals | process.states_with(pairs & (process.ending > 0)), pairs)
        kept = sustained(process, pairs & hopeful[process.owner], goals)
        if np.array_equal(kept, pairs):
            return hopeful
        pairs = kept
