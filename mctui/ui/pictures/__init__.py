"""One picture for each shape of world."""

from mctui.engine.scenario import Scenario
from mctui.ui.pictures.base import WorldPicture


def picture_for(scenario: Scenario) -> WorldPicture:
    """Each is imported only when its turn comes, as a first frame needs just one."""
    model, layout = scenario.model, scenario.layout
    if layout is None:
        from mctui.ui.pictures.tree import TreePicture

        return TreePicture(model)
    from mctui.ui.pictures.grid import GridPicture
    from mctui.worlds.grid import GridLayout

    if isinstance(layout, GridLayout):
        return GridPicture(model, layout)
    from mctui.ui.pictures.cards import CardsPicture
    from mctui.ui.pictures.track import TrackPicture
    from mctui.worlds.cards import CardsLayout
    from mctui.worlds.racetrack import TrackLayout

    if isinstance(layout, CardsLayout):
        return CardsPicture(model, layout)
    assert isinstance(layout, TrackLayout)
    return TrackPicture(model, layout)
