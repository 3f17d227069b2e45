"""A live environment: its own drawing, a chart of two-part states, or else the tree of what has been seen."""

from functools import lru_cache

from rich import get_console
from rich.ansi import AnsiDecoder
from rich.style import Style

from mctui.engine.live.scenario import LiveScenario
from mctui.engine.model import Model
from mctui.errors import printable
from mctui.ui.pictures.base import Clicks, Key, WorldPicture
from mctui.ui.pictures.state_chart import StateChart, direction_of
from mctui.ui.pictures.tree.picture import TreePicture
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page, Span, clip, spans_width
from mctui.ui.widgets.palette import Palette

_GAP = 3


def live_picture(view: LabView, earlier: WorldPicture | None) -> WorldPicture:
    """The picture for what has been seen by now. It is the earlier one if that still fits."""
    model, scenario = view.model, view.frame.scenario
    assert isinstance(scenario, LiveScenario)
    drawings = list(view.scene.drawings.values())[:1]
    is_drawn = isinstance(earlier, LivePicture) and earlier.is_drawn
    if earlier and earlier.model is model and is_drawn == bool(drawings):
        return earlier
    chart = StateChart.of(model, scenario.bins, earlier.chart if isinstance(earlier, LivePicture) else None)
    return (
        LivePicture(model, drawings[0] if drawings else "", chart)
        if drawings or chart
        else TreePicture(model)
    )


class LivePicture(WorldPicture):
    """With room for both, the chart stands beside the drawing."""

    def __init__(self, model: Model, sample: str, chart: StateChart | None) -> None:
        super().__init__(model)
        self.chart, self.is_drawn, self.has_shading = chart, bool(sample), chart is not None
        lines = _styled(sample)
        self._drawn_size = max(map(spans_width, lines), default=0), len(lines)
        directions = [direction_of(name) for name in model.actions]
        self.actions_are_arrows = None not in directions and len(set(directions)) == len(directions)

    def wanted_size(self) -> tuple[int, int]:
        width, height = self._drawn_size[0] + 2, self._drawn_size[1] + 1
        if self.chart is None:
            return width, height
        across, down = self.chart.least_size()
        return width + _GAP + across, max(height, down)

    def used_height(self, width: int, height: int) -> int:
        return min(height, max(self._drawn_size[1] + 2, self.chart.fullest_size()[1] if self.chart else 0))

    def key(self, view: LabView, colours: Palette) -> Key:
        if self.chart is None:
            return [[("drawn by the environment", colours.muted)]]
        return [*super().key(view, colours), [(self.chart.caption, colours.muted)]]

    def paint(self, page: Page, view: LabView, clicks: Clicks) -> None:
        left = self._drawn_size[0] + _GAP if self.is_drawn else 0
        if self.chart and (not self.is_drawn or page.width - left >= min(24, self.chart.least_size()[0])):
            left += max(0, page.width - left - self.chart.fullest_size()[0]) // 2 * self.is_drawn
            self.chart.paint(page, left, view, clicks)
        else:
            left = page.width
        if self.is_drawn:
            self._paint_drawing(page, left, view)

    def neighbour(self, state: int, direction: int) -> int:
        return self.chart.neighbour(state, direction) if self.chart else super().neighbour(state, direction)

    def pair_toward(self, state: int, direction: int) -> int | None:
        pairs = self.model.pairs_of(state)
        return next((pair for pair in pairs if direction_of(self.model.action_name(pair)) == direction), None)

    def _paint_drawing(self, page: Page, width: int, view: LabView) -> None:
        scene, state = view.scene, view.focus_state or 0
        follows_episode = view.live_state is not None and state == view.live_state
        text = (scene.drawing if follows_episode else "") or scene.drawings.get(state, "")
        lines = _styled(text) or [[("not drawn", page.colours.muted)]]
        x = max(0, (width - max(self._drawn_size[0], *map(spans_width, lines))) // 2)
        top = max(0, (page.height - max(len(lines), self._drawn_size[1])) // 2)
        for y, spans in enumerate(lines[: page.height], top):
            column = x
            for piece, style in spans:
                column = page.put(column, y, clip(piece, width - column), style)


@lru_cache(maxsize=64)
def _styled(drawing: str) -> list[list[Span]]:
    """Its colours are kept. Whatever else could steer the terminal is dropped."""
    lines = []
    for line in AnsiDecoder().decode(drawing.expandtabs(4).strip("\r\n")):
        pieces = ((printable(it.text), it.style or Style()) for it in line.render(get_console()))
        lines.append(
            [(text, style.update_link(None) if style.link else style) for text, style in pieces if text]
        )
    return lines
