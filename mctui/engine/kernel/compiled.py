"""Chooses between the kernel as plain Python, which starts at once, and the kernel compiled by Numba."""

import inspect
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import numpy as np

from mctui.engine.kernel import loop, prefetch

Entry = Callable[..., None]

# About as many steps as plain Python takes in the time that Numba needs to load.
PLAIN_STEPS = 12_000

# `_nrt=False` drops reference counting, which otherwise makes small functions several times slower.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_lock = threading.Lock()
_compiled: dict[Entry, Entry] = {}


def is_loaded(entry: Entry) -> bool:
    return entry in _compiled


def is_compiling() -> bool:
    return _lock.locked()


def plain(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a kernel function as Python. Its integers are meant to wrap around."""
    with np.errstate(over="ignore"):
        return function(*arguments)


def compiled(entry: Entry, arguments: tuple[Any, ...]) -> Entry:
    """`loop.run` or `loop.learn_given`, compiled for such arguments or loaded from Numba's cache."""
    if entry not in _compiled:
        with _lock:
            if entry not in _compiled:
                _compiled[entry] = _compile(entry, arguments)
    return _compiled[entry]


def _compile(entry: Entry, arguments: tuple[Any, ...]) -> Entry:
    import numba
    from numba.extending import register_jitable

    if not _compiled:
        prefetch.teach_numba()
        for _, function in inspect.getmembers(loop, inspect.isfunction):
            if function.__module__ == loop.__name__:
                register_jitable(forceinline=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    signature = tuple(map(numba.typeof, arguments))
    try:
        dispatcher = numba.njit(nogil=True, cache=True, **_OPTIONS)(entry)
        _compile_through_cache(dispatcher, signature)
    except (RuntimeError, OSError):  # there is no folder to cache in, or no room in it
        dispatcher = numba.njit(signature, nogil=True, **_OPTIONS)(entry)
    dispatcher.disable_compile()
    return cast(Entry, dispatcher)


def _compile_through_cache(dispatcher: Any, signature: tuple[Any, ...]) -> None:
    """Numba runs whatever its cache holds, even if a power cut has damaged it. So we keep a checksum."""
    folder, name = Path(dispatcher.stats.cache_path), dispatcher.__name__
    record = folder / f"{name}.checksum"

    def checksum() -> bytes:
        files = sorted(folder.glob(f"*.{name}-*.nb[ic]"))
        return b"%d" % zlib.crc32(b"".join(file.read_bytes() for file in files))

    is_sound = record.exists() and record.read_bytes() == checksum()
    # Before it looks in the cache, `compile` spends half a second loading all that compiling could need.
    if is_sound and (cached := dispatcher._cache._load_overload(signature, dispatcher.targetctx)):
        dispatcher.add_overload(cached)
        return
    if not is_sound:
        dispatcher.recompile()  # empties the cache
    dispatcher.compile(signature)
    with suppress(OSError):
        record.write_bytes(checksum())
