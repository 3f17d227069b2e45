"""`mctui solve --sweeps`."""

import json

import pytest

import mctui

LINE = """
gamma = 0.5
states.a = { go = { to = "b" }, stop = { reward = 1 } }
states.b = { go = { to = "c" } }
states.c = { go = { reward = 8 } }
"""


def swept(cli, *arguments):
    return json.loads(cli("solve", *arguments, "--json")[1])


def test_each_sweep_carries_a_reward_back_one_step(cli, write):
    path = write(LINE)
    values = [list(swept(cli, path, "--sweeps", count)["v"].values()) for count in (1, 2, 3)]
    assert values == [[1, 0, 8], [1, 4, 8], [2, 4, 8]]
    assert swept(cli, path, "--sweeps=2")["q"]["a"] == {"go": 0, "stop": 1}
    assert [swept(cli, path, "--sweeps", count)["policy"]["a"] for count in (2, 3)] == [["stop"], ["go"]]
    assert "a 0.000 1.000 1.000 2.000" in " ".join(cli("solve", path, "--sweeps=3")[1].split())


def test_evaluation_follows_figure_4_1_of_the_textbook(cli):
    v = swept(cli, "corner-grid", "--policy=random", "--sweeps=2")["v"]
    assert (v["0,1"], v["0,2"]) == (-1.75, -2)


@pytest.mark.parametrize("options", [{}, {"epsilon": 0.2}, {"policy": "random"}])
def test_many_sweeps_reach_the_exact_values(cli, options):
    v = swept(cli, "gridworld", "--sweeps=1000", *(f"--{key}={value}" for key, value in options.items()))["v"]
    assert v == pytest.approx(mctui.solve(mctui.load("gridworld"), **options).v.as_dict())
