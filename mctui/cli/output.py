"""Messages and progress for commands that take a while."""

import io
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress

from mctui.errors import InputError, printable

_QUIET_SECONDS = 0.4
_MOST_PRINTED_LINES = 50


def say(message: str) -> None:
    try:
        print(printable(message), file=sys.stderr)
    except OSError:  # the terminal is gone, and Python's last flush would fail too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


class _Prints(io.TextIOBase):
    """Passes text on to standard error. A terminal gets only the first lines: a `step` may print millions."""

    lines = 0

    def write(self, text: str) -> int:
        if self.lines < _MOST_PRINTED_LINES:
            sys.stderr.write(text)
            self.lines += text.count("\n") * sys.stderr.isatty()
            if self.lines >= _MOST_PRINTED_LINES:
                say("mctui: the environment's later prints are hidden. To keep them, add 2> prints.txt")
        return len(text)


_PRINTS = _Prints()


@contextmanager
def users_prints() -> Iterator[None]:
    """Keeps what users' code prints out of the result, also if C code or another program prints it."""
    sys.stdout.flush()
    with ExitStack() as stack:
        with suppress(OSError):  # either may be closed
            result = os.dup(1)
            stack.callback(os.close, result)
            stack.callback(os.dup2, result, 1)
            stack.callback(sys.stdout.flush)
            os.dup2(2, 1)
        stack.enter_context(redirect_stdout(_PRINTS))
        yield


def require_terminal(instead: str) -> None:
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError(f"this opens a screen, which needs a terminal. Without one, use `{instead}`.")


@contextmanager
def progress(total: int, unit: str) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the count done. A bar appears on a terminal once the work proves long."""
    from mctui.engine.runtime.compiled import BUILDING, announcing

    began = time.monotonic()
    show: Callable[[int], None] | None = None

    def report(done: int) -> None:
        nonlocal show
        if show is None and sys.stderr.isatty() and time.monotonic() - began > _QUIET_SECONDS:
            show = _open_bar(stack, total, unit)
        if show is not None:
            show(done)

    with ExitStack() as stack:
        if sys.stderr.isatty():
            stack.enter_context(announcing(lambda: say(BUILDING)))
        yield report


def _open_bar(stack: ExitStack, total: int, unit: str) -> Callable[[int], None]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeRemainingColumn

    counts = f"{{task.completed:,.0f}} of {total:,} {unit}"
    columns = BarColumn(), counts, TimeRemainingColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)

    def close() -> None:
        with suppress(OSError):  # the terminal may be gone
            bar.stop()

    stack.callback(close)
    bar.start()
    task = bar.add_task("", total=total)
    return lambda done: bar.update(task, completed=done)
