"""What every picture can do, and the marks that they share."""

from typing import Protocol

from rich.style import Style

from mctui.engine.model import Model
from mctui.engine.rounding import without_noise
from mctui.lab.playback.scene import Row
from mctui.notation import brief
from mctui.ui.view import LabView, Shading
from mctui.ui.widgets.canvas import Page, Span
from mctui.ui.widgets.palette import SHADES, Palette
from mctui.ui.widgets.raster import LineMemory, Raster

UP, RIGHT, DOWN, LEFT = range(4)
MOVES = [(-1, 0), (0, 1), (1, 0), (0, -1)]
Key = list[list[Span]]  # what a picture's marks mean, the most needed first

_SHADED_BY = {Shading.VALUE: "value", Shading.VISITS: "lowest N", Shading.ERROR: "error of Q"}


class Clicks(Protocol):
    def clicked_state(self, state: int) -> None: ...

    def clicked_pair(self, pair: int) -> None: ...


class WorldPicture:
    name = "World"
    has_shading = True
    shows_q = False  # every pair's Q and N, so that a table may be left out
    is_beside_table = False  # which has Q and N, so that a cramped picture may leave them out
    is_wide = False  # it is best shown across the whole screen, with the other panels under it
    actions_are_arrows = False
    usual_steps = 6  # how many steps of an episode are worth listing beside the picture

    def __init__(self, model: Model) -> None:
        self.model = model
        self._lines: LineMemory = {}

    def new_raster(self, width: int, height: int) -> Raster:
        return Raster(width, height, self._lines)

    def paint(self, page: Page, view: LabView, clicks: Clicks) -> None:
        raise NotImplementedError

    def wanted_size(self) -> tuple[int, int]:
        """The columns and lines that it needs at least to show the whole world well."""
        raise NotImplementedError

    def used_height(self, width: int, height: int) -> int:
        """How many of so many lines it can put to use."""
        return height

    def can_spare_a_line(self, width: int, height: int) -> bool:
        return height > self.used_height(width, min(height, self.wanted_size()[1])) or height > 14

    def key(self, view: LabView, colours: Palette) -> Key:
        return [colour_key(view, colours)] if self.has_shading else []

    def neighbour(self, state: int, direction: int) -> int:
        """The state that an arrow key moves the cursor to."""
        return (state + (1 if direction in (RIGHT, DOWN) else -1)) % self.model.state_count

    def pair_toward(self, state: int, direction: int) -> int | None:
        """The action that an arrow key stands for, where actions are arrows."""
        return None


def colour_key(view: LabView, colours: Palette) -> list[Span]:
    name, scale = _SHADED_BY[view.shading], view.scale
    if scale is None:
        return [(f"colour: {name}", colours.muted)]
    if scale.low == scale.high:
        return [(f"{name} {brief(scale.low, 3)} ", colours.muted), ("  ", colours.shades[SHADES // 2][0])]
    swatches = [(" ", colours.shades[level][0]) for level in range(0, SHADES, 3)]
    low, high = (brief(end, 3) for end in (scale.low, scale.high))
    return [(f"{name} {'≤' * scale.is_cut}{low} ", colours.muted), *swatches, (f" {high}", colours.muted)]


def emphasis(view: LabView, state: int, colours: Palette) -> Style | None:
    """The style of a state that has just flipped, is under the cursor or the episode, or has a trace."""
    is_live, is_picked = state == view.live_state, state == view.picked_state
    if state in view.flipped_states:
        return colours.flipped
    if is_picked and not view.is_driving and not (is_live and view.frame.playing):
        return colours.cursor
    if is_live and not view.scene.ended and not view.is_skimming:
        return colours.lit
    return colours.trace(view.state_traces[state]) if state in view.state_traces else None


def action_mark(view: LabView, pair: int, colours: Palette) -> Span:
    """★ for the agent's choice. With the exact answer on, ✗ for a wrong choice and ✓ for the best."""
    state, is_chosen = int(view.model.pair_state[pair]), view.tables.chosen[pair]
    if view.exact and view.is_wrong(state) and is_chosen != view.exact.best[pair]:
        return ("✗ ", colours.bad) if is_chosen else ("✓ ", colours.good)
    return "★ " if is_chosen and view.tables.follows_q[state] else "  ", colours.accent


def state_mark(view: LabView, state: int) -> str:
    """A sign for each emphasis, so that it reads without colour. A trace's dot shrinks as it fades."""
    if holds_agent(view, state):
        return "@"
    if state == view.picked_state and not view.is_driving:
        return "◂"
    if state in view.flipped_states:
        return "!"
    trace = view.state_traces.get(state)
    return "" if trace is None else "●" if trace >= 0.6 else "•" if trace >= 0.2 else "·"


def holds_agent(view: LabView, state: int) -> bool:
    return view.live_state is not None and state == view.scene.agent_state


def return_text(view: LabView, row: Row) -> str:
    """What has come back to a step: its return or, under temporal differences, its target."""
    assert row.target is not None
    number = brief(without_noise(row.target, view.model.noise_floor), 3)
    return f"target {number}" if view.frame.method.bootstraps else f"G = {number}"
