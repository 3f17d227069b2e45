"""A world drawn as a map. It is built with NumPy, not cell by cell, so that a million cells load quickly."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from mctui import limits, schema
from mctui.engine.model import END, Floats, Ints, Model
from mctui.errors import InputError, quoted, unknown, within
from mctui.worlds.base import CompiledWorld, ScenarioSpec
from mctui.worlds.maps import read_map

# An index into these three is a "direction".
ACTIONS = ["up", "right", "down", "left", "exit", "up-right", "down-right", "down-left", "up-left"]
ARROWS = "↑→↓←■↗↘↙↖"
STEPS = [(-1, 0), (0, 1), (1, 0), (0, -1), (0, 0), (-1, 1), (1, 1), (1, -1), (-1, -1)]  # rows, columns
EXIT = 4
FLOOR, WALL, START = ".#S"
_MOVES = {"four": (0, 1, 2, 3), "king": (0, 1, 2, 3, 5, 6, 7, 8)}
_CLOCKWISE = (0, 5, 1, 6, 2, 7, 3, 8)
_DRAWN = {
    mark: direction
    for marks in ("^>v<", ARROWS, "^>V<")
    for direction, mark in enumerate(marks)
    if direction != EXIT
}


class GridSpec(ScenarioSpec, kw_only=True):
    map: Any
    step_reward: Any = 0.0
    slip: Any = 0.0
    wind: list[Any] = []
    gusts: bool = False
    moves: Literal["four", "king"] = "four"
    tiles: dict[str, Any] = {}


class Tile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    reward: float | None = None
    then: Literal["end", "restart", "exit"] | None = None


@dataclass(frozen=True, eq=False)
class GridLayout:
    """Where states lie on the map. Their names cannot tell, as Gymnasium's are plain numbers."""

    marks: NDArray[np.str_]  # the map's characters, by row and column
    tiles: dict[str, Tile]
    state_at: Ints  # by row and column, in reading order; -1 on a wall, an end or a restart
    label_cells: Ints  # by outcome label, the flat index of the end or restart tile that it names
    wind: list[int]  # by column, or empty
    directions: tuple[int, ...] = (0, 1, 2, 3, EXIT)  # by the model's action, its place in ACTIONS

    @cached_property
    def state_cells(self) -> Ints:
        return np.flatnonzero(self.state_at >= 0)

    @property
    def has_diagonals(self) -> bool:
        return max(self.directions) > EXIT

    def place_of(self, state: int) -> tuple[int, int]:
        return divmod(int(self.state_cells[state]), len(self.marks[0]))

    def place_of_label(self, label: int) -> tuple[int, int]:
        return divmod(int(self.label_cells[label]), len(self.marks[0]))


def compile_world(spec: GridSpec) -> CompiledWorld:
    tiles = _read_tiles(spec.tiles)
    with within("map"):
        marks = read_map(spec.map)
        _check_marks(marks, tiles)
    width = marks.shape[1]
    wind = [schema.whole_number(push, "wind", -limits.STATES, limits.STATES) for push in spec.wind]
    if wind and len(wind) != width:
        raise InputError(f"wind has {len(wind)} numbers and the map {width} columns. Give one for each.")
    if spec.gusts and not any(wind):
        raise InputError(
            "gusts make the wind vary, but there is no wind. Add a line such as wind = [0, 1, 2]."
        )

    leaving = _cells_where(marks, tiles, "end") | _cells_where(marks, tiles, "restart")
    is_state = ~leaving & (marks.ravel() != WALL)
    if not is_state.any():
        raise InputError("map: there is no cell to stand on. Add a floor cell (.) or a start (S).")
    state_at = np.where(is_state, np.cumsum(is_state) - 1, -1).astype(np.int32).reshape(marks.shape)
    layout = GridLayout(
        marks, tiles, state_at, np.append(0, np.flatnonzero(leaving)), wind, (*_MOVES[spec.moves], EXIT)
    )
    step_reward = schema.number(spec.step_reward, "step_reward")
    model = _build(layout, step_reward, schema.number(spec.slip, "slip", 0, 1), spec.gusts)
    return CompiledWorld(model, layout, read_drawing=partial(read_drawing, layout, model))


def cell_label_text(marks: NDArray[np.str_], cell: int) -> str:
    """What an outcome that lands on an end or a restart is called."""
    row, column = divmod(cell, marks.shape[1])
    return f"{marks[row, column]} at {row},{column}"


def _read_tiles(tables: dict[str, Any]) -> dict[str, Tile]:
    tiles = {}
    for mark, table in tables.items():
        if mark.lower() in schema.fields(GridSpec):
            raise InputError(
                f"{mark} stands under [tiles]. Keys of the whole scenario go above the first [heading]."
            )
        if len(schema.name(mark, "the tile")) != 1 or mark == WALL:
            raise InputError(f"tile {quoted(mark)}: a tile's name is one character of the map, and not #.")
        with within(f"tile {mark}"):
            tiles[mark] = tile = schema.read(Tile, table)
            schema.number(tile.reward or 0, "the reward")
            if mark == START and tile.then in ("end", "restart"):
                raise InputError("a start must be a state. Remove its `then`.")
    return tiles


def _check_marks(marks: NDArray[np.str_], tiles: dict[str, Tile]) -> None:
    known = [FLOOR, WALL, START, *tiles]
    strange = np.argwhere(~np.isin(marks, known))
    if len(strange):
        row, column = strange[0]
        error = unknown("tile", str(marks[row, column]), known)
        raise InputError(f"row {row}, column {column} (from 0): {error} A new tile goes under [tiles].")


def _cells_where(marks: NDArray[np.str_], tiles: dict[str, Tile], then: str) -> NDArray[np.bool_]:
    return np.isin(marks.ravel(), np.array([mark for mark, tile in tiles.items() if tile.then == then], str))


def _landings(layout: GridLayout, gust: int) -> Ints:
    """By state and move, the cell where it finishes if any wind is stronger by `gust`."""
    height, width = layout.marks.shape
    cells = layout.state_cells[:, None]
    rows, columns = np.divmod(cells, width)
    down, across = np.array(STEPS)[list(layout.directions[:-1])].T
    push = np.array([wind and wind + gust for wind in layout.wind])[columns] if layout.wind else 0
    target = np.clip(rows + down - push, 0, height - 1) * width + np.clip(columns + across, 0, width - 1)
    return np.where(layout.marks.ravel()[target] == WALL, cells, target).astype(np.int32)


def _moves(layout: GridLayout, slip: float, gusts: bool) -> tuple[Ints, Floats]:
    """The landing cell and its chance, by state, move and "way": a slip to one side or none, with a gust.

    Where two ways land on the same cell, the first gets both chances.
    """
    moves = layout.directions[:-1]
    compass = [direction for direction in _CLOCKWISE if direction in moves]
    slips = {0: 1 - slip, 1: slip / 2, -1: slip / 2} if slip else {0: 1.0}
    strengths = (0, -1, 1) if gusts else (0,)
    # Merging seldom saves half of the outcomes, so a world of twice the limit is refused before it is built.
    unmerged = len(layout.state_cells) * len(moves) * len(slips) * len(strengths)
    if unmerged > 2 * limits.OUTCOMES:
        limits.at_most(unmerged, limits.OUTCOMES, "outcomes")

    def turned(turn: int) -> list[int]:
        return [moves.index(compass[(compass.index(move) + turn) % len(moves)]) for move in moves]

    landings = [_landings(layout, gust) for gust in strengths]
    cells = np.stack([landing[:, turned(turn)] for landing in landings for turn in slips], axis=2)
    chances = np.tile(list(slips.values()), (*cells.shape[:2], len(strengths))) / len(strengths)
    for later in range(cells.shape[2]):
        for earlier in range(later):
            moved = chances[..., later] * (cells[..., later] == cells[..., earlier])
            chances[..., earlier] += moved
            chances[..., later] -= moved
    return cells, chances


def _build(layout: GridLayout, step_reward: float, slip: float, gusts: bool) -> Model:
    marks, tiles, state_at = layout.marks.ravel(), layout.tiles, layout.state_at.ravel()
    width, state_cells = layout.marks.shape[1], layout.state_cells
    is_exit, restarts = _cells_where(marks, tiles, "exit"), _cells_where(marks, tiles, "restart")
    tile_reward = np.full(len(marks), step_reward)
    for mark, tile in tiles.items():
        if tile.reward is not None or tile.then == "exit":
            tile_reward[marks == mark] = tile.reward or 0
    cell_label = np.zeros(len(marks), np.int32)
    cell_label[layout.label_cells[1:]] = np.arange(1, len(layout.label_cells))
    starts = state_at[marks == START] if START in marks else np.arange(len(state_cells), dtype=np.int32)

    # An exit's one action takes the place of its first move.
    exits = is_exit[state_cells]
    moves = len(layout.directions) - 1
    cells, chances = _moves(layout, slip, gusts)
    chances[exits], chances[exits, 0, 0] = 0, 1
    actions = np.tile(np.arange(moves, dtype=np.int32), (len(state_cells), 1))
    actions[exits], actions[exits, 0] = -1, moves

    # A move onto a restart tile has an outcome for each start.
    copies = (chances > 0) * np.where(restarts[cells] & ~exits[:, None, None], len(starts), 1).astype(
        np.int32
    )
    limits.at_most(int(copies.sum()) + len(starts), limits.OUTCOMES, "outcomes")
    first_outcome = np.append(0, np.cumsum(copies.sum(axis=2)[actions >= 0]))
    cells, chance = np.repeat(cells.ravel(), copies.ravel()), np.repeat(chances.ravel(), copies.ravel())
    next_state, reward = state_at[cells], np.where(is_exit, step_reward, tile_reward)[cells]
    label, sent_back = cell_label[cells], restarts[cells]

    first_pair = np.append(0, np.cumsum(np.where(exits, 1, moves)))
    leaves = first_outcome[first_pair[:-1][exits]]
    next_state[leaves], reward[leaves] = END, tile_reward[state_cells[exits]]
    label[leaves], sent_back[leaves] = 0, False
    next_state[sent_back] = np.resize(starts, np.count_nonzero(sent_back))
    chance[sent_back] /= len(starts)

    rows, columns = np.divmod(state_cells, width)
    return Model(
        states=[f"{row},{column}" for row, column in zip(rows.tolist(), columns.tolist(), strict=True)],
        actions=[ACTIONS[direction] for direction in layout.directions[: moves + exits.any()]],
        labels=["", *(cell_label_text(layout.marks, cell) for cell in layout.label_cells[1:])],
        first_pair=first_pair,
        pair_action=actions[actions >= 0],
        first_outcome=np.append(first_outcome, len(cells) + len(starts)),
        chance=np.append(chance, np.full(len(starts), 1 / len(starts))),
        next_state=np.append(next_state, starts),
        reward=np.append(reward, np.zeros(len(starts))),
        noise=np.broadcast_to(0.0, len(cells) + len(starts)),
        label=np.append(label, np.zeros(len(starts), np.int32)),
    )


def read_drawing(layout: GridLayout, model: Model, text: str) -> Floats:
    """A policy from a map of arrows. A cell that shows a dot, or its own tile, acts at random."""
    drawing = read_map(text)
    if drawing.shape != layout.marks.shape:
        sizes = (*drawing.shape, *layout.marks.shape)
        raise InputError("it has {} rows of {} and the map {} rows of {}. Make them match.".format(*sizes))
    arrows = {mark: direction for mark, direction in _DRAWN.items() if direction in layout.directions}
    is_arrow = np.isin(drawing, list(arrows))
    strange = np.argwhere((layout.state_at >= 0) & ~is_arrow & (drawing != FLOOR) & (drawing != layout.marks))
    if len(strange):
        row, column = strange[0]
        mark = quoted(str(drawing[row, column]))
        usable = "^ > v <" + " ↗ ↘ ↙ ↖" * layout.has_diagonals
        raise InputError(f"row {row}, column {column} (from 0): {mark} is no arrow. Use {usable} or a dot.")
    drawn = np.full(model.state_count, -1)
    for mark, direction in arrows.items():
        drawn[drawing.ravel()[layout.state_cells] == mark] = direction
    follows = model.by_pair((drawn >= 0) & (model.action_counts > 1))
    directions = np.array(layout.directions)[model.pair_action]
    return np.where(follows, directions == model.by_pair(drawn), model.uniform_policy)
