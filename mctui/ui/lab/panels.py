"""The lab's four panels, and where each goes for the room there is."""

from textual.geometry import Region, Size

from mctui.ui.lab.curve_panel import CurvePanel
from mctui.ui.lab.estimated_values import EstimatePanel
from mctui.ui.pane.episode_panel import EpisodePanel
from mctui.ui.pane.group import BORDERS, PanelGroup, Places
from mctui.ui.pane.panel import Panel
from mctui.ui.pane.table_panel import TablePanel
from mctui.ui.pane.world_panel import WorldPanel
from mctui.ui.pictures.base import Clicks
from mctui.ui.view import LabView

_ROOM_FOR_CURVE = Size(116, 28)
_EPISODE_WIDTH, _CURVE_WIDTH = 76, 38
_LEAST_EPISODE, _AROUND_STEPS = 7, 6  # in lines; around its steps it has borders, a heading and sentences


class LabPanels(PanelGroup):
    DRAWS_ONLY_THE_VIEW = True

    def __init__(self, view: LabView, clicks: Clicks) -> None:
        self.curve = EstimatePanel(view) if view.frame.scenario.is_live else CurvePanel(view)
        super().__init__(WorldPanel(view, clicks), TablePanel(view, clicks), EpisodePanel(view), self.curve)
        self._is_swapped = False

    @property
    def shows_curve(self) -> bool:
        return self.curve in self.places(self.size)

    def tab_order(self) -> list[Panel]:
        beside, below = self._table_and_curve
        return [self.world, beside, self.episode, *[below] * (below in self.arrange_panels(self.size))]

    def swap(self) -> None:
        """Let the table and the curve change places."""
        self._is_swapped = not self._is_swapped
        if self.active in (self.table, self.curve) or len(self.places(self.size)) == 1:
            self.activate(self.curve if self._is_swapped else self.table)
        self.rearrange()

    def arrange_panels(self, size: Size) -> Places:
        if size.width < _ROOM_FOR_CURVE.width or size.height < _ROOM_FOR_CURVE.height:
            return self._three_panels(size)
        places = self._under_a_wide_world(size) if self.world.picture.is_wide else None
        return places or self._in_two_columns(size)

    @property
    def _table_and_curve(self) -> tuple[Panel, Panel]:
        return (self.curve, self.table) if self._is_swapped else (self.table, self.curve)

    @property
    def _table_widths(self) -> tuple[int, int]:
        least, fullest = self.table.wanted_widths()
        return least + BORDERS, fullest + BORDERS

    def _under_a_wide_world(self, size: Size) -> Places | None:
        """None if the other three do not fit under it."""
        (width, height), (first, second) = size, self._table_and_curve
        table_lines = self.view.model.pair_count + 1 + BORDERS
        lines = self._episode_lines + table_lines
        if lines <= height // 2 and not self._is_swapped:
            top, bottom = size.region.split_horizontal(height - max(lines, height * 2 // 5))
            left, curve = bottom.split_vertical(max(_EPISODE_WIDTH, width // 2))
            episode, table = left.split_horizontal(left.height - table_lines)
            return {self.world: top, self.episode: episode, self.table: table, self.curve: curve}
        side = (width - _EPISODE_WIDTH) // 2
        if side < max(self._table_widths[0], _CURVE_WIDTH):
            return None
        used = self.world.picture.used_height(width - BORDERS, height * 2 // 3 - BORDERS) + BORDERS
        top, bottom = size.region.split_horizontal(max(used, height // 2))
        episode, others = bottom.split_vertical(width - 2 * side)
        middle, right = others.split_vertical(side)
        return {self.world: top, self.episode: episode, first: middle, second: right}

    def _in_two_columns(self, size: Size) -> Places:
        (width, height), (least, fullest) = size, self._table_widths
        left_width = max(self.world.picture.wanted_size()[0] + BORDERS, _EPISODE_WIDTH)
        side = max(least, min(max(fullest, width // 3), width - left_width), _CURVE_WIDTH)
        left, right = size.region.split_vertical(max(width // 2, width - side))
        rows = self.view.model.pair_count * (1 + (right.width < fullest - 24)) + 1 + BORDERS
        cut = min(rows, height // 2)
        halves = right.split_horizontal(height - cut if self._is_swapped else cut)
        return self._stacked(left) | dict(zip(self._table_and_curve, halves, strict=True))

    def _three_panels(self, size: Size) -> Places:
        """A picture that shows Q itself may take the table's place too."""
        width, picture, beside = size.width, self.world.picture, self._table_and_curve[0]
        (least, fullest), world_width = self._table_widths, picture.wanted_size()[0] + BORDERS
        side = min(max(least, min(fullest, width - max(world_width, width * 3 // 5))), width - 20)
        needs_all = picture.shows_q and world_width > width - least
        side = max(self.table.narrowest + BORDERS, min(side, width - world_width * (not needs_all)))
        if self._is_swapped:
            side = max(side, min(_CURVE_WIDTH, width // 2))
        places = self._stacked(size.region, width - side)
        if needs_all and not self._is_swapped and self.active is not beside:
            return places
        places[self.world], places[beside] = places[self.world].split_vertical(width - side)
        return places

    @property
    def _episode_lines(self) -> int:
        return self.world.picture.usual_steps + _AROUND_STEPS + self.view.frame.method.bootstraps

    def _stacked(self, region: Region, world_width: int = 0) -> Places:
        """The world above the episode. The episode has what its steps need, and what the world cannot use."""
        picture, height, wanted = self.world.picture, region.height, self._episode_lines
        spare = height - picture.wanted_size()[1] - BORDERS
        least = min(_LEAST_EPISODE, wanted - 2)
        bottom = min(wanted, max(least, min(spare, height * 3 // 10 + 1)), height // 2)
        used = (
            picture.used_height((world_width or region.width) - BORDERS, height - bottom - BORDERS) + BORDERS
        )
        bottom += max(0, min(height - bottom - used - 2, 4, 2 * picture.usual_steps - 4))
        return dict(zip((self.world, self.episode), region.split_horizontal(height - bottom), strict=True))
