"""Solves a chain's linear equations: densely if small, by iteration or sparse LU if large."""

from typing import Any

import numpy as np

from mctui.engine.model import Floats
from mctui.engine.solver.iteration import NARROW_BAND, fits, is_tangled, iterated, iterated_finely, refined
from mctui.engine.solver.process import Process

DENSE_STATES = 300
# An LU solve loses as many digits as the longest expected episode has.
_FEW_MOVES, _TOO_MANY_MOVES = 200, 1e13


def total_rewards(chain: Process, guess: Floats | None = None) -> Floats:
    """Each state's expected sum of rewards, in a chain that is sure to end."""
    values = dense_total_rewards(chain) if chain.state_count <= DENSE_STATES else _sparse(chain, guess)
    if values is not None:
        return values
    from mctui.engine.solver.elimination import eliminate

    return eliminate(chain)


def dense_total_rewards(chain: Process) -> Floats | None:
    """None if the chain never ends, or too slowly for LU to be trusted."""
    count, leaving = chain.state_count, chain.leaving
    cells = np.bincount(chain.pair * count + chain.target, -chain.chance, count * count)
    cells = cells.astype(float, copy=False)
    cells[:: count + 1] = leaving
    matrix = cells.reshape(count, count)
    try:
        values, moves = np.linalg.solve(matrix, np.array([chain.reward, leaving]).T).T
    except np.linalg.LinAlgError:
        return None
    longest = np.abs(moves).max()
    if longest <= _FEW_MOVES and not chain.is_relative:
        return np.array(values, float)
    if not longest < _TOO_MANY_MOVES:
        return None
    return refined(chain, values, lambda errors: np.linalg.solve(matrix, errors * leaving).astype(float))


def move_matrix(process: Process, scale: Floats) -> Any:
    """The moves as a sparse matrix of pairs by states, with each pair's chances times its scale."""
    from scipy.sparse import csr_array

    rows = np.append(0, np.cumsum(np.bincount(process.pair, minlength=len(scale)))).astype(np.int32)
    cells = process.chance * scale[process.pair], process.target.astype(np.int32), rows
    return csr_array(cells, shape=(len(scale), process.state_count))


def _sparse(chain: Process, guess: Floats | None) -> Floats | None:
    from scipy.sparse import eye_array
    from scipy.sparse.linalg import splu

    count = chain.state_count
    moves = move_matrix(chain, 1 / chain.leaving)
    moves.sum_duplicates()
    matrix = eye_array(count, format="csr") - moves
    if chain.is_relative and guess is not None and fits(chain, guess, guess):
        return guess
    # LU is quick on paths and narrow bands, but fills up on tangled graphs, which iteration suits.
    if moves.nnz > count and np.abs(chain.pair - chain.target).max() > NARROW_BAND:
        start, values = np.zeros(count) if guess is None else guess, None
        if not chain.is_relative:
            values = iterated(chain, matrix, start, np.ones(count))
        elif is_tangled(chain):
            values = iterated_finely(chain, moves, start)
        if values is not None:
            return values
    try:
        factors = splu(matrix.tocsc(), diag_pivot_thresh=0, panel_size=4, relax=2)
    except RuntimeError:  # singular to rounding
        return None
    if not np.abs(factors.solve(np.ones(count))).max() < _TOO_MANY_MOVES:
        return None
    return refined(chain, np.zeros(count), factors.solve)
