"""The puzzle of each day, and of each code such as P3-K7QF.

Random records seldom make a puzzle with a trick in it, and a search for one takes many seconds. So each
puzzle begins as one of the patterns that such a search has found. The dice mirror it, and then draw each
room's records anew, for as long as the trick and par survive.

A day or a code must give the same puzzle for ever: change neither the patterns nor what draws from the dice.
"""

import re
from dataclasses import replace
from datetime import date, timedelta
from functools import cache, reduce
from itertools import count, islice, takewhile
from typing import Any

from mctui.course.dice import CODE_LETTERS, Dice, fresh_letters
from mctui.course.progress import CourseProgress
from mctui.course.puzzles.board import NO_RECORD, START, Cell, Position, PuzzleBoard, Record, first_arrows
from mctui.course.puzzles.puzzle import Puzzle, read_puzzle
from mctui.course.puzzles.search import Search
from mctui.errors import InputError, quoted
from mctui.formats.toml_files import bundled_folder, read_toml

PARS = (2, 3, 4)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_ROOM_NAMES = "ABCDEFGHJKLM"
_MIRRORS = ((1, 1), (1, -1), (-1, 1), (-1, -1))
_DRAWS_FOR_A_ROOM = 16
_SPARE_SOLUTIONS = 3  # how many more than its pattern a puzzle may have
_LUCK = 50  # random moves must make par less than once in so many tries
_COUNTS = (1, 1, 1, 2, 2, 3, 4)
_VALUES, _DISCOUNTED_VALUES = range(11), (0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 16)


def is_code(text: str) -> bool:
    return bool(re.fullmatch(r"[Pp][0-9]+-[0-9A-Za-z]+", text.strip()))


def is_day(text: str) -> bool:
    return bool(re.fullmatch(r"daily|today|[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}", text.strip().lower()))


def fresh_code(par: int) -> str:
    return f"P{par}-{fresh_letters()}"


def day_key(day: date) -> str:
    return f"daily/{day.isoformat()}"


def streak(progress: CourseProgress, today: date) -> int:
    """How many days' puzzles in a row are solved, up to today's or else yesterday's."""
    days = (today - timedelta(back) for back in count(0 if progress.stars(day_key(today)) else 1))
    return len(list(takewhile(lambda day: progress.stars(day_key(day)), days)))


def read_day(text: str) -> date:
    if text.strip().isalpha():
        return date.today()
    try:
        return date(*map(int, text.split("-")))
    except ValueError:
        raise InputError(
            f"{quoted(text)} is not a day. Type year, month and day, as in 2026-03-14."
        ) from None


def puzzle_of_day(day: date) -> Puzzle:
    """Each weekday has patterns of its own, and takes them in turn."""
    weekday, name = WEEKDAYS[day.weekday()], day.isoformat()
    group = patterns()[weekday]
    title = f"{weekday.title()}'s puzzle, {name}"
    return _generate(group[day.toordinal() // 7 % len(group)], Dice(f"day {name}"), name, day_key(day), title)


def puzzle_of_code(text: str) -> Puzzle:
    code = text.strip().upper()
    if not re.fullmatch(f"P[{PARS[0]}-{PARS[-1]}]-[{CODE_LETTERS}]{{4}}", code):
        raise InputError(
            f"{quoted(text)} is not a puzzle's code. Type P, a par from {PARS[0]} to {PARS[-1]}, a dash and "
            "four characters (never 0, 1, I, L or O), as in P3-K7QF."
        )
    dice = Dice(f"puzzle {code}")
    fitting = [it for group in patterns().values() for it in group if it["par"] == int(code[1])]
    return _generate(dice.pick(fitting), dice, code, f"code/{code}", f"Puzzle {code}")


@cache
def patterns() -> dict[str, list[dict[str, Any]]]:
    """By weekday, each as the [puzzle] table of a file."""
    return read_toml(bundled_folder() / "puzzles" / "patterns.toml")


def _generate(pattern: dict[str, Any], dice: Dice, name: str, key: str, title: str) -> Puzzle:
    original = read_puzzle({"title": title, "puzzle": pattern}, name, key, trusts_par=True)
    most = (len(original.board.actions) ** original.par - 1) // _LUCK
    # A mirror changes which of two tied records wins, and that can spoil a trick.
    for down, across in dice.shuffled(_MIRRORS):
        puzzle = _mirrored(original, down, across)
        search, position, par = Search(puzzle.board), puzzle.position, puzzle.par
        if _has_no_easy_way(search, position, par) and 0 < (solutions := search.count(position, par)) <= most:
            return replace(
                puzzle, position=_varied(search, puzzle, dice, min(most, solutions + _SPARE_SOLUTIONS))
            )
    raise AssertionError("a pattern has a trick as it stands")


def _varied(search: Search, puzzle: Puzzle, dice: Dice, most_solutions: int) -> Position:
    board, position, par = puzzle.board, puzzle.position, puzzle.par
    solution, may_circle = next(search.solutions(position, par)), _has_circle(board, position)

    def keeps_trick(drawn: Position) -> bool:
        return (
            board.is_solved(reduce(search.after, solution, drawn).arrows)
            and (may_circle or not _has_circle(board, drawn))
            and _has_no_easy_way(search, drawn, par)
        )

    for actions in dice.shuffled(board.actions_in):
        draws = (_redrawn(board, position, actions, dice) for _ in range(_DRAWS_FOR_A_ROOM))
        # Counting solutions is the slow part, so few draws get that far.
        hopeful = islice(filter(keeps_trick, draws), 2 if par < PARS[-1] else 1)
        position = next((it for it in hopeful if search.count(it, par) <= most_solutions), position)
    return position


def _has_no_easy_way(search: Search, position: Position, par: int) -> bool:
    return not search.works_backward(position, par) and search.fewest_moves(position, par - 1) is None


def _has_circle(board: PuzzleBoard, position: Position) -> bool:
    return not all(board.ends(board.path(arrow, position.arrows)) for arrow in position.arrows)


def _redrawn(board: PuzzleBoard, position: Position, actions: list[int], dice: Dice) -> Position:
    """With new records for one room's actions."""
    records = [NO_RECORD if action in actions else it for action, it in enumerate(position.records)]
    values = dice.shuffled(_VALUES if board.gamma == 1 else _DISCOUNTED_VALUES)
    tried = len(actions) if board.step_size else dice.pick((1, 2, 2, 2, 3))
    for action, q in zip(dice.shuffled(actions)[:tried], values, strict=False):
        records[action] = Record(q, 1 if board.step_size else dice.pick(_COUNTS))
    return Position(tuple(records), first_arrows(board, records))


def _mirrored(puzzle: Puzzle, down: int, across: int) -> Puzzle:
    """Flipped along each axis that is given as -1, with the rooms named in reading order again."""
    old = puzzle.board
    mirrored = replace(old, cells=tuple(row[::across] for row in old.cells[::down]))
    names = iter(_ROOM_NAMES)

    def renamed(cell: Cell) -> Cell:
        return next(names) if isinstance(cell, str) and cell != START else cell

    directions = (1 - down, 2 - across, 1 + down, 2 + across)  # what each was before
    known = {
        (old.names[action.room], action.direction): record
        for action, record in zip(old.actions, puzzle.position.records, strict=True)
    }
    records = tuple(known[mirrored.names[it.room], directions[it.direction]] for it in mirrored.actions)
    board = replace(old, cells=tuple(tuple(map(renamed, row)) for row in mirrored.cells))
    return replace(puzzle, board=board, position=Position(records, first_arrows(board, records)))
