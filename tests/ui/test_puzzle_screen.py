"""Puzzles through the real screens."""

import re
from datetime import date

import pytest
from textual.geometry import Size

from mctui.course.progress import LevelScore, read_progress
from mctui.course.puzzles import campaign, generator
from mctui.course.puzzles.puzzle import read_puzzle
from mctui.ui.app import MctuiApp
from mctui.ui.course.puzzles import pointer
from mctui.ui.course.puzzles.board_picture import BoardPicture, BoardView, record_text, scale_for
from mctui.ui.course.puzzles.screen import PuzzleScreen
from mctui.ui.widgets.canvas import Page
from mctui.ui.widgets.palette import palette
from tests.support.piloting import using

LARGEST = {
    "map": ["S A B C D", "E F G H J", "K L M N P", "Q R T U +10"],
    "par": 1,
    "records": {
        name: {"down" if name < "Q" or name == "S" else "up": [-1.25, 3]} for name in "SABCDEFGHJKLMNPQRTU"
    },
}
PUZZLES = [
    *map(campaign.bundled_puzzle, campaign.numbers()),
    *(
        read_puzzle({"puzzle": table}, "a", "a", trusts_par=True)
        for table in [LARGEST, *(it for group in generator.patterns().values() for it in group)]
    ),
]


def puzzle_app(name):
    return MctuiApp(lambda app: app.push_screen(PuzzleScreen(campaign.bundled_puzzle(name))))


async def test_a_newcomer_solves_the_first_puzzles_from_the_home_screen():
    async with using(MctuiApp(MctuiApp.open_home)) as user:
        await user.press("g", "enter", "right")
        await user.see("play  A → +10")
        await user.press("enter")
        await user.see("Solved in 1 move · par 1")
        await user.press("enter", "enter", "right", "enter", "enter")
        await user.see("It can be done in 2 moves")
        await user.press("escape")
        await user.see("★ 5 of 96")
        assert "┏ From the end" in user.text
    assert read_progress().levels == {
        "puzzle/first-return": LevelScore(3, 0, 0),
        "puzzle/a-tie": LevelScore(2, -1, 0),
    }


async def test_pointing_shows_the_path_but_not_the_result_and_undo_puts_all_back():
    async with using(puzzle_app("too-good")) as user:
        await user.press("down", "down")
        before = user.text
        assert "play  A ↓ D → E ↑ B → C ↓ −5" in before
        assert "−9" not in before
        await user.press("enter")
        await user.see("(9×1 − 9) / 2 = 0. New arrows: A→, C↑.")
        await user.press("u")
        assert user.text == before


async def test_the_mouse_points_and_plays():
    async with using(puzzle_app("a-tie")) as user:
        await user.pilot.hover(
            offset=next((it.index("1×1"), y) for y, it in enumerate(user.lines()) if "1×1" in it)
        )
        await user.see("play  S → A → +10")
        await user.click("1×1")
        await user.see("S has a tie")


async def test_hints_alone_solve_the_days_puzzle_for_two_stars_and_the_result_can_be_shared():
    async with using(MctuiApp(MctuiApp.open_home)) as user:
        await user.press("g", "d", "h", "h")
        await user.see("One more hint shows a move")
        puzzle = user.app.screen.puzzle
        await user.press(*["h", "enter"] * puzzle.par, "c")
        assert re.fullmatch(rf"★★☆ \d moves, .* mctui play {date.today()}", user.app.clipboard)
        await user.press("escape", "9", "left", "right")
        await user.see("1 day in a row")


async def test_a_code_opens_its_puzzle_and_a_small_window_says_what_it_needs():
    async with using(MctuiApp(MctuiApp.open_home), size=(40, 12)) as user:
        await user.press("g", "c")
        await user.enter("p3-k7qf")
        await user.see("This puzzle needs a window")
        assert user.app.screen.puzzle == generator.puzzle_of_code("P3-K7QF")


def test_the_arrow_keys_reach_every_start():
    for puzzle in PUZZLES:
        reached = [puzzle.position.arrows[puzzle.board.start]]
        for action in reached:
            reached += {pointer.pressed(puzzle.board, action, key) for key in range(4)} - set(reached)
        assert len(reached) == len(puzzle.board.actions)


@pytest.mark.parametrize("size", [Size(80, 16), Size(98, 34), Size(150, 39)])
def test_every_record_shows_whole_and_the_mouse_finds_it(size):
    for puzzle in PUZZLES:
        board, page = puzzle.board, Page(*size, palette(True))
        picture = BoardPicture(BoardView(board, puzzle.position), size.region, scale_for(board, size))
        picture.paint(page)
        lines = [page.strip(y, page.colours.plain).text for y in range(size.height)]
        for action, record in enumerate(puzzle.position.records):
            x, y, width, height = picture.lane_area(action)
            near = [line[max(0, x - 3) : x + width + 3] for line in lines[y : y + height]]
            assert record_text(board, record) in "\n".join(near)
