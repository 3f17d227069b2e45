"""Reads back a dictionary or an array as Python and NumPy print it. Nothing in it is run."""

import ast
import math
import re
from typing import Any

from mctui.errors import InputError, quoted

_FACTORY = re.compile(r"(?<=defaultdict\()<.{0,200}?>(?=, \{)")
_ARRAY_PART = re.compile(r"'[^'\n]*'|[\[\],]|[^\s\[\],]+")
_CONTAINER = re.compile(r"defaultdict|array|tensor|(?:u?int|float)\d+|str_")
_NAMED = {"nan": math.nan, "inf": math.inf, "True_": True, "False_": False}


def read_printed(text: str) -> Any:
    """None if the text is neither."""
    text = _FACTORY.sub("None", text.strip())
    if text.startswith("[") and "," not in (parts := _ARRAY_PART.findall(text)):  # NumPy prints no commas
        text = "".join(part if part == "[" else f"{part}," for part in parts).removesuffix(",")
    try:
        return _value(ast.parse(text, mode="eval").body)
    except InputError:
        raise
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return None


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value) if value is ...:
            raise InputError("parts of it were left out (...) when it was printed. Save it with np.save.")
        case ast.Constant(str() | int() | float() | None as value):
            return value
        case ast.Name(name) | ast.Attribute(attr=name) if name in _NAMED:
            return _NAMED[name]
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, number):
            return -_value(number) if isinstance(sign, ast.USub) else +_value(number)
        case ast.List(items):
            return list(map(_value, items))
        case ast.Tuple(items):
            return tuple(map(_value, items))
        case ast.Set(items):
            return set(map(_value, items))
        case ast.Dict(keys, values):
            return _dictionary(keys, values)
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [*_, content]) if _CONTAINER.fullmatch(name):
            return _value(content)
    raise ValueError(node)


def _dictionary(keys: list[ast.expr | None], values: list[ast.expr]) -> dict[Any, Any]:
    table = {}
    for key, value in zip(map(_value, keys), values, strict=True):
        if key in table:
            raise InputError(f"{quoted(key)} is given twice. Keep one.")
        table[key] = _value(value)
    return table
