"""Runs seeds on a Dask cluster."""

import logging
import pickle
import threading
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from mctui.comparisons.local import LOST, TrialProcess, one_blas_thread
from mctui.comparisons.plan import ComparisonPlan
from mctui.comparisons.trials import Submit, Trial, TrialRunner
from mctui.engine.live.faults import EnvironmentFault
from mctui.errors import InputError, quoted
from mctui.version import __version__

CONNECT_SECONDS = 3.0
_IDLE_SECONDS = 5.0
_idle: defaultdict[bytes, list[TrialProcess]] = defaultdict(list)  # on a worker, by plan


class ClusterError(InputError):
    """A cluster cannot be reached, or failed while it worked."""


@contextmanager
def on_cluster(plan: ComparisonPlan, address: str) -> Iterator[Submit]:
    with ExitStack() as stack:
        client = _connect(address, stack)
        # Sent as a task, the plan survives the loss of a worker. Data sent with `scatter` would not.
        packed = client.submit(bytes, plan.packed(), pure=False)
        pool, wanted = client.get_executor(pure=False), _installed()
        try:
            yield lambda variant, seeds: pool.submit(_run_on_worker, wanted, packed, variant, seeds)
        except CancelledError:
            raise ClusterError(f"the scheduler at {address} went away, or cancelled the work.") from None
        except EnvironmentFault:
            raise
        except Exception as error:
            raise ClusterError(
                f"the cluster at {address} failed: {str(error).strip() or type(error).__name__}\n"
                f"Its scheduler and every worker need mctui {wanted}."
            ) from None


def _connect(address: str, stack: ExitStack) -> Any:
    try:
        import distributed.versions
    except ImportError:
        raise InputError(
            'a cluster needs Dask. Install it with `pip install distributed`, or `pip install ".[dask]"` '
            "in mctui's folder."
        ) from None
    if not isinstance(address, str) or not address.strip():  # Dask would start a cluster of its own
        raise InputError(f"the scheduler must be an address such as tcp://HOST:8786, not {quoted(address)}.")
    # Dask logs a traceback for each fault, and mctui reports those faults itself.
    log = logging.getLogger("distributed.client")
    stack.callback(log.setLevel, log.level)
    log.setLevel(logging.CRITICAL)
    # It also warns that a large world is a "large graph", and of every library whose version differs.
    stack.enter_context(warnings.catch_warnings())
    warnings.filterwarnings("ignore", message="Sending large graph")
    warnings.filterwarnings("ignore", category=distributed.versions.VersionMismatchWarning)
    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError):
        raise ClusterError(
            f"no Dask scheduler answers at {quoted(address)}. "
            "Start one with `dask scheduler`, and give the address that it prints, such as tcp://HOST:8786."
        ) from None
    stack.callback(_close, client)
    try:
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except TimeoutError:
        raise ClusterError(
            f"the scheduler has no workers. Start some with `dask worker {address}`."
        ) from None
    return client


def _close(client: Any) -> None:
    with suppress(OSError, CancelledError):  # a scheduler that has gone cannot be told
        client.close()


def _run_on_worker(wanted: str, packed: bytes, variant: int, seeds: range) -> list[Trial]:
    from distributed import get_worker

    if (installed := _installed()) != wanted:
        raise RuntimeError(f"a worker has mctui {installed}, whose results may differ.")
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    # Dask cannot stop a task that has begun, and a seed may take hours.
    trials, is_cancelled = _unpacked(packed), lambda: task.state == "cancelled"
    if trials.plan.scenario.is_live:
        with suppress(*LOST):  # a fault in the environment comes up again here
            return _run_in_process(packed, variant, seeds, is_cancelled)
    return trials.run(variant, seeds, is_cancelled)


def _run_in_process(
    packed: bytes, variant: int, seeds: range, is_cancelled: Callable[[], bool]
) -> list[Trial]:
    """Dask's own threads draw from the global generators, which would change a live environment's run."""
    try:
        process = _idle[packed].pop()
    except IndexError:
        process = TrialProcess()
        process.load(packed)
    is_done = threading.Event()

    def watch() -> None:
        while not is_done.wait(0.2):
            if is_cancelled():
                process.kill()
        time.sleep(_IDLE_SECONDS)
        with suppress(ValueError):  # another task is using it, and will close it
            _idle[packed].remove(process)
            process.close()

    threading.Thread(target=watch, daemon=True).start()
    try:
        trials = process.run(variant, seeds)
    except LOST:
        process.close()
        raise
    else:
        _idle[packed].append(process)
        return trials
    finally:
        is_done.set()


@cache
def _installed() -> str:
    """The version, and a digest of the source. Two checkouts may differ and yet have the same version."""
    package, digest = Path(__file__).parent.parent, sha256()
    for name in sorted(path.relative_to(package).as_posix() for path in package.rglob("*.py")):
        # Git on Windows may change the line ends.
        digest.update(name.encode() + (package / name).read_bytes().replace(b"\r\n", b"\n"))
    return f"{__version__} (source {digest.hexdigest()[:8]})"


@lru_cache(maxsize=2)
def _unpacked(packed: bytes) -> TrialRunner:
    one_blas_thread()
    return TrialRunner(pickle.loads(packed))
