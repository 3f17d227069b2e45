"""What is written in one cell of a grid. The larger the cell, the more it shows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.style import Style

from mctui.notation import percent
from mctui.ui.pictures.base import DOWN, LEFT, RIGHT, UP
from mctui.ui.pictures.board import Window
from mctui.ui.view import LabView, Shading
from mctui.ui.widgets.palette import Palette
from mctui.ui.widgets.raster import Raster
from mctui.worlds.grid import EXIT, STEPS

HEADS = "▲▶▼◀■↗↘↙↖"  # by direction
_SLANTED = {5: "◥╱", 6: "◢╲", 7: "◣╱", 8: "◤╲"}  # a head and a tail, for where there are two lines
_WIDE = {UP: "◢◣", DOWN: "◥◤", LEFT: "◀━", RIGHT: "━▶"}
_LARGE = (  # by direction, in three lines
    (" ▄█▄ ", "▀▀█▀▀", "  █  "),
    ("    █▄ ", "▀▀▀▀██▀", "    ▀  "),
    ("  █  ", "▄▄█▄▄", " ▀█▀ "),
    (" ▄█    ", "▀██▀▀▀▀", "  ▀    "),
    ("", "■ exit", ""),
    (" ▀██ ", " ▄▀▀ ", "▀    "),
    ("▄    ", " ▀▄▄ ", " ▄██ "),
    ("    ▄", " ▄▄▀ ", " ██▄ "),
    (" ██▀ ", " ▀▀▄ ", "    ▀"),
)
Spot = tuple[int, int]  # the side (-1 left, 0 middle, 1 right), and the line

_WIDTH_FOR_FOUR_VALUES, _WIDTH_FOR_EIGHT, _WIDTH_FOR_A_ROW = 15, 17, 7
_MOST_KEPT = 5000
_READING_ORDER = (8, 3, 7, 0, 2, 5, 1, 6, EXIT)  # of tied directions, from left to right


class Box:
    """A cell's inside, which takes a text only where it would touch no other."""

    def __init__(self, window: Window, ink: Style | None = None) -> None:
        """`ink` replaces every other, on a paper that they would not show on."""
        self._ink, self._texts = ink, list[tuple[int, int, str, Style | None]]()
        # Without borders, the last column keeps a cell's text apart from its neighbour's.
        self.width, self.height = window.cell_width - (not window.border), window.cell_height
        self._middle = (window.cell_width - 1) // 2
        self.middle_line, self.last_line = (self.height - 1) // 2, self.height - 1
        self._taken = [0] * self.height  # a bit for each column

    def put(self, text: str, ink: Style | None, *spots: Spot, gap: int = 1, shift: int = 0) -> bool:
        """Write at the first of the spots that is free. Returns whether one was."""
        length = cell_len(text)
        for side, line in spots if 0 < length <= self.width else ():
            centred = min(max(0, self._middle + shift - (length - 1) // 2), self.width - length)
            x = 0 if side < 0 else self.width - length if side else centred
            with_gaps = ((1 << length + 2 * gap) - 1) << x >> gap
            if 0 <= line < self.height and not self._taken[line] & with_gaps:
                self._taken[line] |= ((1 << length) - 1) << x
                self._texts.append((x, line, text, self._ink or ink))
                return True
        return False

    def draw(self, raster: Raster, left: int, top: int) -> None:
        for x, y, text, ink in self._texts:
            raster.text(left + x, top + y, text, ink)

    @property
    def corners(self) -> list[Spot]:
        return [(1, 0), (-1, 0), (1, self.last_line), (-1, self.last_line)]


class StateCell(NamedTuple):
    state: int
    directions: Sequence[int]  # of its pairs
    arrows: list[int]  # the directions to draw: none while the policy has no preference
    small_sign: str  # for all of them in one column
    ink: Style  # of the arrows
    badges: list[tuple[str, Style]]  # other marks, the most needed first


class StateBoxes:
    """Keeps boxes by what they show: most stay the same between frames, and small ones are much alike."""

    def __init__(self) -> None:
        self._boxes: dict[object, Box] = {}
        self._basis: object = None
        self._is_simple = False  # a cell has an arrow, badges and at most one number

    def begin(self, window: Window, view: LabView, colours: Palette) -> None:
        """Call it once for each frame."""
        method = view.frame.method
        self._is_simple = window.cell_width < _WIDTH_FOR_FOUR_VALUES and method.is_control and not view.exact
        others = None if self._is_simple else (view.scale, view.shading, method, view.exact)
        basis = window.pitch, window.border, colours, others
        if basis != self._basis or len(self._boxes) > _MOST_KEPT:
            self._boxes, self._basis = {}, basis

    def box(
        self, window: Window, cell: StateCell, paper: Style | None, view: LabView, colours: Palette
    ) -> Box:
        value = _value_text(window, cell, view)
        content: tuple[object, ...] = (value, paper, cell.small_sign, cell.ink, *cell.arrows, *cell.badges)
        if not self._is_simple:
            pairs = view.model.pairs_of(cell.state)
            columns = view.pair_numbers, view.tables.n_array, view.tables.base
            content += (cell.state, *(it[pairs.start : pairs.stop].tobytes() for it in columns))
        if (box := self._boxes.get(content)) is None:
            box = self._boxes[content] = Box(window, paper)
            _write_state(box, cell, value, view, colours)
        return box


def _value_text(window: Window, cell: StateCell, view: LabView) -> str:
    """The state's own number, as far as there is room for it."""
    width = window.cell_width - (not window.border)
    if window.cell_height > 1 or not (view.frame.method.is_control or cell.arrows):
        room = width - (width > 4)
    elif width >= _WIDTH_FOR_A_ROW:
        room = width - 3  # beside the arrow
    else:
        return ""
    number = float(view.state_numbers[cell.state])
    return "" if math.isnan(number) else view.written(number, room)


def _write_state(box: Box, cell: StateCell, value: str, view: LabView, colours: Palette) -> None:
    exact = view.exact.v_array[cell.state] if view.exact and view.shading == Shading.VALUE else None
    least_width = _WIDTH_FOR_EIGHT if len(cell.directions) > 4 else _WIDTH_FOR_FOUR_VALUES
    has_q = box.width >= least_width and box.height >= 3 + (exact is not None) and len(cell.directions) > 1
    if has_q:
        _write_q(box, cell, view, colours)
    value = f"V {value}" if value and has_q else value
    is_row = box.height == 1 and box.width >= _WIDTH_FOR_A_ROW
    lines_of_numbers = 2 * has_q + (not has_q or not view.frame.method.is_control) + (exact is not None)
    tallest = box.height - lines_of_numbers
    has_arrow = _write_chances(box, cell, view) or _write_arrows(box, cell, has_q, is_row, tallest)

    middle = box.middle_line
    below = [(0, line) for line in range(middle + 1, box.height)]
    if is_row and value and has_arrow:
        box.put(value, colours.number, (1, 0))
    elif not has_arrow and not view.frame.method.is_control:
        box.put(value, colours.arrow, (0, middle))
    elif not has_q or not view.frame.method.is_control:
        box.put(value, colours.number, *below)
    if exact is not None:
        text = f"={view.written(exact, box.width - 1)}"
        box.put(text, colours.exact, *below, *[(0, 0)] * (box.height > 2))
    for text, ink in cell.badges:
        if not any(box.put(it, ink, *box.corners) for it in (text, text.replace(" ", ""))):
            box.put(text[:1], ink, *box.corners, gap=0)


def _write_q(box: Box, cell: StateCell, view: LabView, colours: Palette) -> None:
    """Each action's number at its own edge, on its own shade."""
    pairs, width = view.model.pairs_of(cell.state), 6 if box.width >= 19 else 4
    numbers = view.pair_numbers[pairs.start : pairs.stop]
    levels = view.shade_levels(numbers).tolist()
    for pair, direction, number, level in zip(pairs, cell.directions, numbers.tolist(), levels, strict=True):
        if view.tables.n_array[pair] and not math.isnan(number):
            down, side = STEPS[direction]
            paper = colours.shades[level][0]
            text = view.written(number, width)
            text = f" {text} " if len(text) + 2 <= (box.width - 5) // 2 else text
            is_best = direction in cell.arrows and view.frame.method.is_control
            spot = side, (0, box.middle_line, box.last_line)[down + 1]
            box.put(text, paper + (colours.arrow if is_best else colours.number), spot)


def _write_chances(box: Box, cell: StateCell, view: LabView) -> bool:
    """A fixed policy that prefers some actions, but takes others too."""
    if view.frame.method.is_control or len(cell.arrows) < 2:
        return False
    chances = view.tables.base[view.model.pairs_of(cell.state)].tolist()
    likeliest_first = sorted(zip(chances, cell.directions, strict=True), key=lambda it: -it[0])
    texts = [
        f"{HEADS[direction]}{percent(round(chance, 2))}" for chance, direction in likeliest_first if chance
    ]
    spot = 0, box.middle_line
    shorter = [*(" ".join(texts[:count]) for count in range(len(texts), 0, -1)), texts[0][:-1], texts[0][0]]
    return any(box.put(text, cell.ink, spot) for text in shorter)


def _write_arrows(box: Box, cell: StateCell, has_q: bool, is_row: bool, tallest: int) -> bool:
    if not cell.arrows:
        return False
    spot = -1 if is_row else 0, box.middle_line
    if len(cell.arrows) > 1:
        tied = [it for it in _READING_ORDER if it in cell.arrows]
        heads, wide = "".join(HEADS[it] for it in tied), " ".join(_WIDE.get(it, HEADS[it]) for it in tied)
        if len(tied) < 4 and box.width >= 9 and not is_row and box.put(wide, cell.ink, spot):
            return True
        is_few = len(heads) < 4 and len(heads) <= (2 if is_row else 3)
        return (is_few and box.put(heads, cell.ink, spot)) or box.put(cell.small_sign, cell.ink, spot)
    direction = cell.arrows[0]
    head = HEADS[direction]
    if tallest >= 3 and box.height >= 5 and box.width >= (19 if has_q else 11):
        top, middle, bottom = _LARGE[direction]
        if box.put(middle, cell.ink, spot, gap=0):  # a wide number beside it may leave no room
            box.put(top, cell.ink, (0, box.middle_line - 1))
            box.put(bottom, cell.ink, (0, box.middle_line + 1))
            return True
    if direction in (LEFT, RIGHT):
        longest = 1 if is_row or box.width < 5 else 2 if box.width < 9 or (has_q and box.width < 19) else 4
        shafts = ["━" * length for length in range(longest, -1, -1)]
        return any(box.put(it + head if direction == RIGHT else head + it, cell.ink, spot) for it in shafts)
    first = max(has_q, box.middle_line - 1)
    if direction in (UP, DOWN) and tallest > 1:
        signs = [_WIDE[direction], "▕▏"] if box.width >= 9 else [head, "┃"]
        for line, sign in enumerate(signs if direction == UP else signs[::-1], first):
            box.put(sign, cell.ink, (0, line))
        return True
    if direction in _SLANTED and tallest > 1:
        down, across = STEPS[direction]
        box.put(_SLANTED[direction][1], cell.ink, (0, first + (down < 0)))
        return box.put(_SLANTED[direction][0], cell.ink, (0, first + (down > 0)), shift=across)
    is_wide = box.width >= 9 and not is_row  # one small head would be lost in it
    return (is_wide and box.put(_WIDE.get(direction, head), cell.ink, spot)) or box.put(head, cell.ink, spot)
