"""The lab's panels as lessons and levels lay them out, in the room that the coach leaves."""

from dataclasses import replace

from textual.app import ComposeResult
from textual.geometry import Region, Size
from textual.widget import Widget

from mctui.ui.lab.episode_panel import EpisodePanel
from mctui.ui.lab.panel import Panel
from mctui.ui.lab.stage import Stage
from mctui.ui.lab.table_panel import TablePanel
from mctui.ui.pictures.base import Clicks
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page, wrapped

_BORDERS, _BAR = 2, 24
_EPISODE_LINES, _TICKER_LINES, _LEAST_TOP = 7, 3, 6
_ROOM_FOR_LOG = Size(116, 26)


class _Table(TablePanel):
    def show(self, view: LabView) -> None:
        # The keys of the actions would stand where the ★ does, and here the ★ is the point.
        super().show(replace(view, cursor=replace(view.cursor, on_actions=False)))


class _Episode(EpisodePanel):
    """Tells the story until there is an episode to show."""

    def titles(self) -> tuple[str, str]:
        return super().titles() if self.view.scene.rows else ("", "")

    def paint(self, page: Page) -> None:
        if self.view.scene.rows:
            super().paint(page)
            return
        lines = wrapped(self.view.frame.scenario.about, min(page.width - 2, 76))
        for y, line in enumerate(lines, max(0, (page.height - len(lines)) // 2)):
            page.put(max(1, (page.width - 76) // 2), y, line, page.colours.bar)


class _Ticker(_Episode):
    """The same in three lines, where the world needs the room."""

    DEFAULT_CSS = "_Ticker { border: none; padding: 0 1; }"


class PlayStage(Stage):
    def __init__(self, view: LabView, clicks: Clicks, log: Panel | None = None) -> None:
        super().__init__(view, clicks, has_curve=False)
        self.table, self.episode = _Table(view, clicks), _Episode(view)
        self.needs_table = True  # else the picture has the numbers, and the table shows only in spare room
        self.favours_episode = log is None
        self._ticker, self._log, self._has_episode = _Ticker(view), log, True
        self._extras: list[Panel] = [self._ticker, log] if log else [self._ticker]

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield from self._extras

    def show(self, view: LabView) -> None:
        super().show(view)
        for panel in self._extras:
            panel.show(view)

    def make_room(self) -> None:
        """Leave only the world and the table."""
        self._has_episode, self._is_zoomed = False, False
        self._activate(self.world)

    def places(self, size: Size) -> dict[Widget, Region]:
        # The coach has taken some lines, which the lab's own test of a cramped screen does not know of.
        is_alone = len(super().places(Size(size.width, size.height + 4))) == 1
        places = {} if is_alone else self._spread(size)
        return places if self.active in places else {self.active: size.region}

    def _activate(self, panel: Widget) -> None:
        if panel not in self._extras:
            super()._activate(panel)

    def _spread(self, size: Size) -> dict[Widget, Region]:
        width, height = size
        world_width, world_height = (side + _BORDERS for side in self.world.picture.wanted_size())
        least, fullest = (side + _BORDERS for side in self.table.wanted_widths())
        side = max(least, min(fullest - _BAR, width - 38), min(fullest, width - world_width, width * 2 // 5))
        has_table = self.needs_table or width - world_width >= least
        rows = self.view.model.pair_count + 3 if self.needs_table else 0
        bottom = self._bottom(height, max(world_height, rows)) * self._has_episode

        top, under = size.region.split_horizontal(height - bottom)
        world, table = top.split_vertical(max(20, width - side) if has_table else width)
        places: dict[Widget, Region] = {self.world: world, self.table: table}
        if bottom == _TICKER_LINES:
            places[self._ticker] = under
        elif self._log and width >= _ROOM_FOR_LOG.width and height >= _ROOM_FOR_LOG.height:
            places[self.episode], places[self._log] = under.split_vertical(
                max(76, min(world.width, width - 34))
            )
        else:
            places[self.episode] = under
        return {panel: region for panel, region in places.items() if region.area}

    def _bottom(self, height: int, wanted: int) -> int:
        """The lines for the episode, where the panels above it want so many."""
        spare = height - (_LEAST_TOP if self.favours_episode else min(wanted, height * 3 // 4))
        if spare >= _EPISODE_LINES:
            return max(_EPISODE_LINES, min(height - wanted, height * 2 // 5))
        return _TICKER_LINES if height - _TICKER_LINES >= _LEAST_TOP else 0
