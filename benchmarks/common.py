"""What the benchmarks share: generated worlds, clocks and the shape of a result."""

import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import mctui
from mctui.engine.scenario import Scenario

_scratch = tempfile.TemporaryDirectory(prefix="mctui-benchmarks-")
SCRATCH = Path(_scratch.name)
MCTUI = [sys.executable, "-m", "mctui"]
# Linux only. The peak that `getrusage` gives would include that of the parent.
_WITH_PEAK = """
import sys
from mctui.cli.main import main
status = main()
print(open("/proc/self/status").read(), file=sys.stderr)
sys.exit(status)
"""


class Row(NamedTuple):
    """One measurement beside its baseline, both taken in this run."""

    what: str
    measured: float
    baseline: float
    unit: str
    against: str
    goal: str = ""  # for the ratio of measured to baseline, such as ">= 1.2"

    def __str__(self) -> str:
        figures = f"{self.measured:9.3g} vs {self.baseline:<9.3g}{self.unit:<11}"
        return f"{self.what:<52}{figures}{self.measured / self.baseline:7.2f}x {self.against} {self.goal}"


def grid_file(side: int, slip: float = 0.2, gamma: float = 0.99) -> Path:
    """A square grid with scattered walls and pits, and the goal in the far corner."""
    chance = random.Random(side)
    cells = [chance.choices(".#X", [90, 7, 3], k=side) for _ in range(side)]
    cells[0][0], cells[-1][-1] = "S", "G"
    rows = "\n".join(map("".join, cells))
    path = SCRATCH / f"grid-{side}-{slip}-{gamma}.toml"
    path.write_text(
        f'kind = "grid"\ngamma = {gamma}\nslip = {slip}\nstep_reward = -0.04\nmap = """\n{rows}\n"""\n'
        'tiles.G = { reward = 10, then = "end" }\ntiles.X = { reward = -1, then = "end" }\n'
    )
    return path


def grid(side: int, slip: float = 0.2, gamma: float = 0.99) -> Scenario:
    return mctui.load(grid_file(side, slip, gamma))


def seconds(job: Callable[[], object], repeats: int = 3) -> float:
    """The shortest wall time of a few tries."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return min(times)


def command_seconds(command: list[str], repeats: int = 3) -> float:
    return seconds(
        lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL),
        repeats,
    )


def measured(*arguments: object, status: int = 0) -> tuple[float, float]:
    """The seconds and the peak MiB of an mctui command, which must end with that status."""
    began = time.perf_counter()
    command = [sys.executable, "-c", _WITH_PEAK, *map(str, arguments)]
    report = subprocess.run(
        command, check=False, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    assert report.returncode == status, report.stderr
    return time.perf_counter() - began, int(report.stderr.split("VmHWM:")[1].split()[0]) / 1024
