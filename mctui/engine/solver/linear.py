"""Solves a chain's linear equations: densely if small, by iteration or sparse LU if large."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mctui.engine.model import Floats
from mctui.engine.solver.process import ROUNDING, Process

DENSE_STATES = 300
# An LU solve loses as many digits as the longest expected episode has.
_FEW_MOVES, _TOO_MANY_MOVES = 200, 1e13
_NARROW_BAND = 40
_MOST_REFINEMENTS = 10

Solver = Callable[[Floats], Floats]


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
    return _refined(chain, values, lambda errors: np.linalg.solve(matrix, errors * leaving).astype(float))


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
    if chain.is_relative:  # iteration would leave errors that are small only beside the largest value
        if guess is not None and (np.abs(chain.advantage(guess)) <= chain.rounding(guess)).all():
            return guess
    # LU is quick on paths and narrow bands, but fills up on tangled graphs, which iteration suits.
    elif moves.nnz > count and np.abs(chain.pair - chain.target).max() > _NARROW_BAND:
        values = _iterated(chain, matrix, np.zeros(count) if guess is None else guess)
        if values is not None:
            return values
    try:
        factors = splu(matrix.tocsc(), diag_pivot_thresh=0, panel_size=4, relax=2)
    except RuntimeError:  # singular to rounding
        return None
    if not np.abs(factors.solve(np.ones(count))).max() < _TOO_MANY_MOVES:
        return None
    return _refined(chain, np.zeros(count), factors.solve)


def _iterated(chain: Process, matrix: Any, guess: Floats) -> Floats | None:
    """None if BiCGSTAB does not settle soon."""
    from scipy.sparse.linalg import bicgstab

    def solve(errors: Floats, tolerance: float = 1e-4) -> Floats:
        size = np.abs(errors).max()
        # A sparse right side breaks the method down, so it starts a little off zero.
        found, failed = bicgstab(matrix, errors / size, nudge.copy(), rtol=tolerance, maxiter=150)
        if failed:
            raise np.linalg.LinAlgError
        return np.asarray(found * size, float)

    count = chain.state_count
    nudge = np.random.default_rng(0).random(count) * 1e-3 / count**0.5
    try:
        with np.errstate(all="ignore"):
            if chain.ending.min() < 1e-9:  # small errors prove nothing unless episodes are short enough
                moves = solve(np.ones(count), 0.5 / count**0.5)
                if not np.abs(moves).max() < 1e10:
                    return None
            # Under a real discount, errors of the last few bits cannot add up to anything.
            return _refined(chain, guess, solve, ROUNDING / 4 if chain.ending.min() > 5e-4 else 0)
    except np.linalg.LinAlgError:
        return None


def _refined(chain: Process, values: Floats, solve: Solver, negligible: float = 0) -> Floats:
    """Correct the values by solving for what is left of their error, until only rounding is."""
    before = np.inf
    for _ in range(_MOST_REFINEMENTS):
        errors = chain.advantage(values) / chain.leaving
        errors[np.abs(errors) < negligible * (np.abs(values) + chain.unit)] = 0
        if not errors.any():
            break
        correction = solve(errors)
        values = values + correction
        size = np.abs(correction)
        if (size <= 100 * ROUNDING * (np.abs(values) + chain.unit)).all() or size.max() > before / 2:
            break
        before = size.max()
    return values
