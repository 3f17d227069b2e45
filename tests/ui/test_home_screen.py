import asyncio
import subprocess
import sys

import pytest
from textual import events

from mctui.course.files import LESSONS
from mctui.course.progress import CourseProgress, record
from mctui.ui.app import MctuiApp
from tests.support.piloting import lab_app, using

CORRIDOR = 'title = "My corridor"\nmap = "S.G"\ntiles.G = { reward = 8, then = "end" }'
LESSON = 'title = "My lesson"\nworld = "safe-risky"\n[[steps]]\nsay = "Hello."'
PUZZLE = 'title = "My puzzle"\n[puzzle]\nmap = "+4 S +9"\nrecords.S.left = [4, 1]'


def at_home(size=(80, 24)):
    return using(MctuiApp(MctuiApp.open_home), size)


async def paste(user, text):
    user.app.post_message(events.Paste(text))
    await user.settle()


async def test_a_newcomers_first_enter_starts_the_first_lesson():
    async with at_home() as user:
        assert all(door in user.text for door in ("Start here", "Lessons", "Lab", "Homework", "Game"))
        await user.press("enter")
        await user.see("lesson 1 of")


async def test_continue_offers_the_next_lesson_until_a_later_run_is_kept():
    record(CourseProgress(lessons=list(LESSONS[:2])))
    async with at_home() as user:
        assert all(text in user.text for text in ("Continue", "Lesson 3:", "2 of 10 done"))
        await user.press("enter")
        await user.see("lesson 3 of")
        await user.press("escape", "escape", "slash", *"maze", "enter")
        await user.see("playing")
        await user.press("space", "g")
        await user.enter("12")
        await user.until(lambda: user.view.scene.finished == 12 and not user.view.frame.work)
        await user.press("escape", "escape", "escape")
        await user.see("Maze, after 12 episodes.")
    async with at_home() as user:
        await user.press("pagedown")
        await user.see("Maze  episode 1")
        assert user.view.scene.finished >= 12


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_the_worlds_are_one_step_in_or_beside_the_doors(size):
    async with at_home(size) as user:
        assert ("Cliff walking" in user.text) == (size[0] == 200)
        await user.click("Pick a world")
        await user.press("down")
        await user.see("Only the goal pays")
        await user.press("enter")
        await user.see("playing")
        assert user.view.frame.scenario.name == "maze"


async def test_the_preview_plays_and_stops_under_another_screen():
    async with at_home() as user:
        home = user.app.screen
        await user.until(lambda: home.preview)
        first = home.preview
        await user.until(lambda: home.preview is not first)
        await user.press("l")
        last = home.preview
        await asyncio.sleep(2 * last.seconds)
        assert home.preview is last
        assert not user.app.workers
        await user.press("escape")
        await user.until(lambda: home.preview is not last)


def test_the_first_preview_learns_without_numba():
    code = """
import sys
from mctui.ui.home.preview import Preview
*_, last = Preview("gridworld", 1).frames()
assert last.view.scene.number > 1000 and "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


async def test_pasting_opens_the_homework_screen_with_the_text():
    async with at_home() as user:
        await user.press("slash")
        await paste(user, "A+3 -> B+4 -> end\r\nB+2 -> end")
        await user.see("2 episodes")
        assert user.app.screen.report.result.by_state.q_array.tolist() == [7, 3]


@pytest.mark.parametrize(
    ("name", "text", "shown"),
    [
        ("a b.toml", CORRIDOR, "My corridor"),
        ("a b.toml", LESSON, "Hello."),
        ("a b.toml", PUZZLE, "My puzzle"),
        ("a b.toml", "map = ", "line 1"),
        ("a b.txt", "A+3 -> B+4 -> end", "1 episode"),
        ("a b.csv", "episode,state,action,reward\n1,s,go,2\n2,s,go,4", "2 episodes"),
        ("a b.py", "raise SystemExit", "will be run"),
    ],
)
async def test_a_dragged_file_opens_on_the_screen_that_suits_it(name, text, shown, tmp_path):
    (tmp_path / name).write_text(text)
    async with at_home() as user:
        await paste(user, f"'{tmp_path / name}' ")
        await user.see(shown)


async def test_files_can_be_dragged_into_dialogs_and_the_homework_screen(tmp_path):
    (tmp_path / "a b.toml").write_text(CORRIDOR)
    (tmp_path / "a b.txt").write_text("Here+3 -> There+4 -> end")
    async with at_home() as user:
        await user.press("p")
        await paste(user, (tmp_path / "a b.txt").as_uri())
        await user.see("There")
        await user.press("escape", "o")
        await paste(user, (tmp_path / "a b.toml").as_uri())
        await user.press("enter")
        await user.see("My corridor")
        await user.press("ctrl+s")
        await user.see("Save the run")
        await paste(user, f"& '{tmp_path / 'my run'}'")
        await user.press("enter")
        await user.until((tmp_path / "my run.mctui").exists)


@pytest.mark.parametrize(
    ("name", "text", "shown", "screens"),
    [
        ("a b.toml", CORRIDOR, "My corridor", 2),
        ("a b.txt", "A+3 -> B+4 -> end", "Homework", 3),
        ("a b.py", "raise SystemExit", "will be run", 3),
    ],
)
async def test_a_file_can_be_dragged_onto_the_lab(name, text, shown, screens, tmp_path):
    (tmp_path / name).write_text(text)
    async with using(lab_app("maze")) as user:
        await paste(user, f"'{tmp_path / name}' ")
        await user.see(shown)
        assert len(user.app.screen_stack) == screens
