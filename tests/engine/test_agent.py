import subprocess
import sys

import numpy as np
import pytest

import mctui

GOOD_OR_BAD = """
states.A.go = { to = "B" }
states.B = { good = { reward = 10 }, bad = { reward = 0 } }
"""


def test_the_api_needs_no_textual_and_small_jobs_no_numba():
    program = """
import sys, mctui
agent = mctui.Agent(mctui.load("safe-risky"), seed=1, epsilon=0.1).run(100)
agent.learn([("s0", "safe", 1), ("s1", "proceed", 4)])
mctui.estimate([[("s0", "a1", 2)]]), mctui.solve(agent.scenario)
print(*{"textual", "numba"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""


def test_manual_starts_do_not_advance_a_sweep():
    agent = mctui.Agent(mctui.load("safe-risky"))
    assert agent.play(start=("s0", "risky")).steps == [("s0", "risky", 8)]
    assert agent.play(start="s1").steps == [("s1", "proceed", 4)]
    assert agent.play().steps[0] == ("s0", "safe", 1)


def test_an_opening_is_dropped_by_a_method_option_but_not_by_gamma():
    restaurant = mctui.load("restaurant")
    assert mctui.Agent(restaurant, gamma=0.5).play().returns == [4, 4]
    assert mctui.Agent(restaurant, starts="sweep").play().steps[0] == ("oysters", "champagne", 3)


@pytest.mark.parametrize(
    ("options", "v"),
    [
        ({}, 10),
        ({"epsilon": 0.4}, 8),
        ({"epsilon": 0.4, "decay": 10}, 10),
        ({"epsilon": 0.4, "off_policy": "weighted"}, 10),
        ({"temperature": 10}, 10 * np.e / (1 + np.e)),
        ({"policy": "random"}, 5),
    ],
)
def test_v_averages_q_under_the_policy_being_learned(world, options, v):
    agent = mctui.Agent(world(GOOD_OR_BAD), **options)
    agent.play(("B", "good"))
    agent.play(("B", "bad"))
    assert agent.v["B"] == pytest.approx(v)


def test_v_is_none_while_an_action_that_may_be_taken_is_untried(world):
    agent = mctui.Agent(world(GOOD_OR_BAD), epsilon=0.1)
    agent.play(("B", "good"))
    assert dict(agent.v) == {"A": None, "B": None}


def test_off_policy_learning_needs_the_chances_of_given_steps(world):
    agent = mctui.Agent(world(GOOD_OR_BAD), policy="random", off_policy="ordinary")
    with pytest.raises(mctui.InputError, match="chance"):
        agent.learn([("A", "go", 0), ("B", "good", 10)])
    agent.learn([("A", "go", 0, 1), ("B", "good", 10, 0.25)])
    assert agent.q["A"]["go"] == 10 * 0.5 / 0.25


def test_a_given_option_displaces_the_scenarios(world):
    scenario = world(GOOD_OR_BAD + '[method]\nepsilon = 0.2\nstep_size = "adaptive"')
    assert mctui.Agent(scenario, temperature=1).method.epsilon == 0
    assert mctui.Agent(scenario, off_policy="weighted").method.step_size == "mean"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"epsilon": 0.1, "temperature": 1}, "only one"),
        ({"policy": "random", "temperature": 1}, "fixed policy"),
        ({"off_policy": "weighted", "step_size": 0.1}, "step_size"),
        ({"off_policy": "ordinary"}, "needs a fixed policy"),
        ({"epsilom": 0.1}, "Did you mean 'epsilon'"),
        ({"epsilon": float("nan")}, "from 0 to 1"),
        ({"epsilon": True}, "from 0 to 1"),
        ({"step_size": 0}, "step_size must be"),
        ({"max_steps": 1e12}, "20,000,000"),
        ({"policy": "careful"}, "unknown policy"),
        ({"seed": -1}, "seed"),
    ],
)
def test_options_without_a_meaning_are_refused(world, options, words):
    with pytest.raises(mctui.InputError, match=words):
        mctui.Agent(world(GOOD_OR_BAD), **options)


def test_options_may_be_text_or_numpy_numbers(world):
    options = {"epsilon": "1/4", "gamma": np.float32(0.5), "max_steps": np.int64(9), "visits": "Every"}
    method = mctui.Agent(world(GOOD_OR_BAD), np.int64(3), **options).method
    assert (method.epsilon, method.gamma, method.max_steps, method.visits) == (0.25, 0.5, 9, "every")


def test_a_refused_episode_changes_nothing(world):
    agent = mctui.Agent(world(GOOD_OR_BAD))
    with pytest.raises(mctui.InputError, match=r"step 2.*Did you mean 'good'"):
        agent.learn([("A", "go", 0), ("B", "god", 10)])
    assert (agent.episodes, agent.n["A"]["go"]) == (0, 0)


def test_tables_come_as_arrays_and_print_as_text(world):
    agent = mctui.Agent(world('states."<b>".x = { reward = 2 }\nstates.B.y = {}'), starts="sweep").run(1)
    before = agent.q
    np.testing.assert_array_equal(np.asarray(before), [[2, np.nan], [np.nan, np.nan]])
    assert repr(before) == "<b>  x = 2\nB    y = –"
    assert "&lt;b&gt;" in before._repr_html_()
    assert (agent.run(1).q["B"]["y"], before["B"]["y"]) == (0, None)
