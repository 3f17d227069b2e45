"""Episodes until the policy is right and stays so: each bundled method against the textbook's."""

import math
from collections.abc import Iterator
from statistics import median

import mctui
from benchmarks.common import Row
from benchmarks.kernel import PLAIN
from mctui.engine.scenario import Scenario
from mctui.engine.solver.assessment import Truth
from mctui.formats.toml_files import BUNDLED

SEEDS = 7
MOST_STEPS = 60_000_000
# Some of these worlds' actions all but tie, so right means a value within this share of the optimum.
NEAR_ENOUGH = {"frozen-lake-8x8": 0.1, "racetrack": 0.01}


def episodes_needed(scenario: Scenario, seed: int, options: dict[str, object]) -> tuple[int, bool]:
    """The count from which the policy is right for four times as long, and whether one was found in time."""
    agent = mctui.Agent(scenario, seed, **options)
    truth, slack = Truth(scenario, agent.method), NEAR_ENOUGH.get(scenario.name)
    since = math.inf
    while agent.steps < MOST_STEPS and agent.episodes < 4 * since:
        agent.run(10 + agent.episodes // 5)
        if slack is None:
            right = truth.is_optimal(agent.estimates)
        else:
            right = abs(truth.policy_value(agent.estimates) / truth.optimal.start_value - 1) <= slack
        since = min(since, agent.episodes) if right else math.inf
    return int(min(since, agent.episodes)), since < math.inf


def usual_episodes(scenario: Scenario, options: dict[str, object]) -> tuple[float, bool]:
    """The median over seeds, and whether most got there. If not, the true figure is higher."""
    counts, found = zip(*(episodes_needed(scenario, seed, options) for seed in range(SEEDS)), strict=True)
    return median(counts), 2 * sum(found) > SEEDS


def rows() -> Iterator[Row]:
    for scenario in map(mctui.load, BUNDLED):
        method = scenario.method
        if method.is_control and method.replace(PLAIN) != method and method.initial_policy == "random":
            (ours, found), (theirs, also_found) = (
                usual_episodes(scenario, {}),
                usual_episodes(scenario, PLAIN),
            )
            name = scenario.name + ("" if found else " (not reached)")
            against = "textbook" if also_found else "textbook, which had not got there"
            yield Row(name, ours, theirs, "episodes", against, "<= 0.1")
