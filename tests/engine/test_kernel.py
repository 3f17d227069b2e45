import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mctui
from mctui.engine.kernel.random_numbers import random_bits
from mctui.engine.runtime import compiled
from mctui.engine.runtime.alias_tables import alias_slots
from mctui.worlds.scenarios import compile_scenario
from tests.support.textbook import Textbook
from tests.support.worlds import documents, fingerprint, methods, round_methods, scenarios, td_methods

LOOP = 'states.A.x = { to = "A", reward = 1 }'
THREE = "[states.A]\nx = { reward = 1 }\ny = { reward = 2 }\nz = { reward = 3 }"


def test_safe_or_risky():
    agent = mctui.Agent(mctui.load("safe-risky"))
    episode = agent.play()
    assert episode.steps == [("s0", "safe", 1), ("s1", "proceed", 4)]
    assert episode.returns == [4.6, 4]
    assert [(update.state, update.q, update.n) for update in episode.updates] == [
        ("s1", 4, 1),
        ("s0", 4.6, 1),
    ]
    assert (agent.q["s0"], agent.policy["s0"]) == ({"safe": 4.6, "risky": None}, ["safe"])
    assert agent.play().steps == [("s0", "risky", 8)]
    assert (agent.q["s0"], agent.policy["s0"]) == ({"safe": 4.6, "risky": 8}, ["risky"])


def test_three_dinners():
    agent = mctui.Agent(mctui.load("restaurant"))
    assert [agent.play().returns[0] for _ in range(3)] == pytest.approx([5.6, 6.2, 3.9])
    assert agent.q["sea bass"] == pytest.approx({"pinot noir": 4.75, "chardonnay": 6.2})
    assert agent.n["sea bass"] == {"pinot noir": 2, "chardonnay": 1}
    assert agent.policy["sea bass"] == ["chardonnay"]


@pytest.mark.parametrize(("visits", "q"), [("first", 7), ("every", 17 / 3)])
def test_the_first_visit_is_the_earliest(world, visits, q):
    agent = mctui.Agent(world(LOOP), visits=visits)
    agent.learn([("A", "x", 1), ("A", "x", 2), ("A", "x", 4)])
    assert agent.q["A"]["x"] == pytest.approx(q)


def test_the_adaptive_step_shrinks_as_errors_change_sign(world):
    agent = mctui.Agent(world(LOOP), step_size="adaptive")
    history = [agent.learn([("A", "x", reward)]).updates[0].q for reward in (4, 8, 6, 7, 10)]
    assert history == pytest.approx([4, 8, 6, 6.5, 23 / 3])


def test_a_first_return_replaces_even_a_huge_initial_q(world):
    agent = mctui.Agent(world(LOOP), initial_q=1e20)
    assert agent.learn([("A", "x", 0.1)]).updates[0].q == 0.1


@settings(max_examples=150)
@given(documents(), methods(), st.integers(0, 99))
def test_the_kernel_agrees_with_the_textbook(document, method, seed):
    agent = mctui.Agent(compile_scenario(document, "random"), seed, **method)
    textbook = Textbook(document, method)
    for _ in range(25):
        episode = agent.play()
        for t, (state, action, _) in enumerate(episode.steps):
            if t or method["starts"] == "scenario":
                assert textbook.behaviour(state)[action] > 0
        textbook.learn(episode.steps)
    for state, actions in textbook.actions.items():
        assert agent.n[state] == {action: textbook.n[state, action] for action in actions}
        assert agent.q[state] == pytest.approx({action: textbook.value(state, action) for action in actions})


@given(scenarios, methods() | round_methods | td_methods(), st.lists(st.integers(0, 120), max_size=4))
def test_plain_and_stepped_give_the_bits_of_compiled_and_batched(scenario, method, batches):
    stepped, batched = (mctui.Agent(scenario, 7, **method) for _ in range(2))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiled, "compiled", lambda entry, _: lambda *given: compiled.plain(entry, *given))
        for _ in range(sum(batches)):
            stepped.play()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiled, "PLAIN_STEPS", 0)
        for episodes in batches:
            batched.run(episodes)
    assert fingerprint(stepped) == fingerprint(batched)


@given(scenarios, methods() | round_methods | td_methods(), st.integers(0, 40))
def test_going_on_from_a_snapshot_equals_never_stopping(scenario, method, episodes):
    agent, other = mctui.Agent(scenario, 3, **method).run(episodes), mctui.Agent(scenario, 4).run(5)
    other.learner.restore(agent.learner.snapshot(), [])
    assert fingerprint(other.run(200)) == fingerprint(agent.run(200))


def test_the_generator_is_sfc64():
    reference = np.random.SFC64(5)
    state = reference.state["state"]["state"].copy()
    assert [compiled.plain(random_bits, state) for _ in range(50)] == list(reference.random_raw(50))


@given(st.lists(st.lists(st.floats(1e-7, 1), min_size=1, max_size=30), min_size=1, max_size=6))
def test_alias_slots_hold_each_rows_chances(rows):
    chances = np.concatenate([np.array(row) / sum(row) for row in rows])
    sizes = [len(row) for row in rows]
    slots = alias_slots(chances, np.cumsum([0, *sizes]))
    share, kept = 1 / np.repeat(sizes, sizes), slots["keep"] / 2**32
    drawn = share * kept + np.bincount(slots["alias"], share * (1 - kept), len(chances))
    assert drawn == pytest.approx(chances, abs=1e-8)


def softmax(*values):
    return [math.exp(value) / sum(map(math.exp, values)) for value in values]


@pytest.mark.parametrize(
    ("options", "shares"),
    [
        ({"epsilon": 0.3}, [0.1, 0.1, 0.8]),
        ({"temperature": 1}, softmax(1, 2, 3)),
        ({"temperature": 0.01}, [0, 0, 1]),
        ({"policy": "random"}, [1 / 3] * 3),
        ({"policy": "mostly-x", "epsilon": 0.3}, [0.1 + 0.7 * 0.75, 0.1 + 0.7 * 0.25, 0.1]),
    ],
)
def test_actions_are_drawn_with_their_chances(world, options, shares):
    scenario = world(THREE + "\n[policies.mostly-x]\nA = { x = 0.75, y = 0.25 }")
    agent = mctui.Agent(scenario, 1, starts="scenario", **options)
    for action in "xyz":
        agent.play(("A", action))
    assert np.asarray(agent.run(200_000).n)[0] / 200_000 == pytest.approx(shares, abs=0.005)


def test_decay_leaves_the_harmonic_sum_of_exploration(world):
    agent = mctui.Agent(world(THREE), 1, starts="scenario", epsilon=1, decay=5000, initial_q=9).run(200_000)
    expected = sum(5000 / (5000 + t) for t in range(200_000)) / 3
    assert agent.n["A"]["x"] == pytest.approx(expected, rel=0.05)


def test_ties_are_drawn_anew_at_each_step(world):
    scenario = world('[states.A]\nx = { to = "A" }\ny = { to = "A" }')
    agent = mctui.Agent(scenario, 1, initial_q=0, max_steps=4000)
    agent.play()
    assert Counter(step.action for step in agent.play())["x"] == pytest.approx(2000, abs=150)


def test_noise_has_its_mean_and_deviation_and_gives_the_standard_error(world):
    agent = mctui.Agent(world("states.A.x = { reward = 3, noise = 2 }"), 1, policy="random").run(160_000)
    assert agent.q["A"]["x"] == pytest.approx(3, abs=0.02)
    assert agent.standard_error["A"]["x"] == pytest.approx(2 / 400, rel=0.01)


@pytest.mark.parametrize("options", [{"visits": "every"}, {"step_size": 0.1}, {"policy": "greedy"}])
def test_no_standard_error_is_given_where_it_would_mislead(world, options):
    assert mctui.Agent(world(THREE), **{"policy": "random"} | options).run(9).standard_error is None


@pytest.mark.parametrize("steps", [50_000, 300_000])
def test_an_episode_longer_than_the_buffer_is_whole(world, steps):
    agent = mctui.Agent(world(LOOP), max_steps=steps)
    episode = agent.play()
    agent.change(gamma=0)
    assert agent.play().returns[0] == 1
    assert (len(episode), episode.cut, episode.returns[0], agent.cut) == (steps, True, steps, 2)


@pytest.mark.parametrize(
    ("text", "options", "cap"),
    [
        (LOOP, {}, 1000),
        (LOOP, {"policy": "random"}, 1000),
        (THREE, {"policy": "random"}, 1_000_000),
        (THREE + '\n[states.B]\nx = { to = "B" }', {"policy": "random"}, 1000),
        (THREE + '\n[states.B]\nx = { to = "B" }', {"policy": "random", "starts": "scenario"}, 1_000_000),
        ('map = "' + "." * 150 + '"', {}, 1500),
    ],
)
def test_the_default_cap(world, text, options, cap):
    assert mctui.Agent(world(text), **options).learner.rules.max_steps == cap


def test_the_largest_rewards_do_not_overflow(world):
    scenario = world('states.A.x = { to = "A", reward = 1e100, noise = 1e100 }')
    agent = mctui.Agent(scenario, 1, policy="random", max_steps=100_000).run(5)
    assert agent.q["A"]["x"] == pytest.approx(1e105, rel=0.01)
    assert math.isfinite(agent.standard_error["A"]["x"])
