"""One picture for each shape of world."""

from importlib import import_module

from mctui.engine.scenario import Scenario
from mctui.ui.pictures.base import Picture

# By the name of the layout's class. Imported on demand, as the first frame needs only one.
_MODULES = {"GridLayout": "grid", "CardsLayout": "cards", "TrackLayout": "track", "NoneType": "tree"}


def picture_for(scenario: Scenario) -> Picture:
    module = import_module(f"{__name__}.{_MODULES[type(scenario.layout).__name__]}")
    picture: Picture = module.WorldPicture(scenario.model, scenario.layout)
    return picture
