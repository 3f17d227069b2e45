"""Very large inputs against a tenth of them: the time and peak memory of the whole command."""

import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import SCRATCH, Row, grid_file, measured


def table_file(states: int) -> Path:
    """Two actions a state, each with two outcomes that lead anywhere."""
    chance, path = random.Random(states), SCRATCH / f"table-{states}.toml"

    def outcome(p: float) -> str:
        to = "end" if chance.random() < 0.05 else f"s{chance.randrange(states)}"
        return f'{{ p = {p}, to = "{to}", reward = {chance.randint(-3, 3)} }}'

    with path.open("w") as file:
        print("gamma = 0.95", file=file)
        for state in range(states):
            actions = (f"{action} = [{outcome(0.7)}, {outcome(0.3)}]" for action in "ab")
            print(f"[states.s{state}]", *actions, sep="\n", file=file)
    return path


def grid_run(side: int, *options: str) -> tuple[float, float]:
    return measured("run", grid_file(side), "--seed", 1, "--episodes", side**2, "--max-steps", 200, *options)


def default_cap(side: int) -> tuple[float, float]:
    return measured(
        "run", grid_file(side), "--gamma", 0.95, "--seed", 1, "--episodes", side**2 // 10, "--no-exact"
    )


def long_episode(steps: int) -> tuple[float, float]:
    path = SCRATCH / "circle.toml"
    path.write_text('gamma = 0.9\nstates.a.go = { to = "b", reward = 1 }\nstates.b.go = { to = "a" }')
    log = ("--log", SCRATCH / "circle.csv", "--force")
    return measured("run", path, "--episodes", 1, "--max-steps", steps, *log)


def rows() -> Iterator[Row]:
    for what, job, whole, tenth in (
        ("1000x1000 grid, 1M episodes", lambda side: grid_run(side, "--no-exact"), 1000, 316),
        ("the same, with its exact values", grid_run, 1000, 316),
        ("1000x1000 grid at γ 0.95 and the default cap", default_cap, 1000, 316),
        ("100,000-state table", lambda n: measured("run", table_file(n), "--episodes", n), 100_000, 10_000),
        ("one episode of a million steps, logged", long_episode, 1_000_000, 100_000),
    ):
        small, large = job(tenth), job(whole)
        yield Row(f"{what}: time", large[0], small[0], "s", "a tenth", "<= about 10")
        yield Row(f"{what}: memory", large[1], small[1], "MiB", "a tenth", "<= about 10, and 2048 MiB")
