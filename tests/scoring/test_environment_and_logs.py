import json

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import mctui
from mctui.episodes.reading import episodes_from, parse_episodes
from mctui.formats.toml_files import BUNDLED
from mctui.scoring.logs import fit_of_log

WORLDS = [*BUNDLED, "gym:FrozenLake-v1", "gym:Blackjack-v1"]


def played(env, act, episodes, most_steps=200):
    env.reset(seed=1)
    for _ in range(episodes):
        (state, info), steps, done = env.reset(), [], False
        while not done and len(steps) < most_steps:
            action = act(state, info)
            after, reward, done, _, info = env.step(action)
            steps.append((state, action, reward, after, done))
            state = after
        yield steps


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", WORLDS)
def test_gymnasiums_checker_passes_and_every_step_is_possible(name):
    scenario = mctui.load(name)
    env = mctui.make_env(scenario)
    check_env(env, skip_render_check=True)
    rows, columns = np.asarray(mctui.Agent(scenario).q).shape
    assert (env.observation_space.n, env.action_space.n) == (rows + 1, columns)
    log = list(played(env, lambda _, info: env.action_space.sample(info["action_mask"]), 20))
    fit = fit_of_log(scenario, episodes_from(log, None))
    assert (fit.impossible, fit.examples) == (0, [])
    assert fit.pairs_seen == len({step[:2] for steps in log for step in steps})


@pytest.mark.parametrize("name", ["restaurant", "four-by-three", "racetrack", "easy21"])
def test_the_best_policy_earns_its_exact_value(name):
    scenario = mctui.load(name)
    exact = mctui.solve(scenario)
    best = np.asarray(exact.policy).argmax(axis=1)
    returns = [
        sum(step[2] * scenario.gamma**t for t, step in enumerate(steps))
        for steps in played(mctui.make_env(scenario), lambda state, _: best[state], 2000)
    ]
    assert np.mean(returns) == pytest.approx(exact.start_value, abs=3.5 * np.std(returns) / 2000**0.5)


def test_masks_missing_actions_exploring_starts_and_the_end():
    states = {"a": {"go": {"to": "b", "reward": -3}}, "b": {"stop": {"reward": 1, "noise": 0.1}}}
    env = mctui.make_env(mctui.load({"states": states}), render_mode="ansi")
    assert env.reset(seed=0)[1]["action_mask"].tolist() == [1, 0]
    assert env.step(1)[:4] == (0, -3, False, False)
    assert [env.reset(options={"state": start})[0] for start in ("b", 1)] == [1, 1]
    assert env.render() == "b\n"
    end, reward, done, _, _ = env.step(1)
    assert (end, done, 0 < abs(reward - 1) < 0.5) == (2, True, True)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset()
    with pytest.raises(mctui.InputError, match="from 0 to 1, not 2"):
        env.step(2)


@pytest.mark.parametrize("name", ["blackjack", "gym:Blackjack-v1"])
def test_a_log_from_gymnasium_itself(name):
    log = list(played(gymnasium.make("Blackjack-v1"), lambda hand, _: int(hand[0] < 18), 300))
    fit = fit_of_log(mctui.load(name), episodes_from(log, None))
    low = sum(step[0][0] < 12 for steps in log for step in steps)  # the textbook's game has no such states
    assert fit.impossible == (low if name == "blackjack" else 0)


@pytest.mark.parametrize(
    ("episode", "reason"),
    [
        ("(s0, safe, 2) (s1, proceed, 4)", "t = 0: safe in s0 pays 1 on that move, not 2."),
        ("(s0, safe, 1)", "t = 0: safe in s0 never ends the episode."),
        ("(s0, risky, 8) (s1, proceed, 4)", "t = 0: risky in s0 never leads to s1."),
        ("(s0, safe, 1) (s1, safe, 4)", "t = 1: the state s1 has no action safe."),
        ("(s9, safe, 1) (s1, proceed, 4)", "t = 0: it has no state s9 to act in."),
    ],
)
def test_an_impossible_step_is_named_with_its_reason(episode, reason):
    fit = fit_of_log(
        mctui.load("safe-risky"), parse_episodes(f"(s0, safe, 1) (s1, proceed, 4)\n{episode}", None)
    )
    assert fit.impossible == 1
    assert fit.examples[0].startswith(f"Episode 2, {reason}")
    assert (fit.states_seen, fit.states, fit.pairs) == (2, 2, 3)


@pytest.mark.parametrize("name", ["restaurant", "cliff", "blackjack", "racetrack"])
def test_estimate_finds_a_runs_own_log_possible(cli, name):
    cli("run", name, "--episodes", 30, "--seed", 1, "--max-steps", 9, "--log", "log.csv")
    fit = json.loads(cli("estimate", "log.csv", "--scenario", name, "--json")[1])["fit"]
    assert (fit["impossible"], fit["states"]) == (0, mctui.load(name).model.state_count)


def test_estimate_says_what_is_impossible_and_what_is_covered(cli, write):
    write("(s0, risky, 7)\n(s0, risky, 8)", "e.txt")
    assert cli("estimate", "e.txt", "--scenario", "safe-risky")[1].splitlines()[:3] == [
        "1 of 2 steps cannot happen in this world.",
        "  Episode 1, t = 0: risky in s0 pays 8 on that move, not 7.",
        "The steps cover 1 of its 2 states and 1 of its 3 pairs.",
    ]


@pytest.mark.parametrize(("done", "impossible"), [("", 0), (",true", 1)])
def test_a_single_transition_is_no_end_unless_it_is_flagged(done, impossible):
    log = f'state,action,reward,next_state{",done" * bool(done)}\n"3,0",up,-1,"2,0"{done}\n'
    assert fit_of_log(mctui.load("cliff"), parse_episodes(log, None)).impossible == impossible
