"""Runs a lab in a thread of its own, so that no command, however slow, holds up a screen."""

import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Protocol

from mctui.lab.pace import FRAMES_A_SECOND


class Runnable(Protocol):
    """A lab, a lesson or a level."""

    @property
    def delay(self) -> float | None:
        """Seconds from one tick to the next: 0 during a long command, and None while nothing moves."""

    def tick(self) -> None: ...

    def frame(self) -> Any: ...

    def shift_speed(self, by: int) -> None: ...


type _Command[L] = tuple[Callable[[L], Any], Future[Any]]


class Runner[L: Runnable]:
    def __init__(
        self, lab: L, on_frame: Callable[[Any], None], on_crash: Callable[[Exception], None]
    ) -> None:
        self._lab, self._on_frame, self._on_crash = lab, on_frame, on_crash
        self._commands: queue.SimpleQueue[_Command[L] | Callable[[], object] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._guarded_loop, name="lab", daemon=True)
        self._next_frame = 0.0

    def start(self) -> None:
        self._thread.start()

    def send[T](self, command: Callable[[L], T]) -> Future[T]:
        """Have the lab's thread call `command(lab)`. A frame follows."""
        result: Future[T] = Future()
        self._commands.put((command, result))
        return result

    def send_chore(self, chore: Callable[[], object]) -> None:
        """Have the lab's thread do something that changes nothing on the screen. No frame follows."""
        self._commands.put(chore)

    def stop(self) -> None:
        """Wait for the commands sent so far, and end the thread."""
        self._commands.put(None)
        if self._thread.is_alive():
            self._thread.join()

    def _guarded_loop(self) -> None:
        try:
            self._loop()
        except Exception as error:
            self._on_crash(error)

    def _loop(self) -> None:
        lab, ticked = self._lab, time.monotonic()
        while True:
            delay = lab.delay
            try:
                timeout = None if delay is None else max(0, ticked + delay - time.monotonic())
                item = self._commands.get(timeout=timeout)
            except queue.Empty:
                if delay:  # a tick without a delay only finishes the work of the one before
                    ticked = time.monotonic()
                lab.tick()
                if lab.delay != 0 or time.monotonic() >= self._next_frame:
                    self._publish()
                continue
            if item is None:
                return
            if callable(item):
                item()
                continue
            self._obey(*item)
            if delay is None:
                ticked = time.monotonic()

    def _obey(self, command: Callable[[L], Any], result: Future[Any]) -> None:
        if not result.set_running_or_notify_cancel():
            return
        try:
            value = command(self._lab)
        except Exception as error:
            self._publish()
            result.set_exception(error)
            return
        self._publish()
        result.set_result(value)

    def _publish(self) -> None:
        began = time.monotonic()
        self._on_frame(self._lab.frame())
        now = time.monotonic()
        # A large world gets fewer frames, so that learning keeps most of the time.
        self._next_frame = now + max(1 / FRAMES_A_SECOND, 15 * (now - began))
