"""Ctrl+C as a request to stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def interruption() -> Iterator[threading.Event]:
    """Turn the first Ctrl+C into an event, so that work can stop where its result is whole."""
    asked = threading.Event()
    if threading.current_thread() is not threading.main_thread():  # no other thread gets signals
        yield asked
        return

    def note(*_: object) -> None:
        asked.set()
        signal.signal(signal.SIGINT, before)

    before = signal.signal(signal.SIGINT, note) or signal.SIG_DFL
    try:
        yield asked
    finally:
        signal.signal(signal.SIGINT, before)
