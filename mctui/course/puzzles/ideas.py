"""The ideas that a solution uses, so that a hint can name one without showing a move."""

from collections.abc import Iterator
from enum import Enum
from itertools import islice

from mctui.course.puzzles.board import TIE, Position
from mctui.course.puzzles.search import Moves, Search

_MOST_READ = 100


class Idea(Enum):
    """From the hardest to see to the easiest. The value is the hint."""

    SACRIFICE = "Turn a correct arrow the wrong way for a while. A later episode can use that."
    NEW_CIRCLE = "Make the arrows go in a circle. A circle gives very low returns, and you can use those."
    DETOUR = "First turn an arrow that is not on the best route. That changes where a later episode goes."
    CIRCLE = "An episode that goes in a circle has a very low return. Use it to pull a wrong record down."
    TWO_AT_ONCE = "One episode updates every step on its path. Find a start that turns two arrows at once."
    IN_PASSING = "An episode also updates the rooms that it passes. Let it pull a wrong record down there."
    DRAG = "You do not have to raise the correct record. You can pull the wrong one down."
    REPEAT = "One return is not always enough. You may use the same start again."
    RAISE = "Start with the action that you want. Its return is high if the arrows after it are correct."


def ideas_in(search: Search, position: Position, solution: Moves) -> set[Idea]:
    positions = [position]
    for move in solution:
        positions.append(search.after(positions[-1], move))
    return set(_ideas(search, positions, solution))


def main_idea(search: Search, position: Position, par: int) -> Idea:
    """The hardest idea of the solution that is easiest to see."""
    ranked, solutions = list(Idea), islice(search.solutions(position, par), _MOST_READ)
    return ranked[max(min(map(ranked.index, ideas_in(search, position, it))) for it in solutions)]


def _ideas(search: Search, positions: list[Position], solution: Moves) -> Iterator[Idea]:
    board = search.board
    wanted = {board.actions[action].room: action for action in board.route(positions[-1].arrows)}
    paths = [board.path(move, before.arrows) for move, before in zip(solution, positions, strict=False)]
    yield Idea.RAISE
    if len(set(solution)) < len(solution):
        yield Idea.REPEAT
    for turn, path in enumerate(paths):
        before, after = positions[turn : turn + 2]
        turned = [room for room, arrow in enumerate(after.arrows) if arrow != before.arrows[room]]
        used_later = {action for later in paths[turn + 1 :] for action in later[1:]}
        if not board.ends(path):
            yield Idea.CIRCLE if path == board.path(path[0], positions[0].arrows) else Idea.NEW_CIRCLE
        if sum(after.arrows[room] == wanted.get(room) for room in turned) > 1:
            yield Idea.TWO_AT_ONCE
        for room in turned:
            if after.arrows[room] in used_later and before.arrows[room] == wanted.get(room):
                yield Idea.SACRIFICE
            elif after.arrows[room] in used_later and room not in wanted:
                yield Idea.DETOUR
        for action in path:
            room = board.actions[action].room
            fell = after.records[action].q < before.records[action].q - TIE
            if fell and wanted.get(room, action) != action and before.arrows[room] != wanted[room]:
                yield Idea.DRAG if action == path[0] else Idea.IN_PASSING
