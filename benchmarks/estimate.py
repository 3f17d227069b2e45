"""`mctui estimate` as a whole command, against the script that one would write with csv and dicts."""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import MCTUI, SCRATCH, Row, command_seconds, measured

SCRIPT = """
import csv, json, sys
from collections import defaultdict

def learn(steps):
    g, returns = 0.0, {}
    for state, action, reward in reversed(steps):
        g = reward + 0.99 * g
        returns[state, action] = g
    for pair, g in returns.items():
        total[pair] += g
        count[pair] += 1

total, count, steps, episode = defaultdict(float), defaultdict(int), [], None
with open(sys.argv[1], newline="") as file:
    for row in csv.DictReader(file) if sys.argv[1].endswith("csv") else map(json.loads, file):
        if row["episode"] != episode:
            learn(steps)
            steps, episode = [], row["episode"]
        steps.append((row["state"], row["action"], float(row["reward"])))
learn(steps)
print(json.dumps({" ".join(pair): total[pair] / count[pair] for pair in total}))
"""
KEYS = ("episode", "step", "state", "action", "reward", "next_state", "terminated", "truncated")


def log_file(steps: int, noisy: bool = False, suffix: str = "csv") -> Path:
    """Random steps over 900 states, in episodes of 20 on average."""
    chance, path = random.Random(1), SCRATCH / f"log-{steps}-{noisy}.{suffix}"
    states = [f'"{row},{column}"' for row in range(30) for column in range(30)]
    as_json = suffix != "csv"
    actions = [f'"{name}"' if as_json else name for name in ("up", "right", "down", "left")]
    line = "{" + ", ".join(f'"{key}": %s' for key in KEYS) + "}\n" if as_json else "%s," * 7 + "%s\n"
    with path.open("w") as file:
        file.write("" if as_json else ",".join(KEYS) + "\n")
        episode, t, state = 1, 0, states[0]
        for _ in range(steps):
            done, following = chance.random() < 0.05, chance.choice(states)
            reward = chance.gauss() if noisy else chance.choice([-0.04, -1.0, 10.0])
            ending = ('""', "true") if done else (following, "false")
            file.write(line % (episode, t, state, chance.choice(actions), reward, *ending, "false"))
            episode, t, state = episode + done, 0 if done else t + 1, following
    return path


def arguments(path: Path) -> list[str]:
    return ["estimate", str(path), "--gamma", "0.99", "--json"]


def command(path: Path) -> list[str]:
    return [*MCTUI, *arguments(path)]


def rows() -> Iterator[Row]:
    pasted = SCRATCH / "pasted.txt"
    pasted.write_text("(s0, a1, 2) (s1, a1, 4)\n(s0, a2, -1) (s2, a2, 8)\n(s0, a1, 3) (s1, a2, 1)\n")
    numpy = command_seconds([sys.executable, "-c", "import numpy"])
    yield Row("three pasted episodes", command_seconds(command(pasted)), numpy, "s", "importing NumPy")

    million = log_file(10**6)
    logs = {
        "CSV": (million, "<= 0.5"),
        "CSV, every reward different": (log_file(10**6, noisy=True), "<= 1"),
        "JSON Lines": (log_file(10**6, suffix="jsonl"), "<= 1"),
    }
    for name, (path, goal) in logs.items():
        script = command_seconds([sys.executable, "-c", SCRIPT, str(path)], repeats=2)
        yield Row(f"a million steps, {name}", command_seconds(command(path)), script, "s", "a script", goal)

    for algorithm in ("q-learning --step-size 0.1 --actions seen", "sarsa --step-size 0.1", "model"):
        seconds = command_seconds([*command(million), "--algorithm", *algorithm.split()])
        name = f"a million steps, {algorithm.split()[0]}"
        yield Row(name, seconds, command_seconds(command(million)), "s", "Monte Carlo", "<= 1.5")

    tenfold = zip(measured(*arguments(log_file(10**7))), measured(*arguments(million)), strict=True)
    for (large, small), unit in zip(tenfold, ("s", "MiB"), strict=True):
        yield Row("ten million steps, CSV", large, small, unit, "a million", "<= 10")
