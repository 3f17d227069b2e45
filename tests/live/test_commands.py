"""Live environments on the command line."""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from mctui.engine.live import learner

COIN = """
import random

class Coin:
    actions = ["keep", "toss"]

    def reset(self):
        self.heads = 0
        return 0

    def step(self, action):
        if action == "keep":
            return self.heads, self.heads, True
        self.heads += 1
        return self.heads, 0, self.heads == 5 or random.random() < 0.3
"""


def with_step(line):
    """The coin, with one more line at the top of its step. It may use `calls`."""
    head = "    def step(self, action):\n"
    return COIN.replace(
        head, f"{head}        calls = self.calls = getattr(self, 'calls', 0) + 1\n        {line}\n"
    )


@pytest.fixture
def short_budget(monkeypatch):
    monkeypatch.setattr(learner, "BUDGET", learner.BUDGET._replace(steps=3000))


def test_a_default_run_says_what_it_chose_and_how_to_repeat_it(cli, write, short_budget):
    write(COIN, "coin.py")
    text = cli("run", "coin.py")[1]
    assert all(it in text for it in ("ε 1 · decay 300", "limit of 3,000 steps", "95% interval", "estimated"))
    first = json.loads(cli("run", "coin.py", "--json")[1])
    again = json.loads(cli(*shlex.split(first["repeat"])[1:], "--json")[1])
    assert (again["q"], again["method"]) == (first["q"], first["method"])
    assert "policy_value" not in first
    assert first["policy_value_estimate"]["low"] < first["policy_value_estimate"]["mean"]


def test_no_repeat_is_promised_where_the_seed_does_not_reach(cli, write, short_budget):
    write(COIN.replace("random.random()", "random.SystemRandom().random()"), "coin.py")
    assert "The seed will not repeat this run" in cli("run", "coin.py")[1]


def test_prints_stay_out_of_the_result(write):
    path = write("import os\nprint('top')\n" + with_step("print('step'); os.write(1, b'raw')"), "coin.py")
    command = [sys.executable, "-m", "mctui", "run", path, "--episodes", "5", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["episodes"] == 5
    assert all(word in done.stderr for word in ("top", "step", "raw"))


def test_a_fault_is_shown_at_its_line_and_loses_nothing(cli, write):
    write(with_step("assert calls < 100, 'worn out'"), "coin.py")
    status, text, message = cli("run", "coin.py", "--json", "--save", "a.mctui", "--log", "a.csv")
    assert status == 2
    assert "coin.py, line 13: AssertionError: worn out\n    assert calls < 100" in message
    report = json.loads(text)
    assert 95 <= report["steps"] == len(Path("a.csv").read_text().splitlines()) - 1
    assert json.loads(cli("run", "a.mctui", "--episodes", 0, "--json")[1])["q"] == report["q"]


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("stuck", ["time.sleep(600)", "[0 for _ in iter(int, 1) if _]"])
def test_ctrl_c_breaks_into_a_stuck_step(write, stuck):
    path = write("import time\n" + with_step(f"calls > 50 and (print('stuck'), {stuck})"), "coin.py")
    command = [sys.executable, "-m", "mctui", "run", path, "--episodes", "500", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr.readline() == "stuck\n"
            process.send_signal(signal.SIGINT)
            text = process.communicate(timeout=60)[0]
        finally:
            process.kill()
    assert process.returncode == 130
    assert 45 <= json.loads(text)["steps"] <= 50


def test_a_saved_run_runs_no_code_until_it_is_named(cli, write):
    write("open('ran', 'w').close()\n" + COIN, "coin.py")
    whole = json.loads(cli("run", "coin.py", "--seed", 1, "--episodes", 80, "--json")[1])
    cli("run", "coin.py", "--seed", 1, "--episodes", 50, "--save", "a.mctui")
    Path("ran").unlink()
    status, _, message = cli("run", "a.mctui", "--episodes", 30)
    assert (status, "--env coin.py" in message, Path("ran").exists()) == (2, True, False)
    assert (
        json.loads(cli("run", "a.mctui", "--env", "coin.py", "--episodes", 30, "--json")[1])["q"]
        == whole["q"]
    )
    write(COIN.replace('"keep", ', ""), "other.py")
    assert "had other actions" in cli("run", "a.mctui", "--env", "other.py", "--episodes", 30)[2]


def test_a_saved_gymnasium_run_keeps_its_bins(cli):
    arguments = "gym:CartPole-v1", "--bins", "1,1,4,4", "--seed", 1, "--no-exact"
    whole = json.loads(cli("run", *arguments, "--episodes", 40, "--json")[1])
    cli("run", *arguments, "--episodes", 25, "--save", "a.mctui")
    assert json.loads(cli("run", "a.mctui", "--episodes", 15, "--json", "--no-exact")[1])["q"] == whole["q"]


def test_a_log_gives_the_runs_q_back(cli, write):
    write(COIN, "coin.py")
    report = json.loads(
        cli("run", "coin.py", "--epsilon", 1, "--episodes", 300, "--seed", 1, "--log", "a.csv", "--json")[1]
    )
    estimated = json.loads(cli("estimate", "a.csv", "--gamma", 1, "--json")[1])["q"]
    assert estimated == {
        state: pytest.approx({action: q for action, q in row.items() if q is not None})
        for state, row in report["q"].items()
    }


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("x = (", "a.py", "a.py, line 1: SyntaxError"),
        ("import no_such_module", "a.py", "a.py, line 1: ModuleNotFoundError"),
        ("x = 1", "a.py", "no class with the methods `reset` and `step`"),
        (COIN + "class Two(Coin): pass", "a.py", "Name one, as in a.py:Two"),
        (COIN, "a.py:Coim", "Did you mean 'Coin'"),
        (COIN + "    def __init__(self, size): pass", "a.py", "Coin needs a value for size"),
        (COIN, "b.py", "b.py"),
    ],
)
def test_files_that_give_no_environment(cli, write, text, name, message):
    write(text, "a.py")
    status, printed, said = cli("run", name)
    assert (status, printed) == (2, "")
    assert message in said


@pytest.mark.parametrize("name", ["a.py", "a.py:make", "a.py:env"])
def test_a_file_may_import_its_neighbours_and_keep_a_main_part(cli, write, name):
    write(COIN, "coins_of_mine.py")
    text = (
        "from coins_of_mine import Coin\nenv = Coin()\nmake = lambda: Coin()\nassert __name__ != '__main__'"
    )
    write(text, "a.py")
    assert cli("run", name, "--episodes", 5, "--no-exact")[0] == 0


def test_what_needs_a_table_says_so(cli, write):
    write(COIN, "coin.py")
    for command in ("solve", "quiz"):
        assert "needs a table" in cli(command, "coin.py")[2]
    assert "this is a table" in cli("run", "cliff", "--bins", 3)[2]
    assert "unknown kind" in cli("run", write('kind = "live"\nsource = "coin.py"'))[2]


PRIZE = """
class Prize:
    actions = ["take"]

    def __init__(self, size{default}):
        self.size = size

    def reset(self):
        return 0

    def step(self, action):
        return 0, self.size, True
"""


@pytest.mark.parametrize(
    ("package", "text"),
    [
        ("relative", "from .sizes import SIZE\n" + PRIZE.format(default="=SIZE")),
        ("absolute", "from absolute.sizes import SIZE\n" + PRIZE.format(default="=SIZE")),
        ("instance", PRIZE.format(default="") + "env = Prize(3)"),
        ("function", PRIZE.format(default="") + "def make_env():\n    return Prize(3)"),
        (
            "abstract",
            "import abc\nclass Base(abc.ABC):\n    reset = step = abc.abstractmethod(lambda: 0)\n"
            + PRIZE.format(default="=3"),
        ),
    ],
)
def test_a_file_in_a_package_and_one_whose_class_needs_arguments(cli, write, package, text):
    Path(package).mkdir()
    write("", f"{package}/__init__.py")
    write("SIZE = 3", f"{package}/sizes.py")
    write(text, f"{package}/env.py")
    assert json.loads(cli("run", f"{package}/env.py", "--episodes", 2, "--json")[1])["q"] == {
        "0": {"take": 3}
    }


def test_no_scenario_file_is_written_from_an_environment(cli, write):
    status, _, message = cli("new", "a.toml", "--from", write(COIN, "coin.py"))
    assert (status, "--log" in message, Path("a.toml").exists()) == (2, True, False)
