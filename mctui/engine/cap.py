"""The default cap on an episode's length, which must not bend the answer."""

import numpy as np

from mctui.engine.method import Method
from mctui.engine.model import END, Floats, Model

SURE_TO_END_CAP = 1_000_000


def step_cap(model: Model, method: Method, base: Floats) -> int:
    if method.max_steps is not None:
        return method.max_steps
    usual = max(1000, 10 * model.state_count)
    if method.is_control:
        return usual
    behaviour = model.softened(base, method.epsilon if method.decay is None else 0)
    sure = _is_sure_to_end(model, behaviour, from_anywhere=method.starts != "scenario")
    return max(usual, SURE_TO_END_CAP) if sure else usual


def _is_sure_to_end(model: Model, policy: Floats, from_anywhere: bool) -> bool:
    """Whether the end can be reached from every state that can be reached."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order

    end, start = model.state_count, model.state_count + 1
    firsts = np.arange(end) if from_anywhere else model.next_state[model.start_outcomes]
    taken = np.flatnonzero(policy[model.outcome_pair] > 0)
    sources = np.concatenate([model.pair_state[model.outcome_pair[taken]], np.full(len(firsts), start)])
    targets = np.concatenate([model.next_state[taken], firsts])
    edges = (sources.astype(np.int32), np.where(targets == END, end, targets).astype(np.int32))
    moves = csr_array((np.ones(len(sources)), edges), shape=(start + 1, start + 1))
    reached = breadth_first_order(moves, start, return_predecessors=False)
    ending = breadth_first_order(moves.T, end, return_predecessors=False)
    return bool(np.isin(reached, ending).all())
