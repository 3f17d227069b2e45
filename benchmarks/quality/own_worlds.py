"""The default run, as a whole command, on worlds such as users write: how near it ends, and how soon."""

import json
import random
import resource
import statistics
import subprocess
import sys
from collections.abc import Iterator

from benchmarks.common import SCRATCH, Row

DRAWS = (11, 12, 13)
Outcome = tuple[float, object, float]  # chance, next state or None, reward


def table(gamma: float, states: dict[object, dict[object, list[Outcome]]]) -> str:
    lines = [f"gamma = {gamma}"]
    for state, actions in states.items():
        for action, outcomes in actions.items():
            cells = (
                f'{{ p = {p}, to = "{"end" if to is None else to}", reward = {r} }}' for p, to, r in outcomes
            )
            lines.append(f"states.{state}.{action} = [{', '.join(cells)}]")
    return "\n".join(lines)


def grid(cells: list[list[str]], gamma: float, step: float, slip: float, pit: float = -1) -> str:
    cells[0][0], cells[-1][-1] = "S", "G"
    drawn = "\n".join(map("".join, cells))
    tiles = 'tiles.G = { reward = 1, then = "end" }\n' + f'tiles.X = {{ reward = {pit}, then = "end" }}\n' * (
        "X" in drawn
    )
    return f'gamma = {gamma}\nstep_reward = {step}\nslip = {slip}\n{tiles}map = """\n{drawn}\n"""'


def field(chance: random.Random, side: int, obstacle: str, share: float) -> list[list[str]]:
    """Obstacles stand only in odd rows and columns, so that they cut nothing off."""
    return [
        [
            obstacle if row % 2 and column % 2 and chance.random() < 4 * share else "."
            for column in range(side)
        ]
        for row in range(side)
    ]


def maze(chance: random.Random, side: int) -> list[list[str]]:
    """Each room opens to the room above it or to its left."""
    cells = [["#" if row % 2 or column % 2 else "." for column in range(side)] for row in range(side)]
    for row in range(0, side, 2):
        for column in range(0, side, 2):
            if doors := [(row - 1, column)] * (row > 0) + [(row, column - 1)] * (column > 0):
                y, x = chance.choice(doors)
                cells[y][x] = "."
    return cells


def worlds(chance: random.Random) -> dict[str, str]:
    arrival, room, price = chance.uniform(0.3, 0.5), chance.choice([10, 20, 30]), chance.uniform(1, 4)
    goal, ages, size = chance.choice([20, 30, 40]), chance.choice([10, 25]), chance.choice([30, 100])

    def serve(waiting: int, speed: float, cost: float) -> list[Outcome]:
        up, down, reward = arrival * (1 - speed), speed * (1 - arrival), -0.3 * waiting - cost
        return [
            (up, min(waiting + 1, room), reward),
            (down, max(waiting - 1, 0), reward),
            (1 - up - down, waiting, reward),
        ]

    def pig(banked: int, turn: int) -> dict[object, list[Outcome]]:
        wins = [banked + turn + die >= goal for die in range(7)]
        rolls = [(1 / 6, None if wins[die] else f"{banked}_{turn + die}", -wins[die]) for die in range(2, 7)]
        return {"roll": [(1 / 6, f"{banked}_0", -1), *rolls], "hold": [(1, f"{banked + turn}_0", -1)]}

    def tangle() -> list[Outcome]:
        return [(p, chance.randrange(size), round(chance.gauss(0, 1), 2)) for p in (0.5, 0.3, 0.2)]

    def forest(age: int) -> dict[object, list[Outcome]]:
        old = age == ages - 1
        return {
            "wait": [(0.1, 0, 4 * old), (0.9, min(age + 1, ages - 1), 4 * old)],
            "cut": [(1, 0, (age > 0) + old)],
        }

    def lottery(day: int) -> dict[object, list[Outcome]]:
        tomorrow = day + 1 if day < 9 else None
        return {
            "sure": [(1, tomorrow, 1)],
            "bet": [(0.01, tomorrow, chance.choice([70, 150])), (0.99, tomorrow, 0)],
        }

    speeds = {"slow": (0.25, 0), "usual": (0.5, price / 2), "fast": (0.75, 1.5 * price)}
    return {
        "queue": table(
            0.98, {n: {name: serve(n, *it) for name, it in speeds.items()} for n in range(room + 1)}
        ),
        "pig": table(1, {f"{b}_{t}": pig(b, t) for b in range(goal) for t in range(goal - b)}),
        "tangle": table(0.95, {state: {action: tangle() for action in range(5)} for state in range(size)}),
        "forest": table(0.96, {age: forest(age) for age in range(ages)}),
        "lottery": table(1, {day: lottery(day) for day in range(10)}),
        "ice": grid(field(chance, 9, "X", 0.1), 0.99, 0, 2 / 3, pit=0),
        "ice, no discount": grid(field(chance, 7, "X", 0.15), 1, 0, 2 / 3, pit=0),
        "room": grid(field(chance, 51, "#", 0.1), 1, -1, 0),
        "slippery room": grid(field(chance, 31, "#", 0.1), 1, -1, 0.1),
        "pits": grid(field(chance, 15, "X", 0.04), 0.95, 0, 0.2),
        "maze": grid(maze(chance, 41), 0.99, 0, 0),
        "slippery maze": grid(maze(chance, 15), 0.98, -0.01, 0.2),
    }


def rows() -> Iterator[Row]:
    near, times, path = [], [], SCRATCH / "own.toml"
    for draw in DRAWS:
        for name, text in worlds(random.Random(draw)).items():
            path.write_text(text)
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            command = [sys.executable, "-m", "mctui", "run", str(path), "--seed", str(draw), "--json"]
            report = json.loads(subprocess.check_output(command))
            times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
            best, value = report["optimal_value"], report["policy_value"]
            near.append(value is not None and best - value <= 0.01 * abs(best))
            if not near[-1]:
                yield Row(
                    f"{name}, draw {draw}", float("-inf") if value is None else value, best, "", "the optimum"
                )
    yield Row("within 1% of the optimum", sum(near), len(near), "worlds", "all", ">= 0.95")
    yield Row("median CPU time", statistics.median(times), 4, "s", "the goal", "<= 1")
    yield Row("longest CPU time", max(times), 15, "s", "the goal", "<= 1")
