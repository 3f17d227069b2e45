"""The lab's four panels, and where each goes for the room there is."""

from textual import events
from textual.app import ComposeResult
from textual.geometry import NULL_OFFSET, NULL_SPACING, Region, Size
from textual.layout import ArrangeResult, Layout, WidgetPlacement
from textual.widget import Widget

from mctui.ui.lab.curve_panel import CurvePanel
from mctui.ui.lab.episode_panel import EpisodePanel
from mctui.ui.lab.panel import Panel
from mctui.ui.lab.table_panel import TablePanel
from mctui.ui.lab.world_panel import WorldPanel
from mctui.ui.pictures.base import Clicks
from mctui.ui.view import LabView

_BORDERS = 2
_ROOM_FOR_CURVE = Size(120, 32)
_ROOM_FOR_TWO = Size(50, 12)


class _StageLayout(Layout):
    name = "stage"

    def arrange(
        self, parent: Widget, children: list[Widget], size: Size, greedy: bool = True
    ) -> ArrangeResult:
        assert isinstance(parent, Stage)
        parent.pre_layout(self)
        places = parent.places(size).items()
        return [WidgetPlacement(region, NULL_OFFSET, NULL_SPACING, panel) for panel, region in places]


class Stage(Widget):
    DEFAULT_CSS = "Stage { height: 1fr; }"

    def __init__(self, view: LabView, clicks: Clicks, has_curve: bool) -> None:
        super().__init__()
        self.view, self.has_curve = view, has_curve
        self.world, self.table = WorldPanel(view, clicks), TablePanel(view, clicks)
        self.episode, self.curve = EpisodePanel(view), CurvePanel(view)
        self.active: Widget = self.world.add_class("-active")
        self._is_zoomed = self._is_swapped = False
        self._stage_layout = _StageLayout()

    def compose(self) -> ComposeResult:
        yield from (self.world, self.table, self.episode, self.curve)

    @property
    def layout(self) -> Layout:
        return self._stage_layout

    @property
    def shows_curve(self) -> bool:
        return self.curve in self.places(self.size)

    def places(self, size: Size) -> dict[Widget, Region]:
        if self._is_zoomed or size.width < _ROOM_FOR_TWO.width or size.height < _ROOM_FOR_TWO.height:
            return {self.active: size.region}
        return self._all_places(size)

    def _all_places(self, size: Size) -> dict[Widget, Region]:
        width, height = size
        beside, below = (self.curve, self.table) if self._is_swapped else (self.table, self.curve)
        has_four = self.has_curve and width >= _ROOM_FOR_CURVE.width and height >= _ROOM_FOR_CURVE.height
        world_width, world_height = (side + _BORDERS for side in self.world.picture.wanted_size())

        bottom = max(8, round(height * 0.4)) if height > 18 else max(5, height // 3)
        bottom -= height - bottom < world_height <= height - bottom + 1
        if not self.world.picture.has_shading and self.view.model.pair_count + 3 < height - bottom:
            bottom = max(bottom, min(height // 2, height - max(world_height, self.view.model.pair_count) - 6))
        least, fullest = (side + _BORDERS for side in self.table.wanted_widths())
        spare = width - max(world_width, width * 3 // 5)
        side = min(max(least, min(fullest, spare)), width - 20)

        top, under = size.region.split_horizontal(height - bottom)
        places: dict[Widget, Region] = dict(
            zip((self.world, beside), top.split_vertical(width - side), strict=True)
        )
        if has_four:
            cut = max(76, width - side)
            return places | dict(zip((self.episode, below), under.split_vertical(cut), strict=True))
        return places | {self.episode: under}

    def show(self, view: LabView) -> None:
        reshaped = view.model is not self.view.model or view.reveal != self.view.reveal
        self.view = view
        panels: tuple[Panel | CurvePanel, ...] = (self.world, self.table, self.episode, self.curve)
        placed = self.places(self.size) if not reshaped and self.size.area else panels
        for panel in panels:
            if panel in placed and (panel is not self.curve or self.shows_curve):
                panel.show(view)
        if reshaped:
            self._lay_out_again()

    def _lay_out_again(self) -> None:
        self._clear_arrangement_cache()  # Textual takes a layout to depend on the size and the children alone
        self.refresh(layout=True)

    def on_resize(self) -> None:
        self.show(self.view)

    def on_click(self, event: events.Click) -> None:
        for panel in self.children:
            if event.widget and panel in event.widget.ancestors_with_self:
                self._activate(panel)

    def next_panel(self, by: int) -> None:
        order = list(self._all_places(Size(max(self.size.width, 60), max(self.size.height, 20))))
        self._activate(
            order[(order.index(self.active) + by) % len(order)] if self.active in order else order[0]
        )

    def toggle_zoom(self) -> None:
        self._is_zoomed = not self._is_zoomed
        self._rearrange()

    def unzoom(self) -> bool:
        was_zoomed = self._is_zoomed
        if was_zoomed:
            self.toggle_zoom()
        return was_zoomed

    def swap(self) -> None:
        self._is_swapped = not self._is_swapped
        if self.active in (self.table, self.curve) or len(self.places(self.size)) == 1:
            self._activate(self.curve if self._is_swapped else self.table)
        self._rearrange()

    def _activate(self, panel: Widget) -> None:
        if panel is not self.active:
            self.active.remove_class("-active")
            self.active = panel.add_class("-active")
            self._rearrange()

    def _rearrange(self) -> None:
        self._lay_out_again()
        self.show(self.view)
