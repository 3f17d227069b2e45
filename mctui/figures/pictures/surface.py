"""Values as a surface, seen from above one corner of its box."""

import math

import numpy as np
from numpy.typing import ArrayLike

from mctui.engine.space import Floats
from mctui.figures.colours import INK, MUTED, RULE, Scale
from mctui.figures.drawing import TEXT_SIZE, Axis, Dots, Label, Lines, Mark, Shapes, Subplot
from mctui.figures.pictures.parts import round_ticks

# The box's corner at the left, and its three edges from there, in points.
_CORNER = np.array([30, 152])
_EDGES = np.array([(128, 30), (92, -56), (0, -92)])
_WIDTH, _HEIGHT = 274, 204


def surface(values: Floats, across: Axis, away: Axis, scale: Scale, title: str) -> Subplot:
    """`values` is by `away` and `across`, whose ends are its first and last rows and columns."""
    up = Axis(scale.low, scale.high, round_ticks(scale.low, scale.high, 4))
    return Subplot.bare(_WIDTH, _HEIGHT, [*_box(across, away, up), *_sheet(values, up, scale)], title)


def _seen(points: ArrayLike) -> Floats:
    """Where points of the box appear. Each has three parts, from 0 to 1."""
    places: Floats = _CORNER + np.asarray(points) @ _EDGES
    return places


def _box(across: Axis, away: Axis, up: Axis) -> list[Mark]:
    """The floor, the two far walls, and the axes."""
    floor = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
    walls = [[(0, 0, 0), (0, 1, 0), (0, 1, 1), (0, 0, 1)], [(0, 1, 0), (1, 1, 0), (1, 1, 1), (0, 1, 1)]]
    xs, ys, zs = (axis.share(list(axis.ticks)).tolist() for axis in (across, away, up))
    rules = [
        *([(x, 0, 0), (x, 1, 0), (x, 1, 1)] for x in xs),
        *([(1, y, 0), (0, y, 0), (0, y, 1)] for y in ys),
        *([(0, 0, z), (0, 1, z), (1, 1, z)] for z in zs),
    ]
    marks: list[Mark] = [
        Shapes(_seen([floor, *walls]), ["#f1f3f5", "#f8f9fa", "#f8f9fa"], RULE),
        Lines(_seen(rules), RULE, 0.4),
        Lines([_seen([(0, 0, 1), *floor[:3]])], MUTED, 0.6),
    ]

    def label(point: tuple[float, float, float], shift: tuple[float, float], text: str) -> Label:
        x, y = _seen(point) + shift
        return Label(x, y, text)

    marks += [label((x, 0, 0), (-6, 8), text) for x, text in zip(xs, across.ticks.values(), strict=True)]
    marks += [label((1, y, 0), (11, 4), text) for y, text in zip(ys, away.ticks.values(), strict=True)]
    for z, text in zip(zs, up.ticks.values(), strict=True):
        marks.append(label((0, 0, z), (-4, -2 * (z == 0)), text)._replace(align="right"))
    titles = label((0.5, 0, 0), (-10, 23), across.title), label((1, 0.5, 0), (23, 17), away.title)
    for title, (run, drop) in zip(titles, _EDGES[:2], strict=True):
        marks.append(title._replace(size=TEXT_SIZE, angle=-math.degrees(math.atan2(drop, run))))
    return marks


def _sheet(values: Floats, up: Axis, scale: Scale) -> list[Mark]:
    """A patch between each four neighbours, far ones first. A value that is in no patch is a dot."""
    rows, columns = values.shape
    x, y = np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows))
    points = np.stack([x, y, up.share(values)], axis=-1)
    patches, fills, is_alone = [], [], np.isfinite(values)
    for row in reversed(range(rows - 1)):
        for column in range(columns - 1):
            corners = [row, row, row + 1, row + 1], [column, column + 1, column + 1, column]
            if np.isfinite(values[corners]).all():
                patches.append(_seen(points[corners]))
                fills += scale.colours(values[corners].mean())
                is_alone[corners] = False
    return [Shapes(patches, fills, INK, 0.3), Dots(_seen(points[is_alone]), INK, 2.5)]
