"""One picture for each shape of world."""

from mctui.figures.drawing import Drawing
from mctui.figures.pictures import cards, graph, grid, numbered, plane, tables, track
from mctui.figures.pictures.parts import Picture
from mctui.figures.subject import Subject
from mctui.worlds.cards import CardsLayout
from mctui.worlds.grid import GridLayout
from mctui.worlds.racetrack import TrackLayout

_FEW_STATES = 12


def draw(subject: Subject) -> Drawing:
    rows, notes = _picture(subject)
    return Drawing(subject.title, subject.subtitle, rows, [*filter(None, notes)])


def _picture(subject: Subject) -> Picture:
    match subject.layout:
        case GridLayout() as layout:
            return grid.draw(subject, layout)
        case CardsLayout() as layout:
            return cards.draw(subject, layout)
        case TrackLayout() as layout:
            return track.draw(subject, layout)
    count = subject.model.state_count
    picture = graph.draw(subject) or plane.draw(subject) if count else None
    if picture is None and count > _FEW_STATES:
        picture = numbered.draw(subject)
    return picture or (tables.draw_table if 0 < count <= tables.MOST_ROWS else tables.draw_summary)(subject)
