"""The lab's panels as lessons and levels lay them out, in the room that the coach leaves."""

from dataclasses import replace

from textual.app import ComposeResult
from textual.geometry import Region, Size
from textual.widget import Widget

from mctui.ui.panel import Panel
from mctui.ui.pictures.base import Clicks
from mctui.ui.stage import Stage
from mctui.ui.table_panel import TablePanel
from mctui.ui.view import View

_BORDERS, _BAR = 2, 24
_ROOM_FOR_LOG = Size(116, 26)


class _Table(TablePanel):
    def show(self, view: View) -> None:
        # The keys of the actions would stand where the ★ does, and here the ★ is the point.
        super().show(replace(view, cursor=replace(view.cursor, on_actions=False)))


class PlayStage(Stage):
    def __init__(self, view: View, clicks: Clicks, episode_lines: int, log: Panel | None = None) -> None:
        super().__init__(view, clicks, has_curve=False)
        self.table = _Table(view, clicks)
        self.episode_lines, self._log = episode_lines, log

    def compose(self) -> ComposeResult:
        yield from super().compose()
        if self._log:
            yield self._log

    def show(self, view: View) -> None:
        super().show(view)
        if self._log:
            self._log.show(view)

    def places(self, size: Size) -> dict[Widget, Region]:
        if len(alone := super().places(Size(size.width, size.height + 4))) == 1:
            return dict.fromkeys(alone, size.region)
        (width, height), picture = size, self.world.picture
        world_width, world_height = (side + _BORDERS for side in picture.wanted_size())
        least, fullest = (side + _BORDERS for side in self.table.wanted_widths())
        side = max(least, min(fullest - _BAR, width - 38), min(fullest, width - world_width, width * 2 // 5))
        wanted = max(world_height, self.view.model.pair_count + 3, height * 9 // 16)
        bottom = max(self.episode_lines + _BORDERS, height - wanted, height // 3 * (height > 24))
        if not self.episode_lines or height - bottom < 6:
            bottom = 0

        top, under = size.region.split_horizontal(height - bottom)
        world, table = top.split_vertical(max(20, width - side))
        places: dict[Widget, Region] = {self.world: world, self.table: table}
        if bottom and self._log and width >= _ROOM_FOR_LOG.width and height >= _ROOM_FOR_LOG.height:
            under, places[self._log] = under.split_vertical(max(76, world.width))
        return places | {self.episode: under} if bottom else places
