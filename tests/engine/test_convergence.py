"""Learning against the solver, which shares none of its arithmetic."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mctui
from mctui.engine.method import Method
from mctui.engine.method.focused_starts import start_chances
from mctui.engine.scenario import Scenario
from mctui.engine.solver.assessment import Truth
from mctui.formats.toml_files import BUNDLED
from tests.support.solver_models import models

METHODS = {
    "control": {"step_size": "adaptive"},
    "control by the mean": {},
    "control by focused starts": {"starts": "focused"},
    "epsilon-soft control": {"epsilon": 0.3},
    "softmax control": {"temperature": 2},
    "off-policy control": {"epsilon": 0.3, "off_policy": "weighted"},
    "prediction": {"policy": "first"},
    "every-visit prediction": {"policy": "random", "visits": "every"},
    "softened prediction": {"policy": "first", "epsilon": 0.3},
    "weighted prediction": {"policy": "first", "epsilon": 0.3, "off_policy": "weighted"},
    "ordinary prediction": {"policy": "first", "epsilon": 0.3, "off_policy": "ordinary"},
}


def taught(scenario, seed, episodes=None, **options):
    agent = mctui.Agent(scenario, seed, **options).run(episodes)
    return Truth(scenario, agent.method), agent.estimates


@pytest.mark.parametrize("options", METHODS.values(), ids=METHODS)
@settings(max_examples=15)
@given(models(rewards=(0, 1, -1), ending=0.4), st.sampled_from([0.5, 0.9, 1]))
def test_each_method_converges_to_the_values_named_for_it(options, model, gamma):
    first = np.isin(np.arange(model.pair_count), model.first_pair) * 1.0
    scenario = Scenario("random", model, Method(gamma=gamma), policies={"first": first})
    truth, estimates = taught(scenario, 1, 300_000, **options)
    # Returns spread by 2 or so. Focused starts leave a settled pair as few as 2,500 of them.
    # Importance weights widen the spread.
    within = np.maximum(0.03, 10 / np.sqrt(estimates.n_array)) * (2 if "off_policy" in options else 1)
    assert (np.abs(estimates.q_array - truth.values(estimates).q_array) < within).all()


@pytest.mark.parametrize("name", BUNDLED)
def test_every_bundled_method_ends_near_the_optimum(name):
    scenario = mctui.load(name)
    seeds, near, needed = (2, 0.1, 2) if name == "frozen-lake-8x8" else (10, 0.01, 9)
    runs = [taught(scenario, seed) for seed in range(seeds)]
    optimum = pytest.approx(runs[0][0].optimal.start_value, rel=near)
    assert sum(truth.policy_value(estimates) == optimum for truth, estimates in runs) >= needed
    if name == "blackjack":
        assert scenario.episodes == 5_000_000
        assert sum(truth.is_optimal(estimates) for truth, estimates in runs) >= 9


def test_the_gridworlds_arrows_come_right_within_a_minute_of_watching_and_stay_so():
    scenario = mctui.load("gridworld")
    assert scenario.method == Method(gamma=scenario.gamma)
    truth, agents = Truth(scenario, scenario.method), [mctui.Agent(scenario, seed) for seed in range(200)]
    right = [
        all(truth.is_optimal(agent.run(more).estimates) for more in (2000, 1000, 7000)) for agent in agents
    ]
    assert sum(right) >= 190


def test_focused_starts_go_to_close_calls_and_prizes_not_yet_seen(world):
    scenario = world(
        """
        states.close = { a = { reward = 0, noise = 1 }, b = { reward = 0, noise = 1 } }
        states.clear = { a = { reward = 0, noise = 1 }, b = { reward = 5, noise = 1 } }
        states.lottery = { sure = { reward = 0.001 }, ticket = [{ p = 1e-9, reward = 1e9 }, { p = 1 }] }
        """
    )
    early, late = (mctui.Agent(scenario, 1, starts="sweep").run(episodes) for episodes in (60, 30_000))
    assert start_chances(scenario.model, early.learner.memory.pairs) == pytest.approx(1 / 6, abs=1e-4)
    close, clear, lottery = start_chances(scenario.model, late.learner.memory.pairs).reshape(3, 2).sum(axis=1)
    assert clear == pytest.approx(0.1 / 3, abs=1e-4)
    assert min(close, lottery) > 3 * clear


def report(cli, command):
    status, text, _ = cli(*command.split(), "--seed", 1, "--json")
    assert status == 0
    return json.loads(text)


def test_a_discounted_world_without_an_end_is_learned_from_cut_episodes(cli, write):
    write('gamma = 0.9\nstates.A.x = { to = "B", reward = 1 }\nstates.B.x = { to = "A" }')
    found = report(cli, "run a.toml --episodes 100")
    assert [found["q"]["A"]["x"], found["optimal_value"]] == pytest.approx([1 / (1 - 0.81)] * 2)
    assert found["cut"] == 100


def test_the_default_cap_does_not_bend_a_long_random_walk(cli):
    found = report(cli, "run cliff --policy random --starts scenario --step-size mean --episodes 5000")
    assert (found["q"]["3,0"]["up"], found["cut"]) == (pytest.approx(-65273, abs=5500), 0)


@pytest.mark.parametrize(("option", "q"), [("", 8), ("--off-policy weighted", 10)])
def test_only_on_policy_values_include_the_exploration(cli, write, option, q):
    write('states.A.go = { to = "B" }\nstates.B = { good = { reward = 10 }, bad = { reward = 0 } }')
    found = report(cli, f"run a.toml --starts scenario --epsilon 0.4 --episodes 200000 {option}")
    assert [found["q"]["A"]["go"], found["v"]["B"], found["policy_value"]] == pytest.approx(
        [q, q, 10], abs=0.06
    )


def test_weighted_sampling_is_exact_on_the_one_state_loop(cli):
    assert report(cli, "run one-state-loop")["q"]["s"] == {"left": 1, "right": 0}


def test_off_policy_control_does_not_stall_on_costs(cli):
    found = report(cli, "run corner-grid --epsilon 0.3 --off-policy weighted --episodes 3e6")
    assert found["policy_value"] == pytest.approx(-2)
