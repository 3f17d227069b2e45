"""The CartPole example of docs/environments.md, for ten seeds. It takes about five minutes."""

import json
import resource
import subprocess
from collections.abc import Iterator

from benchmarks.common import MCTUI, Row

COMMAND = [*MCTUI, "run", "gym:CartPole-v1", "--bins", "3,3,6,6", "--json"]
SEEDS, SOLVED_STEPS, SECONDS = range(10), 195, 60


def cpu_seconds_of_commands() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def rows() -> Iterator[Row]:
    solved = 0
    for seed in SEEDS:
        began = cpu_seconds_of_commands()
        report = json.loads(subprocess.check_output([*COMMAND, "--seed", str(seed)]))
        seconds, steps = cpu_seconds_of_commands() - began, report["policy_value_estimate"]["mean_steps"]
        solved += steps >= SOLVED_STEPS and seconds <= SECONDS
        yield Row(
            f"seed {seed}, in {seconds:.0f} s of CPU time", steps, SOLVED_STEPS, "steps", "solved", ">= 1"
        )
    yield Row("seeds that solve it within a minute", solved, len(SEEDS), "seeds", "all", ">= 0.8")
