"""The real program in a terminal: first frames, keys, idling, full speed and going back."""

import os
import random
import statistics
import sys
import time
from collections.abc import Iterator

import mctui
from benchmarks.common import MCTUI, SCRATCH, Row, grid_file
from benchmarks.terminal import Terminal

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("help")
Empty().run()
"""
SMALL, LARGE = (80, 24), (140, 45)
FRAME_MS = 16


def opened(*arguments: str, size: tuple[int, int] = SMALL, **environment: str) -> Terminal:
    return Terminal([*MCTUI, *arguments], size, {"MCTUI_HOME": str(SCRATCH / "data"), **environment})


def first_frames() -> Iterator[Row]:
    def best(arguments: list[str], size: tuple[int, int], **environment: str) -> tuple[float, float]:
        ours, empty = [], []
        for _ in range(7):
            with opened(*arguments, size=size, **environment) as terminal:
                ours.append(terminal.seconds_to("help"))
            with Terminal([sys.executable, "-c", EMPTY_APP], size, {}) as terminal:
                empty.append(terminal.seconds_to("help"))
        return min(ours), min(empty)

    yield Row("first frame: home", *best([], SMALL), "s", "empty app", "<= 1.5")
    for name, size in (
        ("safe-risky", SMALL),
        ("gridworld", LARGE),
        ("blackjack", SMALL),
        ("racetrack", SMALL),
    ):
        yield Row(f"first frame: {name}, {size[0]}x{size[1]}", *best([name], size), "s", "empty app", "<= 2")
    versus = best(["cliff", "--versus", "algorithm=q-learning"], SMALL)
    yield Row("first frame: cliff, side by side", *versus, "s", "empty app", "<= 2")
    uncached = best(["gridworld"], SMALL, NUMBA_CACHE_DIR=str(SCRATCH / "no-cache"))
    yield Row("first frame: gridworld, nothing compiled yet", *uncached, "s", "empty app", "<= 2")
    yield Row("first frame: 300x300 grid", *best([str(grid_file(300))], SMALL), "s", "empty app")


def keys(name: str, source: str, size: tuple[int, int]) -> Iterator[Row]:
    """`v` is answered by the screen alone; `f` too, and then the lab has to finish its episode."""
    with opened(source, "--paused", "--seed", "1", size=size) as terminal:
        terminal.seconds_to("help")
        terminal.press("f", "steps a second")
        terminal.watch(2)
        shading, answering, stopping = [], [], []
        for reply in ["lowest N", "(?<!RMS )error of Q", r"value [−≤\d]|colour: value"] * 20:
            terminal.watch(random.uniform(0.05, 0.15))
            shading.append(1000 * terminal.press("v", reply))
        for _ in range(20):
            mark = len(terminal.output)
            answering.append(1000 * terminal.press("f", "Stopping|paused"))
            is_done = b"paused" in terminal.output[mark:]
            stopping.append(answering[-1] + (0 if is_done else 1000 * terminal.press("", "paused")))
            terminal.press("f", "Full speed")
            terminal.watch(random.uniform(0.2, 0.3))
    for key, times in (("v", shading), ("f", answering)):
        what = f"key {key} at full speed: {name}, {size[0]}x{size[1]}"
        yield Row(f"{what}, median", statistics.median(times), FRAME_MS, "ms", "a frame", "<= 1")
        yield Row(f"{what}, 95%", statistics.quantiles(times, n=20)[-1], 50, "ms", "the limit", "<= 1")
    yield Row(f"stopped after f: {name}, median", statistics.median(stopping), FRAME_MS, "ms", "a frame")


def episodes_shown(terminal: Terminal) -> tuple[float, int]:
    text = terminal.watch(5, r"episode [\d,]+ ") or ""
    return time.perf_counter(), int(text.split()[1].replace(",", ""))


def long_run(size: tuple[int, int]) -> Iterator[Row]:
    agent = mctui.Agent(mctui.load("blackjack"), 1).run(10_000_000)
    began = time.perf_counter()
    headless = agent.run(90_000_000) and 90 / (time.perf_counter() - began)
    with opened("blackjack", "--paused", "--seed", "1", size=size) as terminal:
        terminal.seconds_to("help")
        terminal.watch(2)
        idle = terminal.cpu_seconds()
        terminal.watch(3)
        yield Row("CPU while paused", (terminal.cpu_seconds() - idle) / 3, 1, "cores", "one core", "= 0")
        terminal.press("f", r"episode \d\d,\d\d\d,\d\d\d")
        first = last = episodes_shown(terminal)
        while last[1] < 100_000_000:
            last = episodes_shown(terminal)
        rate = (last[1] - first[1]) / (last[0] - first[0]) / 1e6
        yield Row(
            f"full speed: blackjack, {size[0]}x{size[1]}", rate, headless, "M ep/s", "headless", ">= 0.8"
        )

        terminal.press("f", "paused")
        times = []
        for episode in random.sample(range(10**6, 10**8), 10):
            terminal.press("g", "Go to an")
            terminal.press(str(episode))
            terminal.watch(0.3)
            times.append(terminal.press("\r", f"Episode {episode:,}"))
            terminal.watch(0.3)
            times.append(terminal.press("B", f"Episode {episode - 1:,}"))
        yield Row(
            "going back after 100M episodes: B, worst",
            1000 * max(times[1::2]),
            100,
            "ms",
            "the limit",
            "<= 1",
        )
        yield Row(
            "going back after 100M episodes: g, worst", 1000 * max(times[::2]), 100, "ms", "the limit", "<= 1"
        )


def rows() -> Iterator[Row]:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    yield from first_frames()
    for size in (SMALL, LARGE):
        yield from keys("maze", "maze", size)
        yield from keys("300x300", str(grid_file(300)), size)
        yield from long_run(size)
