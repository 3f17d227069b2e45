"""Lessons and levels through the real screens."""

from dataclasses import replace

import pytest
from msgspec import structs

import mctui
from mctui.course.files import LESSONS, LEVELS, open_course_file
from mctui.course.game import wilds
from mctui.course.game.level import deal
from mctui.course.progress import CourseProgress, LevelScore, read_progress, record
from mctui.ui.app import MctuiApp
from mctui.ui.course.game.screen import LevelScreen
from mctui.ui.course.lessons.screen import LessonScreen
from tests.support.piloting import using


def level_app(file, seed=1):
    return MctuiApp(lambda app: app.push_screen(LevelScreen(deal(file, seed))))


def worlds_that_differ_in_secret(name):
    if name == "wilds":
        file = wilds.wild_world("3-K7QF")
        drained = replace(file, world=file.world | {"map": file.world["map"].replace("~.~", "...")})
        return (file, 1), (drained, 1)
    file = open_course_file("level", name)
    first, *others = (mctui.solve(deal(file, seed).scenario).policy for seed in range(6))
    return (file, 0), (file, next(seed for seed, policy in enumerate(others, 1) if policy != first))


async def test_a_newcomer_finishes_the_first_lesson_from_the_home_screen():
    async with using(MctuiApp(MctuiApp.open_home)) as user:
        await user.press("l", "enter", "enter", "4", "enter", "enter", "5", "enter")
        await user.see("left gamma out")
        assert "4.6" not in user.text
        await user.press("4", "comma", "6", "enter", "enter")
        await user.click("3) Never")
        await user.press("enter", "2", "enter")
        await user.see("Lesson complete · 2 of 3 right at the first try")
        await user.press("escape")
        await user.see("1 of 10 done")
    assert read_progress().lessons == ["returns"]


def lesson_app(name):
    return MctuiApp(lambda app: app.push_screen(LessonScreen.of(open_course_file("lesson", name))))


async def test_a_lesson_keeps_its_place_until_a_clicker_has_finished_it():
    async with using(lesson_app("returns")) as user:
        await user.press(*["pagedown"] * 4, "pageup")
        await user.see("What is the return of the last step")
        await user.press("pagedown", "pagedown")
    async with using(lesson_app("returns")) as user:
        await user.see("you stopped here last time")
        assert (user.view.frame.index, user.view.frame.scene.finished) == (2, 0)
        await user.press(*["pagedown"] * 6)
        await user.see("Lesson complete · 2 answers shown")
    assert (read_progress().lessons, read_progress().places) == (["returns"], {"returns": 0})


async def test_a_prompt_offers_only_the_start_that_the_line_above_asks_for():
    async with using(lesson_app("improve")) as user:
        await user.press("s", "enter")
        await user.see("Start in 0,2?")
        await user.press("left")
        await user.see("The cursor is on 0,1. Move it to 0,2")
        await user.press("right", "enter", "right")
        await user.see("Evaluate: the return, 10,")


@pytest.mark.parametrize(("size", "cards"), [((80, 24), 4), ((120, 36), 4), ((200, 50), 11)])
async def test_the_map_names_every_lesson_in_full(size, cards):
    async with using(MctuiApp(MctuiApp.open_home), size) as user:
        await user.press("l")
        assert all(f"○ {open_course_file('lesson', name).title}" in user.text for name in LESSONS)
        assert user.text.count("╭ ") + user.text.count("┏ ") == cards


async def test_a_level_is_won_from_the_map_kept_and_retried_with_one_key():
    async with using(MctuiApp(MctuiApp.open_home)) as user:
        await user.press("g", "7", "enter")
        await user.see("★ from 5 · ★★ from 5.5 · ★★★ the best")
        await user.press(*"1234h", "enter", *"1234h")
        await user.see("Your policy is worth 8.2. The best: 8.2.")
        await user.see("Well played")
        await user.press("r")
        await user.see("Episodes left: 4")
        await user.press("escape")
        await user.see("★ 3 of 96")
        assert "┏ Bad first date" in user.text
    assert read_progress().levels == {"first-course": LevelScore(3, 0, 0)}


async def test_the_worst_of_three_rounds_counts():
    file = open_course_file("level", "first-course")
    async with using(level_app(replace(file, game=structs.replace(file.game, rounds=3)))) as user:
        await user.press(*"1234h", "enter", "h", "enter")
        assert read_progress().levels == {}
        await user.press(*"1234h")
        await user.see("round 1 ★★★  round 2 ☆☆☆  round 3 ★★★  →  ☆☆☆ counts")
    assert read_progress().levels["first-course"].stars == 0


async def test_play_goes_on_where_progress_cannot_be_written(write, monkeypatch):
    monkeypatch.setenv("MCTUI_HOME", str(write("a file") / "data"))
    async with using(level_app(open_course_file("level", "first-course"))) as user:
        await user.press(*"1234h", "enter", *"1234h")
        await user.see("Progress lasts only until you quit")
        await user.press("enter")
        await user.see("level 2 of 8")


async def test_one_key_plays_on_and_the_debrief_says_that_the_plan_was_wrong():
    async with using(level_app(open_course_file("level", "shaky-bridge"))) as user:
        await user.press("p")
        await user.see("Episodes left: 36")
        await user.press("h")
        await user.see("The plan was wrong: it wins 0 of 20 replays. Skilled play wins this game.")


async def test_the_wilds_go_deeper_and_open_by_code():
    record(CourseProgress(levels={wilds.wild_key(1): LevelScore(1, -9, 0)}))
    async with using(MctuiApp(MctuiApp.open_home)) as user:
        await user.press("g", "9")
        await user.see("Depth 2")
        await user.press("c")
        await user.enter("3-k7qf")
        await user.see("The wilds 3-K7QF")
        await user.press("left", "up", "up", "d")
        assert user.view.frame.used == 1
        await user.press("r")
        await user.see("The wilds 3-K7QF  practice")
        await user.press("d", "h")
        await user.see("The truth")
    assert list(read_progress().levels) == [wilds.wild_key(1)]


# The maze is in full view: its mirroring is no secret.
@pytest.mark.parametrize("name", [*LEVELS[:-1], "wilds"])
async def test_nothing_on_screen_tells_two_hidden_worlds_apart_before_the_debrief(name):
    def looks(user):
        return [list(strip) for strip in user.app.screen._compositor.render_strips()]

    films = []
    for file, seed in worlds_that_differ_in_secret(name):
        async with using(level_app(file, seed), size=(140, 36)) as user:
            films.append([looks(user)])
            user.app.screen.action_hand_in()
            await user.settle()
            films[-1].append(looks(user))
    (before, after), (other_before, other_after) = films
    assert before == other_before
    assert after != other_after


async def test_no_key_or_command_of_the_lab_reaches_into_a_level(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with using(level_app(open_course_file("level", "breadcrumbs"))) as user:
        await user.press("1", "space")
        screen, before = user.app.screen, user.text
        for key in [*"ttvibBgfmdnesRoxuyc", "pageup", "pagedown", "ctrl+s", "ctrl+e", "ctrl+r"]:
            user.app.simulate_key(key)
        await user.settle()
        assert (user.app.screen, user.text) == (screen, before)
        assert {command.title for command in user.app.get_system_commands(screen)} == {
            *("Faster", "Slower", "Next panel", "Enlarge the panel", "Play, or go on", "Skip the playback"),
            *("Hand the policy in", "Tip on or off", "Retry", "Help", "Back", "Quit", "Theme"),
        }
        screen.keep_work()
    assert list(tmp_path.iterdir()) == []


async def test_the_coach_offers_the_state_that_a_lesson_asks_for(write):
    path = write(
        'title = "T"\nworld = "restaurant"\n[[steps]]\nsay = "Go."\nstart = ["sea bass", "pinot noir"]'
    )
    async with using(
        MctuiApp(lambda app: app.push_screen(LessonScreen.of(open_course_file("lesson", str(path)))))
    ) as user:
        await user.see("Start in sea bass with")
