"""Which picture a level's world gets."""

from mctui.engine.scenario import Scenario
from mctui.kinds.grid import GridLayout
from mctui.lab.play.level import Level
from mctui.ui.pictures.base import Picture
from mctui.ui.play.corridor import CorridorPicture
from mctui.ui.play.moor import MoorPicture
from mctui.ui.play.strips import StripPicture


def own_picture(level: Level, seen: Scenario) -> Picture | None:
    """One of the game's own, which hold their numbers and need no table. None leaves it to the lab."""
    if level.game.picture == "corridor":
        return CorridorPicture(seen.model, level.game.scenery)
    if level.game.picture == "returns":
        return StripPicture(level)
    return MoorPicture(seen.model, seen.layout) if isinstance(seen.layout, GridLayout) else None
