"""What `mctui compare` adds to the kernel's time, gains from a second core, and needs in memory.

Also how it copes with a large world, and how long a large model takes to load.
"""

import csv
import re
import time
from collections.abc import Iterator
from functools import partial
from itertools import islice, product

import mctui
from benchmarks.common import MCTUI, SCRATCH, Row, command_seconds, grid, measured, seconds
from mctui.engine.solver.solution import evaluate

SEEDS, EPISODES = 1000, 10_000


def whole_command(scenario: str, seeds: int, episodes: int, jobs: int) -> float:
    counts = f"--seeds {seeds} --seed 0 --episodes {episodes} --jobs {jobs}".split()
    return command_seconds([*MCTUI, "compare", scenario, *counts], repeats=2)


def peak_mebibytes(episodes: int) -> float:
    return measured("compare", "frozen-lake", "--seeds", 4, "--seed", 0, "--episodes", episodes, "--jobs", 1)[
        1
    ]


def large_inputs() -> Iterator[Row]:
    world = grid(300)
    policy = mctui.Agent(world, 0, max_steps=200).run(1000).estimates.reported_policy
    began = time.process_time()
    [result] = mctui.compare(world, seeds=8, seed=0, episodes=20_000, max_steps=200, jobs=1).variants
    between = time.process_time()
    evaluate(world.model, world.gamma, policy)
    solves = (time.process_time() - between) * result.scores.size
    yield Row(
        "300x300 grid, 8 runs", between - began, solves, "CPU s", "a full solve a checkpoint", "<= 0.25"
    )

    path, states = SCRATCH / "model.csv", 100_000
    outcomes = product(range(states), ("left", "right"), range(4))
    lines = (f"s{s},{a},s{(31 * s + 977 * k) % states},0.25,{k - s % 3}\n" for s, a, k in outcomes)
    path.write_text("state,action,next_state,probability,reward\n" + "".join(lines))

    def script() -> None:
        table: dict[str, dict[str, list[tuple[str, float, float]]]] = {}
        with path.open(newline="") as file:
            for state, action, to, chance, reward in islice(csv.reader(file), 1, None):
                table.setdefault(state, {}).setdefault(action, []).append((to, float(chance), float(reward)))

    loading = seconds(partial(mctui.load, path))
    plain = seconds(script)
    yield Row("loading a CSV model of 800,000 rows", loading, plain, "s", "a csv script", "<= 1.5")

    # With a title, semicolons, decimal commas, tuples for names, and a blank line after every row.
    untidy = path.read_text().translate({ord(","): ";", ord("."): ",", ord("\n"): "\n\n"})
    path.write_text("My model\n" + re.sub(r"\bs(\d+)", r'"(0, \1)"', untidy))
    loading = seconds(partial(mctui.load, path))
    yield Row("the same model, saved untidily", loading, plain, "s", "a csv script", "<= 1.5")


def rows() -> Iterator[Row]:
    lake = mctui.load("frozen-lake")
    mctui.Agent(lake).run(100_000)  # loads the compiled kernel
    kernel = sum(mctui.Agent(lake, seed).run(EPISODES).seconds for seed in range(SEEDS))
    began = time.process_time()  # as the kernel's seconds are CPU time
    mctui.compare(lake, seeds=SEEDS, seed=0, episodes=EPISODES, jobs=1).as_dict()
    alone = time.process_time() - began
    yield Row("1,000 seeds of 10,000 lake episodes", alone, kernel, "CPU s", "the kernel", "<= 1.5")

    for work in (("frozen-lake", SEEDS, EPISODES), ("blackjack", 100, 2_000_000)):
        one, two = (work[1] / whole_command(*work, jobs) for jobs in (1, 2))
        yield Row(f"whole command, {work[0]}, two workers", two, one, "seeds/s", "one worker", ">= 1.8")

    jobs = (partial(mctui.compare, lake, seeds=2 * SEEDS, seed=0, episodes=EPISODES, jobs=n) for n in (1, 2))
    one, two = (2 * SEEDS / seconds(job, repeats=2) for job in jobs)
    yield Row("from Python, frozen-lake, two workers", two, one, "seeds/s", "one worker", ">= 1.8")

    long, short = peak_mebibytes(100 * EPISODES), peak_mebibytes(EPISODES)
    yield Row("peak memory at 1,000,000 episodes", long, short, "MiB", "at 10,000", "<= 1.05")
    yield from large_inputs()
