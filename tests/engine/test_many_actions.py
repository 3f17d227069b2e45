"""The tournament among a state's many actions must choose exactly as a search through all of them does."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mctui
from mctui.engine.kernel import improvement
from mctui.engine.runtime import compiled
from mctui.worlds.scenarios import compile_scenario

METHODS = [
    {"starts": "random"},
    {"starts": "scenario", "epsilon": 0.3, "initial_q": 2},
    {"epsilon": 0.5, "off_policy": "weighted"},
    {"temperature": 1, "step_size": 0.5},
    {"algorithm": "q-learning", "step_size": 0.5, "epsilon": 0.2},
    {"algorithm": "sarsa", "step_size": 0.5, "epsilon": 0.2, "lambda": 0.5},
]


def wide_world(count):
    """Few different rewards, so that many actions tie."""
    chance = random.Random(count)

    def actions():
        ends = ({"p": 0.5, "to": chance.choice(["a", "b", "end"]), "reward": 0} for _ in range(count))
        return {f"x{k}": [end, {"p": 0.5, "reward": chance.randint(0, 2)}] for k, end in enumerate(ends)}

    return compile_scenario({"gamma": 0.5, "states": {"a": actions(), "b": actions()}}, "wide.toml")


def plain_run(scenario, options, episodes, many):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiled.Caller, "is_plain", lambda *_: True)
        patch.setattr(improvement, "MANY_ACTIONS", many)
        agent = mctui.Agent(scenario, 1, **options).run(episodes)
    assert agent.learner.memory.matches["ties"].any() == (scenario.model.action_counts.max() > many)
    return agent


@given(st.integers(2, 20), st.sampled_from(METHODS))
def test_it_chooses_as_a_search_does(count, options):
    world = wide_world(count)
    by_matches, by_search = (plain_run(world, options, 60, many) for many in (1, count))
    assert (by_matches.q, by_matches.n) == (by_search.q, by_search.n)


def test_expected_sarsa_gets_the_same_average():
    options = {"algorithm": "expected-sarsa", "step_size": 0.5, "epsilon": 0.25}
    by_matches, by_search = (plain_run(wide_world(8), options, 30, many).estimates.q for many in (1, 8))
    np.testing.assert_allclose(by_matches, by_search)


@pytest.mark.parametrize("options", METHODS)
def test_compiled_and_saved_half_way_it_still_chooses_so(options, tmp_path):
    world = wide_world(improvement.MANY_ACTIONS + 29)
    agent = mctui.Agent(world, 1, **options)
    agent.learner.load_kernel()
    mctui.save(agent.run(300), tmp_path / "a.mctui")
    continued = mctui.Agent(mctui.load(tmp_path / "a.mctui")).run(300)
    assert continued.q == plain_run(world, options, 600, many=1000).q
