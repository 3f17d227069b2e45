"""The solver on worlds whose values follow from arithmetic: circles, traps, slow ends and large sizes."""

import json
import subprocess
import sys
from math import inf, nan

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse.linalg import splu

import mctui
from mctui.engine.greedy import greedy_pairs
from mctui.engine.solver.solution import evaluate, optimal, solve
from mctui.worlds.builder import Outcome, build_model
from mctui.worlds.scenarios import compile_scenario


def table(**states):
    """Each action is one `(to, reward)` or a list of `(chance, to, reward)`."""

    def read(given):
        return [Outcome(*one) for one in (given if isinstance(given, list) else [(1, *given)])]

    rows = {state: {action: read(one) for action, one in own.items()} for state, own in states.items()}
    return build_model(rows, [Outcome(1, next(iter(states)))])


def numbered(count, actions):
    return table(**{str(state): actions(state) for state in range(count)})


def grid(rows, **keys):
    return compile_scenario({"map": rows, "tiles": {"G": {"reward": 1, "then": "end"}}, **keys}, "grid")


CIRCLES = {
    "a free circle can be best": (table(A={"wait": ("A", 0), "leave": (None, -1)}), [0], ["wait"]),
    "waiting ties but never collects": (table(A={"wait": ("A", 0), "leave": (None, 1)}), [1], ["leave"]),
    "a trap leaves the rest exact": (
        table(A={"fall": ("pit", 0), "leave": (None, 2)}, pit={"wait": ("pit", -1)}),
        [2, -inf],
        ["leave"],
    ),
    "a paying circle": (table(A={"spin": ("A", 1), "leave": (None, 3)}), [inf], ["spin"]),
    "waiting beside a paying circle": (
        table(A={"wait": ("A", 0), "go": ("B", -9)}, B={"spin": ("B", 1e-12)}),
        [inf, inf],
        ["go"],
    ),
    "a mixed circle that gains": (table(A={"x": ("B", 2)}, B={"x": ("A", -1)}), [inf, inf], ["x"]),
    "a mixed circle that loses": (table(A={"x": ("B", 1)}, B={"x": ("A", -2)}), [-inf, -inf], ["x"]),
    "a circle that swings": (table(A={"x": ("B", 1)}, B={"x": ("A", -1)}), [nan, nan], ["x"]),
    "a swing that cancels only on paper": (
        table(A={"x": ("B", 0.1)}, B={"x": ("C", 0.2)}, C={"x": ("A", -0.3)}),
        [nan] * 3,
        ["x"],
    ),
    "a swing with a way out": (
        table(A={"swing": ("B", 1), "leave": (None, 0)}, B={"back": ("A", -1)}),
        [0, -1],
        ["leave"],
    ),
    "a fair bet for ever": (
        table(A={"bet": [(0.1, "A", 0.9), (0.3, "A", 0.7), (0.6, "A", -0.5)]}),
        [0],
        ["bet"],
    ),
    "a chance of each infinity": (
        table(A={"toss": [(0.5, "B", 0), (0.5, "C", 0)]}, B={"x": ("B", 1)}, C={"x": ("C", -1)}),
        [nan, inf, -inf],
        ["toss"],
    ),
    "slow ends that differ": (
        table(A={"poor": [(1, "A", 0), (1e-20, None, 1)], "rich": [(1, "A", 0), (1e-20, None, 2)]}),
        [2],
        ["rich"],
    ),
}


@pytest.mark.parametrize(("model", "values", "first_actions"), CIRCLES.values(), ids=CIRCLES)
def test_gamma_1(model, values, first_actions):
    solution = optimal(model, 1)
    assert_allclose(solution.v_array, values)
    assert solution.policy["A"] == first_actions
    assert_allclose(evaluate(model, 1, model.even_mix(solution.chosen)).v_array, values)


@pytest.mark.parametrize("rare", [1e-6, 1e-12, 1e-18, 1e-60])
@pytest.mark.parametrize("length", [2, 400])
def test_a_circle_with_a_rare_way_out_keeps_its_digits(length, rare):
    def actions(state):
        return {"go": (str(state - 1), -1) if state else [(1 - rare, str(length - 1), 0), (rare, None, 0)]}

    laps = (1 - rare) / rare
    assert optimal(numbered(length, actions), 1).start_value == pytest.approx(-(length - 1) * laps, rel=1e-11)


@pytest.mark.parametrize("length", [100, 900])
def test_a_walk_against_the_drift(length):
    def actions(state):
        ahead = str(state + 1) if state + 1 < length else None
        return {"walk": [(1 / 3, ahead, -1), (2 / 3, str(max(state - 1, 0)), -1)]}

    steps = sum(3 * (2 ** (state + 1) - 1) for state in range(length))
    assert optimal(numbered(length, actions), 1).start_value == pytest.approx(-steps, rel=1e-10)


@pytest.mark.parametrize(("gamma", "value", "action"), [(0, 5, "leave"), (0.999999, 1e6, "spin")])
def test_extreme_discounts(gamma, value, action):
    solution = optimal(table(A={"spin": ("B", 1), "leave": (None, 5)}, B={"spin": ("A", 1)}), gamma)
    assert (solution.start_value, solution.policy["A"]) == (pytest.approx(value, rel=1e-9), [action])


@pytest.mark.parametrize("size", [1, 1e9, 1e90])
def test_rounding_does_not_break_a_tie(size):
    model = table(A={"once": (None, 0.3 * size), "twice": ("B", 0.1 * size)}, B={"x": (None, 0.2 * size)})
    assert optimal(model, 1).policy["A"] == ["once", "twice"]


@pytest.mark.parametrize("name", ["frozen-lake", "frozen-lake-8x8"])
def test_any_choice_among_the_listed_actions_is_optimal_on_ice(name):
    solution = solve(mctui.load(name), gamma=1)
    model, chance = solution.model, np.random.default_rng(0)
    first_ties = greedy_pairs(model, solution.best * -np.arange(model.pair_count) - ~solution.best * 1e6)
    assert evaluate(model, 1, first_ties * 1.0).start_value == 0
    for _ in range(20):
        policy = greedy_pairs(model, solution.chosen + chance.random(model.pair_count)) * 1.0
        assert_allclose(evaluate(model, 1, policy).v_array, solution.v_array)


def test_the_gamblers_problem():
    def place(capital):
        return (str(capital - 1), 0) if 0 < capital < 100 else (None, capital // 100)

    def stakes(state):
        capital = state + 1
        allowed = range(min(capital, 100 - capital) + 1)
        return {str(bet): [(0.4, *place(capital + bet)), (0.6, *place(capital - bet))] for bet in allowed}

    solution = optimal(numbered(99, stakes), 1)
    assert solution.v_array[[24, 49, 74]] == pytest.approx([0.4**2, 0.4, 0.4 + 0.6 * 0.4])
    assert solution.policy["49"] == ["50"]


@pytest.mark.parametrize("gamma", [1, 0.99999])
def test_news_travels_the_length_of_a_long_corridor(gamma):
    solution = solve(grid(["S" + "." * 30_000 + "G"], gamma=gamma))
    assert solution.start_value == pytest.approx(gamma**30_000, rel=1e-9)
    assert solution.policy["0,0"] == ["right"]


def test_a_long_chain_with_a_trap_at_its_end():
    def actions(state):
        return {"go": (str(state + 1), 0) if state < 2000 else (str(state), -1)}

    assert (optimal(numbered(2001, actions), 1).v_array == -inf).all()


@pytest.mark.parametrize("gamma", [0.95, 1])
def test_a_large_slippery_grid_agrees_with_value_iteration(gamma):
    rows = ["".join("G" if row * column % 97 == 96 else "." for column in range(50)) for row in range(50)]
    model = grid(rows, slip=0.3, step_reward=-0.1).model
    values = np.zeros(model.state_count + 1)  # the last is the end's
    for _ in range(400):
        returns = model.chance * (model.reward + gamma * values[model.next_state])
        values[:-1] = np.add.reduceat(returns, model.first_outcome[:-1])[:-1].reshape(-1, 4).max(axis=1)
    assert_allclose(optimal(model, gamma).v_array, values[:-1], atol=1e-10)


def test_solve_takes_options_as_text_and_refuses_bad_ones():
    scenario = mctui.load("safe-risky")
    solution = solve(scenario, gamma="1/2", policy="safe", epsilon="0.5")
    assert solution.start_value == pytest.approx(0.75 * 3 + 0.25 * 8)
    assert solution.policy["s0"] == ["safe"]
    assert repr(solution) == "<Solution: 2 states, γ 0.5, start value 4.25>"
    with pytest.raises(mctui.InputError, match="Did you mean 'safe'"):
        solve(scenario, policy="save")
    with pytest.raises(mctui.InputError, match="gamma must be a number from 0 to 1"):
        solve(scenario, gamma=2)
    with pytest.raises(mctui.InputError, match="expected a scenario"):
        solve("safe-risky")


def test_the_command_prints_json(cli):
    report = json.loads(cli("solve", "restaurant", "--json")[1])
    assert list(report) == ["q", "v", "policy", "start_value"]
    assert report["q"]["sea bass"] == pytest.approx({"pinot noir": 6.1, "chardonnay": 6.2})
    assert json.loads(cli("solve", "cliff", "--epsilon", 0.1, "--json")[1])["policy"]["2,0"] == ["up"]


def test_the_command_explains_values_that_are_not_finite(cli, write):
    path = write('states.A = { spin = { to = "A", reward = 1 }, leave = { reward = 3 } }')
    report = json.loads(cli("solve", path, "--json")[1])
    assert (report["start_value"], report["q"]["A"]) == (None, {"spin": None, "leave": 3})
    status, text, _ = cli("solve", path)
    assert status == 0
    assert "From the start: +∞" in text
    assert "may never end" in text


def test_a_small_run_loads_neither_numba_nor_scipy():
    code = (
        "import sys; from mctui.cli.main import main; "
        "main(['run', 'safe-risky']); main(['solve', 'blackjack']);"
        "print(sorted({'numba', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").endswith("[]\n")


def test_a_value_of_zero_is_exactly_zero(world):
    lake = mctui.load("frozen-lake-8x8")
    chance, model = np.random.default_rng(0), lake.model
    for _ in range(60):
        policy = np.eye(4)[chance.integers(4, size=model.state_count)].ravel()
        q = evaluate(model, 0.99, policy).q_array
        assert q.min() >= 0  # no reward is negative
    fair = world(
        'kind = "grid"\nmap = "L...S...W"\nslip = 0.3\n'
        'tiles = { L = { reward = -1, then = "end" }, W = { reward = 1, then = "end" } }'
    )
    solution = mctui.solve(fair, policy="random", gamma=0.93)
    assert (solution.start_value, solution.v["0,4"], solution.q["0,4"]["up"]) == (0, 0, 0)


@pytest.mark.parametrize(("gamma", "corridor"), [(0.1, 0), (0.3, 300), (0.999, 300)])
def test_a_tangled_world_keeps_tiny_values_without_factoring_it(gamma, corridor, monkeypatch):
    """Factoring a tangled graph of 100,000 states takes many minutes, and gigabytes."""
    count, chance = 1500, np.random.default_rng(1)
    targets = np.vstack([chance.integers(count, size=(count, 3)), np.tile(np.arange(corridor), (3, 1)).T])
    targets[count:] += count + 1
    targets[7, 0], last = count, count + corridor
    states = {
        f"s{state}": {"go": [{"p": "1/3", "to": f"s{to}"} for to in row]} for state, row in enumerate(targets)
    }
    world = mctui.load({"gamma": gamma, "states": states | {f"s{last}": {"go": {"to": "end", "reward": 1}}}})
    expected = np.append(np.zeros(last), 1.0)
    for _ in range(30_000 if gamma > 0.9 else 1000):
        expected[:last] = gamma * expected[targets].sum(axis=1) / 3

    def only_bands(matrix, *arguments, **options):
        assert np.abs(np.subtract(*matrix.nonzero())).max() < 100
        return splu(matrix, *arguments, **options)

    monkeypatch.setattr("scipy.sparse.linalg.splu", only_bands)
    for policy in (None, "random"):
        assert mctui.solve(world, policy=policy).v_array == pytest.approx(expected, rel=1e-10, abs=0)
