"""The sign beside an action in the game's own pictures."""

from mctui.ui.view import LabView
from mctui.ui.widgets.canvas import Span
from mctui.ui.widgets.palette import Palette


def action_mark(view: LabView, pair: int, colours: Palette) -> Span:
    """★ for the agent's choice. Once the truth is out, ✗ for a wrong one and ✓ for the best."""
    state = int(view.model.pair_state[pair])
    is_chosen = view.tables.chosen[pair] and view.tables.follows_q[state]
    if view.exact and view.is_wrong(state) and is_chosen != view.exact.best[pair]:
        return ("✗ ", colours.bad) if is_chosen else ("✓ ", colours.good)
    return "★ " if is_chosen else "  ", colours.accent
