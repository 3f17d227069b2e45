import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mctui

TAP = 'states.tap.drip = { to = "tap", reward = 1 }\n'
LEAKY_TAP = (
    'gamma = 0.9\nstates.tap.drip = [{ p = 0.998, to = "tap", reward = 1 }, { p = 0.002, reward = 1 }]'
)


@pytest.mark.parametrize("gamma", [0, 0.5, 0.99, 0.999])
@pytest.mark.parametrize("options", [{}, {"visits": "every"}, {"improve": "round"}, {"policy": "random"}])
def test_the_default_cap_does_not_bend_the_answer(world, gamma, options):
    agent = mctui.Agent(world(TAP), gamma=gamma, **options).run(3)
    assert agent.q["tap"]["drip"] == pytest.approx(1 / (1 - gamma), 1e-7)


def test_a_given_cap_is_kept_to(world):
    assert mctui.Agent(world(TAP), gamma=0.5, max_steps=2).run(1).q["tap"]["drip"] == 1.5


def test_a_circle_costs_two_horizons_whatever_the_size_of_the_world(world):
    others = "".join(f"states.s{number}.stop = {{}}\n" for number in range(500))
    episode = mctui.Agent(world(TAP + others), gamma=0.5).play("tap")
    assert (len(episode), episode.cut) == (1 + 2 * 27, True)  # 0.5 ** 27 is the first power below 1e-8


def test_late_steps_do_not_count_even_if_the_episode_ends(world):
    agent = mctui.Agent(world(LEAKY_TAP), seed=1, visits="every").run(20_000)
    assert agent.q["tap"]["drip"] == pytest.approx(1 / (1 - 0.9 * 0.998), abs=0.01)


@pytest.mark.parametrize("visits", ["first", "every", "start"])
def test_a_log_gives_back_the_runs_q(cli, write, visits):
    options = ("--visits", visits, "--gamma", 0.9)
    run = json.loads(cli("run", write(LEAKY_TAP), *options, "--episodes", 20, "--log", "l.csv", "--json")[1])
    assert json.loads(cli("estimate", "l.csv", *options, "--json")[1])["q"] == run["q"]
    write(json.dumps(run["q"]), "q.json")
    assert cli("estimate", "l.csv", *options, "--check", "q.json")[0] == 0
    assert f"{run['n']['tap']['drip']}" in cli("estimate", "l.csv", *options, "--explain")[1]


def test_only_the_start_learns(world):
    chain = world('states = { a.go = { to = "b", reward = 1 }, b.go.reward = 2 }')
    agent = mctui.Agent(chain, visits="start", starts="scenario").run(5)
    assert (agent.q["a"]["go"], agent.n["a"]["go"], agent.n["b"]["go"]) == (3, 5, 0)


def test_epsilon_shrinks_by_its_factor_down_to_its_floor(world):
    choice = world("states.s = { good.reward = 1, bad.reward = 0 }")
    agent = mctui.Agent(choice, 1, starts="scenario", epsilon=1, epsilon_decay=0.999, min_epsilon=0.05)
    expected = sum(max(0.05, 0.999**episode) / 2 for episode in range(100_000))
    assert agent.run(100_000).n["s"]["bad"] == pytest.approx(expected, abs=4 * expected**0.5)
    assert agent.v["s"] == pytest.approx(1 - 0.05 / 2)


def test_a_factor_given_as_the_decay_is_refused(cli):
    status, _, message = cli("run", "blackjack", "--epsilon", 1, "--decay", 0.9999)
    assert (status, "--epsilon-decay" in message) == (2, True)


def test_importance_sampling_has_no_standard_error():
    assert mctui.Agent(mctui.load("one-state-loop"), off_policy="ordinary").run(100).standard_error is None


@pytest.mark.parametrize(
    ("side", "slip", "pit"), [(12, 0, "."), (40, 0, "."), (40, 0.2, "."), (40, 0.2, "X")]
)
def test_far_from_a_discounted_prize_the_best_actions_still_lead_to_it(world, side, slip, pit):
    rows = ["S" + "." * (side - 1), *["." * side] * (side - 2), pit + "." * (side - 2) + "G"]
    tiles = 'tiles.G = { reward = 1, then = "end" }\n' + 'tiles.X = { reward = -1, then = "end" }\n' * (
        pit == "X"
    )
    scenario = world(f'gamma = 0.1\nslip = {slip}\n{tiles}map = """\n' + "\n".join(rows) + '\n"""')
    solution, model = mctui.solve(scenario), scenario.model
    v = np.zeros(model.state_count + 1)
    for _ in range(300):  # value iteration, whose every value is right to its own last digits
        q = np.add.reduceat(
            model.chance * (model.reward + 0.1 * v[model.next_state]), model.first_outcome[:-1]
        )
        v[:-1] = q[:-1].reshape(-1, 4).max(axis=1)
    assert solution.v_array == pytest.approx(v[:-1], rel=1e-9, abs=0)
    assert q[:-1][solution.chosen] == pytest.approx(model.by_pair(v[:-1])[solution.chosen], rel=1e-9, abs=0)
    assert set(solution.policy["0,0"]) <= {"right", "down"}


@given(st.integers(-40, 40), st.lists(st.integers(-99, 99), min_size=1, max_size=5))
def test_rounding_is_a_tie_at_any_scale_and_nothing_more_is(world, power, tenths):
    total = f"{sum(tenths)}e{power - 1}"
    names = [*(f"t{at}" for at in range(len(tenths))), "end"]
    chain = "".join(
        f'states.t{at}.go = {{ reward = {part}e{power - 1}, to = "{names[at + 1]}" }}\n'
        for at, part in enumerate(tenths)
    )
    worse = f"{sum(tenths) * 10**6 - 1}e{power - 7}"
    scenario = world(f'states.s = {{ x.reward = {total}, y.to = "t0", z.reward = {worse} }}\n{chain}')
    assert mctui.solve(scenario).policy["s"] == ["x", "y"]
    assert mctui.Agent(scenario, starts="sweep").run(30).policy["s"] == ["x", "y"]


def test_no_state_is_right_where_no_value_is_finite(cli, write):
    output = cli("run", write(TAP), "--episodes", 5)[1]
    assert "a best action" not in output
    assert "From 1 state the agent can earn without end" in output


def test_states_that_cannot_finish_are_not_counted_as_right(cli, write):
    path = write('states = { a.go = {}, pit.crawl = { to = "pit", reward = -1 } }')
    output = cli("run", path, "--episodes", 20, "--seed", 1)[1]
    assert "a best action in 1 of 1 state that" in output
    assert "From 1 state no policy is sure to reach an end" in output


def test_a_run_that_falls_short_says_what_to_try(cli):
    assert (
        "Try --improve round" in cli("run", "windy", "--step-size", "mean", "--episodes", 300, "--seed", 1)[1]
    )
    assert "Try" not in cli("run", "restaurant")[1]
