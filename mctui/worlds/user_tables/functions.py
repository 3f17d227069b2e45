"""A Q table or a policy as a Python function of the state. It is called once for every state."""

import inspect
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

import numpy as np

from mctui import schema
from mctui.errors import InputError, printable, quoted, unknown
from mctui.formats.disk import plain_errors
from mctui.worlds.user_tables.dictionaries import read_rows
from mctui.worlds.user_tables.names import WorldNames
from mctui.worlds.user_tables.table import Kind, UserTable

_REPEATED_CALLS = 500  # to find out whether a function draws at random


def read_function(function: Callable[..., Any], names: WorldNames, kind: Kind) -> UserTable:
    """A program may know a state as a tuple, as a name or as a number, so each form is tried in turn.

    The first form that the function works on, and gives different answers for, is the one it was written for.
    """
    constant: list[UserTable] = []
    errors: list[InputError] = []
    for arguments, by_name in _forms_of_states(names):
        try:
            rows = [_call(function, state) for state in arguments]
            note = f"The function was called with states such as {quoted(arguments[0])}."
            table = read_rows(list(enumerate(rows)), names, kind, [note], by_name)
        except InputError as error:
            errors.append(error)
            continue
        answers = list(map(repr, rows))
        _refuse_random(function, arguments, answers)
        if len(set(answers)) > 1:
            return table
        constant.append(table)
    if constant:
        return constant[0]
    raise errors[0]


def from_python_file(path: Path, name: str) -> object:
    """Runs the file, and gives what it calls `name`. By default that is `policy`, or its one function."""
    with plain_errors("read it"):
        path.open("rb").close()
    sys.path.insert(0, folder := str(path.parent))
    try:
        with redirect_stdout(sys.stderr):  # the file's prints must not get into JSON or CSV
            found = runpy.run_path(str(path), run_name=path.stem)
    except (Exception, SystemExit) as error:
        raise InputError(f"running it failed{_described(error)}") from error
    finally:
        sys.path.remove(folder)
    own = [key for key, it in found.items() if inspect.isfunction(it) and it.__module__ == path.stem]
    name = name or next(
        (key for key in ("policy", "pi", "Q", "q") if key in found), own[0] if len(own) == 1 else ""
    )
    if not name:
        raise InputError(f"it has no function named `policy`. Name the one to use, as in {path.name}:NAME.")
    if name not in found:
        raise unknown("name", name, own)
    return found[name]


def _forms_of_states(names: WorldNames) -> Iterator[tuple[Sequence[Any], bool]]:
    numbers = names.state_places.tolist()
    if names.has_numbered_states:
        yield numbers, True
    if names.parts is not None:
        yield list(map(tuple, names.parts.tolist())), True
    yield names.model.states, True
    if not names.has_numbered_states:
        yield numbers, False


def _call(function: Callable[..., Any], state: Any) -> Any:
    try:
        with redirect_stdout(sys.stderr):
            is_spread = isinstance(state, tuple) and _required_arguments(function) == len(state)
            answer = function(*state) if is_spread else function(state)
    except (Exception, SystemExit) as error:
        raise InputError(f"for the state {quoted(state)}, the function failed{_described(error)}") from error
    if answer is None:
        raise InputError(f"for the state {quoted(state)}, the function returned None. Return an action.")
    return np.squeeze(answer.tolist()).tolist() if hasattr(answer, "tolist") else answer


def _required_arguments(function: Callable[..., Any]) -> int:
    if not inspect.isfunction(function):
        return 1
    return function.__code__.co_argcount - len(function.__defaults__ or ())


def _refuse_random(function: Callable[..., Any], states: Sequence[Any], answers: list[str]) -> None:
    for call in range(_REPEATED_CALLS):
        at = call * max(1, len(states) // _REPEATED_CALLS) % len(states)
        if repr(_call(function, states[at])) != answers[at]:
            raise InputError(
                f"the function gave two different answers for the state {schema.name_of(states[at])}. "
                "Do not draw an action at random: return the chances, as in {action: chance}."
            )


def _described(error: BaseException) -> str:
    """As ` at agent.py, line 6: KeyError: 3`."""
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    frames = [(file, line) for file, line in frames if "runpy" not in file]
    place = ""
    with suppress(IndexError):
        file, line = frames[1]
        place = f" at {Path(file).name}, line {line}"
    return printable(f"{place}: {type(error).__name__}: {error}")
