"""Python's and NumPy's global generators, which most users' environments draw from.

Each environment gets its own stream in them while it runs, so nothing else can change its run.
"""

import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

_STUCK_SECONDS = 5.0  # after that long, an environment that holds the generators no longer holds up others


class _Turns:
    def __init__(self) -> None:
        self.lock, self.taken_at = threading.RLock(), time.monotonic()


_turns = _Turns()


class Generators:
    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._states: tuple[Any, Any] | None = None

    @contextmanager
    def in_use(self, is_patient: bool = False) -> Iterator[None]:
        global _turns
        while not (turns := _turns).lock.acquire(timeout=0.1):
            if not is_patient and time.monotonic() > turns.taken_at + _STUCK_SECONDS and turns is _turns:
                _turns = _Turns()
        try:
            turns.taken_at, outer = time.monotonic(), _get_states()
            if self._states:
                _set_states(self._states)
            else:
                seed_generators(self._seed)
            try:
                yield
            finally:
                self._states = _get_states()
                _set_states(outer)
        finally:
            turns.lock.release()


def seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)


def _get_states() -> tuple[Any, Any]:
    return random.getstate(), np.random.get_state(legacy=False)


def _set_states(states: tuple[Any, Any]) -> None:
    random.setstate(states[0])
    np.random.set_state(states[1])
