"""A puzzle's world: rooms on a grid, sure moves between them, and the rules by which its agent learns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

START, END = "S", -1
DIRECTIONS, ARROWS = ("up", "right", "down", "left"), "↑→↓←"
OFFSETS = ((-1, 0), (0, 1), (1, 0), (0, -1))
TIE = 1e-9  # values that differ by less are equal

Place = tuple[int, int]  # row, column
Cell = str | float | None  # a room's name, the reward of an end, or a wall
Path = tuple[int, ...]  # actions


class Action(NamedTuple):
    """A move from a room to the cell beside it. Actions are numbered by room, then clockwise from up."""

    room: int
    direction: int
    place: Place  # where it leads
    to: int  # the room there, or END
    reward: float


class Record(NamedTuple):
    q: float
    n: int


NO_RECORD = Record(0.0, 0)


class Position(NamedTuple):
    """All that the agent knows."""

    records: tuple[Record, ...]  # by action
    arrows: tuple[int, ...]  # by room, the action that it takes there


@dataclass(frozen=True)
class PuzzleBoard:
    cells: tuple[tuple[Cell, ...], ...]
    step_reward: float = -1
    gamma: float = 1
    visits: Literal["first", "every"] = "first"
    step_size: float | None = None  # None is the mean
    max_steps: int = 8

    @cached_property
    def grid(self) -> dict[Place, Cell]:
        return {(y, x): cell for y, row in enumerate(self.cells) for x, cell in enumerate(row)}

    @cached_property
    def places(self) -> list[Place]:
        """Of the rooms, in reading order."""
        return [place for place, cell in self.grid.items() if isinstance(cell, str)]

    @cached_property
    def names(self) -> list[str]:
        return [str(self.grid[place]) for place in self.places]

    @cached_property
    def start(self) -> int:
        return self.names.index(START)

    @cached_property
    def actions(self) -> list[Action]:
        actions = []
        for room, (row, column) in enumerate(self.places):
            for direction, (down, across) in enumerate(OFFSETS):
                place = row + down, column + across
                if isinstance(cell := self.grid.get(place), str):
                    actions.append(Action(room, direction, place, self.names.index(cell), self.step_reward))
                elif cell is not None:
                    actions.append(Action(room, direction, place, END, cell))
        return actions

    @cached_property
    def actions_in(self) -> list[list[int]]:
        """By room."""
        rooms = range(len(self.places))
        return [[index for index, it in enumerate(self.actions) if it.room == room] for room in rooms]

    def action_at(self, room: int, direction: int) -> int | None:
        return next((it for it in self.actions_in[room] if self.actions[it].direction == direction), None)

    def label(self, action: int) -> str:
        """Such as `A→`."""
        return self.names[self.actions[action].room] + ARROWS[self.actions[action].direction]

    def path(self, first: int, arrows: Sequence[int]) -> Path:
        """The episode that begins with an action and then follows the arrows, until it ends or is cut."""
        path = [first]
        while (to := self.actions[path[-1]].to) != END and len(path) < self.max_steps:
            path.append(arrows[to])
        return tuple(path)

    def route(self, arrows: Sequence[int]) -> Path:
        """Where the arrows lead from the start."""
        return self.path(arrows[self.start], arrows)

    def ends(self, path: Path) -> bool:
        return self.actions[path[-1]].to == END

    def returns(self, path: Path) -> list[float]:
        """Of each step."""
        g, returns = 0.0, []
        for action in reversed(path):
            g = self.actions[action].reward + self.gamma * g
            returns.append(g)
        return returns[::-1]

    @cached_property
    def best_routes(self) -> list[Path]:
        """The ways from the start to an end with the highest return. The puzzle is to teach any of them."""
        values = {route: self.returns(route)[0] for route in self._routes((), self.start)}
        best = max(values.values(), default=0)
        return [route for route, value in values.items() if value > best - TIE]

    @property
    def best_return(self) -> float:
        return self.returns(self.best_routes[0])[0]

    def is_solved(self, arrows: Sequence[int]) -> bool:
        return self.route(arrows) in self.best_routes

    def wrong_rooms(self, route: Path, arrows: Sequence[int]) -> list[int]:
        """The rooms along a route whose arrows leave it."""
        return [room for action in route if arrows[room := self.actions[action].room] != action]

    def _routes(self, so_far: Path, room: int) -> Iterator[Path]:
        if room == END:
            yield so_far
        elif len(so_far) < self.max_steps and all(self.actions[it].room != room for it in so_far):
            for action in self.actions_in[room]:
                yield from self._routes((*so_far, action), self.actions[action].to)


def leader(records: Sequence[Record], arrow: int) -> int:
    """Which of a room's records the arrow follows now. A tie keeps the arrow, or else goes to the first."""
    least = max(record.q for record in records if record.n) - TIE
    if records[arrow].n and records[arrow].q > least:
        return arrow
    return next(index for index, record in enumerate(records) if record.n and record.q > least)


def arrows_after(board: PuzzleBoard, records: Sequence[Record], arrows: Sequence[int]) -> tuple[int, ...]:
    return tuple(
        actions[leader([records[action] for action in actions], actions.index(arrow))]
        for actions, arrow in zip(board.actions_in, arrows, strict=True)
    )


def first_arrows(board: PuzzleBoard, records: Sequence[Record]) -> tuple[int, ...]:
    return arrows_after(board, records, [actions[0] for actions in board.actions_in])
