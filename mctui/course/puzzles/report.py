"""What `mctui play PUZZLE --check` tells a puzzle's author."""

from collections.abc import Iterator

from mctui.course.puzzles.attempt import Attempt
from mctui.course.puzzles.narration import path_text, route_text, rules_in_full, turn_text
from mctui.course.puzzles.puzzle import Puzzle
from mctui.course.puzzles.search import Search
from mctui.notation import counted


def report(puzzle: Puzzle) -> Iterator[str]:
    board, position, par = puzzle.board, puzzle.position, puzzle.par
    search, attempt = Search(board), Attempt(puzzle)
    count, backward = search.count(position, par), search.works_backward(position, par)
    yield f"{puzzle.title}: par {par}"
    yield rules_in_full(board)
    yield route_text(board, position)
    yield f"Par is made by {count:,} of the {counted(len(board.actions) ** par, 'sequence')} of that length."
    yield f"Working back from the goal {'makes' if backward else 'misses'} par."
    yield f"Hint: {attempt.idea}"
    for number, move in enumerate(next(search.solutions(position, par)), 1):
        turn = attempt.play(move)
        yield f"{number}. {path_text(board, turn.path)}\n   {turn_text(board, turn)}"
