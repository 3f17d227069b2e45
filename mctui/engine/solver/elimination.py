"""Solves a chain that ends too slowly for LU, by removing states and rerouting the moves into them.

Chances are only ever added and multiplied, so an end with a chance of 1e-30 keeps all its digits.
"""

from typing import Any

import numpy as np
from scipy.sparse import diags_array

from mctui.engine.model import Floats, Mask
from mctui.engine.solver.linear import move_matrix
from mctui.engine.solver.process import OVERFLOW, Process

_TINY = 1e-300


def eliminate(chain: Process) -> Floats:
    moves = move_matrix(chain, np.ones(chain.state_count))
    sides = np.column_stack([chain.ending, chain.reward])
    removed, chance = [], np.random.default_rng(0)
    with np.errstate(over="ignore", invalid="ignore"):
        while len(sides) > 100 and moves.nnz < len(sides) ** 2 / 10:
            scale = 1 / np.maximum(moves.sum(axis=1) + sides[:, 0], _TINY)
            moves, sides = (diags_array(scale) @ moves).tocsr(), sides * scale[:, None]
            gone = _unconnected(moves, chance.random(len(sides)))
            onward, staying = moves[gone][:, ~gone], moves[~gone]
            removed.append((gone, onward, sides[gone, 1]))
            inward = staying[:, gone]
            moves, sides = staying[:, ~gone] + inward @ onward, sides[~gone] + inward @ sides[gone]
            moves = (moves - diags_array(moves.diagonal())).tocsr()
        values = _eliminate_densely(np.column_stack([moves.toarray(), sides]))
        for gone, onward, rewards in reversed(removed):
            known, values = values, np.empty(len(gone))
            values[~gone], values[gone] = known, rewards + onward @ known
    return np.clip(np.nan_to_num(values), -OVERFLOW, OVERFLOW)


def _unconnected(moves: Any, tie_breaks: Floats) -> Mask:
    """States with fewer links than any neighbour has. No move joins two, so all can go at once."""
    rows, columns = moves.tocoo().coords
    links = np.bincount(np.append(rows, columns), minlength=len(tie_breaks)) + tie_breaks
    picked = np.ones(len(links), bool)
    picked[np.where(links[rows] > links[columns], rows, columns)] = False
    return picked


def _eliminate_densely(table: Floats) -> Floats:
    """Each row holds a state's moves, then its chance of ending and its reward."""
    count = len(table)
    for state in range(count):
        row = table[state, state + 1 :]
        row += table[state, :state] @ table[:state, state + 1 :]
        row /= max(row[:-1].sum(), _TINY)
        table[state + 1 :, state] += table[state + 1 :, :state] @ table[:state, state]
    values = np.zeros(count)
    for state in reversed(range(count)):
        values[state] = table[state, -1] + table[state, state + 1 : count] @ values[state + 1 :]
    return values
