"""Chooses between the kernel as plain Python, which starts at once, and the kernel compiled by Numba."""

import inspect
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, cast

import numpy as np

from mctui.engine import kernel
from mctui.engine.kernel import prefetch, python_calls
from mctui.engine.kernel.layout import Live

Entry = Callable[..., None]

# About as many steps as plain Python takes in the time that Numba needs to load.
PLAIN_STEPS = 12_000

# `_nrt=False` drops reference counting, which otherwise makes small functions several times slower.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_lock = threading.Lock()
_compiled: dict[Entry, Entry] = {}
_building = threading.Event()
_announcers: list[Callable[[], object]] = []

BUILDING = "Compiling, once on this machine. This takes a few seconds…"


def is_loaded(entry: Entry) -> bool:
    return entry in _compiled


def is_compiling() -> bool:
    return _lock.locked()


def is_building() -> bool:
    """Whether Numba is making machine code just now, which takes far longer than loading it."""
    return _building.is_set()


@contextmanager
def announcing(announce: Callable[[], object]) -> Iterator[None]:
    """Has `announce` called whenever building begins."""
    _announcers.append(announce)
    try:
        yield
    finally:
        _announcers.remove(announce)


@contextmanager
def _while_building() -> Iterator[None]:
    _building.set()
    try:
        for announce in _announcers:
            announce()
        yield
    finally:
        _building.clear()


def plain(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a kernel function as Python. Its integers are meant to wrap around."""
    with np.errstate(over="ignore"):
        return function(*arguments)


def compiled(entry: Entry, arguments: tuple[Any, ...]) -> Entry:
    """One of the entries in `kernel.loop`, compiled for such arguments or loaded from Numba's cache."""
    if entry not in _compiled:
        with _lock:
            if entry not in _compiled:
                _compiled[entry] = _compile(entry, arguments)
    return _compiled[entry]


class Caller:
    """Calls the kernel for one learner: as plain Python for as long as that is quicker than loading Numba."""

    def __init__(self) -> None:
        self.seconds = 0.0  # CPU time, without compiling
        self._plain_steps = 0

    def expect_long_run(self) -> None:
        self._plain_steps = PLAIN_STEPS

    def is_plain(self, entry: Entry, least_steps: int) -> bool:
        return not is_loaded(entry) and self._plain_steps + least_steps < PLAIN_STEPS

    def call(self, entry: Entry, least_steps: int, clock: Any, *arguments: Any) -> None:
        """`least_steps` is how many steps the call will take at the least."""
        if not self.is_plain(entry, least_steps):
            function = compiled(entry, arguments)
            with self.timing():
                function(*arguments)
            return
        steps = int(clock["steps"])
        with self.timing():
            plain(entry, *arguments)
        self._plain_steps += int(clock["steps"]) - steps

    @contextmanager
    def timing(self) -> Iterator[None]:
        began = time.thread_time()
        yield
        self.seconds += time.thread_time() - began


def _compile(entry: Entry, arguments: tuple[Any, ...]) -> Entry:
    import numba

    if not _compiled:
        prefetch.teach_numba()
        python_calls.teach_numba()
        for function in _kernel_functions():
            _let_numba_call(function)
    signature = tuple(map(numba.typeof, arguments))
    nogil = not isinstance(arguments[0], Live)
    try:
        dispatcher = numba.njit(nogil=nogil, cache=True, **_OPTIONS)(entry)
        _compile_through_cache(dispatcher, signature)
    except (RuntimeError, OSError):  # there is no folder to cache in, or no room in it
        with _while_building():
            dispatcher = numba.njit(signature, nogil=nogil, **_OPTIONS)(entry)
    dispatcher.disable_compile()
    return cast(Entry, dispatcher)


def _let_numba_call(function: Any) -> None:
    """Of a `singledispatch` function, Numba takes the version for the world's type as it compiles."""
    from numba.extending import overload

    def version_for(*types: Any) -> Any:
        is_generic = hasattr(function, "dispatch")
        return function.dispatch(types[0].instance_class) if is_generic else function

    options: Any = {"forceinline": True, "no_cfunc_wrapper": True, **_OPTIONS}
    overload(function, jit_options=options, strict=False)(version_for)


def _kernel_files() -> list[Path]:
    return sorted(Path(kernel.__file__).parent.glob("[a-z]*.py"))


def _kernel_functions() -> Iterator[Callable[..., Any]]:
    for file in _kernel_files():
        module = import_module(f"{kernel.__name__}.{file.stem}")
        functions = [] if hasattr(module, "teach_numba") else inspect.getmembers(module, inspect.isfunction)
        yield from (function for _, function in functions if function.__module__ == module.__name__)


def _compile_through_cache(dispatcher: Any, signature: tuple[Any, ...]) -> None:
    """Numba notices neither a damaged cache nor a change outside the entry's file. A checksum does."""
    folder, name = Path(dispatcher.stats.cache_path), dispatcher.__name__
    record = folder / f"{name}.checksum"

    def checksum() -> bytes:
        files = [*_kernel_files(), *sorted(folder.glob(f"*.{name}-*.nb[ic]"))]
        return b"%d" % zlib.crc32(b"".join(file.read_bytes() for file in files))

    is_sound = record.exists() and record.read_bytes() == checksum()
    # Before it looks in the cache, `compile` spends half a second loading all that compiling could need.
    if is_sound and (cached := dispatcher._cache._load_overload(signature, dispatcher.targetctx)):
        dispatcher.add_overload(cached)
        return
    with _while_building():
        if not is_sound:
            dispatcher.recompile()  # empties the cache
        dispatcher.compile(signature)
    with suppress(OSError):
        record.write_bytes(checksum())
