"""Finds par, by trying every sequence of moves.

The engine takes too long over a move for that, so this is a quick model of its rules. Tests hold the two
together. A move changes only a few rooms, and in the same ways again and again, so each room remembers what
it becomes.
"""

from collections.abc import Iterator
from typing import NamedTuple

from mctui.course.puzzles.board import Path, Position, PuzzleBoard, Record, leader
from mctui.errors import InputError

MOST_MOVES = 8
MOST_POSITIONS = 400_000

Moves = tuple[int, ...]  # the first action of each episode
Returns = tuple[tuple[int, float], ...]  # what an episode gives a room: actions and their returns, in order


class TooDeepError(InputError):
    pass


class _Room:
    """A room's records and arrow. Equal rooms are one object, so positions are quick to compare."""

    __slots__ = ("after", "arrow", "records")

    def __init__(self, records: tuple[Record, ...], arrow: int) -> None:
        self.records, self.arrow = records, arrow
        self.after: dict[Returns, _Room] = {}


_Rooms = tuple[_Room, ...]
_Episode = dict[int, Returns]  # by room


class _Policy(NamedTuple):
    """What follows from the arrows alone."""

    is_solved: bool
    episodes: list[_Episode]  # by first action
    last_moves: list[int]  # those that pass through all the wrong rooms of a best route


class Search:
    def __init__(self, board: PuzzleBoard) -> None:
        self.board = board
        self._rooms: dict[tuple[object, ...], _Room] = {}
        self._policies: dict[tuple[int, ...], _Policy] = {}
        self._episodes: dict[Path, _Episode] = {}
        self._counts: dict[tuple[_Rooms, int], int] = {}

    def after(self, position: Position, move: int) -> Position:
        rooms = self._split(position)
        rooms = self._play(rooms, self._policy(rooms).episodes[move])
        records = tuple(record for room in rooms for record in room.records)
        return Position(records, tuple(room.arrow for room in rooms))

    def fewest_moves(self, position: Position, most: int = MOST_MOVES) -> int | None:
        """None if it takes more than `most`."""
        return next((moves for moves in range(most + 1) if self.count(position, moves)), None)

    def count(self, position: Position, moves: int) -> int:
        """How many sequences of so many moves solve the puzzle, where no shorter one does."""
        return self._count(self._split(position), moves)

    def solutions(self, position: Position, moves: int) -> Iterator[Moves]:
        """The sequences that `count` counts."""
        if not moves:
            yield from [()] * self.board.is_solved(position.arrows)
            return
        for move in range(len(self.board.actions)):
            if self.count(later := self.after(position, move), moves - 1):
                yield from ((move, *rest) for rest in self.solutions(later, moves - 1))

    def works_backward(self, position: Position, moves: int) -> bool:
        """Whether so many moves are enough for one who always starts in the wrong room nearest the goal."""
        board = self.board

        def succeeds(route: Path, position: Position, moves: int) -> bool:
            if board.is_solved(position.arrows):
                return True
            starts = board.actions_in[board.wrong_rooms(route, position.arrows)[-1]] if moves else ()
            return any(succeeds(route, self.after(position, move), moves - 1) for move in starts)

        return any(succeeds(route, position, moves) for route in board.best_routes)

    def _count(self, rooms: _Rooms, moves: int) -> int:
        if (count := self._counts.get((rooms, moves))) is not None:
            return count
        policy = self._policy(rooms)
        if not moves:
            return policy.is_solved
        if moves == 1:
            count = sum(self._solves(self._play(rooms, policy.episodes[it])) for it in policy.last_moves)
        else:
            count = sum(self._count(self._play(rooms, episode), moves - 1) for episode in policy.episodes)
        self._counts[rooms, moves] = count
        if len(self._counts) > MOST_POSITIONS:
            self._counts.clear()
            raise TooDeepError(f"the search gave up after {MOST_POSITIONS:,} positions.")
        return count

    def _solves(self, rooms: _Rooms) -> bool:
        return self.board.is_solved([room.arrow for room in rooms])

    def _play(self, rooms: _Rooms, episode: _Episode) -> _Rooms:
        changed = list(rooms)
        for index, returns in episode.items():
            room = rooms[index]
            changed[index] = room.after.get(returns) or self._learn(index, room, returns)
        return tuple(changed)

    def _learn(self, index: int, room: _Room, returns: Returns) -> _Room:
        records, first = list(room.records), self.board.actions_in[index][0]
        for action, g in returns:
            q, n = records[action - first]
            rate = self.board.step_size or 1 / (n + 1)
            records[action - first] = Record(q + rate * (g - q), n + 1)
        room.after[returns] = self._room(tuple(records), first + leader(records, room.arrow - first))
        return room.after[returns]

    def _room(self, records: tuple[Record, ...], arrow: int) -> _Room:
        # Returns that come in another order give the same mean, but for its last bits.
        key = arrow, *((round(q * 1e11), n) for q, n in records)
        return self._rooms.setdefault(key, _Room(records, arrow))

    def _split(self, position: Position) -> _Rooms:
        return tuple(
            self._room(position.records[actions[0] : actions[-1] + 1], arrow)
            for actions, arrow in zip(self.board.actions_in, position.arrows, strict=True)
        )

    def _policy(self, rooms: _Rooms) -> _Policy:
        arrows, board = tuple([room.arrow for room in rooms]), self.board
        if (policy := self._policies.get(arrows)) is None:
            episodes = [self._episode(board.path(move, arrows)) for move in range(len(board.actions))]
            wrong = {frozenset(board.wrong_rooms(route, arrows)) for route in board.best_routes}
            last = [move for move, it in enumerate(episodes) if any(it.keys() >= rooms for rooms in wrong)]
            policy = self._policies[arrows] = _Policy(frozenset() in wrong, episodes, last)
        return policy

    def _episode(self, path: Path) -> _Episode:
        if (episode := self._episodes.get(path)) is None:
            board, episode = self.board, {}
            for t, g in reversed(list(enumerate(board.returns(path)))):
                if board.visits == "every" or path[t] not in path[:t]:
                    room = board.actions[path[t]].room
                    episode[room] = (*episode.get(room, ()), (path[t], g))
            self._episodes[path] = episode
        return episode
