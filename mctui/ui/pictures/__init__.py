"""One picture for each shape of world."""

from mctui.engine.scenario import Scenario
from mctui.ui.pictures.base import WorldPicture
from mctui.ui.pictures.cards import CardsPicture
from mctui.ui.pictures.grid import GridPicture
from mctui.ui.pictures.track import TrackPicture
from mctui.ui.pictures.tree import TreePicture
from mctui.worlds.cards import CardsLayout
from mctui.worlds.grid import GridLayout
from mctui.worlds.racetrack import TrackLayout


def picture_for(scenario: Scenario) -> WorldPicture:
    match scenario.layout:
        case GridLayout() as layout:
            return GridPicture(scenario.model, layout)
        case CardsLayout() as layout:
            return CardsPicture(scenario.model, layout)
        case TrackLayout() as layout:
            return TrackPicture(scenario.model, layout)
    return TreePicture(scenario.model)
