"""Names with an escape character, or with bytes that are not UTF-8."""

import json
from pathlib import Path

import pytest

import mctui
from mctui.course import progress
from mctui.course.progress import CourseProgress, LevelScore, read_progress, record
from mctui.episodes.reading import load_episodes
from mctui.lab.recorded_scenario import replay_scenario
from mctui.ui.app import MctuiApp
from tests.support.piloting import lab_app, using


@pytest.fixture(params=["\udce9", "\x1b", "\u202e"], ids=ascii)
def name(request, write, tmp_path, monkeypatch):
    name = f"a{request.param}b"
    monkeypatch.chdir(tmp_path)
    try:
        write("states.A = { x = { reward = 1 }, y = {} }", f"{name}.toml")
    except (OSError, UnicodeError):
        pytest.skip("this file system allows no such name")
    write("(A, x, 1)", f"{name}.txt")
    return name


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("run @.toml --episodes 5", 0),
        ("run @.toml --episodes 5 --json", 0),
        ("solve @.toml", 0),
        ("quiz @.toml", 0),
        ("new @2 --from @.toml", 0),
        ("compare @.toml --episodes 5 --seeds 2", 0),
        ("compare @.toml --episodes 5 --seeds 2 --json", 0),
        ("run @2.toml", 2),
        ("estimate @2.txt", 2),
    ],
)
def test_commands_show_a_question_mark(cli, name, command, status):
    result, *texts = cli(*command.replace("@", name).split())
    assert (result, "a?b" in "".join(texts), name in "".join(texts)) == (status, True, False)


def test_a_save_opens_again(cli, name):
    cli("run", f"{name}.toml", "--episodes", 5, "--save", f"{name}.mctui")
    assert json.loads(cli("run", f"{name}.mctui", "--episodes", 1, "--json")[1])["episodes"] == 6


async def test_the_lab_and_continue(name):
    mctui.save(mctui.Agent(mctui.load(f"{name}.toml")), f"{name}.mctui")
    async with using(lab_app(f"{name}.mctui")) as user:
        await user.press("e", "ctrl+s")
        assert ("a?b" in user.text, name in user.text) == (True, False)
        await user.press("enter")
        await user.see("Wrote")
        await user.press("escape", "c")
        await user.see("a?b.toml")


async def test_a_replay_and_its_export(name):
    agent = mctui.Agent(replay_scenario(load_episodes(f"{name}.txt"), f"{name}.txt", {}), 0)
    async with using(MctuiApp(lambda app: app.open_agent(agent, paused=True))) as user:
        await user.see("a?b.txt")
        await user.press("e", "ctrl+e", "2", "enter")
        await user.see("Wrote")
    assert json.loads(Path("a-b.json").read_text())["scenario"] == "a?b.txt"


def test_progress_in_a_lesson_or_level_of_that_name_is_kept(name):
    earned = CourseProgress(lessons=[name], levels={name: LevelScore(2, -0.5, 7)})
    assert record(earned) == ""
    progress._earned.clear()
    assert read_progress() == earned
