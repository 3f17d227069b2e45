"""How many seeds end near the optimum, and right in every state, under each bundled world's own method."""

from collections.abc import Iterator

import mctui
from benchmarks.common import SCRATCH, Row
from mctui.engine.scenario import Scenario
from mctui.engine.solver.assessment import Truth
from mctui.formats.toml_files import BUNDLED

SEEDS = 40


def tally(scenario: Scenario, episodes: int, **options: object) -> tuple[int, int]:
    truth, near, right = Truth(scenario, scenario.method), 0, 0
    for seed in range(SEEDS):
        tables = mctui.Agent(scenario, seed, **options).run(episodes).estimates
        near += abs(truth.policy_value(tables) / truth.optimal.start_value - 1) <= 0.01
        right += truth.is_optimal(tables)
    return near, right


def lotteries() -> Scenario:
    """Twenty choices between a sure 1 and a 1% chance of 150."""
    choice = "sure = { reward = 1 }\nticket = [{ p = 0.01, reward = 150 }, { p = 0.99 }]\n"
    path = SCRATCH / "lotteries.toml"
    path.write_text("".join(f"[states.s{number}]\n{choice}" for number in range(20)))
    return mctui.load(path)


def rows() -> Iterator[Row]:
    for scenario in map(mctui.load, BUNDLED):
        if scenario.method.is_control:
            near, right = tally(scenario, scenario.episodes)
            yield Row(f"{scenario.name}: within 1%", near, SEEDS, "runs", "all", ">= 0.9")
            yield Row(f"{scenario.name}: right in every state", right, SEEDS, "runs", "all")
    for scenario, episodes in (
        (mctui.load("blackjack"), 2_000_000),
        (mctui.load("blackjack"), 5_000_000),
        (lotteries(), 100_000),
        (mctui.load("four-by-three"), 10_000),
        (mctui.load("frozen-lake"), 20_000),
        (mctui.load("windy"), 150_000),
    ):
        for starts in ("random", "focused"):
            right = tally(scenario, episodes, starts=starts)[1]
            yield Row(f"{scenario.title}, {episodes:,}, {starts}: all right", right, SEEDS, "runs", "all")
