"""The engine's steps a second against the same loop in plain C."""

import json
import subprocess
from collections.abc import Iterator

import mctui
from benchmarks.common import SCRATCH, Row, grid
from mctui.engine.scenario import Scenario

CAP = 200
PLAIN = {"starts": "random", "step_size": "mean"}
METHODS: dict[str, dict[str, object]] = {
    "every visit": {"visits": "every"},
    "adaptive step": {"step_size": "adaptive"},
    "epsilon": {"epsilon": 0.1},
    "decay by visits": {"epsilon": 0.5, "decay": 1000, "decay_by": "visits"},
    "softmax": {"temperature": 0.5},
    "focused starts": {"starts": "focused"},
    "off-policy control": {"epsilon": 0.2, "off_policy": "weighted"},
    "prediction": {"policy": "random"},
}


def yardstick_rate(scenario: Scenario, episodes: int, cap: int | None = None) -> float:
    program, model = SCRATCH / "yardstick", scenario.model
    if not program.exists():
        source = __file__.replace("kernel.py", "yardstick.c")
        subprocess.run(["cc", "-O3", "-march=native", "-o", program, source], check=True)
    pairs, count = model.outcome_pair, len(model.outcome_pair)
    columns = (
        model.pair_state[pairs],
        model.pair_action[pairs],
        model.chance,
        model.next_state,
        model.reward,
    )
    rows = zip(*(column[:count].tolist() for column in columns), strict=True)
    table = f"{model.state_count} {len(model.actions)} {count}\n"
    table += "\n".join(" ".join(map(str, row)) for row in rows)
    cap = cap or max(1000, 10 * model.state_count)
    command = [str(part) for part in (program, episodes, scenario.gamma, cap)]
    runs = [json.loads(subprocess.check_output(command, input=table, text=True)) for _ in range(3)]
    return max(float(run["steps"] / run["seconds"]) for run in runs)


def engine_rate(scenario: Scenario, episodes: int, options: dict[str, object]) -> float:
    agents = [mctui.Agent(scenario, seed, **PLAIN | options).run(episodes) for seed in range(3)]
    return max(agent.steps / agent.seconds for agent in agents)


def rows() -> Iterator[Row]:
    for side, episodes in ((6, 2_000_000), (100, 300_000), (300, 600_000)):
        scenario, name = grid(side), f"{side}x{side} slippery grid"
        rate, yardstick = engine_rate(scenario, episodes, {}), yardstick_rate(scenario, episodes)
        yield Row(f"{name}, plain control", rate / 1e6, yardstick / 1e6, "M steps/s", "C", ">= 1.2")
    scenario = mctui.load("blackjack")
    yardstick = yardstick_rate(scenario, 5_000_000)
    for starts, goal in (("random", ">= 1.2"), ("focused", ">= 0.5")):
        rate = engine_rate(scenario, 5_000_000, {"starts": starts})
        yield Row(f"blackjack, {starts} starts", rate / 1e6, yardstick / 1e6, "M steps/s", "C", goal)
    # Without a low cap, greedy runs on a large grid are mostly long circles, which stay in the processor's
    # cache. Methods that explore walk none, so they would be set against an easier job.
    for side, episodes in ((6, 1_000_000), (300, 200_000)):
        scenario, name = grid(side), f"{side}x{side}, cap {CAP}"
        yardstick = yardstick_rate(scenario, episodes, CAP)
        for method, options in {"plain control": {}, **METHODS}.items():
            rate, goal = (
                engine_rate(scenario, episodes, options | {"max_steps": CAP}),
                0.5 if options else 1.2,
            )
            yield Row(f"{name}, {method}", rate / 1e6, yardstick / 1e6, "M steps/s", "C", f">= {goal}")
