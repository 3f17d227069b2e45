import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mctui
from mctui.engine.solver import start_value as module
from mctui.engine.solver.solution import evaluate


def corridor(length, **keys):
    return mctui.load({"map": "S" + "." * length + "G", "tiles": {"G": {"reward": 1, "then": "end"}}} | keys)


def always(model, action):
    return (model.pair_action == model.actions.index(action)).astype(float)


def test_a_far_prize_is_not_lost_and_a_far_cost_is_not_solved():
    model = corridor(6000).model
    assert module.start_value(model, 0.99, always(model, "right")) == pytest.approx(
        0.99**6000, rel=1e-9, abs=0
    )
    assert module._from_region(model, 1.0, always(model, "left")) == 0
    model = corridor(6000, step_reward=-1).model
    assert module._from_region(model, 0.9, always(model, "right")) == pytest.approx(-10, rel=1e-10)
    assert module.start_value(model, 1.0, always(model, "right")) == pytest.approx(-6000 + 1)
    assert module.start_value(model, 1.0, always(model, "left")) == -np.inf


@settings(max_examples=15)
@given(st.integers(0, 99), st.sampled_from([0, 0.5, 0.95, 1]), st.sampled_from([0, 0.2]), st.booleans())
def test_it_is_the_full_solves_value(seed, gamma, slip, is_mixed):
    chance = np.random.default_rng(seed)
    cells = chance.choice(list(".#XG"), (80, 80), p=[0.9, 0.04, 0.03, 0.03])
    cells[chance.integers(80, size=2), chance.integers(80, size=2)] = "S"
    tiles = {"X": {"reward": -3, "then": "end"}, "G": {"reward": 2}}
    model = mctui.load({"map": list(map("".join, cells)), "tiles": tiles, "slip": slip}).model
    one_each = model.even_mix(model.pair_action == model.by_pair(chance.integers(4, size=model.state_count)))
    policy = model.uniform_policy if is_mixed else one_each
    expected = evaluate(model, gamma, policy).start_value
    assert module.start_value(model, gamma, policy) == pytest.approx(expected, rel=1e-10, abs=0, nan_ok=True)
