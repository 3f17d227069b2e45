"""Keeps the terminal for the screen alone."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TextIO


@contextmanager
def terminal_to_itself() -> Iterator[None]:
    """Textual catches `print`, but an environment may also log, run a program, call C code or ask for input.

    So Textual gets copies of the two outputs, and what is written to the originals goes nowhere.
    """
    with ExitStack() as stack:
        _replace(stack, "stdin", io.StringIO())
        if os.name == "posix":  # Windows finds its console by the original numbers
            nowhere = stack.enter_context(open(os.devnull, "wb"))  # noqa: PTH123
            for name in ("stdout", "stderr"):
                original = getattr(sys, f"__{name}__")
                original.flush()
                copy = open(os.dup(original.fileno()), "w", 1, original.encoding, original.errors)  # noqa: PTH123, SIM115
                stack.callback(_give_back, original, copy)
                os.dup2(nowhere.fileno(), original.fileno())
                _replace(stack, f"__{name}__", copy)
            _replace(stack, "stderr", copy)  # for the traceback of a crash
        yield


def _replace(stack: ExitStack, name: str, stream: TextIO) -> None:
    stack.callback(setattr, sys, name, getattr(sys, name))
    setattr(sys, name, stream)


def _give_back(original: TextIO, copy: TextIO) -> None:
    original.flush()
    os.dup2(copy.fileno(), original.fileno())
    with suppress(OSError):  # the terminal may be gone
        copy.close()
