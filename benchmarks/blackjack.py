"""Blackjack: episodes a second against plain C, and how often all 200 decisions come out right."""

from collections.abc import Iterator

import mctui
from benchmarks.common import Row
from benchmarks.kernel import engine_rate, yardstick_rate
from mctui.engine.scenario import Scenario
from mctui.engine.truth import Truth

EPISODES, SEEDS = 5_000_000, 20


def share_right(scenario: Scenario, starts: str) -> float:
    truth = Truth(scenario, scenario.method)
    agents = (mctui.Agent(scenario, seed, starts=starts).run(EPISODES) for seed in range(SEEDS))
    return sum(truth.is_optimal(agent.estimates) for agent in agents) / SEEDS


def rows() -> Iterator[Row]:
    scenario = mctui.load("blackjack")
    yardstick = yardstick_rate(scenario, EPISODES) / 1e6
    for starts, goal in (("random", ">= 0.9"), ("focused", ">= 0.5")):
        rate = engine_rate(scenario, EPISODES, {"starts": starts}) / 1e6
        yield Row(f"blackjack, {starts} starts", rate, yardstick, "M steps/s", "C", goal)
    focused, random = share_right(scenario, "focused"), share_right(scenario, "random")
    yield Row("all 200 right after 5M episodes, focused starts", focused, random, "of runs", "random starts")
