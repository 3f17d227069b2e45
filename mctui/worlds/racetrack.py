"""The textbook's racetrack: at each step, a car may change each of its two speeds by one."""

import logging
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mctui import limits, schema
from mctui.engine.model import END, Floats, Ints, Mask, Model
from mctui.engine.routes import follow
from mctui.engine.space import Wording
from mctui.errors import InputError, unknown, within
from mctui.worlds.base import CompiledWorld, ScenarioSpec
from mctui.worlds.maps import read_map

MARKS = ROAD, WALL, START, FINISH = ".#SF"
LABELS = ["", "skid", "crash", "finish"]
SKID, CRASH, FINISHED = 1, 2, 3
TOP_SPEED = 4
PUSHES = np.array([(up, right) for up in (-1, 0, 1) for right in (-1, 0, 1)])
# In this order, the index of a speed is that speed modulo their number.
_FORWARD = tuple(range(TOP_SPEED + 1))
_BOTH_WAYS = (*_FORWARD, *range(-TOP_SPEED, 0))
# A "car" is one number for a road cell and a velocity. A move lands on a car, or on one of these.
_CRASHES, _FINISHES = -CRASH, -FINISHED


class RacetrackSpec(ScenarioSpec, kw_only=True):
    map: Any
    noise: Any = 0.1
    reverse: bool | None = None  # whether speeds go below 0. By default they do if the track needs it.


@dataclass(frozen=True, eq=False)
class TrackLayout:
    marks: NDArray[np.str_]  # the map's characters, by row and column
    cars: Ints  # by state: row, column, up, right
    pushes: Ints  # by action: the changes to up and right

    def landing(self, state: int, action: int | None) -> tuple[float, float]:
        """The row and column where a move ends, or where it first leaves the road. No action is a skid."""
        row, column, *speed = self.cars[state].tolist()
        up, right = speed if action is None else (speed + self.pushes[action]).tolist()
        length, (rows, columns), y, x = max(abs(up), abs(right)), self.marks.shape, row, column
        for part in range(1, length + 1):
            y, x = row - offset_after(part, length, up), column + offset_after(part, length, right)
            if not (0 <= y < rows and 0 <= x < columns) or self.marks[y, x] in (WALL, FINISH):
                break
        return min(max(y, -0.5), rows - 0.5), min(max(x, -0.5), columns - 0.5)


class RacingLine(NamedTuple):
    places: list[tuple[float, float]]  # row and column, before the first step and after each
    label: int  # of the last step


def racing_line(model: Model, layout: TrackLayout, policy: Floats | Mask, start: int) -> RacingLine | None:
    """Where a policy drives if it never skids, up to its first crash. None if it has no first action."""
    places, last = [], None
    # A pair's first outcome is the one without a skid.
    for last in follow(model, policy, start, lambda pair: int(model.first_outcome[pair])):
        places.append(tuple(layout.cars[last.state, :2].tolist()))
        if model.label[last.outcome] == CRASH:
            break
    if last is None:
        return None
    end = layout.landing(last.state, int(model.pair_action[last.pair]))
    return RacingLine([*places, end], int(model.label[last.outcome]))


def _state_in_words(name: str) -> str:
    row, column, up, right = map(int, name.split(","))
    return f"{row},{column} {'↑↓'[up < 0]}{abs(up)} {'→←'[right < 0]}{abs(right)}"


def _action_in_words(name: str) -> str:
    up, right = map(int, name.split(","))
    return f"accelerate {('↙↓↘', '← →', '↖↑↗')[up + 1][right + 1]}" if up or right else "keep speed"


def compile_world(spec: RacetrackSpec) -> CompiledWorld:
    noise = schema.number(spec.noise, "noise", 0, 1)
    with within("map"):
        marks = read_map(spec.map)
        _check_marks(marks)
    world = _compile(marks, noise, bool(spec.reverse))
    if spec.reverse is not None or FINISHED in world.model.label:
        return world

    turning, log = _compile(marks, noise, reverse=True), logging.getLogger("mctui")
    if FINISHED not in turning.model.label:
        log.warning("No car can reach the finish of this track. Check for a wall across the road.")
        return world
    log.warning("This track cannot be finished up and to the right, so its speeds go from -4 to 4.")
    return turning


def _compile(marks: NDArray[np.str_], noise: float, reverse: bool) -> CompiledWorld:
    speeds = _BOTH_WAYS if reverse else _FORWARD
    all_velocities = np.array(list(product(speeds, repeat=2)))
    road = np.argwhere((marks == ROAD) | (marks == START))
    with within("map"):
        what = "road cells" + " for speeds of -4 to 4" * reverse
        limits.at_most(len(road), limits.STATES // len(all_velocities), what)
    offered, steered, skidded = _choices(_landings(marks, road, all_velocities), all_velocities, speeds)
    if noise == 0:
        skidded = steered
    elif noise == 1:
        steered = skidded
    starts = np.flatnonzero(marks[tuple(road.T)] == START) * len(all_velocities)
    reached = _reachable(starts, offered, steered, skidded)

    cells, velocities = np.divmod(np.flatnonzero(reached), len(all_velocities))
    cars = np.column_stack([road[cells], all_velocities[velocities]])
    offered &= reached[:, None]
    landings = np.column_stack([steered[offered], skidded[offered]])
    state_of = (np.cumsum(reached) - 1).astype(np.int32)
    model = _build(cars, offered[reached], landings, noise, state_of, starts)
    layout, remark = TrackLayout(marks, cars, PUSHES), "speeds −4 to 4" * reverse
    return CompiledWorld(model, layout, remark=remark, chosen_keys={"reverse": reverse})


def _check_marks(marks: NDArray[np.str_]) -> None:
    for row, column in np.argwhere(~np.isin(marks, list(MARKS)))[:1]:
        with within(f"row {row}, column {column} (from 0)"):
            raise unknown("cell", str(marks[row, column]), list(MARKS))
    for mark, name in ((START, "start"), (FINISH, "finish")):
        if mark not in marks:
            raise InputError(f"there is no {name}. Mark at least one cell {mark}.")


def offset_after(cells: int, length: int, speed: int) -> int:
    """How far a car has gone along one axis, after so many cells of a move that is `length` cells long."""
    return int(np.sign(speed)) * ((2 * cells * abs(speed) + length) // (2 * length))


def _landings(marks: NDArray[np.str_], road: Ints, velocities: Ints) -> Ints:
    """By road cell and velocity, where a move ends. The first cell on its line that is not road decides."""
    height, width = marks.shape
    at = np.full((height + TOP_SPEED, width + TOP_SPEED), _CRASHES, np.int32)  # index -1 is in the margin
    at[:height, :width][marks == FINISH] = _FINISHES
    at[tuple(road.T)] = np.arange(len(road))
    landings = np.empty((len(road), len(velocities)), np.int32)
    for velocity, (up, right) in enumerate(velocities.tolist()):
        cell, length = np.arange(len(road)), max(abs(up), abs(right))
        for k in range(1, length + 1):
            rise, run = (offset_after(k, length, it) for it in (up, right))
            cell = np.where(cell < 0, cell, at[road[:, 0] - rise, road[:, 1] + run])
        landings[:, velocity] = np.where(cell < 0, cell, cell * len(velocities) + velocity)
    return landings


def _choices(landings: Ints, velocities: Ints, speeds: tuple[int, ...]) -> tuple[Mask, Ints, Ints]:
    """By car and action: whether it is allowed, where it leads, and where a skid leads instead."""
    pushed = velocities[:, None] + PUSHES
    offered = np.isin(pushed, speeds).all(axis=2) & pushed.any(axis=2)
    up, right = np.moveaxis(pushed % len(speeds), 2, 0)
    steered = landings[:, up * len(speeds) + right].reshape(-1, len(PUSHES))
    skidded = np.broadcast_to(landings.reshape(-1, 1), steered.shape)
    return np.tile(offered, (len(landings), 1)), steered, skidded


def _reachable(starts: Ints, offered: Mask, steered: Ints, skidded: Ints) -> Mask:
    reached, frontier = np.zeros(len(offered), bool), starts
    while len(frontier):
        reached[frontier] = True
        onward = np.append(steered[frontier][offered[frontier]], skidded[frontier][offered[frontier]])
        onward = onward[onward >= 0]
        frontier = np.unique(onward[~reached[onward]])
    return reached


def _build(cars: Ints, offered: Mask, landings: Ints, noise: float, state_of: Ints, starts: Ints) -> Model:
    """`landings` has two columns for each pair: where it leads as steered, and after a skid."""
    differ = landings[:, 0] != landings[:, 1]
    chances = np.column_stack([1 - noise * differ, noise * differ])
    labels = np.where(landings < 0, -landings, np.array([0, SKID], np.int32))
    # A crash has an outcome for each start.
    copies = (chances > 0) * np.where(labels == CRASH, len(starts), 1)
    limits.at_most(int(copies.sum()) + len(starts), limits.OUTCOMES, "outcomes")
    landing, chance, label = (np.repeat(ways.ravel(), copies.ravel()) for ways in (landings, chances, labels))
    crashes = label == CRASH
    landing[crashes] = np.tile(starts, np.count_nonzero(crashes) // len(starts))
    chance[crashes] /= len(starts)
    count = len(landing) + len(starts)
    return Model(
        states=[
            f"{row},{column},{up},{right}" for row, column, up, right in zip(*cars.T.tolist(), strict=True)
        ],
        actions=[f"{up},{right}" for up, right in PUSHES.tolist()],
        wording=Wording(_state_in_words, _action_in_words),
        labels=LABELS,
        first_pair=np.append(0, np.cumsum(offered.sum(axis=1))),
        pair_action=np.nonzero(offered)[1].astype(np.int32),
        first_outcome=np.concatenate([[0], np.cumsum(copies.sum(axis=1)), [count]]),
        chance=np.append(chance, np.full(len(starts), 1 / len(starts))),
        next_state=np.append(np.where(label == FINISHED, END, state_of[landing]), state_of[starts]),
        reward=np.append(np.full(len(landing), -1.0), np.zeros(len(starts))),
        noise=np.broadcast_to(0.0, count),
        label=np.append(label, np.zeros(len(starts), np.int32)),
    )
