"""A picture that is drawn in layers, so that a line can cross a shaded cell and text can cover the line."""

from collections.abc import Sequence
from itertools import pairwise

from rich.cells import cell_len
from rich.style import Style

from mctui.ui.widgets.canvas import Page, Span

Point = tuple[int, int]  # column and line
Piece = tuple[int, str, Style]
LineMemory = dict[int, tuple[object, list[Piece]]]
THIN, THICK = 1, 2

# A sign for each way that lines can meet. Its index has a digit in base 3 for up, right, down and left.
_JOINTS = " ╴╸╷╮┑╻┒┓╶─╾╭┬┭┎┰┱╺╼━┍┮┯┏┲┳╵╯┙│┤┥╽┧┪╰┴┵├┼┽┟╁╅┕┶┷┝┾┿┢╆╈╹┚┛╿┦┩┃┨┫┖┸┹┞╀╃┠╂╉┗┺┻┡╄╇┣╊╋"
_DASHED = str.maketrans("─━│┃", "╌╍╎╏")
_ARMS = {(0, -1): (27, 3), (1, 0): (9, 1), (0, 1): (3, 27), (-1, 0): (1, 9)}  # leaving, and arriving
_BRAILLE, _DOTS = 0x2800, ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))


class Raster:
    """Each place has a sign, the sign's ink, and the paper behind it. What falls outside is dropped."""

    def __init__(self, width: int, height: int, memory: LineMemory | None = None) -> None:
        """With the `memory` of an earlier raster, lines that have not changed are copied more quickly."""
        self.width, self.height, self._memory = width, height, {} if memory is None else memory
        self._signs = [[" "] * width for _ in range(height)]
        self._inks: list[list[Style | None]] = [[None] * width for _ in range(height)]
        self._papers: list[list[Style | None]] = [[None] * width for _ in range(height)]

    def fill(self, x: int, y: int, width: int, height: int, paper: Style) -> None:
        left, right = max(x, 0), min(x + width, self.width)
        for papers in self._papers[max(y, 0) : max(y + height, 0)] if left < right else ():
            papers[left:right] = [paper] * (right - left)

    def lay(self, x: int, y: int, papers: Sequence[Style | None]) -> None:
        """Set the paper of a stretch of one line, place by place."""
        if 0 <= y < self.height and 0 <= x < self.width:
            self._papers[y][x : x + len(papers)] = papers[: self.width - x]

    def text(self, x: int, y: int, text: str, ink: Style | None = None) -> int:
        """An ink with a background brings its own paper. Returns the column after the text."""
        signs: Sequence[str] = text if cell_len(text) == len(text) else _by_column(text)
        end = x + len(signs)
        left, right = max(x, 0), min(end, self.width)
        if 0 <= y < self.height and left < right:
            self._signs[y][left:right] = signs[left - x : right - x]
            self._inks[y][left:right] = [ink] * (right - left)
            if ink is not None and ink.bgcolor:
                self._papers[y][left:right] = [ink] * (right - left)
        return end

    def write(self, x: int, y: int, spans: Sequence[Span]) -> int:
        for text, ink in spans:
            x = self.text(x, y, text, ink)
        return x

    def dots(self, points: Sequence[tuple[float, float]], ink: Style, thick: bool = False) -> None:
        """A line of braille dots at any slope. A whole number is the middle of a place."""
        cells: dict[Point, int] = {}
        for (x0, y0), (x1, y1) in pairwise(points):
            count = max(1, round(max(2 * abs(x1 - x0), 4 * abs(y1 - y0))))
            for step in range(count + 1):
                across = int(2 * (x0 + (x1 - x0) * step / count) + 0.99)
                down = int(4 * (y0 + (y1 - y0) * step / count) + 1.99)
                for x, y in ((across, down), (across + 1, down), (across, down + 1))[: 3 if thick else 1]:
                    cells[x // 2, y // 4] = cells.get((x // 2, y // 4), 0) | _DOTS[y % 4][x % 2]
        for (x, y), bits in cells.items():
            self.text(x, y, chr(_BRAILLE | bits), ink)

    def copy_to(self, page: Page, left: int = 0, top: int = 0) -> None:
        for y, line in enumerate(zip(self._signs, self._inks, self._papers, strict=True)):
            if 0 <= top + y < page.height and self.width:
                if (known := self._memory.get(y)) is None or known[0] != (left, line):
                    known = self._memory[y] = (left, line), _pieces(*line, left, page.colours.plain)
                page.lines[top + y] += known[1]


def _pieces(
    signs: list[str], inks: list[Style | None], papers: list[Style | None], left: int, plain: Style
) -> list[Piece]:
    pieces, begin, ink, paper = [], 0, None, papers[0]
    for x, sign in enumerate(signs):
        # A space looks the same in any ink, and fewer pieces are quicker to show.
        if papers[x] is not paper or (sign != " " and ink is not None and inks[x] is not ink):
            pieces.append((left + begin, "".join(signs[begin:x]), (paper or plain) + ink))
            begin, ink, paper = x, None, papers[x]
        if sign != " ":
            ink = inks[x] or plain
    return [*pieces, (left + begin, "".join(signs[begin:]), (paper or plain) + ink)]


class Wires:
    """Upright and level lines, which join where they meet."""

    def __init__(self) -> None:
        self._joints: dict[Point, int] = {}
        self._inks: dict[Point, Style] = {}

    def add(self, corners: Sequence[Point], ink: Style, weight: int = THIN) -> None:
        """Where lines share a place, the later one gives its ink."""
        for (x, y), goal in pairwise(corners):
            move = ((goal[0] > x) - (goal[0] < x), (goal[1] > y) - (goal[1] < y))
            while (x, y) != goal:
                leaving, arriving = _ARMS[move]
                self._arm((x, y), leaving, weight, ink)
                x, y = x + move[0], y + move[1]
                self._arm((x, y), arriving, weight, ink)

    def draw(self, raster: Raster, dashed: bool = False) -> None:
        for (x, y), joint in self._joints.items():
            sign = _JOINTS[joint]
            raster.text(x, y, sign.translate(_DASHED) if dashed else sign, self._inks[x, y])

    def _arm(self, place: Point, digit: int, weight: int, ink: Style) -> None:
        joint = self._joints.get(place, 0)
        self._joints[place] = joint + digit * max(0, weight - joint // digit % 3)
        self._inks[place] = ink


def _by_column(text: str) -> list[str]:
    """A wide character is followed by an empty place, and one with no width joins the one before it."""
    signs: list[str] = []
    for character in text:
        width = cell_len(character)
        if width:
            signs += [character, *[""] * (width - 1)]
        elif signs:
            signs[-1] += character
    return signs
