"""Moves the pointer between starts with the arrow keys: a key first turns it, and then walks it on."""

from mctui.course.puzzles.board import OFFSETS, PuzzleBoard


def pressed(board: PuzzleBoard, pointed: int, direction: int) -> int:
    room = board.actions[pointed].room
    turned = board.action_at(room, direction)
    if turned is not None and turned != pointed:
        return turned
    onward = _room_toward(board, room, direction)
    if onward is None:
        return pointed
    straight_on = board.action_at(onward, direction)
    if straight_on is not None:
        return straight_on
    back = board.action_at(onward, (direction + 2) % len(OFFSETS))
    return min(board.actions_in[onward], key=lambda action: action == back)


def _room_toward(board: PuzzleBoard, room: int, direction: int) -> int | None:
    """The nearest room on that side, over walls and ends. One in line comes before all others."""
    (row, column), (down, across) = board.places[room], OFFSETS[direction]
    ahead = [
        (abs((y - row) * across + (x - column) * down), forward, other)
        for other, (y, x) in enumerate(board.places)
        if (forward := (y - row) * down + (x - column) * across) > 0
    ]
    return min(ahead)[-1] if ahead else None
