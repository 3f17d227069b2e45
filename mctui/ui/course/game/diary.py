"""Someone else's episodes as pages. Their actions are shown, and their rewards once a page is opened."""

from collections.abc import Callable
from functools import partial

from rich.cells import cell_len

from mctui.course.game.level import Level
from mctui.course.game.running_level import LevelFrame
from mctui.ui.pictures.base import DOWN, LEFT, RIGHT, UP, Clicks, WorldPicture
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page, Span, pad
from mctui.ui.widgets.scroll import Scroll

_NUMBER = 4


class DiaryPicture(WorldPicture):
    has_shading = False

    def __init__(self, level: Level, open_page: Callable[[int], None]) -> None:
        super().__init__(level.scenario.model)
        self._pages, self._open_page = [script.pairs for script in level.pages], open_page
        self._action_width = min(10, max(map(cell_len, self.model.actions)))
        self._page_width = _NUMBER + (self._action_width + 2) * max(map(len, self._pages))
        self.picked, self._rows, self._scroll = 0, len(self._pages), Scroll(margin=0)

    def wanted_size(self) -> tuple[int, int]:
        return 2 * self._page_width, len(self._pages) // 2 + 2

    def move(self, direction: int) -> None:
        by = {UP: -1, DOWN: 1, LEFT: -self._rows, RIGHT: self._rows}[direction]
        self.picked = (self.picked + by) % len(self._pages)

    def paint(self, page: Page, view: LabView, clicks: Clicks) -> None:
        assert isinstance(view.frame, LevelFrame)
        opened, count = {it.page for it in view.frame.spent}, len(self._pages)
        columns = max(1, min(2, page.width // self._page_width))
        rows = self._rows = -(-count // columns)
        room, gap = max(1, page.height - 1), 1 + (page.height > 2 * rows)
        shown = self._scroll.visible(room, rows, self.picked % rows)
        step = min(page.width // columns, self._page_width + 8)
        left, top = (page.width - step * columns) // 2, max(0, (room - rows * gap) // 2)
        route = "".join(f" {pad(state, self._action_width + 1)}" for state in self._route())
        for column in range(columns):
            page.write(left + column * step + _NUMBER, top, [(route, page.colours.muted)])
        if room >= gap * rows + 2:
            legend = [("★ the agent's choice  ", page.colours.accent), ("? no return yet", page.colours.good)]
            page.write(left + _NUMBER, page.height - 1, legend)
        for index in range(count):
            column, row = divmod(index, rows)
            if row in shown:
                x, y = left + column * step, top + gap * (row - shown.start + 1)
                page.button(
                    x, y, self._spans(page, view, index, index in opened), partial(self._click, index)
                )

    def _route(self) -> list[str]:
        return [self.model.pair_names(pair)[0] for pair in self._pages[self.picked]]

    def _spans(self, page: Page, view: LabView, index: int, is_open: bool) -> list[Span]:
        colours, tables, is_picked = page.colours, view.tables, index == self.picked
        mark = "›" if is_picked else "✓" if is_open else " "
        spans = [(f"{mark}{index + 1:>{_NUMBER - 2}}", colours.cursor if is_picked else colours.muted)]
        spans.append((" ", colours.plain))
        for pair in self._pages[index]:
            is_chosen = tables.chosen[pair] and tables.n_array[pair]
            style = colours.accent if is_chosen else colours.plain if tables.n_array[pair] else colours.good
            text = ("★" if is_chosen else " " if tables.n_array[pair] else "?") + pad(
                self.model.action_name(pair), self._action_width + 1
            )
            spans.append((text, colours.faint if is_open else style))
        return spans

    def _click(self, index: int) -> None:
        self.picked = index
        self._open_page(index)
