"""Reads a map of characters."""

import numpy as np
from numpy.typing import NDArray

from mctui import limits, schema
from mctui.errors import InputError, quoted


def read_map(given: object) -> NDArray[np.str_]:
    """The characters by row and column, from text or a list of rows. Spaces and blank lines are ignored."""
    lines = given.splitlines() if isinstance(given, str) else given
    if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
        raise InputError(f'expected rows of characters between """ and """, not {quoted(given)}.')
    rows = [row for line in lines if (row := "".join(line.split()))]
    if not rows:
        raise InputError("it is empty. Draw at least one row.")
    limits.at_most(sum(map(len, rows)), limits.STATES, "cells")
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise InputError(
                f"row {number} (from 0) has {len(row)} cells, but the first has {len(rows[0])}. "
                "Make all rows equally long."
            )
    for mark in set("".join(rows)):
        schema.name(mark, "the cell")
    return np.array(rows).view("U1").reshape(len(rows), -1)
