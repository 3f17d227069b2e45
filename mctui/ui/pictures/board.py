"""Fits a map of cells to a page, with its rows and columns numbered. A map that is too large scrolls."""

from collections.abc import Callable
from itertools import zip_longest
from typing import NamedTuple

from rich.style import Style

from mctui.engine.model import Ints
from mctui.ui.pictures.base import MOVES
from mctui.ui.widgets.canvas import Page
from mctui.ui.widgets.palette import Palette, ink_of
from mctui.ui.widgets.raster import Point, Raster
from mctui.ui.widgets.scroll import Scroll

Cell = tuple[int, int]  # row and column
_LEAST_BORDERED = 3, 2  # columns and lines for a cell with one of its borders
_WIDTH_TO_STAND_APART = 9


class Window(NamedTuple):
    """The cells that are in sight, and where they go."""

    rows: range
    columns: range
    cell_width: int  # inside the borders
    cell_height: int
    border: int  # 1, or 0 where there is no room for borders
    x: int  # of the first cell's inside
    y: int

    @property
    def part(self) -> tuple[slice, slice]:
        return slice(self.rows.start, self.rows.stop), slice(self.columns.start, self.columns.stop)

    @property
    def pitch(self) -> Point:
        return self.cell_width + self.border, self.cell_height + self.border

    def shows(self, cell: Cell) -> bool:
        return cell[0] in self.rows and cell[1] in self.columns

    def corner(self, row: int, column: int) -> Point:
        across, down = self.pitch
        return self.x + (column - self.columns.start) * across, self.y + (row - self.rows.start) * down

    def middle(self, row: int, column: int) -> Point:
        x, y = self.corner(row, column)
        return x + (self.cell_width - 1) // 2, y + (self.cell_height - 1) // 2

    def on_click(self, page: Page, react: Callable[[int, int, int, int], None]) -> None:
        """`react` gets the row and the column, and the place within that cell."""
        across, down = self.pitch

        def locate(x: int, y: int) -> None:
            react(self.rows.start + y // down, self.columns.start + x // across, x % across, y % down)

        page.on_click_at(self.x, self.y, len(self.columns) * across, len(self.rows) * down, locate)

    def lay_cells(self, raster: Raster, papers: list[list[Style]], colours: Palette) -> None:
        """Give each cell its paper, by row and column. Large cells stand apart, and small ones have lines."""
        width, height = self.cell_width, self.cell_height
        stand_apart = self.border and width >= _WIDTH_TO_STAND_APART and height > 1
        walls, rule = (sign.join([fill * width] * len(self.columns)) for sign, fill in ("│ ", "┼─"))

        def spread(cells: list[Style]) -> list[Style | None]:
            line: list[Style | None] = []
            for paper, after in zip_longest(cells, cells[1:]):
                line += [paper] * width
                if self.border and after:
                    line.append(None if stand_apart else colours.between(paper, after))
            return line

        for row, cells, below in zip_longest(self.rows, papers, papers[1:]):
            (x, y), line = self.corner(row, self.columns.start), spread(cells)
            for inner in range(y, y + height):
                raster.lay(x, inner, line)
                if self.border and not stand_apart:
                    raster.text(x, inner, walls, colours.border)
            if stand_apart:  # a line is twice as tall as a column is wide, so half of it makes an even gap
                for column, paper in zip(self.columns, cells, strict=True):
                    raster.text(self.corner(row, column)[0], y + height, "▀" * width, ink_of(paper))
            elif self.border and below:
                raster.lay(x, y + height, spread(list(map(colours.between, cells, below))))
                raster.text(x, y + height, rule, colours.border)

    def draw_numbers(self, raster: Raster, colours: Palette) -> None:
        """Where numbers would touch, only every second, fifth or tenth column has one."""
        widest = len(str(self.columns[-1]))
        stride = next(it for it in (1, 2, 5, 10) if it * self.pitch[0] > widest)
        for column in self.columns:
            if column % stride == 0:
                x, _ = self.middle(self.rows.start, column)
                raster.text(x - (len(str(column)) - 1) // 2, self.y - 1, str(column), colours.muted)
        for row in self.rows:
            _, y = self.middle(row, self.columns.start)
            x = self.x - len(str(row))
            raster.text(max(0, x - 1), y, str(row), colours.muted)


class Board:
    def __init__(self, shape: tuple[int, ...], tallest: int, has_borders: bool = True) -> None:
        """`tallest` is the most lines that a cell may have."""
        (self.rows, self.columns), self._tallest, self._has_borders = shape, tallest, has_borders
        self._margin = len(str(self.rows - 1))
        self._down, self._across = Scroll(margin=3), Scroll(margin=4)

    def size_with(self, across: int, down: int) -> tuple[int, int]:
        """The room that the whole map takes if each cell, with its borders, takes so much."""
        return self._margin + across * self.columns, down * self.rows + (down == 1)

    def used_height(self, width: int, height: int) -> int:
        _, down, border = self._fit(width, height)
        return min(height, self.rows * down + 1 - border)

    def window(self, width: int, height: int, focus: Cell | None) -> Window:
        across, down, border = self._fit(width, height)
        rows = min(self.rows, max(1, (height - 1 + border) // down))
        columns = min(self.columns, max(1, (width - self._margin + border) // across))
        row, column = focus or (None, None)
        spare_x, spare_y = width - columns * across + border, height - rows * down + border
        return Window(
            self._down.visible(rows, self.rows, row),
            self._across.visible(columns, self.columns, column),
            across - border,
            down - border,
            border,
            x=max(self._margin, min(spare_x, (spare_x + self._margin + 1) // 2)),
            y=max(1, (spare_y + 1) // 2),
        )

    def _fit(self, width: int, height: int) -> tuple[int, int, int]:
        """The columns and lines from one cell to the next, and the width of the borders among them."""
        across, down = (width - self._margin + 1) // self.columns, height // self.rows
        border = int(self._has_borders and across >= _LEAST_BORDERED[0] and down >= _LEAST_BORDERED[1])
        if not border:
            across, down = max(2, (width - self._margin) // self.columns), (height - 1) // self.rows
        down = max(1, min(down, self._tallest + border, max((across + 1) // 2, 3 * (across > 3) * border)))
        across = min(across, 4 * down + 4 * border + (3 if down == 1 else 0))
        if border and across > 6:
            across -= across % 2  # so that a cell has a middle column
        return across, down, border


def next_filled(cells: Ints, row: int, column: int, direction: int) -> int | None:
    """The first cell in a direction that is not -1."""
    down, across = MOVES[direction]
    while 0 <= (row := row + down) < cells.shape[0] and 0 <= (column := column + across) < cells.shape[1]:
        if cells[row, column] >= 0:
            return int(cells[row, column])
    return None
