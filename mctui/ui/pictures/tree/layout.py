"""Where a tree's states and edges go. An outcome has its place before it is met, so nothing jumps."""

from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from rich.cells import cell_len

from mctui.engine.model import END
from mctui.ui.pictures.tree.labels import Branch, Labels


class Look(NamedTuple):
    """How large a tree is drawn."""

    has_boxes: bool  # around its states. Each edge then has a line above it too, for its return.
    below: int  # lines under an edge for its Q and N; with none they stand on the edge
    gap: int  # empty lines between two edges
    block_gap: int = 0  # more of them between two states at the left
    has_estimates: bool = True  # Q and N

    @property
    def pitch(self) -> int:
        return 1 + self.has_boxes + self.below + self.gap

    @property
    def has_large_digits(self) -> bool:
        return self.below >= 3


_ONE_LINE, _TWO_LINES = Look(False, 0, 0), Look(False, 1, 0)
_WITH_LARGE_DIGITS = [Look(True, 3, gap) for gap in (7, 3, 1)]
_WITH_BOXES = [Look(True, 1, 1, 2), Look(True, 1, 1), Look(True, 1, 0)]
_IN_COLUMNS = [Look(False, 0, 1, 1), Look(False, 0, 0, 1), _ONE_LINE, Look(False, 1, 0, 1), _TWO_LINES]
_BARE = Look(False, 0, 0, has_estimates=False)
_NO_LIMIT = 10_000
_RETURN_WIDTH = 8  # for a return that stands in its reward's place


class Node(NamedTuple):
    state: int
    x: int
    y: int  # of its name
    width: int


class Edge(NamedTuple):
    """An action's line runs from `rail` to `fork`, and from there each of its branches runs to `tip`."""

    pair: int
    node: Node
    y: int
    rail: int
    fork: int
    tip: int
    label_width: int


class Way(NamedTuple):
    edge: Edge
    branch: Branch
    y: int
    target: Node | None  # the state that it leads to, if that is drawn at its tip


@dataclass
class Tree:
    look: Look
    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    ways: list[Way] = field(default_factory=list)
    nested: set[int] = field(default_factory=set)  # states that hang on an edge of another
    width: int = 0
    height: int = 0
    depth: int = 1


class Planner:
    """Each state is drawn once: at the tip of the first edge to it if there is room, else at the left."""

    def __init__(
        self,
        labels: Labels,
        look: Look,
        width: int,
        nested: Collection[int] | None = None,
        stretch: int = 0,
        least_widths: tuple[int, int, int, int] = (0, 0, 0, 0),
    ) -> None:
        """`nested` fixes which states hang on edges. `stretch` makes every edge longer."""
        self._labels, self._look, self._width, self._nested = labels, look, width, nested
        self._stretch, (*self._least_widths, self._widest_tip) = stretch, least_widths
        self._tree, self._placed, self._waiting = Tree(look), set[int](), deque[int]()

    def plan(self, first: Sequence[int], most_lines: int) -> Tree:
        count, look, y = self._labels.model.state_count, self._look, int(self._look.has_boxes)
        others = chain(range(first[0] if first else 0, count), range(count))
        self._waiting.extend(first)
        while (
            y < most_lines
            and (state := self._waiting.popleft() if self._waiting else next(others, END)) != END
        ):
            if state not in self._placed:
                y = self._place(state, 0, y, 1)[1] + look.block_gap
        self._tree.height = y - look.has_boxes - look.gap - look.block_gap
        return self._tree

    def widths(self, state: int) -> tuple[int, int, int]:
        """Of a state's name, of its actions' labels, and of their branches."""
        labels, look, pairs = self._labels, self._look, self._labels.pairs(state)
        label = max(cell_len(labels.action(pair)) for pair in pairs) + 3 + 2 * (len(pairs) > 1)
        branches = [labels.branches(pair) for pair in pairs]
        reward = max(branch.width for branch in chain(*branches))
        reward = (reward if look.has_boxes else max(reward, _RETURN_WIDTH - 2)) + 4
        note = labels.note_width(look.has_large_digits)
        if not look.below:
            label += (note + 1) * look.has_estimates
        else:  # Q and N may run on under the reward, unless a second branch goes down there
            label = max(label, note + 1 - reward * all(len(it) == 1 for it in branches))
        own = cell_len(labels.state(state)) + (2, 4, 6)[look.has_boxes + look.has_large_digits], label, reward
        name, label, reward = map(max, own, self._least_widths)
        return name, label, reward

    def _reach(self, state: int) -> int:
        """The width of a state with its edges and the names at their tips."""
        branches = chain(*map(self._labels.branches, self._labels.pairs(state)))
        tips = [cell_len(self._labels.tip(branch, state)) for branch in branches]
        return sum(self.widths(state)) + 3 + self._look.has_boxes + max(*tips, self._widest_tip)

    def _place(self, state: int, x: int, y: int, depth: int) -> tuple[Node, int]:
        """Returns the state's node, and the line of the next edge below all that hangs on it."""
        tree, look, labels = self._tree, self._look, self._labels
        name_width, label_width, reward_width = self.widths(state)
        node, rail = Node(state, x, y, name_width), x + name_width + look.has_boxes
        if not look.has_boxes and depth == 1 and self._reach(state) > self._width:
            node, rail, y = node._replace(width=cell_len(labels.state(state)) + 2), x + 1, y + 1
        self._placed.add(state)
        tree.nodes.append(node)
        tree.depth = max(tree.depth, depth)
        fork = rail + 1 + label_width + self._stretch // 2
        tip = fork + reward_width + self._stretch - self._stretch // 2
        last: Node | None = None  # the latest state at a tip
        clear = y  # the first line below all that hangs on that state
        for pair in labels.pairs(state):
            edge = None
            for branch in labels.branches(pair):
                # It joins the line above it, if that leads to the same state.
                joins = last is not None and last.state == branch.state and tree.ways[-1].target == last
                target = last if joins else None
                text_width = cell_len(labels.tip(branch, state))
                nests = target is None and self._may_nest(branch.state, tip + 1)
                if nests or (target is None and last and text_width + 1 > last.width):
                    y = max(y, clear)
                if edge is None:
                    tree.edges.append(edge := Edge(pair, node, y, rail, fork, tip, label_width))
                if nests:
                    tree.nested.add(branch.state)
                    last, clear = self._place(branch.state, tip + 1, y, depth + 1)
                    target = last
                elif target is None:
                    tree.width = max(tree.width, tip + 2 + text_width)
                    self._waiting += [branch.state] * (branch.state != END and labels.is_followed(branch))
                tree.ways.append(Way(edge, branch, y, target))
                y += 2 if look.has_boxes else 1
            assert edge is not None
            y = max(y + look.gap, edge.y + look.pitch)
        return node, max(y, clear)

    def _may_nest(self, state: int, x: int) -> bool:
        if state == END or state in self._placed:
            return False
        return x + self._reach(state) <= self._width if self._nested is None else state in self._nested


def largest_that_fits(
    labels: Labels, width: int, height: int, first: Sequence[int], may_be_bare: bool
) -> Tree:
    """The whole of a small world: in one piece if it can be, else in several, else as a list.

    With `may_be_bare` it leaves out Q and N, if that is the only way to show all of it.
    """

    def fits(tree: Tree) -> bool:
        return tree.width <= width and tree.height <= height

    looks = [*_WITH_LARGE_DIGITS, *_WITH_BOXES, _TWO_LINES, _ONE_LINE]
    trees = [tree for look in looks if fits(tree := Planner(labels, look, width).plan(first, _NO_LIMIT))]
    whole = [tree for tree in trees if len(tree.nodes) - len(tree.nested) == 1]
    for tree in whole or [
        it for it in trees if it.look.has_boxes and it.nested and not it.look.has_large_digits
    ]:
        stretch = min(5 * tree.look.pitch, (width - tree.width) * 2 // 3 // tree.depth)
        return Planner(
            labels, tree.look, max(width, _NO_LIMIT * bool(tree.nested)), tree.nested, stretch
        ).plan(first, _NO_LIMIT)
    lists = (_in_columns(labels, look, width, first, _NO_LIMIT) for look in (*_WITH_BOXES, *_IN_COLUMNS))
    bare = (_in_columns(labels, look, width, first, _NO_LIMIT) for look in [_BARE] * may_be_bare)
    return next(filter(fits, chain(lists, trees, bare)), None) or to_be_scrolled(labels, width, first)


def to_be_scrolled(labels: Labels, width: int, first: Sequence[int], most_lines: int = _NO_LIMIT) -> Tree:
    tree = _in_columns(labels, _ONE_LINE, width, first, most_lines)
    return tree if tree.width <= width else _in_columns(labels, _TWO_LINES, width, first, most_lines)


def _in_columns(labels: Labels, look: Look, width: int, first: Sequence[int], most_lines: int) -> Tree:
    """Every state at the left, with all labels in the same columns."""
    planner = Planner(labels, look, width, nested=())
    tree = planner.plan(first, most_lines)
    name, label, reward = map(max, zip(*(planner.widths(node.state) for node in tree.nodes), strict=True))
    tip = max(cell_len(labels.tip(way.branch, way.edge.node.state)) for way in tree.ways)
    return Planner(labels, look, width, (), least_widths=(name, label, reward, tip)).plan(first, most_lines)
