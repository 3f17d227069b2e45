"""Pieces that several pictures use: axes, cells, arrows, numbers, colour bars and keys."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mctui.engine.space import Floats
from mctui.figures import colours
from mctui.figures.colours import PAPER, RULE, WRONG, Pixels, Scale
from mctui.figures.drawing import SMALL_SIZE, Axis, Label, Lines, Mark, Raster, Shapes, Subplot
from mctui.figures.subject import Subject
from mctui.figures.text import shortened, text_width
from mctui.notation import brief, fitted

_MOST_SHAPES, _MOST_PIXELS_A_SIDE = 2500, 1000
_BAR_STRIPS = 64


class Picture(NamedTuple):
    rows: list[list[Subplot]]
    notes: list[str]  # the sentences of the caption; empty ones are left out


def round_ticks(low: float, high: float, most: float = 6, least_step: float = 0) -> dict[float, str]:
    """Multiples of 1, 2 or 5 times a power of ten."""
    rough = max((high - low) / max(most, 2), least_step)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(digit * power for digit in (1, 2, 5, 10) if digit * power >= rough * 0.999)
    digits = max(4, math.ceil(math.log10(max(abs(low), abs(high), step) / step)) + 1)
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return {count * step: brief(count * step, digits) for count in counts}


def number_axis(values: ArrayLike, title: str, most: float = 6, whole: bool = False) -> Axis:
    """Reaches a little past the finite values."""
    low, high, _ = Scale.of(np.asarray(values, float))
    room = (high - low) * 0.04
    return Axis(low - room, high + room, round_ticks(low - room, high + room, most, whole), title)


def cell_axis(count: int, length: float, title: str, first: int = 0, downward: bool = False) -> Axis:
    """For cells that are numbered from `first`."""
    low, high = first - 0.5, first + count - 0.5
    apart = 13 if downward else text_width(str(first + count), SMALL_SIZE) + 6
    ticks = round_ticks(low, high, length / apart if count * apart <= length else length / apart / 2, 1)
    return Axis(high, low, ticks, title) if downward else Axis(low, high, ticks, title)


def boxes(centres: ArrayLike, width: ArrayLike = 1.0, height: ArrayLike = 1.0) -> Floats:
    sizes = np.stack(np.broadcast_arrays(width, height), axis=-1).reshape(-1, 1, 2)
    outlines: Floats = np.reshape(centres, (-1, 1, 2)) + sizes * [
        (-0.5, -0.5),
        (0.5, -0.5),
        (0.5, 0.5),
        (-0.5, 0.5),
    ]
    return outlines


def cells(pixels: Pixels, first: tuple[int, int] = (0, 0), edge: str = PAPER) -> Mark:
    """A square for each pixel, with rows downward. `first` is the x and y of the top left one."""
    rows, columns, _ = pixels.shape
    if rows * columns > _MOST_SHAPES:
        return Raster(
            pixels[:: math.ceil(rows / _MOST_PIXELS_A_SIDE), :: math.ceil(columns / _MOST_PIXELS_A_SIDE)]
        )
    centres = np.argwhere(np.ones((rows, columns)))[:, ::-1] + first
    return Shapes(boxes(centres), colours.names(pixels), edge, 0.8 if max(rows, columns) <= 25 else 0.3)


def arrow(tail: ArrayLike, tip: ArrayLike, head: float, shaft: float) -> Floats:
    """The outline of an arrow. `head` is its head's length, and `shaft` its shaft's width."""
    start, end = np.asarray(tail, float), np.asarray(tip, float)
    length = float(np.hypot(*(end - start)))
    along, head = (end - start) / length, min(head, length)
    half = [(0, shaft / 2), (length - head, shaft / 2), (length - head, head * 0.45)]
    outline = np.array([*half, (length, 0), *((x, -y) for x, y in reversed(half))])
    placed: Floats = start + outline @ np.array([along, (-along[1], along[0])])
    return placed


def wrong_frames(centres: ArrayLike, width: float = 1.6) -> list[Mark]:
    """A red frame in each cell, on a white one that sets it off from any colour."""
    frames = boxes(centres, 0.9, 0.9)[:, [0, 1, 2, 3, 0]]
    return [Lines(frames, PAPER, width * 1.8), Lines(frames, WRONG, width)]


def number_format(values: Floats, width: int = 6) -> Callable[[float], str]:
    """Writes all these values with the same decimals, and three or four digits for the largest."""
    finite = np.abs(values[np.isfinite(values)])
    top = finite.max(initial=0)
    is_whole = np.allclose(finite, finite.round(), rtol=0, atol=1e-9 * min(top, 1))
    decimals = (
        0 if is_whole or top >= 1000 else 1 if top >= (100 if width > 7 else 10) else 2 if top >= 0.1 else 3
    )
    return lambda value: fitted(float(value), width, decimals)


def colour_bar(scale: Scale, height: float, title: str, whole: bool = False) -> Subplot:
    edges = np.linspace(scale.low, scale.high, _BAR_STRIPS + 1)
    # Each strip reaches to the top, under the later ones, so that no seams show.
    strips = [[(0, low), (1, low), (1, scale.high), (0, scale.high)] for low in edges[:-1]]
    marks: list[Mark] = [Shapes(strips, scale.colours((edges[:-1] + edges[1:]) / 2))]
    height = min(max(height, 100), 300)
    axis = Axis(scale.low, scale.high, round_ticks(scale.low, scale.high, height / 26, whole), title)
    return Subplot(10, height, Axis(0, 1), axis, marks, has_ticks_on_right=True)


def value_bar(subject: Subject, scale: Scale, height: float) -> list[Subplot]:
    """The colour bar, unless there is no value to colour."""
    return [colour_bar(scale, height, f"{subject.value_name} V")] if np.isfinite(subject.v).any() else []


def key(entries: Iterable[tuple[str, str]], width: float = 460) -> Subplot:
    """Says what colours mean. Each entry is a colour and its meaning."""
    marks: list[Mark] = []
    x, y, widest = 0.0, 5.0, 1.0
    for colour, meaning in entries:
        text = shortened(meaning, 170, SMALL_SIZE)
        length = 14 + text_width(text, SMALL_SIZE)
        if x and x + length > width:
            x, y = 0, y + 14
        marks += [Shapes(boxes((x + 5, y), 10, 10), colour, RULE), Label(x + 14, y, text, align="left")]
        widest, x = max(widest, x + length), x + length + 14
    return Subplot.bare(widest, y + 5, marks)


def chart(width: float, height: float, x: Axis, y: Axis, marks: Sequence[Mark], title: str) -> Subplot:
    """A panel with axis lines, and a faint rule at each tick of y."""
    rules = Lines([[(x.start, tick), (x.end, tick)] for tick in y.ticks], RULE, 0.5)
    return Subplot(width, height, x, y, [rules, *marks], title, has_axis_lines=True)


def missing_note(subject: Subject, shown: str = "Grey") -> str:
    """Says what it means where a value is not a finite number."""
    meanings = [
        "no value yet" if subject.is_estimate else "a sum of rewards with no limit",
        "an infinite value, as episodes may never end",
    ]
    occur = [np.isnan(subject.v).any(), np.isinf(subject.v).any()]
    found = [meaning for meaning, occurs in zip(meanings, occur, strict=True) if occurs]
    return f"{shown}: {', or '.join(found)}." * bool(found)


def wrong_note(subject: Subject, shown: str = "Red frame") -> str:
    return f"{shown}: the action is not a best one." * bool(len(subject.wrong_states))
