"""The exact solver against value iteration written by hand with SciPy, and its cost as worlds grow."""

import time
from collections.abc import Callable, Iterator

import numpy as np
from scipy.sparse import csr_array

from benchmarks.common import Row, grid
from mctui.engine.model import END, Floats, Model
from mctui.engine.scenario import Scenario
from mctui.engine.solver.solution import optimal
from mctui.worlds.scenarios import compile_scenario

TOLERANCE = 1e-9


def value_iteration(model: Model, gamma: float) -> Floats:
    """For four actions in every state. It stops once no value moves by the tolerance."""
    pair, count = model.outcome_pair, model.state_count
    row = model.pair_action[pair] * count + model.pair_state[pair]
    chance, target = model.chance[: len(pair)], model.next_state[: len(pair)]
    rewards = np.bincount(row, chance * model.reward[: len(pair)])
    live = target != END
    moves = csr_array((gamma * chance[live], (row[live], target[live])), shape=(4 * count, count))
    values = np.zeros(count)
    while True:
        before, values = values, (rewards + moves @ values).reshape(4, count).max(axis=0)
        if np.abs(values - before).max() < TOLERANCE:
            return values


def winding_maze(side: int) -> Scenario:
    """One corridor that fills the square, so that news from the goal has as far to go as can be."""
    walls = ["#" * (side - 1) + ".", "." + "#" * (side - 1)]
    rows = [walls[row // 2 % 2] if row % 2 else "." * side for row in range(side | 1)]
    rows[0], rows[-1] = "S" + rows[0][1:], rows[-1][:-1] + "G"
    tiles = {"G": {"reward": 1, "then": "end"}}
    return compile_scenario({"map": rows, "gamma": 0.99999, "tiles": tiles}, "maze")


def corridor(length: int) -> Scenario:
    """Slippery and undiscounted, with a pit at one end and a goal at the other."""
    tiles = {"X": {"reward": -1, "then": "end"}, "G": {"reward": 1, "then": "end"}}
    return compile_scenario({"map": [f"XS{'.' * length}G"], "slip": 0.2, "tiles": tiles}, "corridor")


def timed(job: Callable[[Model, float], Floats], scenario: Scenario) -> tuple[float, Floats]:
    began = time.process_time()
    values = job(scenario.model, scenario.gamma)
    return time.process_time() - began, values


def solved(model: Model, gamma: float) -> Floats:
    return optimal(model, gamma).v_array


def rows() -> Iterator[Row]:
    timed(solved, corridor(1000))  # imports the rest of SciPy
    for gamma in (0.99, 0.999):
        scenario = grid(300, gamma=gamma)
        (ours, values), (theirs, expected) = timed(solved, scenario), timed(value_iteration, scenario)
        assert np.abs(values - expected).max() < 2 * TOLERANCE / (1 - gamma)
        yield Row(f"300x300 slippery grid, gamma {gamma}", ours, theirs, "s", "value iteration", "<= 1")
    growing = {
        "316x316 maze": (winding_maze(316), winding_maze(100)),
        "corridor of 100,000 states, gamma 1": (corridor(100_000), corridor(10_000)),
        "1000x1000 slippery grid": (grid(1000), grid(316)),
    }
    for name, (large, tenth) in growing.items():
        yield Row(name, timed(solved, large)[0], timed(solved, tenth)[0], "s", "a tenth of it", "about 10")
