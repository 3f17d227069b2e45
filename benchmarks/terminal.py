"""A program in a real pseudo-terminal (POSIX only)."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from collections.abc import Mapping
from pathlib import Path

_ESCAPES = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]")


def _text(output: bytearray) -> str:
    return _ESCAPES.sub(b"", output).decode(errors="replace")


class Terminal:
    def __init__(self, command: list[str], size: tuple[int, int], environment: Mapping[str, str]) -> None:
        self._ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        inherited = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
        self.output = bytearray()
        self.began = time.perf_counter()
        self.child = subprocess.Popen(
            command,
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            env=inherited | {"TERM": "xterm-256color", "COLORTERM": "truecolor", **environment},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(theirs)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        self.child.kill()
        self.child.wait()
        self.hang_up()

    def hang_up(self) -> None:
        if self._ours >= 0:
            os.close(self._ours)
            self._ours = -1

    def watch(self, seconds: float, until: str | None = None) -> str | None:
        """Take in output for so long, or until some that is new matches a pattern. Returns what matched."""
        deadline, start = time.perf_counter() + seconds, len(self.output)
        while select.select([self._ours], [], [], max(0, deadline - time.perf_counter()))[0]:
            try:
                chunk = os.read(self._ours, 2**16)
            except OSError:  # the program has ended
                break
            fresh = max(start, len(self.output) - 500)
            self.output += chunk
            if until and (found := re.search(until, _text(self.output[fresh:]))):
                return found[0]
            if time.perf_counter() > deadline:
                break
        if until:
            raise TimeoutError(f"{until!r} never showed: {_text(self.output)[-2000:]}")
        return None

    def seconds_to(self, pattern: str) -> float:
        """From the program's start."""
        self.watch(60, pattern)
        return time.perf_counter() - self.began

    def press(self, keys: str, until: str | None = None) -> float:
        """Seconds until the pattern shows."""
        began = time.perf_counter()
        os.write(self._ours, keys.encode())
        self.watch(120 if until else 0, until)
        return time.perf_counter() - began

    def cpu_seconds(self) -> float:
        """Linux only, like `megabytes`."""
        user, system = Path(f"/proc/{self.child.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def megabytes(self) -> float:
        pages = int(Path(f"/proc/{self.child.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20
