"""The lab's panels as lessons and levels lay them out, in the room that the coach leaves."""

from collections.abc import Callable
from dataclasses import replace

from textual.geometry import Size

from mctui.ui.pane.episode_panel import EpisodePanel
from mctui.ui.pane.group import BORDERS, PanelGroup, Places
from mctui.ui.pane.panel import Panel
from mctui.ui.pane.table_panel import TablePanel
from mctui.ui.pane.world_panel import WorldPanel
from mctui.ui.pictures.base import Clicks
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page, wrapped

_BAR = 24
_EPISODE_LINES, _SHORT_EPISODE_LINES, _LEAST_TOP = 7, 3, 6
_ROOM_FOR_LOG = Size(116, 26)


class _Table(TablePanel):
    def show(self, view: LabView) -> None:
        # The actions' number keys would hide the ★, which matters more here.
        super().show(replace(view, cursor=replace(view.cursor, on_actions=False)))


class _Episode(EpisodePanel):
    """Shows the world's description until there is an episode to show."""

    def titles(self) -> tuple[str, str]:
        return super().titles() if self.view.scene.rows else ("", "")

    def paint(self, page: Page) -> None:
        if self.view.scene.rows:
            super().paint(page)
            return
        lines = wrapped(self.view.frame.scenario.about, min(page.width - 2, 76))
        for y, line in enumerate(lines, max(0, (page.height - len(lines)) // 2)):
            page.put(max(1, (page.width - 76) // 2), y, line, page.colours.bar)


class _ShortEpisode(_Episode):
    """The same in three lines, where the world needs the room."""

    DEFAULT_CSS = "_ShortEpisode { border: none; padding: 0 1; }"


class CoursePanels(PanelGroup):
    ROOM_FOR_SEVERAL = Size(50, 8)  # the coach has taken some lines

    def __init__(self, view: LabView, clicks: Clicks, log: Callable[[LabView], Panel] | None = None) -> None:
        self._short_episode, self._log = _ShortEpisode(view), log(view) if log else None
        others = filter(None, [self._short_episode, self._log])
        super().__init__(WorldPanel(view, clicks), _Table(view, clicks), _Episode(view), *others)
        self.needs_table = True  # else the picture has the numbers, and the table shows only in spare room
        self._has_episode = True

    def hide_episode(self) -> None:
        """Leave only the world and the table."""
        self._has_episode, self.is_zoomed = False, False
        self.activate(self.world)

    def places(self, size: Size) -> Places:
        places = super().places(size)
        self.world.picture.is_beside_table = self.table in places
        return places

    def arrange_panels(self, size: Size) -> Places:
        width, height = size
        world_width, world_height = (side + BORDERS for side in self.world.picture.wanted_size())
        least, fullest = (side + BORDERS for side in self.table.wanted_widths())
        side = max(least, min(fullest - _BAR, width - 38), min(fullest, width - world_width, width * 2 // 5))
        has_table = self.needs_table or width - world_width >= least
        rows = self.view.model.pair_count + 3 if self.needs_table else 0
        bottom = self._bottom(height, max(world_height, rows)) * self._has_episode

        top, under = size.region.split_horizontal(height - bottom)
        world, table = top.split_vertical(max(20, width - side) if has_table else width)
        places: Places = {self.world: world, self.table: table}
        if bottom == _SHORT_EPISODE_LINES:
            places[self._short_episode] = under
        elif self._log and width >= _ROOM_FOR_LOG.width and height >= _ROOM_FOR_LOG.height:
            places[self.episode], places[self._log] = under.split_vertical(
                max(76, min(world.width, width - 34))
            )
        else:
            places[self.episode] = under
        places = {panel: region for panel, region in places.items() if region.area}
        return places if self.active in places else {self.active: size.region}

    def _bottom(self, height: int, wanted: int) -> int:
        """How many lines the episode gets, if the panels above it want so many. Levels favour the world."""
        spare = height - (min(wanted, height * 3 // 4) if self._log else _LEAST_TOP)
        if spare >= _EPISODE_LINES:
            return max(_EPISODE_LINES, min(height - wanted, height * 2 // 5 if self._log else height // 3))
        return _SHORT_EPISODE_LINES if height - _SHORT_EPISODE_LINES >= _LEAST_TOP else 0
