import csv
import io
import json
import os
import signal
import subprocess
import sys

import pytest

import mctui
from mctui.engine.agent import Agent
from mctui.engine.learner import Learner
from mctui.formats.exports import as_cell, from_cell, to_markdown

MCTUI = [sys.executable, "-m", "mctui"]


def test_run_as_json(cli):
    status, out, _ = cli("run", "safe-risky", "--episodes", 1, "--seed", 5, "--json")
    report = json.loads(out)
    assert status == 0
    assert report["q"] == {"s0": {"safe": 4.6, "risky": None}, "s1": {"proceed": 4}}
    assert (report["v"], report["policy"]["s0"]) == ({"s0": 4.6, "s1": 4}, ["safe"])
    assert [report[key] for key in ("seed", "episodes", "steps", "cut")] == [5, 1, 2, 0]
    assert (report["policy_value"], report["optimal_value"]) == pytest.approx((4.6, 8))
    assert (report["method"]["starts"], report["method"]["max_steps"]) == ("sweep", 1000)


def test_no_exact_leaves_the_exact_values_out(cli):
    assert "optimal_value" not in json.loads(cli("run", "safe-risky", "--json", "--no-exact")[1])


def test_run_prints_tables_and_arrows(cli, write):
    write('map = "S.G"\ngamma = 0.5\ntiles.G = { reward = 8, then = "end" }')
    _, out, _ = cli("run", "a.toml", "--seed", 1)
    assert "→  →  G" in out
    assert "4.00  8.00  G" in out
    assert "a best action in 2 of 2 states" in out


@pytest.mark.parametrize("episodes", ["1000", "1e3", "1_000", "1,000"])
def test_counts_as_people_type_them(cli, episodes):
    assert json.loads(cli("run", "safe-risky", "--episodes", episodes, "--json")[1])["episodes"] == 1000


def test_a_negative_option_in_any_notation(cli):
    assert (
        json.loads(cli("run", "safe-risky", "--initial-q", "-1e3", "--json")[1])["method"]["initial_q"]
        == -1000
    )


def test_csv_keeps_formulas_as_text(cli, write):
    write('states."=1+1"."-1" = { reward = -2 }')
    rows = list(csv.reader(io.StringIO(cli("run", "a.toml", "--episodes", 3, "--csv")[1])))
    assert rows == [
        ["state", "action", "q", "n", "policy", "exact_q", "v"],
        ["'=1+1", "-1", "-2.0", "3", "true", "-2.0", "-2.0"],
    ]


@pytest.mark.parametrize("name", ["=A1", "+x", "-1,0", "@sum", " =1", "'=1", "'tis", "-3", "plain"])
def test_a_guarded_name_reads_back(name):
    assert from_cell(as_cell(name)) == name
    assert as_cell(name).lstrip()[0] not in "=+@"


def test_markdown_keeps_names_as_text():
    assert to_markdown({"state": ["a|<b>*"]}).splitlines()[2] == r"| a\|\<b\>\* |"


def test_the_log_has_a_row_for_each_step(cli, write, tmp_path):
    write('[states."a,b"]\nx = { to = "a,b", reward = 1 }\ny = { reward = 0.5 }\n[policies.p]\n"a,b" = "x"')
    cli(
        "run",
        "a.toml",
        "--policy",
        "p",
        "--starts",
        "sweep",
        "--max-steps",
        2,
        "--episodes",
        2,
        "--log",
        "l.csv",
    )
    assert (tmp_path / "l.csv").read_text().splitlines() == [
        "episode,step,state,action,reward,next_state,terminated,truncated",
        '1,0,"a,b",x,1.0,"a,b",false,false',
        '1,1,"a,b",x,1.0,"a,b",false,true',
        '2,0,"a,b",y,0.5,,true,false',
    ]


def test_logging_does_not_change_a_run(cli):
    run = ("run", "restaurant", "--episodes", 30_000, "--seed", 2, "--json")
    assert json.loads(cli(*run)[1])["q"] == json.loads(cli(*run, "--log", "l.csv")[1])["q"]


def test_list(cli):
    listed = json.loads(cli("list", "--json")[1])
    assert listed[0] == {"name": "safe-risky", "title": "Safe or risky", "kind": "table", "states": 2}
    assert all(entry["name"] in cli("list")[1] for entry in listed[:2])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run resturant", "Did you mean 'restaurant'"),
        ("run missing.toml", "missing.toml: cannot read it"),
        ("run safe-risky --gamma 1.5", "gamma must be"),
        ("run safe-risky --episodes 1.5", "whole number"),
        ("run safe-risky --epsilom 1", "Did you mean --epsilon"),
        ("run safe-risky --json --csv", "not allowed"),
        ("run safe-risky --save a.txt", ".mctui"),
        ("run safe-risky --log no/such/folder.csv", "cannot write"),
        ("run safe-risky --save a.mctui --log a.mctui", "its own file"),
        ("rn", "Did you mean 'run'"),
        ("gridworld", "mctui run gridworld"),
        ("--paused", "need a scenario"),
        ("", "mctui run"),
    ],
)
def test_bad_input_exits_with_2(cli, arguments, words):
    status, out, message = cli(*arguments.split())
    assert (status, out) == (2, "")
    assert words in message


@pytest.mark.parametrize(("flag", "name"), [("--save", "a.mctui"), ("--log", "a.csv")])
def test_no_file_is_replaced_without_force(cli, write, flag, name):
    path = write("mine", name)
    assert (cli("run", "safe-risky", flag, name)[0], path.read_bytes()) == (2, b"mine")
    assert cli("run", "safe-risky", flag, name, "--force")[0] == 0
    assert path.read_bytes() != b"mine"


def test_ctrl_c_prints_and_saves_what_was_learned(cli, monkeypatch):
    advance = Learner.advance

    def interrupted(agent, last, steps, until_change):
        signal.raise_signal(signal.SIGINT)
        advance(agent, 7, steps)

    monkeypatch.setattr(Learner, "advance", interrupted)
    status, out, _ = cli("run", "safe-risky", "--episodes", "1e12", "--json", "--save", "a.mctui")
    assert (status, json.loads(out)["episodes"]) == (130, 7)
    assert Agent(mctui.load("a.mctui")).episodes == 7


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*MCTUI, "run", "safe-risky"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("--help", {"numpy", "textual", "numba"}),
        ("run --help", {"numpy", "textual", "numba"}),
        ("list", {"textual", "numba", "scipy"}),
        ("run safe-risky", {"textual", "numba", "scipy"}),
    ],
)
def test_quick_commands_import_little(arguments, unwanted):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *MCTUI[1:], *arguments.split()], capture_output=True
    )
    imported = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.decode().splitlines()}
    assert (done.returncode, imported & unwanted) == (0, set())
    assert "mctui" in imported


def test_a_large_worlds_table_begins_at_the_start(cli, write):
    cells = ["." * 20] * 19 + ["." * 18 + "SG"]
    path = write(f'gamma = 0.5\nmap = {cells}\ntiles.G = {{ reward = 8, then = "end" }}')
    rows = cli("solve", path)[1].splitlines()
    assert rows[3].split() == ["19,18", "up", "2.0000", "8.0000"]  # up, down, right: 8 / 4; V is 8
    assert f"… and {399 * 4 - 40:,} more pairs, which --json lists." in rows


def test_the_textbooks_word_leads_to_the_option(cli):
    assert "Did you mean --step-size?" in cli("run", "maze", "--alpha", "0.1")[2]
    assert "Did you mean --gamma?" in cli("solve", "maze", "--discount=0.9")[2]


def test_a_soft_verdict_says_what_it_goes_by(cli):
    assert "by the best ε-soft values" in cli("run", "safe-risky", "--epsilon", 0.2)[1]
