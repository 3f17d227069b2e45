"""A grid in the game, where the map itself fills in as hidden tiles are found."""

from rich.style import Style

from mctui.course.game.running_level import LevelFrame
from mctui.ui.pictures import grid
from mctui.ui.pictures.base import Clicks, emphasis
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page
from mctui.ui.widgets.palette import Palette
from mctui.worlds.arrows import arrows
from mctui.worlds.grid import FLOOR, GridLayout


class MoorPicture(grid.GridPicture):
    def wanted_size(self) -> tuple[int, int]:
        rows, columns = self.layout.marks.shape
        return 13 * columns, 3 * rows

    def paint(self, page: Page, view: LabView, clicks: Clicks) -> None:
        assert isinstance(view.frame.scenario.layout, GridLayout)
        self.layout = view.frame.scenario.layout
        super().paint(page, view, clicks)

    def _badge(self, view: LabView, state: int, mark: str, width: int) -> str:
        """Most cells are meant to stay untried, so the map's own marks matter more than a `?`."""
        assert isinstance(view.frame, LevelFrame)
        debrief = view.frame.debrief
        if view.exact and debrief and state in debrief.best_way and not view.tables.follows_q[state]:
            return "✓" + arrows(self.layout, self.model, view.exact.best, state)[:1]
        badge = super()._badge(view, state, mark, width)
        return mark if mark != FLOOR and "✗" not in badge else badge.replace("?", "")

    def _styled(self, view: LabView, state: int, shade: Style, colours: Palette) -> Style:
        tile = self.layout.tiles.get(str(self.layout.marks[self.layout.place_of(state)]))
        is_costly = tile is not None and (tile.reward or 0) < 0
        return (
            colours.peril
            if is_costly and not emphasis(view, state, colours)
            else super()._styled(view, state, shade, colours)
        )
