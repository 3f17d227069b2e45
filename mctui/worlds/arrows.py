"""A grid's actions as signs."""

from mctui.engine.model import Mask, Model
from mctui.worlds.grid import ARROWS, GridLayout

EXIT_SIGN = "■"


def arrows(layout: GridLayout, model: Model, chosen: Mask, state: int) -> str:
    """One for each of the state's pairs that the mask marks."""
    directions = (
        layout.directions[model.pair_action[pair]] for pair in model.pairs_of(state) if chosen[pair]
    )
    return "".join(f"{ARROWS}{EXIT_SIGN}"[direction] for direction in sorted(directions))
