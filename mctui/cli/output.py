"""Messages and progress for commands that take a while."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from mctui.errors import InputError

_QUIET_SECONDS = 0.4


def say(message: str) -> None:
    print(message, file=sys.stderr)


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
    task = stack.enter_context(bar).add_task("", total=total)
    return lambda done: bar.update(task, completed=done)
