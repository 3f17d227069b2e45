"""Turns whatever an environment gives as a state into a dictionary key, a name, and text for a saved run."""

import ast
import copy
import dataclasses
from collections.abc import Hashable, Iterator, Mapping, Set
from enum import Enum
from typing import Any

import numpy as np

from mctui import limits
from mctui.errors import CONTROL
from mctui.schema import composed

_SIMPLE = (int, str, float, bool, type(None), bytes)
_DEEPEST = 8


class _Fields(tuple[tuple[Any, Any], ...]):
    """A dictionary, or an object's attributes, as (name, value) in the order of the names."""


class _TooDeep(Exception):
    pass


def key_of(observation: Any) -> Hashable:
    """Equal observations get equal keys, which later changes to a list, an array or an object leave alone."""
    try:
        return _frozen(observation, 0)
    except _TooDeep:  # such as a node that holds its neighbours
        return observation  # type: ignore[no-any-return]


def _frozen(value: Any, depth: int) -> Hashable:
    if type(value) in _SIMPLE or isinstance(value, Enum):
        return value  # type: ignore[no-any-return]
    if depth > _DEEPEST:
        raise _TooDeep
    if hasattr(value, "tolist"):
        value = value.tolist()
        return _frozen(value, depth + 1)
    if isinstance(value, list | tuple):
        return tuple([part if type(part) is int else _frozen(part, depth + 1) for part in value])
    if isinstance(value, Set):
        return frozenset(_frozen(part, depth + 1) for part in value)
    if not isinstance(value, Mapping):
        if isinstance(value, Hashable) and type(value).__hash__ is not object.__hash__:
            return value
        if dataclasses.is_dataclass(value):
            value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        elif getattr(value, "__dict__", None):
            value = vars(value)
        else:
            return _frozen(list(value), depth + 1) if hasattr(value, "__iter__") else value
    return _Fields((name, _frozen(value[name], depth + 1)) for name in sorted(value, key=str))


def own_copy(observation: Any) -> Any:
    """A copy, if the environment could change this one in place."""
    return observation if is_own_key(observation) else copy.deepcopy(observation)


def is_own_key(observation: Any) -> bool:
    try:
        return key_of(observation) in {observation}
    except TypeError:
        return False


def name_for(key: Any) -> str:
    """A name that is safe to print. Plain values get the one that `schema.name_of` gives."""
    if type(key) is tuple and 0 < len(key) < 10 and all(type(it) is int and abs(it) < 2**31 for it in key):
        return ",".join(map(str, key))  # the usual kind, of which there may be very many
    name = CONTROL.sub(lambda mark: "/" if mark[0] == "\n" else "?", composed(_spelled(key)))
    if not name.strip():
        return repr(name)
    return name if len(name) < limits.NAME_LENGTH - 20 else f"{name[: limits.NAME_LENGTH - 20]}…"


def _spelled(key: Any) -> str:
    if isinstance(key, _Fields):
        return " ".join(f"{_spelled(name)}={_spelled(part)}" for name, part in key)
    if isinstance(key, tuple):
        return ",".join(map(_spelled, key))
    if isinstance(key, frozenset):
        return "{" + ",".join(sorted(map(_spelled, key))) + "}"
    if isinstance(key, Enum):
        return key.name
    if str(key) == object.__repr__(key):
        return str(getattr(key, "name", type(key).__name__))  # its address would differ from run to run
    return str(key)


def floats_in(key: Any) -> Iterator[float]:
    if isinstance(key, float):
        yield key
    elif isinstance(key, tuple):
        for part in key:
            if type(part) is not int:
                yield from floats_in(part)


def as_literal(value: Any) -> str:
    """Text from which `from_literal` gives the value back without running code; empty if there is none."""
    dtype = ""
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        dtype, value = value.dtype.name, value.tolist()
    try:
        return f"{dtype}:{_plain(value)!r}"
    except (TypeError, RecursionError):
        return ""


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if type(value) in _SIMPLE:
        return value
    if type(value) in (tuple, list):
        return type(value)(map(_plain, value))
    if type(value) is dict:
        return {_plain(name): _plain(part) for name, part in value.items()}
    raise TypeError


def from_literal(text: str) -> Any:
    """Raises ValueError if the text is none of `as_literal`'s."""
    dtype, _, literal = text.partition(":")
    try:
        value = ast.literal_eval(literal)
        return np.array(value, dtype) if dtype else value
    except (SyntaxError, TypeError, MemoryError, RecursionError, OverflowError):
        raise ValueError(text) from None
