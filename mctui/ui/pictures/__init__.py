"""One picture for each shape of world."""

from mctui.engine.scenario import Scenario
from mctui.ui.pictures.base import WorldPicture
from mctui.ui.view import LabView


def picture_in(view: LabView, earlier: WorldPicture | None = None) -> WorldPicture:
    """The earlier picture, if it still fits the view's world."""
    if view.frame.scenario.is_live:
        from mctui.ui.pictures.live import live_picture

        return live_picture(view, earlier)
    return earlier if earlier and earlier.model is view.model else picture_for(view.frame.scenario)


def picture_for(scenario: Scenario) -> WorldPicture:
    """Each is imported only when its turn comes, as a first frame needs just one."""
    model, layout = scenario.model, scenario.layout
    if layout is None:
        from mctui.ui.pictures.chain import ChainPicture, is_chain
        from mctui.ui.pictures.tree.picture import TreePicture

        return ChainPicture(model) if is_chain(model) else TreePicture(model)
    from mctui.worlds.cards import CardsLayout

    if isinstance(layout, CardsLayout):
        from mctui.ui.pictures.cards import CardsPicture

        return CardsPicture(model, layout)
    from mctui.worlds.grid import GridLayout

    if isinstance(layout, GridLayout):
        from mctui.ui.pictures.grid.picture import GridPicture

        return GridPicture(model, layout)
    from mctui.ui.pictures.track import TrackPicture
    from mctui.worlds.racetrack import TrackLayout

    assert isinstance(layout, TrackLayout)
    return TrackPicture(model, layout)
