"""Reads logs in JSON and JSON Lines, or dictionaries as Python prints them."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np

from mctui.engine.recorded import Recorded, coded, from_lists
from mctui.errors import InputError, quoted, within
from mctui.files.columns import Column, chunks, join_columns
from mctui.files.logs import COLUMNS, REQUIRED, read_log
from mctui.files.sheets import Sheet, find_columns, missing_column
from mctui.schema import name_of

Row = dict[Any, Any]

_ROWS_AT_ONCE = 500  # more would keep the garbage collector busy
_CHARACTERS_AT_ONCE = 2**21
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_LONGEST_PYTHON = 2**20
_DEEPEST = 8
_NUMPY_SCALAR = re.compile(r"np\.(?:\w{1,20}\(([^()]{1,1000})\)|(True|False)_)")
_LISTS = {"episodes", "trajectories", "rollouts", "steps", "transitions", "trajectory", "data", "rows", "log"}


def is_json(text: str) -> bool:
    return re.match(r"[\s\[]{0,10000}\{\s*[\"'}]", text) is not None


def read_json_log(text: str) -> Recorded:
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    top = list(islice(_lines(text), 2))
    first: Any = _parsed_or_none(top[0][1]) if len(top) > 1 else None
    values = (parse_json(line, number) for number, line in _lines(text))
    if _is_row(first):
        columns = _regular_columns(text, first) or _columns(values)
        return read_log(Sheet(columns, lambda row: max(islice(_lines(text), row + 1))[0]))
    groups = list(_groups(parse_json(text) if first is None else list(values), 0))
    if groups and not any(isinstance(group[0], dict) for group in groups):
        return from_lists(groups)
    columns = _columns(chain.from_iterable(groups))
    is_nested = len(groups) > 1 or re.match(r"\s*\[\s*\[", text)
    if is_nested or (not columns.keys() - {*REQUIRED, "action"} and _is_one_episode(text)):
        codes = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        columns["episode"] = Column([str(number) for number in range(len(groups))], codes)
    return read_log(Sheet(columns, lambda row: row + 1, unit="record"))


def read_dumped_lists(text: str) -> Recorded | None:
    """A list of episodes, or one on each line, as `json.dump` or `print` gives them. None for all else."""
    if not re.match(r"\s*+\[\s*+[\[(]", text):
        return None
    try:
        by_line = next(_lines(text))[1].rstrip().endswith("]")
        values = [parse_json(line) for _, line in _lines(text)] if by_line else [parse_json(text)]
        return from_lists([group for value in values for group in _groups(value, 0)])
    except InputError:
        return None


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Those that hold something, with their numbers."""
    lines = enumerate((found[0] for found in _LINE.finditer(text)), 1)
    return ((number, line) for number, line in lines if not line.isspace())


def _regular_columns(text: str, first: Row) -> dict[str, Column] | None:
    """The quick way, for what programs write: strict JSON, with the same keys and types on every line."""
    wanted = _keys(first)
    if not wanted.keys() >= set(REQUIRED):
        return None
    # Other values stay undecoded, so that lists can be compared and 1 is not 1.0.
    plain = {key for it, key in wanted.items() if it != "reward" and type(first[key]) in (str, int, bool)}
    fields = {key: f"field_{at}" for at, key in enumerate(first)}
    types = [(it, type(first[key]) | None if key in plain else msgspec.Raw) for key, it in fields.items()]
    names = {field: str(key) for key, field in fields.items()}
    parts: dict[str, list[Column]] = {column: [] for column in wanted}
    try:
        row = msgspec.defstruct("Row", types, rename=names, forbid_unknown_fields=True, gc=False)
        decoder = msgspec.json.Decoder(row)
        for chunk in chunks(text, 0, _CHARACTERS_AT_ONCE):
            rows = decoder.decode_lines(chunk)
            for column, key in wanted.items():
                values = list(map(attrgetter(fields[key]), rows))
                cells, codes = coded(values if key in plain else list(map(bytes, values)))
                cells = cells if key in plain else msgspec.json.decode(b"[%s]" % b",".join(cells))
                parts[column].append(Column(list(map(_cell, cells)), codes))
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None
    return {column: join_columns(parts[column]) for column in parts}


def _is_one_episode(text: str) -> bool:
    return (
        re.search(r"""["'](?:episodes|trajectories|rollouts)["']\s*:\s*\[\s*(?:\[|\{[^{}]{0,999}\[)""", text)
        is not None
    )


def parse_json(text: str, first_line: int = 1) -> Any:
    try:
        return msgspec.json.decode(text)
    except (ValueError, msgspec.DecodeError, RecursionError):
        pass
    try:
        return json.loads(text)  # takes NaN, and knows the line of a fault
    except json.JSONDecodeError as error:
        problem = (
            f"line {first_line + error.lineno - 1}, column {error.colno}: {error.msg}. Mend the JSON there."
        )
    except (ValueError, RecursionError):
        problem = f"line {first_line}: the JSON is nested too deeply, or holds too long a number."
    try:
        with warnings.catch_warnings(action="ignore"):
            printed = _NUMPY_SCALAR.sub(r"\1\2", text.strip()) if len(text) <= _LONGEST_PYTHON else ""
            return ast.literal_eval(printed)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, OverflowError):
        raise InputError(problem) from None


def _parsed_or_none(line: str) -> Any:
    try:
        return parse_json(line)
    except InputError:
        return None


def _keys(row: Row) -> dict[str, Any]:
    keys = list(row)
    return {column: keys[at] for column, at in find_columns([str(key) for key in keys], COLUMNS).items()}


def _is_row(value: Any) -> bool:
    keys = _keys(value) if isinstance(value, dict) else {}
    if "reward" not in keys:
        return "state" in keys
    return not isinstance(value[keys["reward"]], list | dict) and _inner_list(value) is None


def _inner_list(value: Row) -> Any:
    return next(
        (it for key, it in value.items() if str(key).lower() in _LISTS and isinstance(it, list)), None
    )


def _groups(value: Any, depth: int) -> Iterator[Sequence[Any]]:
    """The lists of steps in a document, however they are wrapped."""
    if depth > _DEEPEST or not isinstance(value, list | tuple | dict) or not value:
        raise InputError(f"expected steps with a state and a reward, not {quoted(value)}.")
    if not isinstance(value, dict):
        first = value[0]
        if _is_row(first) or (
            isinstance(first, list | tuple) and any(isinstance(it, int | float) for it in first)
        ):
            yield value
        else:
            for inner in value:
                yield from _groups(inner, depth + 1)
    elif _is_row(value):
        yield [value]
    elif (inner := _inner_list(value)) is not None:
        yield from _groups(inner, depth + 1)
    elif "reward" in (keys := _keys(value)):
        yield _transposed({column: value[key] for column, key in keys.items()})
    elif all(isinstance(inner, list | dict) for inner in value.values()):
        yield from _groups(list(value.values()), depth + 1)
    else:
        raise missing_column("reward", COLUMNS)


def _transposed(table: Row) -> list[Row]:
    """From a list for each column. The states may include the last one, which no step leaves."""
    lists = {key: list(it.values()) if isinstance(it, dict) else it for key, it in table.items()}
    lists = {key: it for key, it in lists.items() if isinstance(it, list)}
    count = len(lists["reward"])
    for column, values in lists.items():
        if not count or len(values) not in (count, count + (column == "state")):
            raise InputError(
                f"there are {len(values)} of {column} for {count} rewards. Give one for each step."
            )
    return [dict(zip(lists, values, strict=True)) for values in zip(*lists.values(), strict=False)]


def _columns(rows: Iterator[Any]) -> dict[str, Column]:
    batches: list[tuple[int, dict[str, Column]]] = []
    known: dict[tuple[Any, ...], dict[str, Any]] = {}
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        with within(f"record {len(batches) * _ROWS_AT_ONCE + 1} or one after it"):
            if set(map(type, batch)) != {dict}:
                stray = next(row for row in batch if not isinstance(row, dict))
                raise InputError(f"expected a step with a state and a reward, not {quoted(stray)}.")
        present = dict.fromkeys(chain.from_iterable(batch))
        keys = known.get(tuple(present)) or known.setdefault(tuple(present), _keys(present))
        batches.append(
            (len(batch), {it: _column([row.get(key) for row in batch]) for it, key in keys.items()})
        )
    found = {column for _, columns in batches for column in columns}
    for column in REQUIRED:
        if column not in found:
            raise missing_column(column, COLUMNS)
    return {
        column: join_columns([columns.get(column) or Column.of([""] * size) for size, columns in batches])
        for column in found
    }


def _column(values: list[Any]) -> Column:
    """The values as a spreadsheet would hold them. Those that print alike are named only once."""
    kinds = set(map(type, values))
    if kinds == {str}:
        return Column.of(values)
    # 1, 1.0 and True are one key, and a list is none.
    printed = Column.of(values if kinds in ({int}, {float}, {bool}) else list(map(repr, values)))
    samples = dict(zip(printed.codes.tolist(), values, strict=True))
    return Column(list(map(_cell, samples.values())), printed.codes)


def _cell(value: Any) -> str:
    return "" if value is None else name_of(value) if isinstance(value, list | tuple) else str(value)
