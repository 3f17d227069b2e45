"""Which picture a level's world gets."""

from mctui.course.game.level import Level
from mctui.engine.scenario import Scenario
from mctui.ui.course.game.corridor import CorridorPicture
from mctui.ui.course.game.moor import MoorPicture
from mctui.ui.course.game.strips import StripPicture
from mctui.ui.pictures.base import WorldPicture
from mctui.worlds.grid import GridLayout


def own_picture(level: Level, seen: Scenario) -> WorldPicture | None:
    """A picture that shows Q itself and so needs no table, or None where the lab's picture will do."""
    if level.game.picture == "corridor":
        return CorridorPicture(seen.model, level.game.scenery)
    if level.game.picture == "returns":
        return StripPicture(level)
    return MoorPicture(seen.model, seen.layout) if isinstance(seen.layout, GridLayout) else None
