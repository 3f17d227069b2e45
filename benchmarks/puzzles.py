"""How long the puzzle of each day of ten years takes to make, against the second that it may take."""

import statistics
import time
from collections.abc import Iterator
from datetime import date, timedelta

from benchmarks.common import MCTUI, Row, command_seconds
from mctui.course.puzzles.generator import puzzle_of_day

FIRST_DAY, DAYS = date(2026, 1, 1), 3653


def rows() -> Iterator[Row]:
    seconds, puzzles = {}, set()
    for day in (FIRST_DAY + timedelta(later) for later in range(DAYS)):
        began = time.process_time()
        puzzle = puzzle_of_day(day)
        seconds[day] = time.process_time() - began
        puzzles.add((puzzle.board.cells, puzzle.position))
    slowest = max(seconds, key=seconds.__getitem__)
    yield Row("the median day", statistics.median(seconds.values()), 1, "s", "a second")
    yield Row(f"the slowest day, {slowest}", seconds[slowest], 1, "s", "a second", "< 1")
    whole = command_seconds([*MCTUI, "play", str(slowest), "--check"])
    yield Row("that day with --check, from the shell", whole, 1, "s", "a second")
    yield Row("different puzzles", len(puzzles), DAYS, "", "the days")
