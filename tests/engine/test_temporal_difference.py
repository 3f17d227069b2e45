import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mctui
from mctui.engine.solver.assessment import Truth
from mctui.lab.frame import Mode
from mctui.lab.lab import Lab
from mctui.worlds.scenarios import compile_scenario
from tests.support.textbook_td import TextbookTd
from tests.support.worlds import documents, fingerprint, methods, scenarios, td_methods

CHAIN = """gamma = 0.5
states = { a.go = { to = "b", reward = 1 }, b.go = { to = "c", reward = 2 }, c.go.reward = 8 }"""


@settings(max_examples=200)
@given(documents(), td_methods(), st.integers(0, 99))
def test_the_kernel_agrees_with_the_textbook(document, method, seed):
    agent = mctui.Agent(compile_scenario(document, "random"), seed, **method)
    textbook = TextbookTd(document, method)
    # Adaptive steps turn on the sign of an error, and ties on equality, which rounding could decide.
    exact = method["step_size"] != "adaptive" or method["algorithm"] == "q-learning"
    for _ in range(15 if exact else 2):
        episode = agent.play()
        textbook.learn(episode.steps, agent.model.states[episode.next_states()[-1]] if episode.cut else None)
    for state, actions in textbook.actions.items():
        assert agent.n[state] == {action: textbook.n[state, action] for action in actions}
        tried = {action: textbook.value(state, action) for action in actions if textbook.n[state, action]}
        assert {action: agent.q[state][action] for action in tried} == pytest.approx(tried, abs=1e-6)


def same_tables(scenario, first, second, episodes=30, **shared):
    one, other = (mctui.Agent(scenario, 3, **shared | options).run(episodes) for options in (first, second))
    assert one.n == other.n
    assert np.allclose(one.estimates.q_array, other.estimates.q_array, equal_nan=True)


@given(scenarios)
def test_a_vanishing_lambda_is_sarsa(scenario):
    shared = {"algorithm": "sarsa", "step_size": 0.25, "policy": "random", "max_steps": 20}
    same_tables(scenario, {"lambda_": 1e-12}, {"n_steps": 1}, **shared)


@pytest.mark.parametrize("step_size", ["mean", 0.1])
def test_enough_steps_are_monte_carlo_forward_on_every_visit(step_size):
    monte_carlo, td = {"visits": "every", "order": "forward"}, {"algorithm": "sarsa", "n_steps": 10_000}
    same_tables(
        mctui.load("frozen-lake"),
        monte_carlo,
        td,
        300,
        step_size=step_size,
        epsilon=0.3,
        initial_q=0,
        policy="random",
    )


@given(scenarios)
def test_expected_sarsa_without_exploration_is_q_learning(scenario):
    same_tables(
        scenario, {"algorithm": "expected-sarsa"}, {"algorithm": "q-learning"}, max_steps=20, gamma=0.9
    )


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "q-learning"},
        {"algorithm": "q-learning", "policy": "random"},
        {"algorithm": "sarsa"},
        {"algorithm": "sarsa", "n_steps": 3},
        {"algorithm": "sarsa", "lambda_": 0.7},
        {"algorithm": "sarsa", "lambda_": 0.7, "traces": "replacing"},
        {"algorithm": "expected-sarsa"},
        {"algorithm": "expected-sarsa", "epsilon": 0, "temperature": 0.3},
        {"algorithm": "td", "policy": "random"},
    ],
    ids=str,
)
def test_each_converges_to_the_values_that_the_lab_names(options):
    agent = mctui.Agent(mctui.load("book-grid"), 1, **{"epsilon": 0.3} | options).run(400_000)
    exact = Truth(agent.scenario, agent.method).values(agent.estimates)
    assert agent.estimates.q_array == pytest.approx(exact.q_array, abs=0.03)


def test_on_the_cliff_q_learning_takes_the_edge_and_sarsa_keeps_away():
    cliff, shared = mctui.load("cliff"), {"starts": "scenario", "epsilon": 0.1, "step_size": 0.1}
    edge, safe = (
        mctui.Agent(cliff, 1, algorithm=name, **shared).run(5000) for name in ("q-learning", "sarsa")
    )
    assert (edge.policy["2,0"], safe.policy["2,0"]) == (["right"], ["up"])


def test_a_cut_is_no_end(world):
    tap = world('gamma = 0.9\nstates.tap.drip = { to = "tap", reward = 1 }')
    for algorithm in ("sarsa", "expected-sarsa", "q-learning"):
        agent = mctui.Agent(tap, algorithm=algorithm, step_size=0.5, max_steps=5).run(500)
        assert agent.q["tap"]["drip"] == pytest.approx(10)


def test_an_untried_pair_competes_at_zero_and_shows_no_estimate(world):
    agent = mctui.Agent(world("states.s = { a.reward = -1, b.reward = -2 }"), algorithm="q-learning")
    agent.play(("s", "a"))
    assert (agent.q["s"], agent.policy["s"], agent.v["s"]) == ({"a": -1, "b": None}, ["b"], 0)


@given(scenarios, methods(), st.sampled_from(["sarsa", "expected-sarsa", "q-learning"]))
def test_under_a_fixed_policy_every_algorithm_sees_the_same_episodes(scenario, method, algorithm):
    shared = {key: method[key] for key in ("gamma", "epsilon", "max_steps")} | {"policy": "fixed"}
    one, other = mctui.Agent(scenario, 1, **shared), mctui.Agent(scenario, 1, algorithm=algorithm, **shared)
    assert [one.play().steps for _ in range(10)] == [other.play().steps for _ in range(10)]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"algorithm": "sarsa", "visits": "every"}, "every step"),
        ({"algorithm": "q-learning", "n_steps": 2}, "belongs to sarsa"),
        ({"lambda_": 0.5}, "belongs to sarsa"),
        ({"algorithm": "td", "n_steps": 2, "lambda_": 0.5}, "only one"),
        ({"algorithm": "td", "traces": "replacing"}, "lambda above 0"),
        ({"algorithm": "sarsa", "off_policy": "weighted"}, "off_policy"),
        ({"algorithm": "sarsa", "improve": "round"}, "whole returns"),
        ({"algorithm": "sarsa", "order": "forward"}, "always update forward"),
    ],
)
def test_options_without_a_meaning_together_are_refused(options, reason):
    with pytest.raises(mctui.InputError, match=reason):
        mctui.Agent(mctui.load("gridworld"), **options)


def test_the_step_size_is_adaptive_unless_one_is_named():
    def step_size(name, **options):
        return mctui.Agent(mctui.load(name), algorithm="td", **options).method.step_size

    assert (step_size("gridworld"), step_size("gridworld", step_size="mean"), step_size("racetrack")) == (
        "adaptive",
        "mean",
        0.005,
    )


def test_the_lab_shows_each_update_right_after_its_step(world):
    lab, shown = Lab(mctui.Agent(world(CHAIN), algorithm="td", step_size=0.5, starts="scenario").learner), []
    lab.end_episode()
    for _ in range(6):
        lab.step()
        scene = lab.frame().scene
        shown.append((scene.phase, scene.current, scene.agent_state, list(scene.tables.q_array)))
    assert shown == [
        ("acting", 0, 1, [0.5, 1, 4]),
        ("updating", 0, 1, [1, 1, 4]),
        ("acting", 1, 2, [1, 1, 4]),
        ("updating", 1, 2, [1, 2.5, 4]),
        ("acting", 2, None, [1, 2.5, 4]),
        ("updating", 2, None, [1, 2.5, 6]),
    ]
    lab.go_to(2, update_at=1)
    lab.wait()
    assert "Q = 1 + 0.5 × (2 + 0.5 × 4 − 1) = 2.5" in lab.frame().scene.lines[0]


def test_traces_fade_along_the_trail(world):
    lab = Lab(mctui.Agent(world(CHAIN), algorithm="td", lambda_=0.5, starts="scenario").learner)
    for _ in range(4):
        lab.step()
    assert lab.frame().scene.traces == {0: 0.25, 1: 1}


@given(scenarios, td_methods())
def test_the_last_beat_shows_the_learners_own_tables(scenario, method):
    lab = Lab(mctui.Agent(scenario, 1, **method).learner)
    for _ in range(3):
        lab.end_episode()
        playback = lab.player.playback
        scenes = [playback.scene(beat) for beat in range(1, playback.beats + 1)]
        assert np.array_equal(scenes[-1].tables.q_array, lab.learner.estimates.q_array, equal_nan=True)


@pytest.mark.parametrize("algorithm", ["sarsa", "q-learning"])
def test_driving_shows_updates_as_they_happen_and_undoing_leaves_no_mark(world, algorithm):
    lab = Lab(mctui.Agent(world(CHAIN), 1, algorithm=algorithm, step_size=0.5).learner)
    before = fingerprint(lab.learner)
    lab.set_mode(Mode.DRIVE)
    lab.take(0)
    lab.take(1)
    assert lab.frame().scene.tables.q["a"]["go"] == 0.5
    lab.back_episode()
    assert fingerprint(lab.learner) == before
    for pair in range(3):
        lab.take(pair)
    assert list(lab.learner.estimates.q_array) == [0.5, 1, 4]
