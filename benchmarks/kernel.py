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

CAP, TURNS = 200, 5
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


def against_c(
    name: str, scenario: Scenario, episodes: int, cap: int | None, options: dict[str, object]
) -> Row:
    """The two take turns, as a machine's speed drifts. The turn with the median ratio counts."""
    turns = []
    for seed in range(TURNS):
        agent = mctui.Agent(scenario, seed, max_steps=cap, **PLAIN | options).run(episodes)
        command = [
            str(part) for part in (yardstick(), episodes, scenario.gamma, agent.learner.rules.max_steps)
        ]
        c = json.loads(subprocess.check_output(command, input=as_table(scenario.model), text=True))
        turns.append((agent.steps / agent.seconds / 1e6, c["steps"] / c["seconds"] / 1e6))
    ours, theirs = sorted(turns, key=lambda turn: turn[0] / turn[1])[TURNS // 2]
    return Row(name, ours, theirs, "M steps/s", "C", ">= 0.5" if options else ">= 1.2")


def rows() -> Iterator[Row]:
    for side, episodes in ((6, 2_000_000), (100, 300_000), (300, 600_000)):
        yield against_c(f"{side}x{side} slippery grid, plain control", grid(side), episodes, None, {})
    for name, options in (("plain control", {}), ("focused starts", METHODS["focused starts"])):
        yield against_c(f"blackjack, {name}", mctui.load("blackjack"), 5_000_000, None, options)
    # Without a low cap, greedy runs on a large grid are mostly long circles, which stay in the processor's
    # cache. Methods that explore walk none, so they would be set against an easier job.
    for side, episodes in ((6, 1_000_000), (300, 200_000)):
        scenario = grid(side)
        for name, options in {"plain control": {}, **METHODS}.items():
            yield against_c(f"{side}x{side}, cap {CAP}, {name}", scenario, episodes, CAP, options)
