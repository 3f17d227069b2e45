"""A live environment is learned by the same rules as a table, however the run is split up."""

import random
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mctui
from mctui.engine.live import experience, learner
from mctui.engine.runtime import compiled
from tests.support.environments import Field, Ladder, Wild, failing

METHODS = [
    {},
    {"starts": "scenario", "epsilon": 0.3, "visits": "every", "step_size": 0.1},
    {"improve": "round"},
    {"algorithm": "q-learning", "epsilon": 0.2},
    {"algorithm": "sarsa", "lambda_": 0.8, "epsilon": 0.2, "initial_q": 2},
    {"algorithm": "sarsa", "n_steps": 3, "temperature": 1},
    {"epsilon": 0.3, "off_policy": "weighted"},
    {"policy": "random"},
]
CASES = [(env, options) for env in (Field, Ladder) for options in METHODS]
CASES += [(Field, {"starts": "sweep"}), (Field, {"starts": "focused"})]


def new_agent(env, options, seed=5):
    return mctui.Agent(mctui.load(env), seed, gamma=0.9, **options)


def tables(agent):
    return agent.episodes, agent.steps, agent.cut, list(agent.q.items()), list(agent.n.items())


@pytest.mark.parametrize(("env", "options"), CASES)
def test_stepped_batched_evaluated_and_resumed_runs_agree(env, options, tmp_path):
    whole = new_agent(env, options).run(900)

    agent = new_agent(env(), options)
    for _ in range(40):
        agent.play()
        random.random()
    agent.run(301).evaluate(3)
    mctui.save(agent.run(100), tmp_path / "a.mctui")
    resumed = mctui.Agent(mctui.load(tmp_path / "a.mctui", env=env))
    assert tables(resumed) == tables(agent)
    assert tables(resumed.run(459)) == tables(whole)
    assert tables(new_agent(env, options, seed=6).run(900)) != tables(whole)


@pytest.mark.parametrize("options", METHODS)
def test_plain_and_compiled_give_the_same_run(options, monkeypatch):
    fast = new_agent(Field, options)
    fast.learner.load_kernel()
    fast.run(25)
    monkeypatch.setattr(compiled.Caller, "is_plain", lambda *_: True)
    assert tables(new_agent(Field, options).run(25)) == tables(fast)


def test_monte_carlo_is_the_mean_of_the_first_visits_returns():
    agent, returns = new_agent(Wild, {"epsilon": 0.3}), {}
    for _ in range(60):
        steps = agent.play().steps
        for t, (state, action, _) in enumerate(steps):
            if (state, action) not in [step[:2] for step in steps[:t]]:
                g = sum(0.9**k * step.reward for k, step in enumerate(steps[t:]))
                returns.setdefault((state, action), []).append(g)
    assert len(returns) > 20
    for (state, action), seen in returns.items():
        assert (agent.q[state][action], agent.n[state][action]) == (pytest.approx(np.mean(seen)), len(seen))


def test_a_truncated_episode_is_a_cut_that_bootstraps():
    class Loop:
        actions = ["go"]

        def reset(self):
            return "s"

        def step(self, action):
            return "s", 1, False, True, {}

    td = mctui.Agent(mctui.load(Loop), gamma=0.5, algorithm="q-learning", step_size=1).run(3)
    assert (td.q["s"]["go"], td.cut) == (1.75, 3)
    assert mctui.Agent(mctui.load(Loop), gamma=0.5).run(3).q["s"]["go"] == 1
    assert td.play().cut


def test_the_default_run_with_exploring_starts_is_by_rounds():
    agent = mctui.Agent(mctui.load(Field), 1).run()
    assert (agent.method.by_rounds, agent.stop_reason, len(agent.q)) == (True, "settled", 15)
    assert (agent.policy[3, 0], agent.policy[0, 3]) == (["right"], ["down"])


def test_the_default_run_without_them_explores_and_has_a_budget(monkeypatch):
    monkeypatch.setattr(learner, "BUDGET", learner.BUDGET._replace(steps=30_000))
    agent = mctui.Agent(mctui.load(Ladder), 1, gamma=0.9).run()
    assert (agent.stop_reason, agent.policy[0], agent.policy[3]) == ("budget", ["1"], ["1"])
    assert 30_000 <= agent.steps <= 30_005
    monkeypatch.setattr(learner, "BUDGET", learner.BUDGET._replace(seconds=0))
    assert mctui.Agent(mctui.load(Ladder)).run().stop_reason == "time"


@pytest.mark.parametrize(
    ("options", "chosen"),
    [
        ({}, (1, 300, 0.05, "adaptive")),
        ({"step_size": 0.1}, (1, 300, 0.05, 0.1)),
        ({"decay": 50}, (1, 50, 0, "adaptive")),
        ({"epsilon_decay": 0.99}, (1, None, 0, "adaptive")),
        ({"off_policy": "weighted"}, (1, 300, 0.05, "mean")),
        ({"epsilon": 0.2}, (0.2, None, 0, "mean")),
        ({"epsilon": 0}, (0, None, 0, "mean")),
        ({"temperature": 1}, (0, None, 0, "mean")),
        ({"policy": "random"}, (0, None, 0, "mean")),
    ],
)
def test_exploration_is_chosen_only_where_none_is_named(options, chosen):
    method = mctui.Agent(mctui.load(Ladder), **options).method
    assert (method.epsilon, method.decay, method.min_epsilon, method.step_size) == chosen


def test_starts_need_a_reset_that_takes_a_state():
    with pytest.raises(mctui.InputError, match="reset takes a state"):
        mctui.Agent(mctui.load(Ladder), starts="random")
    with pytest.raises(mctui.InputError, match="reset takes a state"):
        mctui.Agent(mctui.load(Ladder)).run(50).play(start=2)
    assert new_agent(Field, {}).run(50).play(((2, 3), "left")).steps[0][:2] == ("2,3", "left")


def test_the_estimate_is_of_the_greedy_policy_and_its_interval_holds_the_truth():
    agent = mctui.Agent(mctui.load(Ladder), 2, epsilon=0.5, gamma=0.9).run(20_000)
    assert all(actions == ["1"] for actions in agent.policy.values())
    # The top takes four steps, or five with one slip among the first four.
    truth = 10 * 0.8**4 * (0.9**3 + 4 * 0.2 * 0.9**4)
    estimate = agent.evaluate(20_000)
    assert estimate.low < truth < estimate.high < estimate.low + 0.1
    assert estimate.cut / 20_000 == pytest.approx(1 - 0.8**4 * 1.8, abs=0.01)


@pytest.mark.parametrize("error", [KeyboardInterrupt(), KeyError("lost")])
@given(after=st.integers(60, 3000), options=st.sampled_from(METHODS))
def test_a_fault_or_ctrl_c_keeps_every_whole_episode(error, after, options):
    agent = new_agent(failing(after, error), options)
    with pytest.raises(KeyboardInterrupt if isinstance(error, KeyboardInterrupt) else mctui.InputError):
        agent.run(10_000)
    sound = new_agent(Field, options).run(agent.episodes)
    assert tables(agent) == tables(sound)
    assert sound.steps < after <= sound.run(1).steps
    assert tables(agent.run(30)) == tables(sound.run(29))


def test_the_users_own_random_numbers_are_left_alone():
    random.seed(1)
    np.random.seed(1)
    new_agent(Field(), {}).run(20)
    assert (random.random(), np.random.rand()) == (random.Random(1).random(), np.random.RandomState(1).rand())


def test_the_runs_seed_goes_to_reset():
    class Seeded(Field):
        seeds = []

        def reset(self, seed=None):
            self.seeds.append(seed)
            return super().reset()

    world = mctui.load(Seeded)
    Seeded.seeds.clear()
    mctui.Agent(world, 77).run(500)
    assert Seeded.seeds[0] == 77
    assert len(set(Seeded.seeds) - {None}) == 500


def test_a_long_run_goes_on_from_the_end_of_its_log(tmp_path, monkeypatch):
    monkeypatch.setattr(experience, "_STORED_ANSWERS", 100)
    mctui.save(new_agent(Ladder, {}).run(3000), tmp_path / "a.mctui")
    assert zipfile.ZipFile(tmp_path / "a.mctui").getinfo("answers").file_size < 16 * 1000
    resumed = mctui.Agent(mctui.load(tmp_path / "a.mctui", env=Ladder))
    assert tables(resumed.run(1000)) == tables(new_agent(Ladder, {}).run(4000))


@given(
    place=st.integers(0, 10**6), byte=st.integers(0, 255), member=st.sampled_from(["answers", "states.json"])
)
def test_a_damaged_save_is_refused_or_harmless(tmp_path, place, byte, member):
    whole, damaged = tmp_path / "whole.mctui", tmp_path / "damaged.mctui"
    if not whole.exists():
        mctui.save(new_agent(Field, {}).run(20), whole)
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(damaged, "w") as target:
        for name in source.namelist():
            data = bytearray(source.read(name))
            if name == member:
                data[place % len(data)] = byte
            target.writestr(name, bytes(data))
    try:
        agent = mctui.Agent(mctui.load(damaged, env=Field)).run(20)
    except mctui.InputError:
        return
    assert agent.episodes == 40
