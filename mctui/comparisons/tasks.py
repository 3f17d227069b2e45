"""Splits a plan into tasks and gathers their trials, in the same way whatever runs them."""

import threading
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from itertools import islice
from queue import Empty, SimpleQueue

from mctui import schema
from mctui.comparisons.cluster import on_cluster
from mctui.comparisons.local import cores, on_this_machine
from mctui.comparisons.plan import ComparisonPlan
from mctui.comparisons.trials import Trial
from mctui.errors import InputError

_MOST_JOBS = 256
_TASKS_IN_FLIGHT = 2048
_EPISODES_A_TASK, _FEWEST_TASKS = 50_000, 64
_POLL_SECONDS = 0.1


def run_trials(
    plan: ComparisonPlan, stop: threading.Event, jobs: object = None, scheduler: str | None = None
) -> Generator[list[Trial]]:
    """Trials as they finish, and an empty list now and then while none does. Setting `stop` ends it early."""
    if scheduler is not None and jobs is not None:
        raise InputError(
            "jobs counts this machine's cores, which a cluster does not use. Give only one of them."
        )
    workers = cores() if jobs is None else schema.whole_number(jobs, "jobs", 1, _MOST_JOBS)
    tasks, running = _tasks(plan), 0
    finished: SimpleQueue[Future[list[Trial]]] = SimpleQueue()
    pool = (
        on_this_machine(plan, min(workers, plan.runs)) if scheduler is None else on_cluster(plan, scheduler)
    )
    with pool as submit:
        while not stop.is_set():
            for task in islice(tasks, _TASKS_IN_FLIGHT - running):
                submit(*task).add_done_callback(finished.put)
                running += 1
            if not running:
                return
            try:
                future = finished.get(timeout=_POLL_SECONDS)
            except Empty:
                yield []
            else:
                running -= 1
                yield future.result()
    while not finished.empty():  # stopped tasks return the seeds that they had finished
        future = finished.get()
        if not future.cancelled() and not future.exception():
            yield future.result()


def _tasks(plan: ComparisonPlan) -> Iterator[tuple[int, range]]:
    """Short runs share a task. Variants take turns, so that a comparison stopped early is still fair."""
    size = max(1, min(_EPISODES_A_TASK // plan.checkpoints[-1], len(plan.seeds) // _FEWEST_TASKS))
    for first in range(0, len(plan.seeds), size):
        for variant in range(len(plan.variants)):
            yield variant, plan.seeds[first : first + size]
