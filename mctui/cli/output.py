"""Messages and progress for commands that take a while."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from mctui.errors import InputError, printable

_QUIET_SECONDS = 0.4


def say(message: str) -> None:
    try:
        print(printable(message), file=sys.stderr)
    except OSError:  # the terminal is gone, and Python's last flush would fail too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def require_terminal(instead: str) -> None:
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError(f"this opens a screen, which needs a terminal. Without one, use `{instead}`.")


@contextmanager
def progress(total: int, unit: str) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the count done. A bar appears on a terminal once the work proves long."""
    began = time.monotonic()
    show: Callable[[int], None] | None = None

    def report(done: int) -> None:
        nonlocal show
        if show is None and sys.stderr.isatty() and time.monotonic() - began > _QUIET_SECONDS:
            show = _open_bar(stack, total, unit)
        if show is not None:
            show(done)

    with ExitStack() as stack:
        yield report


def _open_bar(stack: ExitStack, total: int, unit: str) -> Callable[[int], None]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeRemainingColumn

    counts = f"{{task.completed:,.0f}} of {total:,} {unit}"
    bar = Progress(BarColumn(), counts, TimeRemainingColumn(), console=Console(stderr=True), transient=True)

    def close() -> None:
        with suppress(OSError):  # the terminal may be gone
            bar.stop()

    stack.callback(close)
    bar.start()
    task = bar.add_task("", total=total)
    return lambda done: bar.update(task, completed=done)
