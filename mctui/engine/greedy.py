"""The one definition of greedy."""

import numpy as np

from mctui.engine.space import Floats, Mask, Space

# Sums tie if they differ by less than this share of their terms: rounding could have caused that.
TIE = 1e-13


def greedy_pairs(space: Space, q: Floats, term_sizes: Floats | float = 0.0, tie: float = TIE) -> Mask:
    """The pairs that tie for their state's highest Q. NaN is never greedy.

    `term_sizes` is the size of the terms that were summed to give each Q, where that is more than Q's own.
    The kernel acts on exact equality, which is a `tie` of 0.
    """
    with np.errstate(invalid="ignore"):
        margin = tie * np.fmax(np.abs(q), term_sizes)
    margin[~np.isfinite(margin)] = 0
    greedy: Mask = q + margin >= space.by_pair(space.by_state(np.fmax, q - margin))
    return greedy
