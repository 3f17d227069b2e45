"""Fits a map of cells to a page, scrolling it when it is too large."""

from collections.abc import Callable
from typing import NamedTuple

from mctui.engine.model import Ints
from mctui.ui.pictures.base import MOVES
from mctui.ui.widgets.canvas import Page
from mctui.ui.widgets.scroll import Scroll


class Window(NamedTuple):
    rows: slice
    columns: slice
    cell_width: int
    cell_height: int
    x: int
    y: int

    def corner(self, row: int, column: int) -> tuple[int, int]:
        across, down = column - self.columns.start, row - self.rows.start
        return self.x + across * self.cell_width, self.y + down * self.cell_height

    def on_click(self, page: Page, react: Callable[[int, int, int, int], None]) -> None:
        """`react` gets the row and the column, and the place within that cell."""

        def locate(x: int, y: int) -> None:
            (down, inner_y), (across, inner_x) = divmod(y, self.cell_height), divmod(x, self.cell_width)
            react(self.rows.start + down, self.columns.start + across, inner_x, inner_y)

        width = (self.columns.stop - self.columns.start) * self.cell_width
        page.on_click_at(self.x, self.y, width, (self.rows.stop - self.rows.start) * self.cell_height, locate)


class Board:
    def __init__(self, shape: tuple[int, ...], largest: tuple[int, int]) -> None:
        (self.rows, self.columns), self._largest = shape, largest
        self._down, self._across = Scroll(margin=3), Scroll(margin=4)

    def window(self, width: int, height: int, focus: tuple[int, int] | None) -> Window:
        cell_width = max(2, min(width // self.columns, self._largest[0]))
        cell_height = max(1, min(height // self.rows, self._largest[1], (cell_width + 1) // 2))
        cell_width = min(cell_width, 3 + 4 * cell_height)
        rows, columns = (
            min(self.rows, max(1, height // cell_height)),
            min(self.columns, max(1, width // cell_width)),
        )
        row, column = focus or (None, None)
        down = self._down.visible(rows, self.rows, row)
        across = self._across.visible(columns, self.columns, column)
        return Window(
            slice(down.start, down.stop),
            slice(across.start, across.stop),
            cell_width,
            cell_height,
            x=max(0, (width - columns * cell_width) // 2),
            y=max(0, (height - rows * cell_height) // 2),
        )


def next_filled(cells: Ints, row: int, column: int, direction: int) -> int | None:
    """The first cell in a direction that is not -1."""
    down, across = MOVES[direction]
    while 0 <= (row := row + down) < cells.shape[0] and 0 <= (column := column + across) < cells.shape[1]:
        if cells[row, column] >= 0:
            return int(cells[row, column])
    return None
