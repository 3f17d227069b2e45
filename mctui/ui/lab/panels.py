"""The lab's four panels, and where each goes for the room there is."""

from textual.geometry import Size

from mctui.ui.lab.curve_panel import CurvePanel
from mctui.ui.pane.episode_panel import EpisodePanel
from mctui.ui.pane.group import BORDERS, PanelGroup, Places
from mctui.ui.pane.panel import Panel
from mctui.ui.pane.table_panel import TablePanel
from mctui.ui.pane.world_panel import WorldPanel
from mctui.ui.pictures.base import Clicks
from mctui.ui.view import LabView

_ROOM_FOR_CURVE = Size(120, 32)


class LabPanels(PanelGroup):
    def __init__(self, view: LabView, clicks: Clicks) -> None:
        self.curve = CurvePanel(view)
        super().__init__(WorldPanel(view, clicks), TablePanel(view, clicks), EpisodePanel(view), self.curve)
        self._is_swapped = False

    @property
    def shows_curve(self) -> bool:
        return self.curve in self.places(self.size)

    def tab_order(self) -> list[Panel]:
        return list(self.arrange_panels(Size(max(self.size.width, 60), max(self.size.height, 20))))

    def swap(self) -> None:
        """Let the table and the curve change places."""
        self._is_swapped = not self._is_swapped
        if self.active in (self.table, self.curve) or len(self.places(self.size)) == 1:
            self.activate(self.curve if self._is_swapped else self.table)
        self.rearrange()

    def arrange_panels(self, size: Size) -> Places:
        width, height = size
        beside, below = (self.curve, self.table) if self._is_swapped else (self.table, self.curve)
        has_four = width >= _ROOM_FOR_CURVE.width and height >= _ROOM_FOR_CURVE.height
        world_width, world_height = (side + BORDERS for side in self.world.picture.wanted_size())

        bottom = max(8, round(height * 0.4)) if height > 18 else max(5, height // 3)
        bottom -= height - bottom < world_height <= height - bottom + 1
        if not self.world.picture.has_shading and self.view.model.pair_count + 3 < height - bottom:
            bottom = max(bottom, min(height // 2, height - max(world_height, self.view.model.pair_count) - 6))
        least, fullest = (side + BORDERS for side in self.table.wanted_widths())
        spare = width - max(world_width, width * 3 // 5)
        side = min(max(least, min(fullest, spare)), width - 20)

        top, under = size.region.split_horizontal(height - bottom)
        places: Places = dict(zip((self.world, beside), top.split_vertical(width - side), strict=True))
        if has_four:
            cut = max(76, width - side)
            return places | dict(zip((self.episode, below), under.split_vertical(cut), strict=True))
        return places | {self.episode: under}
