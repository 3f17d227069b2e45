"""Ctrl+C, and the signals that end a program, as a request to stop."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count

# From `kill` or a job scheduler, a closed terminal (not on Windows), and Ctrl+Break (only there).
_ENDINGS = ("SIGTERM", "SIGHUP", "SIGBREAK")
_CONSOLE_CLOSED = (2, 5, 6)  # Windows' events for a closed terminal, logging off and shutting down


class Stop(threading.Event):
    ending: int | None = None  # the signal, if it was not Ctrl+C


@contextmanager
def interruption(endings: bool = False, breaks_in: Callable[[], bool] = bool) -> Iterator[Stop]:
    """Turn the first Ctrl+C into an event, so that work can stop where its result is whole.

    With `endings`, so are the other signals, however often they come: a terminal may hang up twice.
    While `breaks_in` says so, the signal also raises KeyboardInterrupt: users' code may never return.
    """
    asked = Stop()
    if threading.current_thread() is not threading.main_thread():  # no other thread gets signals
        yield asked
        return

    arrivals = count()

    def note(number: int, _: object) -> None:
        if number == signal.SIGINT:
            signal.signal(number, before[number])
        else:
            asked.ending = number
        # A second signal may arrive while `set` holds its lock.
        if next(arrivals) == 0:
            asked.set()
        if breaks_in():
            raise KeyboardInterrupt

    others = [getattr(signal, name) for name in _ENDINGS if endings and hasattr(signal, name)]
    # `nohup` has the hang-up ignored, and so it stays.
    numbers = [signal.SIGINT, *(it for it in others if signal.getsignal(it) != signal.SIG_IGN)]
    before = {number: signal.getsignal(number) or signal.SIG_DFL for number in numbers}
    with ExitStack() as stack:
        for number, handler in before.items():
            signal.signal(number, note)
            stack.callback(signal.signal, number, handler)
        if endings:
            stack.enter_context(on_console_close(lambda: signal.raise_signal(signal.SIGTERM)))
        yield asked


@contextmanager
def on_console_close(ask_to_stop: Callable[[], object]) -> Iterator[None]:
    """On Windows, call `ask_to_stop` when the terminal closes, and keep the program alive to the block's end.

    Windows tells of it on a new thread, and ends the program when the handler returns, or after five seconds.
    Python's own handler returns at once, so a signal handler would never get to save anything.
    """
    if sys.platform != "win32":
        yield
        return
    import ctypes

    has_stopped = threading.Event()

    def handle(event: int) -> bool:
        if event in _CONSOLE_CLOSED:
            ask_to_stop()
            has_stopped.wait()
        return event in _CONSOLE_CLOSED

    handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(handle)
    ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, True)
    try:
        yield
    finally:
        has_stopped.set()
        ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, False)
