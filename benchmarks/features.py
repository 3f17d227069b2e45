"""Every feature through the command line, Python and the screen, on a tiny, a usual and a large world."""

import sys
from collections.abc import Iterator
from functools import partial

import mctui
from benchmarks.common import MCTUI, SCRATCH, Row, command_seconds, grid_file, seconds
from benchmarks.screen import LARGE, opened

SAVED, LOG, NEW = (str(SCRATCH / name) for name in ("run.mctui", "log.csv", "new.toml"))
FIGURE, ROSTER, CLASS, FEEDBACK = (
    str(SCRATCH / name) for name in ("a.png", "class.csv", "class", "feedback")
)


def commands(source: str, episodes: int) -> Iterator[tuple[str, list[str]]]:
    run = ["run", source, "--seed", "1", "--episodes", str(episodes), "--max-steps", "200"]
    yield "run", run
    yield "run --json", [*run, "--json"]
    yield "run --csv", [*run, "--csv"]
    yield "run --save", [*run, "--no-exact", "--save", SAVED, "--force"]
    yield "run a saved run", ["run", SAVED, "--no-exact", "--episodes", "1"]
    yield "run --log", [*run, "--no-exact", "--log", LOG, "--force"]
    yield "estimate that log", ["estimate", LOG]
    yield "solve", ["solve", source]
    yield "quiz --key", ["quiz", source, "--seed", "1", "--key"]
    yield "solve --plot", ["solve", source, "--plot", FIGURE, "--force"]
    (SCRATCH / "class.csv").write_text("name\n" + "".join(f"student-{number}\n" for number in range(200)))
    yield "quiz for 200", ["quiz", source, "--seed", "1", "--roster", ROSTER, "--out", CLASS, "--force"]
    yield "mark their blank sheets", ["mark", CLASS, f"{CLASS}/sheets", "--feedback", FEEDBACK, "--force"]
    yield "new --from", ["new", NEW, "--from", source, "--force"]
    yield "compare", ["compare", *run[1:], "--seeds", "4", "--vary", "visits=first,every"]


def calls(source: str, episodes: int) -> Iterator[tuple[str, partial[object]]]:
    scenario = mctui.load(source)
    agent = mctui.Agent(scenario, 1, max_steps=200).run(episodes)
    steps = [agent.play().steps for _ in range(5)]
    answers = mctui.estimate(steps).q
    yield "load", partial(mctui.load, source)
    yield "Agent", partial(mctui.Agent, scenario, 1)
    yield "play", partial(agent.play)
    yield "learn", partial(agent.learn, steps[0])
    yield "run", partial(agent.run, episodes)
    yield "q as a dict", partial(lambda: {state: dict(row) for state, row in agent.q.items()})
    yield "solve", partial(lambda: mctui.solve(mctui.load(source)).start_value)
    yield "save", partial(mctui.save, agent, SAVED, force=True)
    yield "estimate five episodes", partial(mctui.estimate, steps)
    yield "check them", partial(mctui.check, steps, answers)


def keys(source: str, episodes: int) -> Iterator[tuple[str, float]]:
    """Each key is pressed for the first time, so what it has to import counts."""
    with opened(source, "--paused", "--seed", "1", "--max-steps", "200", size=LARGE) as terminal:
        terminal.seconds_to("help")
        for what, key, reply, leave in (
            ("step", "n", "Episode 1", ""),
            ("exact answer", "t", "exact: ", ""),
            ("help", "?", "Keys", "\x1b"),
            ("settings", "s", "Settings", "\x1b"),
            ("go to", "g", "Go to an", ""),
            (f"go to episode {episodes:,}", f"{episodes}\r", f"Episode {episodes:,}", ""),
            ("back an episode", "B", f"Episode {episodes - 1:,}", ""),
            ("inspect", "i", "All |latest \\d|no return yet", "\x1b"),
            ("manual", "m", "pick", "\x1b"),
            ("race", "x", "Verdict", ""),
        ):
            terminal.watch(1)
            yield what, terminal.press(key, reply)
            terminal.watch(0.2)
            terminal.press(leave)


def rows() -> Iterator[Row]:
    numpy = command_seconds([sys.executable, "-c", "import numpy"], 5)
    row = partial(Row, baseline=numpy, unit="s", against="starting Python with NumPy")
    for arguments in (["--help"], ["list"]):
        yield row(f"mctui {arguments[0]}", command_seconds([*MCTUI, *arguments]))
    for name, source, episodes in (
        ("2 states", "safe-risky", 100),
        ("blackjack", "blackjack", 200_000),
        ("300x300", str(grid_file(300)), 20_000),
    ):
        for what, arguments in commands(source, episodes):
            yield row(f"{name}: mctui {what}", command_seconds([*MCTUI, *arguments], 2))
        for what, call in calls(source, episodes):
            yield row(f"{name}: Python, {what}", seconds(call))
        for what, taken in keys(source, episodes):
            yield row(f"{name}: screen, {what}", taken)
