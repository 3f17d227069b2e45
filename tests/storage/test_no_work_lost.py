"""Restarts, signals, kills and rivals for a name."""

import contextlib
import os
import signal
import struct
import subprocess
import sys
import threading
import time
import tracemalloc
import zipfile
from pathlib import Path

import pytest

import mctui
from mctui.engine.history.replay import Replay
from mctui.formats import disk, drafts
from mctui.interrupts import interruption
from mctui.lab import autosave as lab_autosave
from mctui.lab.autosave import Autosaver
from mctui.lab.lab import Lab
from mctui.storage import autosave
from mctui.storage.data_folder import RunKind, data_folder, kept_runs
from tests.support.piloting import lab_app, using
from tests.support.worlds import fingerprint

needs_signals = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals")
FORMAT_1 = Path(__file__).parents[1] / "data" / "format-1.mctui"


@contextlib.contextmanager
def kept_lab(source="safe-risky"):
    lab = Lab(mctui.Agent(mctui.load(source), None if isinstance(source, Path) else 1).learner)
    lab.autosaver = Autosaver(lab, None, pytest.fail)
    yield lab
    assert lab.autosaver.close() == []


def go_to(lab, episode):
    lab.go_to(episode)
    lab.wait()


def kept_episodes():
    return sorted(run.episodes for run in kept_runs())


def wait_for(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


# The lab


async def test_restarting_and_then_quitting_keeps_each_run():
    async with using(lab_app("maze")) as user:
        await user.press("e", "e", "e", "R", "e", "r")
    assert kept_episodes() == [1, 3]


async def test_editing_and_then_quitting_keeps_the_run_in_its_old_world(write):
    async with using(lab_app(write("states.A.x = { reward = 1 }"))) as user:
        await user.press("e")
        write("states.A.x = { reward = 22 }")
        await user.see("The file changed")
    [kept] = kept_runs()
    assert mctui.Agent(mctui.load(kept.path)).run(5).q["A"]["x"] == 1


def test_undoing_a_restart_keeps_both_runs_once():
    with kept_lab() as lab:
        go_to(lab, 5)
        lab.restart(2)
        lab.take(1)
        go_to(lab, 0)
        lab.back_episode()
        lab.wait()
        go_to(lab, 7)
    saved = [mctui.load(run.path).saved for run in kept_runs()]
    assert sorted((it.snapshot.seed, it.snapshot.episodes, len(it.ahead)) for it in saved) == [
        (1, 7, 0),
        (2, 0, 1),
    ]


def test_runs_with_work_in_them_outlast_those_only_looked_at(monkeypatch):
    monkeypatch.setattr(lab_autosave, "LONG_RUN_STEPS", 200)
    with kept_lab() as lab:
        lab.take(1)
    with kept_lab() as lab:
        go_to(lab, 300)
    for source in ["safe-risky", FORMAT_1] * 31:  # the save has manual episodes, but they are safe in it
        with kept_lab(source) as lab:
            lab.end_episode()
    runs = kept_runs()
    worked_on = {run.kind: run.episodes for run in runs if run.kind != RunKind.SHORT}
    assert (len(runs), worked_on) == (32, {RunKind.MANUAL: 1, RunKind.LONG: 300})


@pytest.mark.parametrize(("last", "kept"), [(10, [10, 300]), (400, [400])])
def test_going_back_does_not_write_over_a_long_run(monkeypatch, last, kept):
    monkeypatch.setattr(lab_autosave, "LONG_RUN_STEPS", 200)
    with kept_lab() as lab:
        for episode in (2, 300, 20, 15, last):
            go_to(lab, episode)
            lab.autosaver.keep()
    assert kept_episodes() == kept


def test_continuing_a_run_that_another_lab_still_adds_to_loses_neither():
    with kept_lab() as first:
        go_to(first, 3)
        first.autosaver.keep()
        wait_for(kept_runs)
        with kept_lab(kept_runs()[0].path) as second:
            go_to(first, 9)
            first.autosaver.keep()
            wait_for(lambda: kept_episodes() == [9])
            go_to(second, 4)
        assert kept_episodes() == [4, 9]


async def test_the_lab_saves_as_it_goes_and_no_key_waits_for_the_disk(monkeypatch):
    writing, may_finish = threading.Event(), threading.Event()
    monkeypatch.setattr(autosave, "SECONDS_BETWEEN_SAVES", 0.1)
    monkeypatch.setattr(os, "fsync", lambda _: (writing.set(), may_finish.wait(60)))
    async with using(lab_app("maze")) as user:
        await user.press("n")
        await user.until(writing.is_set)
        assert not user.view.frame.at_rest  # saving did not skip to the episode's end
        await user.press("e", "e")
        assert (user.view.scene.finished, kept_runs()) == (2, [])
        may_finish.set()
        await user.until(kept_runs)
    assert kept_episodes() == [2]


async def test_only_continue_knows_the_folder_of_the_scenario(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = write("states.A.x = { reward = 1 }")
    async with using(lab_app(path)) as user:
        await user.press("e")
    [kept] = kept_runs()
    assert kept.scenario == str(path)
    async with using(lab_app(kept.path)) as user:
        await user.press("ctrl+s", "enter")
        await user.see("Wrote")
    mctui.save(mctui.Agent(mctui.load(path)), "b.mctui")
    for name in ("a.mctui", "b.mctui"):
        with zipfile.ZipFile(name) as archive:
            assert tmp_path.name.encode() not in archive.read("run.json")
        assert mctui.load(name).name == "a.toml"
    assert list(data_folder().rglob(".*")) == []


# Without a screen


@contextlib.contextmanager
def endless_run(folder, *more, first=""):
    """Gives the process once it has saved for the first time."""
    program = f"""
import signal, sys
from mctui.cli.main import main
from mctui.storage import autosave
autosave.SECONDS_BETWEEN_SAVES = 0.05
{first}
sys.exit(main(sys.argv[1:]))
"""
    words = ["run", "safe-risky", "--seed", "1", "--episodes", "1e15", "--save", "a.mctui", *more]
    with subprocess.Popen(
        [sys.executable, "-c", program, *words], cwd=folder, stderr=subprocess.PIPE
    ) as child:
        try:
            wait_for((folder / "a.mctui").exists)
            yield child
        finally:
            child.kill()


def whole_episodes_in(path):
    saved = mctui.Agent(mctui.load(path))
    assert fingerprint(saved) == fingerprint(mctui.Agent(mctui.load("safe-risky"), 1).run(saved.episodes))
    return saved.episodes


@needs_signals
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_saves_the_run_and_its_log(tmp_path, name):
    with endless_run(tmp_path, "--log", "a.csv") as child:
        child.send_signal(number := getattr(signal, name))
        message = child.communicate(timeout=60)[1].decode()
    episodes = whole_episodes_in(tmp_path / "a.mctui")
    assert (child.returncode, message) == (128 + number, f"Stopped after {episodes:,} episodes.\n")
    assert (tmp_path / "a.csv").read_text().splitlines()[-1].startswith(f"{episodes},")


@needs_signals
def test_a_second_hang_up_does_no_harm_and_nohup_is_obeyed():
    with interruption(endings=True) as stop:
        signal.raise_signal(signal.SIGHUP)
        signal.raise_signal(signal.SIGHUP)
    assert (stop.is_set(), stop.ending) == (True, signal.SIGHUP)
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with interruption(endings=True) as stop:
        signal.raise_signal(signal.SIGHUP)
    assert (stop.is_set(), signal.signal(signal.SIGHUP, before)) == (False, signal.SIG_IGN)


def test_a_system_without_sighup_saves_on_sigterm(cli, monkeypatch):
    monkeypatch.delattr(signal, "SIGHUP", raising=False)
    during_a_run(monkeypatch, lambda: signal.raise_signal(signal.SIGTERM))
    assert cli("run", "safe-risky", "--seed", 1, "--episodes", "1e15", "--save", "a.mctui")[0] == 143
    assert whole_episodes_in("a.mctui") > 0


@needs_signals
@pytest.mark.parametrize("first", ["", "import mctui.formats.drafts as d; d._open_nameless = lambda _: None"])
def test_a_kill_leaves_a_recent_save_and_no_lasting_draft(tmp_path, first):
    with endless_run(tmp_path, "--log", "a.csv", first=first):
        wait_for(lambda: mctui.load(tmp_path / "a.mctui").saved.snapshot.episodes)
        disk.write_text(tmp_path / "b.txt", "")
        assert not first or list(tmp_path.glob(".a.csv.*"))  # a living run's draft is left alone
    for draft in tmp_path.glob(".*"):
        draft.write_bytes(b"at least one byte")
    disk.write_text(tmp_path / "b.txt", "")
    assert whole_episodes_in(tmp_path / "a.mctui") > 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.mctui", "b.txt"]


def test_a_draft_has_no_name_on_linux_and_a_private_file_stays_private(write, tmp_path):
    if not (probe := drafts._open_nameless(tmp_path)):
        pytest.skip("this system has no files without names")
    probe.close()
    (path := write("old")).chmod(0o600)
    with disk.replacing(path) as file:
        file.write(b"new")
        assert list(tmp_path.iterdir()) == [path]
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def during_a_run(monkeypatch, happen):
    advance = Replay.advance
    monkeypatch.setattr(
        Replay,
        "advance",
        lambda *given: (advance(*given), happen(), monkeypatch.setattr(Replay, "advance", advance)),
    )


@pytest.mark.parametrize("has_links", [True, False])
@pytest.mark.parametrize("source", ["safe-risky", "a.mctui"])
def test_two_runs_saving_to_one_name_keep_both(cli, monkeypatch, write, source, has_links):
    def refuse(*_):
        raise PermissionError

    if not has_links:
        monkeypatch.setattr(Path, "hardlink_to", refuse)
    if source == "a.mctui":
        mctui.save(mctui.Agent(mctui.load("safe-risky")), source)
    during_a_run(monkeypatch, lambda: write("the other run", "a.mctui"))
    status, out, message = cli("run", source, "--episodes", 7, "--save", "a.mctui")
    assert (status, "7 episodes" in out, "yours is a-2.mctui" in message) == (2, True, True)
    assert Path("a.mctui").read_text() == "the other run"
    assert mctui.load("a-2.mctui").saved.snapshot.episodes == 7


def test_force_replaces_even_a_file_that_came_meanwhile(cli, monkeypatch, write):
    during_a_run(monkeypatch, lambda: write("the other run", "a.mctui"))
    assert cli("run", "safe-risky", "--episodes", 7, "--save", "a.mctui", "--force")[0] == 0
    assert mctui.load("a.mctui").saved.snapshot.episodes == 7


# Damage


@pytest.mark.parametrize("compression", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_a_small_save_that_would_inflate_is_refused_in_little_memory(compression):
    path = data_folder() / "runs" / "20260101-000000-0123abcd.mctui"
    path.parent.mkdir(parents=True)
    with zipfile.ZipFile(path, "w", compression) as archive:
        archive.writestr("run.json", bytes(30 * 2**20))
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, 1000)  # the size that it states
    path.write_bytes(data)
    load = mctui.load
    tracemalloc.start()
    try:
        with pytest.raises(mctui.InputError, match="damaged"):
            load(path)
        assert kept_runs()[0].episodes is None
        assert tracemalloc.get_traced_memory()[1] < 2**21
    finally:
        tracemalloc.stop()


def test_a_damaged_numba_cache_is_built_again(tmp_path):
    (tmp_path / "small.py").write_text("def double(x):\n    return 2 * x\n")
    program = """
import small
from mctui.engine.runtime.compiled import compiled
double = compiled(small.double, (1,))
print(double(21), "compiled" if double.stats.cache_misses else "loaded")
"""

    def start():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=environment).split()

    assert start() == [b"42", b"compiled"]
    for pattern, damage in [
        ("*.nbi", lambda _: b""),
        ("*.nbc", lambda data: data[:100] + bytes(500) + data[600:]),
    ]:
        [path] = tmp_path.rglob(pattern)
        path.write_bytes(damage(path.read_bytes()))
        assert start() == [b"42", b"compiled"]
    assert start() == [b"42", b"loaded"]
