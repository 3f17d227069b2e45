"""Inputs of odd shapes, as whole commands: very many actions, long typed texts and too many states."""

import random
import subprocess
from collections.abc import Callable, Iterator

from benchmarks.common import MCTUI, SCRATCH, Row, command_seconds, measured
from benchmarks.estimate import command, log_file
from mctui import limits

Step = tuple[str, str, int]
TYPED_STEPS = 150_000
NOTATIONS: dict[str, Callable[[list[Step]], str]] = {
    "steps in brackets": lambda steps: " ".join(f"({s}, {a}, {r})" for s, a, r in steps),
    "named parts": lambda steps: " ".join(f"(S={s}, A={a}, R={r})" for s, a, r in steps),
    "labelled arrows": lambda steps: "".join(f"{s} --{a}, {r}--> " for s, a, r in steps) + "end",
    "Python lists": repr,
    "names with spaces": lambda steps: " ".join(f"(room {s}, {a}, {r})" for s, a, r in steps),
    "mixed notations": lambda steps: " ".join(f"({s}, {a}, {'R=' * (r % 2)}{r})" for s, a, r in steps),
}


def with_many_actions(count: int) -> dict[str, list[object]]:
    """Commands on one state with so many actions, with work in proportion to them."""
    chance, model, log = random.Random(1), SCRATCH / f"wide-{count}.csv", SCRATCH / f"wide-log-{count}.csv"
    outcomes = (f"s,a{a},{to},0.5,{chance.randint(-5, 5)}\n" for a in range(count) for to in ("s", "end"))
    model.write_text("state,action,next_state,probability,reward\n" + "".join(outcomes))
    steps = (f"{a // 2},s,a{a},{chance.randrange(9)}\n" for a in range(count))
    log.write_text("episode,state,action,reward\n" + "".join(steps))
    (short := SCRATCH / f"wide-short-{count}.csv").write_text("".join(log.open().readlines()[: count // 10]))
    learning = [model, "--seed", 1, "--episodes", 10 * count]
    return {
        "estimate": ["estimate", log],
        "estimate --explain, a tenth of it": ["estimate", short, "--explain"],
        "estimate --scenario": ["estimate", log, "--scenario", model],
        "run": ["run", *learning],
        "run, Q-learning": ["run", *learning, "--algorithm", "q-learning"],
        "run, Expected Sarsa": ["run", *learning, "--algorithm", "expected-sarsa"],
        "compare": ["compare", *learning, "--seeds", 2, "--jobs", 1],
        "quiz": ["quiz", model, "--seed", 1],
    }


def many_actions() -> Iterator[Row]:
    few, many = with_many_actions(10_000), with_many_actions(100_000)
    for name in few:
        small, large = (command_seconds([*MCTUI, *map(str, it[name])], 2) for it in (few, many))
        yield Row(f"100,000 actions: {name}", large, small, "s", "a tenth", "<= 10")


def typed_texts() -> Iterator[Row]:
    chance, path, answers = random.Random(1), SCRATCH / "typed.txt", SCRATCH / "q.json"
    plain = command_seconds(command(log_file(TYPED_STEPS)))
    steps = [(f"s{chance.randrange(200)}", f"a{at % 4}", chance.randrange(9)) for at in range(TYPED_STEPS)]
    for name, typed in NOTATIONS.items():
        path.write_text("\n".join(typed(steps[at : at + 10]) for at in range(0, TYPED_STEPS, 10)))
        what = f"{path.stat().st_size / 1e6:.1f} MB of {name}"
        yield Row(what, command_seconds(command(path), 2), plain, "s", "as many steps of CSV")
    path.write_text(NOTATIONS["steps in brackets"](steps))
    answers.write_bytes(subprocess.check_output(command(path)))
    checking = command_seconds([*command(path), "--check", str(answers)], 2)
    yield Row(
        f"--check on one episode of {TYPED_STEPS:,} steps", checking, plain, "s", "as many steps of CSV"
    )


def too_many_states() -> Iterator[Row]:
    path = SCRATCH / "too-many.csv"

    def solve(states: int) -> tuple[float, float]:
        lines = (f"s{state},go,end,1,{state % 5}\n" for state in range(states))
        path.write_text("state,action,next_state,probability,reward\n" + "".join(lines))
        return measured("solve", path, status=2 if states > limits.STATES else 0)

    for refusing, solving, unit in zip(
        solve(limits.STATES + 1), solve(limits.STATES), ("s", "MiB"), strict=True
    ):
        yield Row(
            "refusing a CSV model with one state too many", refusing, solving, unit, "solving it without"
        )


def rows() -> Iterator[Row]:
    yield from many_actions()
    yield from typed_texts()
    yield from too_many_states()
