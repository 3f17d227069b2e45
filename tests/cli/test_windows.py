"""What differs on Windows. Elsewhere its shells and its console are simulated."""

import ctypes
import io
import json
import signal
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mctui
from mctui import interrupts, shells
from mctui.storage.data_folder import kept_runs

WINDOWS = SimpleNamespace(platform="win32")
CTRL_C, CLOSE = 0, 2


def windows_command(*words):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shells, "sys", WINDOWS)
        return shells.command_line(*words)


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\Users\Zoë\maze.toml", r"C:\Users\Zoë\maze.toml"),
        (r"C:\My Files\maze (2).toml", r'"C:\My Files\maze (2).toml"'),
        ("Ann's.toml", '"Ann\'s.toml"'),
        ("a&b.toml", '"a&b.toml"'),
        ("3,3,6,6", '"3,3,6,6"'),
        ("Ann's $5.toml", "'Ann''s $5.toml'"),
        ("My Files\\", '"My Files\\\\"'),
        ("", '""'),
    ],
)
def test_commands_are_quoted_for_windows_shells(word, quoted):
    assert windows_command("mctui", word) == f"mctui {quoted}"


@given(st.text("ab \\.:(", min_size=1).filter(lambda word: " " in word))
def test_double_quotes_follow_the_rules_by_which_windows_programs_split_a_command(word):
    assert windows_command(word) == subprocess.list2cmdline([word])


def as_powershell_saves(output, code_page):
    return output.replace("\n", "\r\n").encode().decode(code_page).encode("utf-16")


@pytest.mark.parametrize("code_page", ["cp437", "cp850", "cp866"])
@pytest.mark.parametrize("scenario", ["gridworld", "cliff", "blackjack"])
def test_a_worksheet_saved_by_powershell_reads_back(cli, write, scenario, code_page):
    _, sheet, _ = cli("quiz", scenario, "--seed", 1, "--gamma", 0.7)
    clean = cli("estimate", write(sheet, "clean.txt"), "--json")
    assert cli("estimate", write(as_powershell_saves(sheet, code_page), "saved.txt"), "--json") == clean
    assert json.loads(clean[1])["gamma"] == 0.7


def test_json_saved_by_powershell_keeps_its_names(cli, write):
    _, output, _ = cli("estimate", write("(été, 𝛼, 3)", "a.txt"), "--json")
    assert json.loads(as_powershell_saves(output, "cp437"))["q"] == {"été": {"𝛼": 3}}


def test_only_signs_are_spelled_out():
    stream = io.TextIOWrapper(written := io.BytesIO())
    shells.spell_signs_in_ascii(stream)
    print("Q(été) = −1 + γ × 2 → …", end="", file=stream, flush=True)
    assert written.getvalue().decode() == "Q(été) = -1 + gamma * 2 -> ..."


def test_a_closing_console_waits_until_the_work_is_kept(monkeypatch):
    handlers, order = [], []
    kernel32 = SimpleNamespace(
        SetConsoleCtrlHandler=lambda handler, adds: (handlers.append if adds else handlers.remove)(handler)
    )
    monkeypatch.setattr(interrupts, "sys", WINDOWS)
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel32), raising=False)
    monkeypatch.setattr(ctypes, "WINFUNCTYPE", ctypes.CFUNCTYPE, raising=False)
    with interrupts.interruption(endings=True) as stop:
        [handler] = handlers
        assert not handler(CTRL_C)  # that one is left to Python
        closing = threading.Thread(target=lambda: handler(CLOSE) and order.append("ended"))
        closing.start()
        while not stop.is_set():
            closing.join(0.01)
        closing.join(0.1)
        order.append("kept")
    closing.join()
    assert (order, stop.ending, handlers) == (["kept", "ended"], signal.SIGTERM, [])


# CtrlRoutine is the function that Windows runs on a new thread when a terminal closes.
CLOSED_WHEN_READY = """
import ctypes, os, threading, time
def close():
    while not ready():
        time.sleep(0.05)
    ctypes.windll.kernelbase.CtrlRoutine(2)
    os._exit(9)
threading.Thread(target=close, daemon=True).start()
"""
only_on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows' console")


@only_on_windows
def test_closing_the_console_of_a_run_saves_it(tmp_path):
    script = f"""
import signal
from mctui.cli.main import main
ready = lambda: callable(signal.getsignal(signal.SIGTERM)) and not time.sleep(1)
{CLOSED_WHEN_READY}
main(["run", "maze", "--episodes", "1e14", "--save", "a.mctui"])
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, timeout=200, check=False)
    assert mctui.load(tmp_path / "a.mctui").saved.snapshot.episodes > 0


@only_on_windows
def test_closing_the_console_of_the_lab_keeps_the_run():
    script = f"""
import functools, mctui
from mctui.ui.app import MctuiApp, launch
MctuiApp.run = functools.partialmethod(MctuiApp.run, headless=True)
opened = []
ready = lambda: opened and not time.sleep(1)
{CLOSED_WHEN_READY}
agent = mctui.Agent(mctui.load("gridworld"), 1).run(2)
launch(lambda app: opened.append(app.open_agent(agent, paused=True)))
"""
    subprocess.run([sys.executable, "-c", script], timeout=200, check=False)
    [kept] = kept_runs()
    assert mctui.load(kept.path).saved.snapshot.episodes == 2
