"""A puzzle being played: its moves so far, undo, hints and the score."""

from typing import NamedTuple

from mctui.course.progress import LevelScore
from mctui.course.puzzles.board import DIRECTIONS, Position
from mctui.course.puzzles.ideas import main_idea
from mctui.course.puzzles.puzzle import Puzzle
from mctui.course.puzzles.search import Search
from mctui.course.puzzles.turns import Turn, play
from mctui.notation import counted, stars

STARS_AFTER_A_SHOWN_MOVE = 2


class Hint(NamedTuple):
    text: str
    move: int | None = None  # the start that it shows


class Attempt:
    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle, self.board = puzzle, puzzle.board
        self.turns: list[Turn] = []
        self.hints = 0
        self.saw_a_move = False
        self._search = Search(puzzle.board)
        self._warned_at: Position | None = None  # where the next hint shows a move

    @property
    def position(self) -> Position:
        return self.turns[-1].after if self.turns else self.puzzle.position

    @property
    def is_solved(self) -> bool:
        return self.board.is_solved(self.position.arrows)

    @property
    def score(self) -> LevelScore:
        won = self.puzzle.stars_for(len(self.turns)) if self.is_solved else 0
        most = STARS_AFTER_A_SHOWN_MOVE if self.saw_a_move else 3
        return LevelScore(min(won, most), self.puzzle.par - len(self.turns), 0)

    def play(self, move: int) -> Turn:
        self.turns.append(play(self.board, self.position, move))
        return self.turns[-1]

    def undo(self) -> Turn | None:
        return self.turns.pop() if self.turns else None

    def restart(self) -> None:
        self.turns.clear()

    def next_hint(self) -> Hint:
        """First the idea. Then whether par can still be made, and only after that a move."""
        puzzle, search, position = self.puzzle, self._search, self.position
        self.hints += 1
        if self.hints == 1:
            return Hint(self.idea)
        if wasted := self._moves_to_undo():
            return Hint(f"Par cannot be made from here. Undo {counted(wasted, 'move')}.")
        if not self.saw_a_move and self._warned_at != position:
            self._warned_at = position
            so_far = "So far, so good: par can still be made." if self.turns else self.idea
            return Hint(f"{so_far} One more hint shows a move, but then the most you can win is ★★.")
        self.saw_a_move = True
        move = next(search.solutions(position, puzzle.par - len(self.turns)))[0]
        room, direction, *_ = self.board.actions[move]
        return Hint(f"Start in {self.board.names[room]} and go {DIRECTIONS[direction]}.", move)

    @property
    def idea(self) -> str:
        puzzle = self.puzzle
        return puzzle.hint or main_idea(self._search, puzzle.position, puzzle.par).value

    def share_line(self) -> str:
        """Says how it went and how to open the puzzle, but gives no move away."""
        puzzle = self.puzzle
        return (
            f"{stars(self.score.stars)} {counted(len(self.turns), 'move')}, par {puzzle.par}, "
            f"{counted(self.hints, 'hint') if self.hints else 'no hints'}. Try it: mctui play {puzzle.name}"
        )

    def _moves_to_undo(self) -> int:
        par, positions = self.puzzle.par, [self.puzzle.position, *(turn.after for turn in self.turns)]
        on_course = (made for made, it in enumerate(positions[:par]) if self._search.count(it, par - made))
        return len(self.turns) - max(on_course)
