"""The engine's steps a second against the same loop in plain C."""

import json
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import mctui
from benchmarks.common import SCRATCH, Row, grid
from mctui.engine.model import Model
from mctui.engine.scenario import Scenario

# Both cut episodes at the same length. Without a low cap, greedy runs on a large grid are mostly long
# circles, which stay in the processor's cache and are an easier job.
CAP, TURNS = 200, 9
TD: dict[str, object] = {"step_size": 0.1, "epsilon": 0.1}
PLAIN = {"improve": "episode", "starts": "random", "step_size": "mean"}
METHODS: dict[str, dict[str, object]] = {
    "every visit": {"visits": "every"},
    "adaptive step": {"step_size": "adaptive"},
    "epsilon": {"epsilon": 0.1},
    "decay by visits": {"epsilon": 0.5, "decay": 1000, "decay_by": "visits"},
    "softmax": {"temperature": 0.5},
    "focused starts": {"starts": "focused"},
    "off-policy control": {"epsilon": 0.2, "off_policy": "weighted"},
    "rounds": {"improve": "round", "starts": "focused"},
    "prediction": {"policy": "random"},
}


@cache
def yardstick() -> Path:
    program = SCRATCH / "yardstick"
    source = Path(__file__).with_name("yardstick.c")
    subprocess.run(["cc", "-O3", "-march=native", "-o", program, source], check=True)
    return program


@cache
def as_table(model: Model) -> str:
    pairs = model.outcome_pair
    columns = model.pair_state[pairs], model.pair_action[pairs], model.chance, model.next_state, model.reward
    rows = zip(*(column[: len(pairs)].tolist() for column in columns), strict=True)
    head = f"{model.state_count} {len(model.actions)} {len(pairs)}\n"
    return head + "\n".join(" ".join(map(str, row)) for row in rows)


def against_c(name: str, scenario: Scenario, episodes: int, options: dict[str, object], goal: float) -> Row:
    """The two take turns, as a machine's speed drifts. The turn with the median ratio counts."""
    turns, as_q_learning = [], (TD["step_size"], TD["epsilon"]) if "algorithm" in options else ()
    for seed in range(TURNS):
        agent = mctui.Agent(scenario, seed, max_steps=CAP, **PLAIN | options).run(episodes)
        command = [str(part) for part in (yardstick(), episodes, scenario.gamma, CAP, *as_q_learning)]
        c = json.loads(subprocess.check_output(command, input=as_table(scenario.model), text=True))
        turns.append((agent.steps / agent.seconds / 1e6, c["steps"] / c["seconds"] / 1e6))
    ours, theirs = sorted(turns, key=lambda turn: turn[0] / turn[1])[TURNS // 2]
    return Row(name, ours, theirs, "M steps/s", "C", f">= {goal}")


def traced_steps_a_second(side: int) -> float:
    """A random walk in an empty room, so that about equally many traces are alive in a room of any size."""
    path, cells = SCRATCH / "traces.toml", "\n".join(["." * side] * side)
    path.write_text(f'gamma = 0.9\nstep_reward = -1\nmap = """\nS{cells[1:]}\n"""')
    agent = mctui.Agent(mctui.load(path), 1, algorithm="sarsa", lambda_=0.9, epsilon=1, max_steps=CAP).run(
        20_000
    )
    return agent.steps / agent.seconds / 1e6


def rows() -> Iterator[Row]:
    blackjack, small, middle, large = mctui.load("blackjack"), grid(6), grid(100), grid(300)
    grids = (("6x6", small, 1_000_000), ("100x100", middle, 200_000), ("300x300", large, 200_000))
    for world, scenario, episodes in (*grids, ("blackjack", blackjack, 5_000_000)):
        yield against_c(f"{world}, plain control", scenario, episodes, {}, 1.5)
    for world, scenario, episodes in grids[::2]:
        for name, options in METHODS.items():
            yield against_c(f"{world}, {name}", scenario, episodes, options, 0.5)
    for world, scenario, episodes in grids:
        for algorithm, goal in (("q-learning", 1.2), ("sarsa", 0.8), ("expected-sarsa", 0.8)):
            yield against_c(f"{world}, {algorithm}", scenario, episodes, TD | {"algorithm": algorithm}, goal)
    yield Row(
        "Sarsa(0.9) on 300x300", *map(traced_steps_a_second, (300, 20)), "M steps/s", "on 20x20", "about 1"
    )
