"""The engine's steps a second against the same loop in plain C."""

import json
import subprocess
from collections.abc import Iterator

import mctui
from benchmarks.common import SCRATCH, Row, grid
from mctui.engine.scenario import Scenario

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


def yardstick_rate(scenario: Scenario, episodes: int) -> float:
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
    command = [str(part) for part in (program, episodes, scenario.gamma, max(1000, 10 * model.state_count))]
    runs = [json.loads(subprocess.check_output(command, input=table, text=True)) for _ in range(3)]
    return max(float(run["steps"] / run["seconds"]) for run in runs)


def engine_rate(scenario: Scenario, episodes: int, options: dict[str, object]) -> float:
    agents = [mctui.Agent(scenario, seed, **PLAIN | options).run(episodes) for seed in range(3)]
    return max(agent.steps / agent.seconds for agent in agents)


def rows() -> Iterator[Row]:
    worlds = {"6x6 slippery grid": (grid(6), 2_000_000), "300x300 slippery grid": (grid(300), 600_000)}
    for name, (scenario, episodes) in worlds.items():
        yardstick = yardstick_rate(scenario, episodes) / 1e6
        for method, options in {"plain control": {}, **METHODS}.items():
            rate = engine_rate(scenario, episodes // (3 if options else 1), options) / 1e6
            yield Row(
                f"{name}, {method}", rate, yardstick, "M steps/s", "C", ">= 0.5" if options else ">= 1.2"
            )
