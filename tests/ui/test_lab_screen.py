import asyncio
import json
import threading

import pytest

import mctui
from mctui.course.files import open_course_file
from mctui.formats.toml_files import BUNDLED
from mctui.lab.lab import Lab
from mctui.storage.data_folder import kept_runs
from mctui.ui.app import MctuiApp
from mctui.ui.compare.screen import RaceScreen
from mctui.ui.course.game.screen import LevelScreen
from mctui.ui.dialogs.settings import SettingsDialog
from mctui.ui.homework.screen import PasteScreen
from mctui.ui.lab.inspector import InspectedRun, InspectorScreen
from mctui.ui.lab.screen import LabScreen
from tests.support.piloting import lab_app, using

CORRIDOR = 'map = "S.G"\ngamma = 0.5\ntiles.G = { reward = 8, then = "end" }'


def home_app():
    return MctuiApp(MctuiApp.open_home)


async def test_the_first_world_shows_the_policy_flip_and_offers_more():
    async with using(home_app()) as user:
        await user.press("w", "up", "up", "enter")
        await user.see("The policy flipped")
        assert user.view.tables.q["s0"] == {"safe": 4.6, "risky": 8}
        await user.press("N")
        await user.see("Episode 1 · scripted")


async def test_the_home_screen_searches():
    async with using(home_app()) as user:
        await user.press("slash", *"maze")
        assert "Gridworld" not in user.text
        await user.press("enter")
        await user.see("Q and N")
        assert user.view.frame.scenario.name == "maze"


async def test_stepping_writes_out_the_arithmetic_and_going_back_undoes_it():
    async with using(lab_app("safe-risky")) as user:
        await user.press("n", "n", "pagedown")
        before = user.lines()[:-2]
        await user.press("n")
        assert "G = 1 + 0.9 × 4 = 4.6" in user.text
        assert "Q = 0 + 1/1 × (4.6 − 0) = 4.6" in user.text
        await user.press("b")
        assert user.lines()[:-2] == before


async def test_manual_starts_on_a_table_by_keys_and_by_mouse():
    async with using(lab_app("safe-risky", manual=True)) as user:
        assert "3 pairs untried" in user.text
        await user.press("enter", "2", "e")
        assert (user.view.tables.n["s0"], "Start in s0?" in user.text) == ({"safe": 0, "risky": 1}, True)
        await user.click(" proceed ")
        await user.press("e")
        assert user.view.tables.n["s1"] == {"proceed": 1}
        await user.click(" safe ")
        await user.see("all pairs tried")


async def test_manual_starts_on_a_grid_by_keys_and_by_mouse(write):
    async with using(lab_app(write(CORRIDOR))) as user:
        await user.press("m", "right", "enter", "right", "e")
        assert (user.view.tables.q["0,1"]["right"], "Start in 0,1?" in user.text) == (8, True)
        await user.click("+8", shift=(-30, 0))
        await user.click("+8", shift=(-15, 0))
        await user.press("e")
        assert user.view.tables.q["0,0"]["right"] == 4


async def test_driving_with_a_step_taken_back(write):
    async with using(lab_app(write(CORRIDOR))) as user:
        await user.press("d", "enter", "up", "left", "backspace", "right")
        assert "Next action in 0,1" in user.text
        await user.press("right", "e")
        assert user.view.tables.q["0,0"] == {"up": 2, "right": 4, "down": None, "left": None}
        assert "Drive from 0,0?" in user.text


async def test_drive_says_why_it_is_off():
    async with using(lab_app("safe-risky", policy="random")) as user:
        await user.press("d")
        await user.see("cannot drive")


@pytest.mark.parametrize("name", BUNDLED)
async def test_every_world_draws_and_takes_a_manual_start(name):
    async with using(lab_app(name, manual=True, max_steps=50)) as user:
        await user.pilot.press("t", "down", "1", "e")
        await user.until(lambda: user.view.scene.finished == 1 and user.view.exact)
        assert user.view.scene.rows[0].why.startswith("yours")


async def test_the_exact_answer_waits_for_t_and_marks_the_wrong_action():
    async with using(lab_app("safe-risky")) as user:
        await user.press("e")
        await user.see("best action in 1 of 2 states")
        assert "8" not in user.text
        await user.press("t")
        await user.see("exact: optimal")
        assert all(text in user.text for text in (" +8 ", "(8.00)", "✗ safe", "✓ risky"))
        await user.press("c")
        await user.see("policy 4.6")


async def test_full_speed_go_to_and_run_until():
    async with using(lab_app("gridworld")) as user:
        await user.press("f")
        await user.until(lambda: user.view.scene.finished > 100_000)
        await user.press("f", "g")
        await user.enter("x")
        assert "whole number" in user.text
        await user.press("backspace")
        await user.enter("2")
        await user.until(lambda: user.view.scene.finished == 2)
        await user.press("u", "3")
        await user.see("every pair has been tried.")
        assert user.view.tables.n_array.min() == 1


async def test_the_inspector_leads_to_the_episode_behind_a_return():
    async with using(lab_app("restaurant")) as user:
        await user.press("e", "e", "e", "i")
        await user.see("All 2 returns")
        await user.see("exact 6.1")
        assert "mean 4.75" in user.text
        await user.press("down", "enter")
        await user.see("G = 2 + 0.9 × 4 = 5.6")
        assert user.view.scene.number == 1


async def test_settings_are_checked_as_typed_and_apply_or_restart():
    async with using(lab_app("safe-risky")) as user:
        await user.press("e", "s", "2")
        assert "gamma must be a number from 0 to 1" in user.text
        await user.press("enter", "backspace", "0", "enter", "e", "e", "e")
        assert (user.view.tables.q["s0"]["safe"], user.view.frame.changes) == ((4.6 + 1) / 2, (1,))
        await user.press("s", "right", "space", "ctrl+r")
        assert (user.view.scene.finished, user.view.frame.method.starts) == (0, "scenario")
        await user.press("b")
        await user.until(lambda: user.view.scene.finished == 4)


async def test_an_edited_file_reloads_and_a_broken_one_leaves_the_lab_running(write):
    async with using(lab_app(write("states.A.x = { reward = 1 }"), epsilon=0.5)) as user:
        write("states.A.x = { rewrd = 22 }")
        await user.see("'reward'?")
        await user.press("e")
        assert user.view.tables.q["A"]["x"] == 1
        write("states.B.y = { reward = 333 }")
        await user.see("The file changed")
        await user.press("e")
        assert (user.view.tables.q["B"]["y"], user.view.frame.method.epsilon) == (333, 0.5)
        assert "Did you mean" not in user.text


async def test_saving_exporting_and_opening(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "safe-risky.csv").write_text("mine")
    async with using(lab_app("safe-risky")) as user:
        await user.press("n", "ctrl+s", "enter")
        await user.see("Wrote safe-risky.mctui")
        for number in "234":
            await user.press("ctrl+e", number, "enter")
        await user.press("ctrl+e", "1", "enter", "enter")
        assert (tmp_path / "safe-risky.csv").read_text() == "mine"
        await user.press("e", "o")
        await user.enter("nope.toml")
        await user.see("nope.toml: cannot read it")
        await user.press("escape", "o")
        await user.enter("safe-risky.mctui")
        await user.see("1 episode learned so far")
    assert json.loads((tmp_path / "safe-risky.json").read_text())["q"]["s0"] == {"safe": 4.6, "risky": None}
    assert "| s0 | safe | 4.6 | 1 | ★ |" in (tmp_path / "safe-risky.md").read_text("utf-8")
    assert "proceed" in (tmp_path / "safe-risky.svg").read_text("utf-8")


async def test_each_run_is_kept_for_continue():
    for name, keys in (("maze", "eee"), ("safe-risky", "n")):
        async with using(lab_app(name)) as user:
            await user.press(*keys)
    assert [(run.scenario, run.episodes) for run in kept_runs()] == [("safe-risky", 1), ("maze", 3)]
    async with using(home_app()) as user:
        await user.press("c", "2")
        await user.see("episode 4")
    assert sorted(run.scenario for run in kept_runs()) == ["maze", "safe-risky"]
    assert mctui.Agent(mctui.load(kept_runs()[0].path)).episodes > 3


async def test_a_data_folder_that_cannot_be_written_does_not_stop_the_lab(write, monkeypatch):
    monkeypatch.setenv("MCTUI_HOME", str(write("", "a-file") / "data"))
    async with using(app := lab_app("maze")) as user:
        await user.press("plus", "e")
    assert "could not be kept" in app.exit_messages[0]


async def test_theme_and_speed_are_remembered():
    async with using(lab_app("maze")) as user:
        await user.press("plus", "plus")
        user.app.theme = "nord"
        await user.settle()
    async with using(lab_app("maze")) as user:
        assert (user.app.theme, "8 steps/s" in user.text) == ("nord", True)


async def test_help_and_the_palette_come_from_the_bindings():
    async with using(lab_app("safe-risky"), (120, 40)) as user:
        await user.press("question_mark")
        assert all(text in user.text for text in ("Play or pause", "Back an episode", "Save the run", "Quit"))
        await user.press("escape", "ctrl+p", *"one step")
        await user.see("Key: n")
        await user.press("enter")
        await user.see("episode 1 · acting")


async def test_names_are_never_markup(write):
    path = write('title = "[/]"\n[states."[red]日本"]\n"[@click=app.quit]" = { reward = 2 }')
    async with using(lab_app(path), size=(140, 45)) as user:
        await user.press("e", "t")
        assert all(text in user.text for text in ("[/]", "[red]日本", "[@click=app.quit]"))
        await user.press("u")
        assert "flips in [red]日本" in user.text
        await user.press("escape", "i")
        await user.see("([red]日本, [@click=app.quit])")


async def test_a_slow_command_says_so_until_it_is_done():
    async with using(lab_app("safe-risky")) as user:
        done = threading.Event()
        user.app.screen.send(lambda _: done.wait(60))
        await user.see("Working…")
        done.set()
        await user.see("paused")


async def test_a_run_left_at_its_very_start_is_kept_with_its_manual_episodes():
    async with using(lab_app("safe-risky", manual=True)) as user:
        await user.press("2", "e", "B")
        await user.until(lambda: user.view.scene.number == 0)
    assert mctui.Agent(mctui.load(kept_runs()[0].path)).play().steps == [("s0", "risky", 8)]


async def test_a_continued_run_still_watches_its_file(write):
    async with using(lab_app(write("states.A.x = { reward = 1 }"))) as user:
        await user.press("e")
    write("states.A.x = { reward = 22 }")
    async with using(home_app()) as user:
        await user.press("c", "1")
        await user.see("has changed since")
        write("states.B.y = { reward = 333 }")
        await user.until(lambda: user.view.model.states == ["B"])


async def test_an_edit_waits_for_an_open_dialog(write):
    path = write("states.A = { x = { to = 'B' } }\nstates.B.y = { reward = 2 }")
    async with using(lab_app(path)) as user:
        await user.press("e", "right_square_bracket", "u")
        write("gamma = 0.5\nstates.C.z = { reward = 3 }")
        await user.pilot.pause(1)
        assert user.view.model.states == ["A", "B"]
        await user.press("2")
        await user.until(lambda: user.view.model.states == ["C"])


async def test_saving_asks_before_it_replaces_another_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with using(lab_app("maze")) as user:
        for _ in range(2):
            await user.press("e", "ctrl+s", "enter")
        await user.press("R", "ctrl+s", "enter")
        await user.see("maze.mctui exists")
    assert mctui.Agent(mctui.load("maze.mctui")).episodes == 2


async def test_an_inspector_that_a_restart_overtook_leads_nowhere():
    async with using(lab_app("maze")) as user:
        await user.press("e")
        lab_screen = user.app.screen
        lab_screen.action_inspect()
        lab_screen.action_restart(reseed=True)
        await user.see("All 1 return")
        await user.press("enter")
        assert user.view.scene.number == 0


async def test_a_screen_may_be_closed_as_it_opens():
    async with using(lab_app("maze")) as user:
        lab = await asyncio.wrap_future(user.app.screen.runner.send(lambda lab: lab))
        subject = InspectedRun(lab.timeline.history(), 0, lab.learner.estimates)
        world = lab.learner.scenario, lab.learner.method, 1
        for turns in range(0, 12, 2):
            screens = [InspectorScreen(subject, 0, print), SettingsDialog(*world), RaceScreen(*world)]
            screens += [
                PasteScreen(),
                LevelScreen.of(open_course_file("level", "1")),
                LabScreen(Lab(mctui.Agent(world[0]).learner)),
            ]
            for screen in screens:
                user.app.push_screen(screen)
                for _ in range(turns):
                    await asyncio.sleep(0)
                await user.app.pop_screen()
        await user.press("e")
        assert user.view.scene.number == 1
