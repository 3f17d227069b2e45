"""A pane's panels, of which one is active and can be enlarged."""

from textual import events
from textual.geometry import NULL_OFFSET, NULL_SPACING, Region, Size
from textual.layout import ArrangeResult, Layout, WidgetPlacement
from textual.widget import Widget

from mctui.ui.pane.episode_panel import EpisodePanel
from mctui.ui.pane.panel import Panel
from mctui.ui.pane.table_panel import TablePanel
from mctui.ui.pane.world_panel import WorldPanel
from mctui.ui.view import LabView

BORDERS = 2
Places = dict[Panel, Region]


class _GroupLayout(Layout):
    name = "panels"

    def arrange(
        self, parent: Widget, children: list[Widget], size: Size, greedy: bool = True
    ) -> ArrangeResult:
        assert isinstance(parent, PanelGroup)
        parent.pre_layout(self)
        places = parent.places(size).items()
        return [WidgetPlacement(region, NULL_OFFSET, NULL_SPACING, panel) for panel, region in places]


class PanelGroup(Widget):
    """Each screen has a subclass, which says in `arrange_panels` where they go."""

    DEFAULT_CSS = "PanelGroup { height: 1fr; }"
    ROOM_FOR_SEVERAL = Size(50, 12)  # in less, only the active panel shows
    DRAWS_ONLY_THE_VIEW = False  # so that the same view need not be drawn twice

    def __init__(self, world: WorldPanel, table: TablePanel, episode: EpisodePanel, *others: Panel) -> None:
        self._panels = (world, table, episode, *others)
        super().__init__(*self._panels)
        self.view, self.world, self.table, self.episode = world.view, world, table, episode
        self.active: Panel = world.add_class("-active")
        self.is_zoomed = False
        self._group_layout = _GroupLayout()

    def arrange_panels(self, size: Size) -> Places:
        """A panel that is given no place is hidden."""
        raise NotImplementedError

    def tab_order(self) -> list[Panel]:
        """The panels that can become active."""
        return [self.world, self.table, self.episode]

    @property
    def layout(self) -> Layout:
        return self._group_layout

    def places(self, size: Size) -> Places:
        least = self.ROOM_FOR_SEVERAL
        if self.is_zoomed or size.width < least.width or size.height < least.height:
            return {self.active: size.region}
        return self.arrange_panels(size)

    def show(self, view: LabView) -> None:
        needs_layout = view.model is not self.view.model or view.reveal != self.view.reveal
        self.view = view
        for panel in self._panels if needs_layout or not self.size.area else self.places(self.size):
            if needs_layout or not self._is_up_to_date(panel, view):
                panel.show(view)
        if needs_layout:
            self._lay_out_again()

    def _is_up_to_date(self, panel: Panel, view: LabView) -> bool:
        is_costly = panel in (self.world, self.table)
        return self.DRAWS_ONLY_THE_VIEW and is_costly and view.shows_the_same_as(panel.view)

    def on_resize(self) -> None:
        self.show(self.view)

    def on_click(self, event: events.Click) -> None:
        for panel in self.tab_order():
            if panel is event.widget:
                self.activate(panel)

    def next_panel(self, by: int) -> None:
        order = self.tab_order()
        self.activate(order[(order.index(self.active) + by) % len(order) if self.active in order else 0])

    def activate(self, panel: Panel) -> None:
        if panel is not self.active:
            self.active.remove_class("-active")
            self.active = panel.add_class("-active")
            self.rearrange()

    def toggle_zoom(self) -> None:
        self.is_zoomed = not self.is_zoomed
        self.rearrange()

    def rearrange(self) -> None:
        self._lay_out_again()
        self.show(self.view)

    def _lay_out_again(self) -> None:
        self._clear_arrangement_cache()  # Textual assumes that only the size and the children matter
        self.refresh(layout=True)
