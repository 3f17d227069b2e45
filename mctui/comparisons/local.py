"""Runs seeds on this machine: in a thread here, which begins at once, and in a process for each further core.

Scoring holds the interpreter's lock, so threads alone would leave cores idle. `multiprocessing` would run the
user's script again in each process; these start as `python -m` of this module. loky 3.7 cannot start under
Textual, prints a traceback on an early Ctrl+C, and leaves its processes running if this one is killed.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import cached_property
from queue import SimpleQueue
from typing import IO, Any

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from mctui.comparisons.plan import ComparisonPlan
from mctui.comparisons.trials import Submit, Trial, TrialRunner
from mctui.engine.runtime.compiled import is_compiling

Runner = Callable[[int, range], list[Trial]]

_QUICK_SECONDS = 0.05  # work that is done by then starts no process
_HEARTBEAT_SECONDS = 0.5
LOST = (OSError, EOFError, ValueError, pickle.UnpicklingError)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def one_blas_thread() -> Any:
    """The number of BLAS threads changes a solve's last bits, and results must not depend on it."""
    return threadpool_limits(1, "blas")


@contextmanager
def on_this_machine(plan: ComparisonPlan, jobs: int) -> Iterator[Submit]:
    pool = _Pool(plan)
    threads = [threading.Thread(target=pool.work_here, name="mctui-compare", daemon=True)]
    threads += [threading.Thread(target=pool.work_in_process, daemon=True) for _ in range(jobs - 1)]
    with one_blas_thread():
        for thread in threads:
            thread.start()
        try:
            yield pool.submit
        finally:
            pool.close(len(threads))
            for thread in threads:
                # A solve can be abandoned, but Python may crash if it exits while Numba compiles.
                thread.join(10 if is_compiling() else 1)


class TrialProcess(subprocess.Popen[bytes]):
    """A process that runs the seeds of one plan. Its methods raise one of LOST if it has died."""

    def __init__(self) -> None:
        super().__init__(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a fault there comes up again when its task is run here
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            # Ctrl+C is for this process to handle.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def load(self, packed: bytes) -> None:
        self._ask(packed)

    def run(self, variant: int, seeds: range) -> list[Trial]:
        trials: list[Trial] = self._ask((variant, seeds))
        return trials

    def close(self) -> None:
        self.kill()
        with suppress(OSError), self:  # leaving closes its pipes, and waits
            pass

    def _ask(self, message: object) -> Any:
        assert self.stdin
        assert self.stdout
        _send(message, self.stdin)
        while (answer := pickle.load(self.stdout)) is None:  # a heartbeat
            pass
        return answer


class _Pool:
    def __init__(self, plan: ComparisonPlan) -> None:
        self._trials = TrialRunner(plan)
        self._tasks: SimpleQueue[tuple[Future[list[Trial]], int, range] | None] = SimpleQueue()
        self._closed, self._lock = threading.Event(), threading.Lock()
        self._processes: list[TrialProcess] = []

    def submit(self, variant: int, seeds: range) -> Future[list[Trial]]:
        future: Future[list[Trial]] = Future()
        self._tasks.put((future, variant, seeds))
        return future

    def close(self, workers: int) -> None:
        with self._lock:
            self._closed.set()
        for process in self._processes:
            process.kill()
        for _ in range(workers):
            self._tasks.put(None)

    def work_here(self) -> None:
        self._work(self._run_here)

    def work_in_process(self) -> None:
        """Start a process and feed it tasks once it is ready. If it dies, its tasks are run here."""
        if self._closed.wait(_QUICK_SECONDS):
            return
        with suppress(*LOST), self._start() as process:

            def run(variant: int, seeds: range) -> list[Trial]:
                try:
                    return process.run(variant, seeds)
                except LOST:
                    return self._run_here(variant, seeds)

            process.load(self._packed)
            self._work(run)

    @cached_property
    def _packed(self) -> bytes:
        return self._trials.plan.packed()

    def _start(self) -> TrialProcess:
        with self._lock:
            if self._closed.is_set():
                raise EOFError
            self._processes.append(process := TrialProcess())
            return process

    def _run_here(self, variant: int, seeds: range) -> list[Trial]:
        return self._trials.run(variant, seeds, self._closed.is_set)

    def _work(self, run: Runner) -> None:
        while (task := self._tasks.get()) and not self._closed.is_set():
            future, variant, seeds = task
            try:
                future.set_result(run(variant, seeds))
            except Exception as error:
                future.set_exception(error)


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _serve(asks: IO[bytes], answers: IO[bytes]) -> None:
    """The work of a process. Once its parent has gone, reading or writing a pipe fails, which ends it."""
    turn = threading.Lock()

    def send(message: object) -> None:
        with turn:
            _send(message, answers)

    def beat() -> None:
        # A seed may take hours, and a user's `step` for ever. On Windows `os.getppid` would never change.
        with suppress(OSError):
            while True:
                time.sleep(_HEARTBEAT_SECONDS)
                send(None)
        os._exit(1)

    threading.Thread(target=beat, daemon=True).start()
    trials = TrialRunner(pickle.loads(pickle.load(asks)))
    trials.load_kernel()
    one_blas_thread()
    send("ready")
    while True:
        variant, seeds = pickle.load(asks)
        send(trials.run(variant, seeds, bool))


if __name__ == "__main__":
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in (0, 1):  # a user's environment may print, or ask for input
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    _serve(*pipes)
