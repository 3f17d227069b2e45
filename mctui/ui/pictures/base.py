"""What every picture can do."""

from typing import Protocol

from rich.style import Style

from mctui.engine.model import Model
from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Page, Span
from mctui.ui.widgets.palette import Palette

UP, RIGHT, DOWN, LEFT = range(4)
MOVES = [(-1, 0), (0, 1), (1, 0), (0, -1)]


class Clicks(Protocol):
    def clicked_state(self, state: int) -> None: ...

    def clicked_pair(self, pair: int) -> None: ...


class WorldPicture:
    name = "World"
    has_shading = True
    actions_are_arrows = False

    def __init__(self, model: Model) -> None:
        self.model = model

    def paint(self, page: Page, view: LabView, clicks: Clicks) -> None:
        raise NotImplementedError

    def wanted_size(self) -> tuple[int, int]:
        """The columns and lines that it needs at least to show the whole world well."""
        raise NotImplementedError

    def neighbour(self, state: int, direction: int) -> int:
        """The state that an arrow key moves the cursor to."""
        return (state + (1 if direction in (RIGHT, DOWN) else -1)) % self.model.state_count

    def pair_toward(self, state: int, direction: int) -> int | None:
        """The action that an arrow key stands for, where actions are arrows."""
        return None


def emphasis(view: LabView, state: int, colours: Palette) -> Style | None:
    """The style of a state that the episode or the cursor is on, or that has an eligibility trace."""
    is_live, is_picked = state == view.live_state, state == view.picked_state
    if is_picked and not view.is_driving and not (is_live and view.frame.playing):
        return colours.cursor
    if is_live and not view.scene.ended:
        return colours.lit
    if state in view.state_traces:
        return colours.trace(view.state_traces[state])
    return colours.flipped if state in view.scene.flips else None


def action_mark(view: LabView, pair: int, colours: Palette) -> Span:
    """★ for the agent's choice. With the exact answer on, ✗ for a wrong choice and ✓ for the best."""
    state, is_chosen = int(view.model.pair_state[pair]), view.tables.chosen[pair]
    if view.exact and view.is_wrong(state) and is_chosen != view.exact.best[pair]:
        return ("✗ ", colours.bad) if is_chosen else ("✓ ", colours.good)
    return "★ " if is_chosen and view.tables.follows_q[state] else "  ", colours.accent


def is_in_focus(view: LabView, state: int) -> bool:
    """Whether it is emphasised for more than its trace."""
    return state in (view.live_state, view.picked_state) or state in view.scene.flips


def trail_mark(view: LabView, state: int) -> str:
    """A dot, which shrinks with the state's eligibility trace if the method has traces."""
    if not view.state_traces:
        return "•"
    trace = view.state_traces.get(state, 0)
    return "●" if trace >= 0.6 else "•" if trace >= 0.2 else "·"


def holds_agent(view: LabView, state: int) -> bool:
    return view.live_state is not None and state == view.scene.agent_state
