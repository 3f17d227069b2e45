"""Chooses the steps of a long episode that are worth watching one by one."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mctui.engine.model import Ints
from mctui.notation import counted

_LONGEST_WHOLE = 30
_HEAD, _TAIL = 12, 8


class Stretch(NamedTuple):
    begin: int
    end: int
    fold: str  # empty for a single step


def stretches(pairs: Ints, cut: bool, head: int = 0, focus: int | None = None) -> list[Stretch]:
    """Single steps and folds that cover the episode. The first `head` steps and `focus` are never folded."""
    length = len(pairs)
    entry, lap = _circle(pairs) if cut else (length, 0)
    if lap and entry + 2 * lap < min(length - 1, _LONGEST_WHOLE):
        shown = set(range(entry + 2 * lap))
    elif length > _LONGEST_WHOLE:
        shown = {*range(_HEAD), *range(length - _TAIL, length)}
    else:
        shown = set(range(length))
    shown |= {*range(head), *([] if focus is None else [focus])}

    edges = sorted({0, length, *shown, *(t + 1 for t in shown)})
    return [Stretch(a, b, _describe(a, b, entry, lap) if b - a > 1 else "") for a, b in pairwise(edges)]


def _describe(begin: int, end: int, entry: int, lap: int) -> str:
    if lap and begin >= entry:
        return f"around the same circle for {counted(end - begin, 'step')}"
    return f"{end - begin:,} more steps"


def _circle(pairs: Ints) -> tuple[int, int]:
    """The step from which the episode repeats itself to its end, and a lap's length: 0 if it does not."""
    earlier = np.flatnonzero(pairs[:-1] == pairs[-1])
    if not len(earlier):
        return len(pairs), 0
    lap = len(pairs) - 1 - int(earlier[-1])
    breaks = np.flatnonzero(pairs[lap:] != pairs[:-lap])
    entry = int(breaks[-1]) + 1 if len(breaks) else 0
    # On slippery ground a few laps in a row are chance.
    return (entry, lap) if len(pairs) - entry >= max(3 * lap, len(pairs) // 2) else (len(pairs), 0)
