"""A grid's actions as arrows."""

from mctui.engine.model import Mask, Model
from mctui.worlds.grid import ARROWS, EXIT, GridLayout

EXIT_SIGN = ARROWS[EXIT]


def arrows(layout: GridLayout, model: Model, chosen: Mask, state: int) -> str:
    """An arrow for each chosen action of the state."""
    directions = (
        layout.directions[model.pair_action[pair]] for pair in model.pairs_of(state) if chosen[pair]
    )
    return "".join(ARROWS[direction] for direction in sorted(directions))
