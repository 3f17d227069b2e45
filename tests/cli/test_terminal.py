"""The real program in a real terminal: signals, colours and folders that cannot be written."""

import os
import re
import signal
import subprocess
import sys

import pytest

import mctui
from mctui.storage.data_folder import kept_runs

pytest.importorskip("pty")
from benchmarks.terminal import Terminal

LEAVES_THE_FULL_SCREEN = b"\x1b[?1049l"


def after_two_episodes(name="gridworld", **environment):
    command = [sys.executable, "-m", "mctui", name, "--paused", "--seed", "1"]
    terminal = Terminal(command, (80, 24), environment)
    terminal.seconds_to("help")
    terminal.press("ee", "Episode 2")
    return terminal


@pytest.mark.parametrize("how", ["q", "SIGTERM", "a closed terminal"])
def test_leaving_in_any_way_keeps_the_run(how):
    with after_two_episodes() as terminal:
        if how == "a closed terminal":
            terminal.hang_up()
        else:
            terminal.press("q") if how == "q" else terminal.child.send_signal(signal.SIGTERM)
            terminal.watch(30)
            assert LEAVES_THE_FULL_SCREEN in terminal.output
        terminal.child.wait(30)
    [kept] = kept_runs()
    assert mctui.Agent(mctui.load(kept.path)).q == mctui.Agent(mctui.load("gridworld"), 1).run(2).q


def test_closing_the_terminal_of_a_run_saves_it(tmp_path):
    path = tmp_path / "a.mctui"
    command = [sys.executable, "-m", "mctui", "run", "maze", "--episodes", "1e14", "--save", str(path)]
    with Terminal(command, (80, 24), {}) as terminal:
        terminal.seconds_to("episodes")
        terminal.hang_up()
        assert terminal.child.wait(60) == 128 + signal.SIGHUP
    assert mctui.load(path).saved.snapshot.episodes > 0


def test_two_copies_keep_a_run_each():
    with after_two_episodes("maze") as one, after_two_episodes("cliff") as other:
        for terminal in (one, other):
            terminal.press("q")
        for terminal in (one, other):
            terminal.watch(30)
    assert sorted(run.scenario for run in kept_runs()) == ["cliff", "maze"]


def test_no_color_leaves_only_greys():
    with after_two_episodes(NO_COLOR="1") as terminal:
        colours = set(re.findall(rb"[34]8;2;(\d+);(\d+);(\d+)", terminal.output))
    assert all(red == green == blue for red, green, blue in colours)


def test_a_terminal_of_256_colours_gets_no_others():
    with after_two_episodes(COLORTERM="") as terminal:
        assert b"8;5;" in terminal.output
        assert b"8;2;" not in terminal.output


def test_a_long_run_needs_no_folder_to_write_in(tmp_path):
    (nowhere := tmp_path / "a file").touch()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(nowhere / "cache")}
    environment["NUMBA_CACHE_LOCATOR_CLASSES"] = "UserProvidedCacheLocator"
    command = [sys.executable, "-m", "mctui", "run", "safe-risky", "--episodes", "1e5"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert (done.stderr, "worth exactly 8;" in done.stdout) == ("", True)
