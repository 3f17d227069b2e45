"""The lab's screen on a live environment."""

import os
import sys
import threading

import pytest

import mctui
from mctui.storage import data_folder
from mctui.ui.app import MctuiApp
from tests.live.test_commands import COIN, with_step
from tests.support.environments import Drawn, Field, Ladder, gated
from tests.support.piloting import lab_app, using


async def test_the_picture_is_the_environments_own_and_the_arrows_drive():
    async with using(lab_app(Drawn, starts="scenario")) as user:
        await user.see("Aooo")
        await user.press("d", "enter", "right", "right")
        await user.see("ooAo")
        assert "\x1b" not in user.text


async def test_two_part_states_are_a_chart_and_others_a_tree():
    async with using(lab_app(Field, epsilon=0.2), (120, 35)) as user:
        await user.press("e")
        await user.see("first part ↓")
    async with using(lab_app(Ladder), (120, 35)) as user:
        await user.press(*"eeeeee")
        await user.see("■")


async def test_an_action_named_by_a_digit_has_that_key():
    async with using(lab_app(Ladder)) as user:
        await user.press("d")
        await user.see("0-9 act")
        await user.press("0")
        await user.until(lambda: user.view.scene.rows)
        assert user.view.model.pair_names(user.view.scene.rows[0].pair) == ("0", "0")


async def test_the_estimate_stands_in_for_the_exact_answer():
    class Toll:
        actions = ["pay"]

        def reset(self):
            return "gate"

        def step(self, action):
            return "gate", -7, True

    async with using(lab_app(Toll)) as user:
        await user.press("e", "t")
        await user.see("policy ≈ −7")
        await user.press("i")
        await user.see("−7")


async def test_a_fault_shows_its_line_and_mending_the_file_restarts(write):
    path = write(with_step("assert calls < 30, '[/] worn out'"), "coin.py")
    async with using(lab_app(path), (110, 30)) as user:
        await user.press("f")
        await user.see("[/] worn out")
        assert "line 13" in user.text
        assert user.view.scene.finished > 3
        path.write_text(COIN)
        await user.see("The file changed")
        assert "worn out" not in user.text


async def test_keys_and_quitting_work_while_a_step_is_stuck():
    gate = threading.Event()
    try:
        async with using(lab_app(gated(gate, after=300), epsilon=0.3, max_steps=50)) as user:
            await user.press("f")
            await user.see("Waiting for the environment")
            await user.press("f", "B")
            episodes = user.view.scene.finished
            await user.pilot.press("q")
    finally:
        gate.set()
    kept = [run.path for run in data_folder.kept_runs()]
    assert [mctui.Agent(mctui.load(path)).episodes for path in kept] == [episodes]


async def test_continuing_a_kept_run_runs_no_code(write, tmp_path):
    marker = tmp_path / "ran"
    path = write(f"open({str(marker)!r}, 'w').close()\n{COIN}", "coin.py")
    async with using(lab_app(path)) as user:
        await user.press(*"eee")
    marker.unlink()
    [kept] = (run.path for run in data_folder.kept_runs())
    async with using(MctuiApp(lambda app: app.open_lab(mctui.load(kept), goto=2)), (140, 40)) as user:
        await user.press("y", "escape", "r", "e", "e", "e", "e", "e")
        path.write_text(path.read_text() + "\n")
        await user.see("--env")
        await user.pilot.pause(0.6)
    assert not marker.exists()


@pytest.mark.parametrize(("keys", "text"), [(["V", "enter"], "policy worth ≈"), (["x", "enter"], "seeds")])
async def test_side_by_side_and_the_race_open(keys, text):
    async with using(lab_app(Ladder), (120, 35)) as user:
        await user.press(*keys)
        await user.see(text)


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("stuck", ["time.sleep(600)", "[0 for _ in iter(int, 1) if _]"])
def test_in_a_real_terminal_prints_stay_off_the_screen_and_a_stuck_step_lets_you_leave(write, stuck):
    from benchmarks.terminal import Terminal

    noise = "print('NOISE'); os.write(1, b'NOISE'); logging.warning('NOISE')"
    marker = write("", "marker")
    step = with_step(f"{noise}; calls > 50 and (os.remove({str(marker)!r}), {stuck})")
    path = write(f"import logging, os, time\nlogging.basicConfig()\n{step}", "coin.py")
    with Terminal([sys.executable, "-m", "mctui", str(path), "--paused"], (100, 24), {}) as terminal:
        terminal.seconds_to("help")
        terminal.press("f", "Waiting for the environment")
        while marker.exists():
            terminal.watch(0.1)
        terminal.watch(1)
        terminal.press("q")
        terminal.watch(30)
        assert terminal.child.wait(30) == 0
        assert b"NOISE" not in terminal.output
    [kept] = data_folder.kept_runs()
    assert 40 <= mctui.Agent(mctui.load(kept.path)).steps <= 50
