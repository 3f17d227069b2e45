"""Random numbers that are the same in plain Python and compiled, on every machine."""

import math
from typing import Any

import numpy as np

from mctui.engine.kernel.layout import Index, Records, U


def random_bits(rng: Any) -> Index:
    """The generator SFC64. NumPy's gives the same bits, but costs a call that cannot be inlined."""
    a, b, c, counter = rng[0], rng[1], rng[2], rng[3]
    bits = a + b + counter
    rng[0], rng[1], rng[2] = b ^ (b >> U(11)), c + (c << U(3)), ((c << U(24)) | (c >> U(40))) + bits
    rng[3] = counter + U(1)
    return bits


def uniform(rng: Any) -> Any:
    return np.int64(random_bits(rng) >> U(11)) * 2.0**-53


def below(rng: Any, count: Index) -> Index:
    """A whole number from 0 to `count` − 1."""
    return ((random_bits(rng) >> U(24)) * U(count)) >> U(40)


def gaussian(rng: Any) -> float:
    radius = math.sqrt(-2 * math.log(1 - uniform(rng)))
    return radius * math.cos(2 * math.pi * uniform(rng))


def draw_slot(rng: Any, slots: Records, first: Index, count: Index) -> tuple[Index, Index]:
    """The alias method: the whole part of one scaled draw picks a slot, and the rest keeps or swaps it."""
    if count == 1:
        return first, np.int64(slots[first]["next"])
    scaled = (random_bits(rng) >> U(24)) * count
    index = first + (scaled >> U(40))
    slot = slots[index]
    margin = np.int64(scaled >> U(8) & U(0xFFFFFFFF)) - np.int64(slot["keep"])
    return U(either(margin, index, slot["alias"])), either(margin, slot["next"], slot["alias_next"])


def either(test: Index, if_negative: Index, otherwise: Index) -> Index:
    """`if_negative if test < 0 else otherwise`, without a branch that the processor could not predict."""
    return np.int64(otherwise) ^ ((np.int64(otherwise) ^ np.int64(if_negative)) & (test >> 63))


def draw_weighted(rng: Any, weights: Any, first: Index, count: Index) -> Index:
    """A number below `count`, drawn in proportion to the weights from `first` on."""
    total = 0.0
    for offset in range(count):
        total += weights[first + U(offset)]
    mark, running, passed = uniform(rng) * total, 0.0, U(0)
    for offset in range(np.int64(count) - 1):
        running += weights[first + U(offset)]
        passed += U(running <= mark)
    return passed
