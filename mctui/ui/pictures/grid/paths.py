"""The lines across a grid: the policy's route, the episode's trail, and the return on its way back."""

from collections.abc import Iterable
from itertools import islice

from rich.style import Style

from mctui.engine.estimates import Estimates
from mctui.engine.model import Model
from mctui.engine.routes import RouteStep, follow, usual_outcome
from mctui.lab.playback.scene import Row
from mctui.ui.pictures.board import Cell, Window
from mctui.ui.widgets.raster import THICK, THIN, Raster, Wires
from mctui.worlds.grid import GridLayout

Move = tuple[Cell, Cell]
_LONGEST_ROUTE, _MOST_STARTS = 1000, 3


def route_of(model: Model, tables: Estimates) -> list[RouteStep]:
    """The policy's steps from the start, for as long as it has made up its mind and one outcome is usual."""
    starts = model.next_state[model.start_outcomes].tolist()

    def outcome_of(pair: int) -> int | None:
        state = int(model.pair_state[pair])
        pairs = model.pairs_of(state)
        if tables.follows_q[state]:
            is_decided = len(pairs) == 1 or not tables.chosen[pairs.start : pairs.stop].all()
        else:
            is_decided = tables.base[pair] > 0.5
        return usual_outcome(model, pair) if is_decided else None

    policy = tables.chosen if tables.method.is_control else tables.base
    routes = [follow(model, policy, start, outcome_of) for start in starts[: _MOST_STARTS + 1]]
    if len(routes) > _MOST_STARTS:
        return []
    return [step for route in routes for step in islice(route, _LONGEST_ROUTE)]


def move_of(model: Model, layout: GridLayout, step: RouteStep | Row) -> Move:
    """A step onto an end or a restart goes to that tile. An exit goes nowhere."""
    origin = layout.place_of(int(model.pair_state[step.pair]))
    if step.outcome >= 0 and (label := int(model.label[step.outcome])):
        return origin, layout.place_of_label(label)
    state = step.next_state if isinstance(step, Row) else int(model.next_state[step.outcome])
    return origin, layout.place_of(state) if state >= 0 else origin


def draw_moves(
    raster: Raster,
    window: Window,
    moves: Iterable[Move],
    ink: Style,
    thick: bool = True,
    dashed: bool = False,
) -> None:
    """From middle to middle. A slanting move, as in wind, is a line of dots."""
    wires = Wires()
    for origin, goal in moves:
        if window.shows(origin) and window.shows(goal):
            ends = window.middle(*origin), window.middle(*goal)
            if origin[0] == goal[0] or origin[1] == goal[1]:
                wires.add(ends, ink, THICK if thick else THIN)
            else:
                raster.dots(ends, ink, thick)
    wires.draw(raster, dashed)
