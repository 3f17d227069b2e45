"""A puzzle's board: rooms as boxes, and between them a lane for each action, with its record."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rich.style import Style
from textual.geometry import Region, Size

from mctui.course.puzzles.board import END, OFFSETS, START, Path, Place, Position, PuzzleBoard, Record
from mctui.course.puzzles.narration import number
from mctui.notation import signed
from mctui.ui.widgets.canvas import Page, Span, centre
from mctui.ui.widgets.palette import Palette

UP, RIGHT, DOWN, LEFT = range(4)
_HEADS = "▲▶▼◀"
_ARROW, _TRIED, _UNTRIED = ("┃", "━"), ("│", "─"), ("┊", "┄")  # upright, then level
_LABEL = 6  # the longest record that has two decimals


class BoardScale(NamedTuple):
    box: Size
    gap: Size

    def size_of(self, board: PuzzleBoard) -> Size:
        rows, columns = len(board.cells), len(board.cells[0])
        overhang = max(0, _LABEL + 2 + self.lane_offset - (self.box.width + 1) // 2 - 1) * (rows > 1)
        width = columns * (self.box.width + self.gap.width) - self.gap.width + 2 * overhang
        return Size(width, rows * (self.box.height + self.gap.height) - self.gap.height)

    @property
    def lane_offset(self) -> int:
        """From the middle of a box to an upright lane."""
        return 1 if self.box.width < 9 else 2


_SCALES = [
    BoardScale(Size(*box), Size(*gap))
    for box, gap in (
        ((15, 7), (21, 7)),
        ((13, 5), (17, 6)),
        ((11, 5), (15, 5)),
        ((9, 5), (13, 4)),
        ((9, 3), (13, 4)),
        ((7, 3), (13, 3)),
        ((7, 3), (11, 3)),
        ((5, 3), (9, 3)),
        ((5, 3), (9, 2)),
        ((5, 2), (9, 2)),
    )
]


def scale_for(board: PuzzleBoard, room: Size) -> BoardScale | None:
    """The largest that fits."""
    fitting = (it for it in _SCALES if room.region.contains_region(it.size_of(board).region))
    return next(fitting, None)


def least_size(board: PuzzleBoard) -> Size:
    return _SCALES[-1].size_of(board)


@dataclass(frozen=True)
class BoardView:
    board: PuzzleBoard
    position: Position
    path: Path = ()  # the episode that is pointed at, or being played
    pointed: int | None = None
    updated: frozenset[int] = field(default=frozenset())  # actions
    turned: frozenset[int] = field(default=frozenset())  # rooms
    agent: Place | None = None


class BoardPicture:
    def __init__(self, view: BoardView, area: Region, scale: BoardScale) -> None:
        self._view, self._board, self._scale = view, view.board, scale
        (box, gap), board = scale, view.board
        self._pitch = box + gap
        width, height = len(board.cells[0]) * self._pitch.width, len(board.cells) * self._pitch.height
        self._left = area.x + (area.width - width + gap.width) // 2
        self._top = area.y + (area.height - height + gap.height) // 2
        self._route = board.route(view.position.arrows)
        self._is_solved = board.is_solved(view.position.arrows)

    def paint(self, page: Page) -> None:
        for place, cell in self._board.grid.items():
            if isinstance(cell, str):
                self._paint_room(page, place, cell)
            elif cell is not None:
                self._paint_end(page, place, cell)
        for action in range(len(self._board.actions)):
            self._paint_lane(page, action)

    def lane_area(self, action: int) -> Region:
        """Where the mouse points at an action: its half of the gap between two cells."""
        room, direction, _, to, _ = self._board.actions[action]
        (x, y, width, height), gap = self._box(self._board.places[room]), self._scale.gap
        half, reach = height if to == END else (height + 1) // 2, _LABEL + 1
        return {
            UP: Region(x + width // 2, y - gap.height, reach, gap.height),
            RIGHT: Region(x + width, y, gap.width, half),
            DOWN: Region(x + width // 2 - reach + 1, y + height, reach, gap.height),
            LEFT: Region(x - gap.width, y + height - half, gap.width, half),
        }[direction]

    def _box(self, place: Place) -> Region:
        row, column = place
        return Region(
            self._left + column * self._pitch.width, self._top + row * self._pitch.height, *self._scale.box
        )

    def _paint_room(self, page: Page, place: Place, name: str) -> None:
        view, colours, (x, y, width, height) = self._view, page.colours, self._box(place)
        room, actions = self._board.places.index(place), self._board.actions
        edge = self._line_style(view.position.arrows[room], colours)
        edge = colours.accent if any(actions[it].room == room for it in view.path) else edge
        corners, level, upright = ("╔╗╚╝", "═", "║") if name == START else ("╭╮╰╯", "─", "│")
        ground = colours.strong
        if view.agent == place:
            ground = colours.lit
        elif room in view.turned:
            ground = colours.flipped
        elif view.pointed is not None and actions[view.pointed].room == room:
            ground = colours.cursor
        page.put(x, y + height - 1, corners[2] + level * (width - 2) + corners[3], edge)
        if height == 2:
            page.write(x, y, [(corners[0], edge), (centre(name, width - 2), ground), (corners[1], edge)])
            return
        page.put(x, y, corners[0] + level * (width - 2) + corners[1], edge)
        texts = {height // 2: name, height // 2 + 1: "start" * (name == START)}
        for line in range(1, height - 1):
            inside = centre(texts.get(line, ""), width - 2)
            page.write(x, y + line, [(upright, edge), (inside, ground), (upright, edge)])

    def _paint_end(self, page: Page, place: Place, reward: float) -> None:
        colours, (x, y, width, height) = page.colours, self._box(place)
        fill = colours.lit if self._view.agent == place else _end_style(reward, colours)
        rim = Style(color=fill.bgcolor)
        for line in range(height):
            if line == (height - 1) // 2:
                page.put(x, y + line, centre(signed(reward), width), fill)
            elif 0 < line < height - 1:
                page.put(x, y + line, " " * width, fill)
            else:
                page.put(x, y + line, ("▀" if line else "▄") * width, rim)

    def _line_style(self, action: int, colours: Palette) -> Style:
        position = self._view.position
        if action in self._route:
            return colours.good if self._is_solved else colours.bar
        if action in position.arrows:
            return colours.plain
        return colours.muted if position.records[action].n else colours.faint

    def _paint_lane(self, page: Page, action: int) -> None:
        view, colours, (room, direction, _, to, _) = self._view, page.colours, self._board.actions[action]
        record, is_arrow = view.position.records[action], action in view.position.arrows
        upright, level = _ARROW if is_arrow else _TRIED if record.n else _UNTRIED
        head = _HEADS[direction] if is_arrow else "△▷▽◁"[direction]
        line = colours.accent if action in view.path else self._line_style(action, colours)
        ink = colours.strong if is_arrow else colours.muted
        ink = colours.lit if action in view.updated else ink
        if action == view.pointed:
            line = ink = colours.cursor
        label = record_text(self._board, record)
        (x, y, width, height), gap = self._box(self._board.places[room]), self._scale.gap

        if direction in (RIGHT, LEFT):
            label = f" {label} " if label and len(label) + 4 <= gap.width else label[: gap.width - 1]
            before = (gap.width - len(label)) // 2
            after = gap.width - 1 - len(label) - before
            inset = height // 2 - (to != END or height == 2)  # a lane without a twin takes the middle
            if direction == RIGHT:
                spans = [(level * before, line), (label, ink), (level * after + head, line)]
                page.write(x + width, y + inset, spans)
            else:
                spans = [(head + level * after, line), (label, ink), (level * before, line)]
                page.write(x - gap.width, y + height - 1 - inset, spans)
            return
        middle, offset = x + width // 2, self._scale.lane_offset * (to != END)
        column = middle - offset if direction == DOWN else middle + offset
        top = y + height if direction == DOWN else y - gap.height
        marks = upright * (gap.height - 1) + head
        for down, mark in enumerate(marks if direction == DOWN else marks[::-1]):
            page.put(column, top + down, mark, line)
        # Two labels between neighbouring columns stand on different lines, so that they cannot touch.
        near = max(0, gap.height // 2 - 1)
        if direction == DOWN:
            page.put(max(0, column - len(label) - 1), top + near, label, ink)
        else:
            page.put(column + 2, top + gap.height - 1 - near, label, ink)


def record_text(board: PuzzleBoard, record: Record) -> str:
    """Such as `4×2`. Under a constant step size N has no effect, and is left out."""
    count = "" if board.step_size else f"×{record.n}"
    texts = [number(record.q, decimals) + count for decimals in (2, 1)]
    return "" if not record.n else texts[len(texts[0]) > _LABEL]


def paint_miniature(page: Page, area: Region, board: PuzzleBoard, position: Position) -> None:
    """The board for a map: its cells and arrows, without the records."""
    rows, columns, colours = len(board.cells), len(board.cells[0]), page.colours
    chip = 5 if area.width >= 10 * columns else 3
    across = min(16, (area.width - chip - 2) // max(1, columns - 1), max(6, area.height))
    down = min(max(2, across // 3), (area.height - 1) // max(1, rows - 1))
    if across <= chip or down < 2:
        return
    left = area.x + (area.width - across * (columns - 1) - chip) // 2
    top = area.y + (area.height - down * (rows - 1)) // 2
    for (row, column), cell in board.grid.items():
        x, y = left + column * across, top + row * down
        if isinstance(cell, str):
            page.put(x, y, centre(cell, chip), colours.cursor if cell == START else colours.shades[9][0])
        elif cell is not None:
            page.put(x, y, centre(signed(cell), chip), _end_style(cell, colours))
    route, marks = board.route(position.arrows), dict[tuple[int, int], Span]()
    for arrow in position.arrows:
        room, direction, *_ = board.actions[arrow]
        (row, column), (dy, dx) = board.places[room], OFFSETS[direction]
        x, y = left + column * across + chip // 2 + dx * (chip // 2), top + row * down
        length, style = down - 1 if dy else across - chip, colours.bar if arrow in route else colours.muted
        for step in range(1, length):
            marks.setdefault((x + dx * step, y + dy * step), (_ARROW[not dy], style))
        marks[x + dx * length, y + dy * length] = _HEADS[direction], style
    for place, mark in marks.items():
        page.put(*place, *mark)


def _end_style(reward: float, colours: Palette) -> Style:
    return colours.prize if reward > 0 else colours.peril
