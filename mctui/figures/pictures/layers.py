"""Places the nodes of a graph in rows, with few crossings (the method of Sugiyama, Tagawa and Toda)."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise

import numpy as np

from mctui.engine.space import Floats

_GAP, _ROW_GAP = 12, 19
_TRIES, _SWEEPS = 6, 4


@dataclass(eq=False)
class Node:
    """Links join only neighbouring rows, so a longer one passes through nodes of no size."""

    row: int
    width: float = 0
    height: float = 0
    x: float = 0
    y: float = 0
    row_height: float = 0
    above: "list[Link]" = field(default_factory=list)
    below: "list[Link]" = field(default_factory=list)


@dataclass(eq=False)
class Link:
    upper: Node
    lower: Node

    def __post_init__(self) -> None:
        self.upper.below.append(self)
        self.lower.above.append(self)


def curve(links: Sequence[Link]) -> Floats:
    """A smooth line down a chain of links. It bends only between the rows of boxes, where no box is."""
    from scipy.interpolate import PchipInterpolator

    first, last = links[0].upper, links[-1].lower
    begin = _port(first, sorted(first.below, key=lambda link: link.lower.x), links[0])
    end = _port(last, sorted(last.above, key=lambda link: link.upper.x), links[-1])
    passed = {first.y + first.height / 2: begin, first.y + first.row_height / 2: begin}
    for node in (link.lower for link in links[:-1] if link.lower.row_height):
        reach = max(node.row_height / 2 - 8, 0)
        passed |= {node.y - reach: node.x, node.y + reach: node.x}
    passed |= {last.y - last.row_height / 2: end, last.y - last.height / 2: end}
    y = np.linspace(min(passed), max(passed), int((max(passed) - min(passed)) / 2) + 2)
    return np.column_stack([PchipInterpolator(list(passed), list(passed.values()))(y), y])


def _port(node: Node, links: list[Link], link: Link) -> float:
    """Links that share a side of a node are spread along it."""
    return node.x + min(node.width * 0.7 / len(links), 16) * (links.index(link) - (len(links) - 1) / 2)


def place(nodes: Sequence[Node]) -> tuple[float, float, int]:
    """Sets each node's centre. Returns the width, the height, and how many links cross."""
    rows = [[node for node in nodes if node.row == row] for row in sorted({node.row for node in nodes})]
    crossings, rows = _untangled(rows)
    _straighten(rows)
    left, top = min(node.x - node.width / 2 for node in nodes), 0.0
    for row in rows:
        height = max(node.height for node in row)
        for node in row:
            node.x, node.y, node.row_height = node.x - left, top + height / 2, height
        reach = max(
            (abs(link.upper.x + left - link.lower.x) for node in row for link in node.below), default=0
        )
        top += height + (_ROW_GAP * bool(height) + min(reach / 5, 24)) * (row is not rows[-1])
    return max(node.x + node.width / 2 for node in nodes), top, crossings


def _number(row: list[Node]) -> None:
    for place, node in enumerate(row):
        node.x = place - len(row) / 2


def _untangled(rows: list[list[Node]]) -> tuple[int, list[list[Node]]]:
    """Sorts each row by the mean place of its neighbours, down and up in turn, and keeps the best order."""
    found, random = [], np.random.default_rng(0)
    for _ in range(_TRIES):
        for row in rows:
            _number(row)
        for sweep in range(_SWEEPS):
            for row in rows[:: -1 if sweep % 2 else 1]:
                row.sort(key=lambda node: _mean_x(node, above=sweep % 2 == 0, below=sweep % 2 == 1))
                _number(row)
            found.append((_crossings(rows), [row.copy() for row in rows]))
            if not found[-1][0]:
                return found[-1]
        rows = [[row[place] for place in random.permutation(len(row))] for row in rows]
    return min(found, key=lambda order: order[0])


def _mean_x(node: Node, above: bool = True, below: bool = True) -> float:
    near = [link.upper.x for link in node.above if above] + [link.lower.x for link in node.below if below]
    return sum(near) / len(near) if near else node.x


def _crossings(rows: list[list[Node]]) -> int:
    return sum(
        (one.upper.x - other.upper.x) * (one.lower.x - other.lower.x) < 0
        for row in rows
        for one, other in combinations([link for node in row for link in node.below], 2)
    )


def _straighten(rows: list[list[Node]]) -> None:
    """Moves each node as near to its neighbours' mean as the others in its row allow."""
    from scipy.optimize import isotonic_regression

    for sweep in range(60):
        for row in rows[:: -1 if sweep % 2 else 1]:
            least = np.cumsum([0, *((one.width + other.width) / 2 + _GAP for one, other in pairwise(row))])
            places = isotonic_regression(np.array([*map(_mean_x, row)]) - least).x + least
            for node, x in zip(row, places.tolist(), strict=True):
                node.x = x
