"""A grid in the game, where the map itself fills in as hidden tiles are found."""

from rich.style import Style

from mctui.course.game.running_level import LevelFrame
from mctui.ui.pictures.base import Clicks
from mctui.ui.pictures.grid.picture import GridPicture
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page, Span
from mctui.ui.widgets.palette import Palette
from mctui.worlds.grid import GridLayout


class MoorPicture(GridPicture):
    def wanted_size(self) -> tuple[int, int]:
        rows, columns = self.layout.marks.shape
        return 13 * columns, 3 * rows

    def paint(self, page: Page, view: LabView, clicks: Clicks) -> None:
        assert isinstance(view.frame.scenario.layout, GridLayout)
        self.layout = view.frame.scenario.layout
        super().paint(page, view, clicks)

    def badges(self, view: LabView, state: int, mark: str, colours: Palette) -> list[Span]:
        """Most cells are meant to stay untried, so none gets a `?`."""
        assert isinstance(view.frame, LevelFrame)
        badges = [badge for badge in super().badges(view, state, mark, colours) if badge[0] != "?"]
        debrief = view.frame.debrief
        if view.exact and debrief and state in debrief.best_way and not view.tables.follows_q[state]:
            return [(f"✓{self.best_head(view, state)}", colours.good), *badges]
        return badges

    def special_paper(self, view: LabView, state: int, mark: str, colours: Palette) -> Style | None:
        tile = self.layout.tiles.get(mark)
        is_costly = tile is not None and (tile.reward or 0) < 0
        return super().special_paper(view, state, mark, colours) or (colours.peril if is_costly else None)
