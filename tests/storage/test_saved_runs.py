import dataclasses
import errno
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mctui
from mctui.lab.lab import Lab
from mctui.storage.saved_runs import write_saved
from tests.support.worlds import fingerprint, methods, scenarios

FORMAT_1 = Path(__file__).parents[1] / "data" / "format-1.mctui"


@given(scenarios, methods(), methods(), st.integers(0, 200))
def test_save_and_resume_equals_never_stopping(tmp_path, scenario, method, later_method, episodes):
    agent = mctui.Agent(scenario, 1, **method).run(episodes)
    agent.play("s0")
    mctui.save(agent, tmp_path / "a.mctui", force=True)
    resumed = mctui.Agent(mctui.load(tmp_path / "a.mctui"))
    for one in (agent, resumed):
        one.run(200).change(**later_method)
    assert fingerprint(resumed.run(200)) == fingerprint(agent.run(200))


def test_a_run_goes_on_in_its_own_file_with_its_scenario_gone(cli, write):
    path = write("states.A = { x = { reward = 1, noise = 1 }, y = { noise = 2 } }")
    whole = json.loads(cli("run", path, "--seed", 1, "--episodes", 50, "--json")[1])
    cli("run", path, "--seed", 1, "--episodes", 20, "--save", "a.mctui")
    path.unlink()
    cli("run", "a.mctui", "--episodes", 20, "--save", "a.mctui")
    parts = json.loads(cli("run", "a.mctui", "--episodes", 10, "--json")[1])
    assert parts | {"seconds": 0} == whole | {"seconds": 0, "scenario": "a.toml"}


def test_a_save_of_format_1_opens_whole():
    """It holds the two episodes of safe or risky, a manual start at s1, and then a change to epsilon 0.5."""
    agent = mctui.Agent(mctui.load(FORMAT_1))
    assert dict(agent.q) == {"s0": {"safe": 4.6, "risky": 8}, "s1": {"proceed": 4}}
    assert (agent.n["s1"], agent.episodes, agent.seed, agent.method.epsilon) == ({"proceed": 2}, 3, 11, 0.5)
    assert agent.play().steps == [("s1", "proceed", 4)]  # the sweep's third pair


@pytest.mark.parametrize("path", sorted(FORMAT_1.parent.glob("format-*.mctui")), ids=lambda path: path.stem)
def test_saves_of_every_format_replay_to_the_tables_they_hold(path):
    lab = Lab(mctui.Agent(mctui.load(path)).learner)
    saved, last = fingerprint(lab.learner), lab.learner.episodes
    lab.timeline.checkpoints.drop_after(-1)
    for episode in (0, last):
        lab.go_to(episode)
        lab.wait()
    replayed = fingerprint(lab.learner)
    for _, _, _, arrays in (saved, replayed):
        del arrays["start_chances"]  # their last bits differ between processors
        arrays.pop("term_sizes", None)  # which format 1 did not keep
    assert replayed == saved


def rewritten(path, change):
    with zipfile.ZipFile(FORMAT_1) as old, zipfile.ZipFile(path, "w") as new:
        head = json.loads(old.read("run.json"))
        change(head)
        for name in old.namelist():
            new.writestr(name, json.dumps(head) if name == "run.json" else old.read(name))
    return path


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda head: head.update(format=4, counters="new"), "Upgrade"),
        (lambda head: head["counters"].update(sweep=99), "damaged"),
        (lambda head: head["counters"].update(late=10**20), "damaged"),
        (lambda head: head["counters"].update(opening_left=1), "damaged"),
        (lambda head: head["events"][0].update(pairs=[99]), "damaged"),
        (lambda head: head["events"][0].update(pairs=[2, 2]), "damaged"),
        (lambda head: head["events"].reverse(), "damaged"),
        (lambda head: head["scenario"]["states"].update(s2={"x": {}}), "damaged"),
        (lambda head: head.pop("method"), "damaged"),
    ],
)
def test_a_bad_save_is_refused_and_left_untouched(cli, tmp_path, change, words):
    path = rewritten(tmp_path / "a.mctui", change)
    before = path.read_bytes()
    status, _, message = cli("run", path, "--save", path)
    assert (status, words in message, path.read_bytes()) == (2, True, before)


@given(st.data())
def test_a_changed_or_missing_byte_is_refused_or_harmless(tmp_path, data):
    whole = FORMAT_1.read_bytes()
    place = data.draw(st.integers(0, len(whole) - 1))
    flipped = whole[:place] + bytes([whole[place] ^ data.draw(st.integers(1, 255))]) + whole[place + 1 :]
    (path := tmp_path / "a.mctui").write_bytes(data.draw(st.sampled_from([flipped, whole[:place]])))
    try:
        agent = mctui.Agent(mctui.load(path))
    except mctui.InputError:
        return
    assert fingerprint(agent) == fingerprint(mctui.Agent(mctui.load(FORMAT_1)))


def test_a_full_disk_loses_neither_the_old_save_nor_the_result(cli, write, tmp_path, monkeypatch):
    def no_room(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = write(FORMAT_1.read_bytes(), "a.mctui")
    monkeypatch.setattr(os, "fsync", no_room)
    status, out, message = cli("run", path, "--episodes", 1, "--save", path, "--json")
    assert (status, json.loads(out)["episodes"], "no space" in message) == (2, 4, True)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], FORMAT_1.read_bytes())


def test_being_killed_while_saving_leaves_the_old_save(write):
    path = write(FORMAT_1.read_bytes(), "a.mctui")
    program = """
import os, sys, zipfile
from mctui.cli.main import main
zipfile.ZipFile.close = lambda archive: archive.mode == "w" and (archive.fp.flush(), os._exit(9))
main(["run", sys.argv[1], "--save", sys.argv[1]])
"""
    assert subprocess.run([sys.executable, "-c", program, path]).returncode == 9
    assert path.read_bytes() == FORMAT_1.read_bytes()


def test_going_on_without_a_screen_keeps_the_curve(cli, tmp_path):
    agent, path, curve = mctui.Agent(mctui.load("maze"), 1).run(10), tmp_path / "a.mctui", ((5, 0.5, 2.0),)
    write_saved(path, agent.scenario, dataclasses.replace(agent.learner.saved_run(), curve=curve))
    assert cli("run", path, "--episodes", 5, "--save", path)[0] == 0
    assert mctui.load(path).saved.curve == curve


def test_a_run_saved_after_going_back_repeats_its_later_choices(cli, tmp_path):
    lab, path = Lab(mctui.Agent(mctui.load("four-by-three"), 1).learner), tmp_path / "a.mctui"
    for pair in (5, 9, 2):
        lab.end_episode()
        lab.take(pair)
        lab.end_episode()
    lab.change(lab.learner.method.replace({"epsilon": 0.3}), 1)
    lab.go_to(20)
    lab.wait()
    whole = fingerprint(lab.learner)
    lab.go_to(2)
    lab.wait()
    write_saved(path, lab.learner.scenario, lab.saved_run())

    assert fingerprint(mctui.Agent(mctui.load(path)).run(18)) == whole
    reopened = Lab(mctui.Agent(mctui.load(path)).learner)
    reopened.go_to(20)
    reopened.wait()
    assert fingerprint(reopened.learner) == whole
    other = mctui.Agent(mctui.load(path))
    other.play("2,0")
    assert other.run(18).method.epsilon == 0
    for episodes in (2, 16):
        cli("run", path, "--episodes", episodes, "--save", path)
    assert fingerprint(mctui.Agent(mctui.load(path))) == whole
