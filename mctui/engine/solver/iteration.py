"""Solves a large chain's equations by iteration, and refines any solution until only rounding is left."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mctui.engine.model import Floats
from mctui.engine.solver.process import ROUNDING, SMALLEST, Process

NARROW_BAND = 40
_MOST_REFINEMENTS, _MOST_SWEEPS = 10, 2000

Solver = Callable[[Floats], Floats]


def is_tangled(chain: Process) -> bool:
    """Whether moves jump farther among the states' numbers than they do on a map."""
    return bool(np.abs(chain.pair - chain.target).mean() > 2 * chain.state_count**0.5)


def _corridor_solver(matrix: Any) -> Any:
    """Solves the moves between near numbers, as iteration needs a step for each state of a corridor."""
    from scipy.sparse.linalg import LinearOperator, splu

    near = matrix.tocoo(copy=True)
    near.data[np.abs(near.row - near.col) > NARROW_BAND] = 0
    near.eliminate_zeros()
    return LinearOperator(matrix.shape, splu(near.tocsc(), "NATURAL", diag_pivot_thresh=0).solve, dtype=float)


def fits(chain: Process, values: Floats, sizes: Floats) -> bool:
    """Whether every equation holds, but for the rounding of terms of these sizes."""
    return bool((np.abs(chain.advantage(values)) <= chain.rounding(sizes)).all())


def iterated_finely(chain: Process, moves: Any, guess: Floats) -> Floats | None:
    """Iteration's errors are small only beside the largest value, so each value gets its own unit."""
    from scipy.sparse import diags_array, eye_array

    units = paid = np.abs(chain.reward) / chain.leaving
    for _ in range(_MOST_SWEEPS):
        before, units = units, paid + moves @ units
        if (units <= 1.1 * before).all():
            break
    is_paid, units = units > 0, np.maximum(units, SMALLEST)
    scaled = diags_array(is_paid / units) @ (moves @ diags_array(is_paid * units))
    values = iterated(chain, eye_array(len(units), format="csr") - scaled, guess * is_paid, units)
    if values is None:
        return None
    values[~is_paid] = 0
    return values if fits(chain, values, np.maximum(np.abs(values), units)) else None


def iterated(chain: Process, matrix: Any, guess: Floats, units: Floats) -> Floats | None:
    """The matrix is for values in these units. None if BiCGSTAB does not settle soon."""
    from scipy.sparse.linalg import bicgstab

    corridors = None

    def solve(errors: Floats, tolerance: float = 1e-4) -> Floats:
        nonlocal corridors
        size = np.abs(errors).max()
        # A sparse right side breaks the method down, so it starts a little off zero.
        attempt = partial(bicgstab, matrix, errors / size, nudge, rtol=tolerance)
        found, failed = attempt(maxiter=150) if corridors is None else attempt(maxiter=1000, M=corridors)
        if failed and corridors is None and is_tangled(chain):
            corridors = _corridor_solver(matrix)
            return solve(errors, tolerance)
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
            negligible = ROUNDING / 4 if chain.ending.min() > 5e-4 else 0
            return refined(chain, guess, solve, negligible, units)
    except (np.linalg.LinAlgError, RuntimeError):  # the second: singular to rounding
        return None


def refined(
    chain: Process, values: Floats, solve: Solver, negligible: float = 0, units: Floats | float = 1.0
) -> Floats:
    """Correct the values by solving for what is left of their error, until only rounding is."""
    before = np.inf
    for _ in range(_MOST_REFINEMENTS):
        errors = chain.advantage(values) / chain.leaving
        errors[np.abs(errors) < negligible * (np.abs(values) + chain.unit)] = 0
        if not errors.any():
            break
        correction = solve(errors / units)
        values = values + correction * units
        size = np.abs(correction)
        is_settled = (size * units <= 100 * ROUNDING * (np.abs(values) + chain.unit)).all()
        if is_settled or size.max() > before / 2:
            break
        before = size.max()
    return values
