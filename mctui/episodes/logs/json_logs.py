"""Reads logs in JSON and JSON Lines, or dictionaries as Python prints them."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np

from mctui import schema
from mctui.episodes.discount import stated_discounts
from mctui.episodes.logs.ends import FLAGS, LIST
from mctui.episodes.logs.extra_columns import is_flag_name, is_worth_reading
from mctui.episodes.logs.python_steps import from_lists
from mctui.episodes.logs.steps_table import COLUMNS, REQUIRED, read_log
from mctui.episodes.recorded import Recorded, with_run_numbers
from mctui.errors import InputError, quoted, within
from mctui.formats.columns import Column, chunks, coded, join_columns
from mctui.formats.full_rows import ROWS_AT_ONCE
from mctui.formats.sheets import (
    MOST_OTHERS,
    SAMPLED_ROWS,
    Sheet,
    find_columns,
    lines_of,
    missing_column,
)

Record = dict[Any, Any]

_CHARACTERS_AT_ONCE = 2**21
_LONGEST_PYTHON = 2**20
_DEEPEST = 8
_MOST_KEYS = 10_000
_NUMPY_SCALAR = re.compile(r"np\.(?:\w{1,20}\(([^()]{1,1000})\)|(True|False)_)")
_LISTS = {"episodes", "trajectories", "rollouts", "steps", "transitions", "trajectory", "data", "rows", "log"}


@dataclass
class _StepLists:
    """Collects the lists of steps in a JSON document at any depth, and the other keys beside them."""

    steps: list[Sequence[Any]] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)  # "" for a list without one
    beside: dict[str, Any] = field(default_factory=dict)

    def gather(self, value: Any, depth: int = 0, label: str = "") -> "_StepLists":
        if depth > _DEEPEST or not isinstance(value, list | tuple | dict) or not value:
            raise InputError(f"expected steps with a state and a reward, not {quoted(value)}.")
        if not isinstance(value, dict):
            first = value[0]
            is_tuple = isinstance(first, list | tuple) and any(isinstance(it, int | float) for it in first)
            if is_tuple or _is_row(first):
                self.steps.append(value)
                self.labels.append(label)
            else:
                for inner in value:
                    self.gather(inner, depth + 1)
        elif _is_row(value):
            self.gather([value], depth, label)
        elif (key := _inner_list(value)) is not None:
            self._unwrap(value[key], {it: value[it] for it in value if it != key}, depth, label)
        elif "reward" in _keys(value):
            rows = _transposed(value)
            self._unwrap(rows, {it: value[it] for it in value if it not in rows[0]}, depth, label)
        elif all(isinstance(inner, list | dict) for inner in value.values()):
            for key, inner in value.items():
                self.gather(inner, depth + 1, str(key))
        else:
            raise missing_column("reward", COLUMNS)
        return self

    def _unwrap(self, inner: list[Any], rest: Record, depth: int, label: str) -> None:
        """Gathers a wrapped list. The wrapper's other keys may give its episode number and end flags."""
        keys = _keys(rest)
        if (number := keys.get("episode", "id")) in rest:
            label = _cell(rest.pop(number))
        if inner and _is_row(inner[-1]):
            flags = [it for it in rest if it in map(keys.get, FLAGS) or is_flag_name(str(it))]
            ending = {it: rest.pop(it) for it in flags if isinstance(rest[it], bool)}
            inner = [*inner[:-1], ending | inner[-1]] if ending else inner
        self.beside |= {str(key): value for key, value in rest.items()}
        self.gather(inner, depth + 1, label)

    @property
    def title(self) -> str:
        """The settings, as lines of text."""
        nested = (it.items() if isinstance(it, dict) else [(key, it)] for key, it in self.beside.items())
        return "\n".join(f"{key}: {it}" for key, it in chain(*nested) if isinstance(it, str | int | float))


def is_json(text: str) -> bool:
    return re.match(r"[\s\[]{0,10000}\{\s*[\"'}]", text) is not None


def read_json_log(text: str) -> Recorded:
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    top = list(islice(_lines(text), 2))
    first: Any = _parsed_or_none(top[0][1]) if len(top) > 1 else None
    values = (parse_json(line, number) for number, line in _lines(text))
    if _is_row(first):
        sheet = _regular_sheet(text, first) or _sheet(values)
        return read_log(replace(sheet, place=lambda row: f"line {max(islice(_lines(text), row + 1))[0]}"))
    return read_records(parse_json(text) if first is None else list(values), _says_it_is_nested(text))


def read_records(document: Any, is_nested: bool) -> Recorded:
    """From lists and dictionaries. `is_nested` says that even a single list in them is an episode."""
    lists = _StepLists().gather(document)
    if not any(isinstance(steps[0], dict) for steps in lists.steps):
        numbers = with_run_numbers(lists.labels) if all(lists.labels) else []
        recorded = from_lists(lists.steps)
        numbers = numbers if len(numbers) == len(recorded.ends) else []
        return replace(recorded, numbers=numbers, gammas=stated_discounts(lists.title))
    sheet = _sheet(chain.from_iterable(lists.steps))
    beside = [key for key, it in lists.beside.items() if not stated_discounts(f"{key}: {it}"[:100])]
    sheet = replace(sheet, ignored=[*sheet.ignored, *beside], title=lists.title)
    if is_nested or len(lists.steps) > 1 or lists.labels[0].isdecimal():
        codes = np.repeat(np.arange(len(lists.steps)), [len(steps) for steps in lists.steps])
        sheet = sheet.having(LIST, Column(lists.labels, codes))
    return read_log(sheet)


def read_dumped_lists(text: str) -> Recorded | None:
    """Reads lists of episodes as `json.dump` or `print` writes them. None if the text is not that."""
    if not re.match(r"\s*+\[\s*+[\[(]", text):
        return None
    try:
        by_line = next(_lines(text))[1].rstrip().endswith("]")
        values = [parse_json(line) for _, line in _lines(text)] if by_line else [parse_json(text)]
        return from_lists(_StepLists().gather(values).steps)
    except InputError:
        return None


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    lines = enumerate(lines_of(text, len(text)), 1)
    return ((number, line) for number, line in lines if line.strip())


def _regular_sheet(text: str, first: Record) -> Sheet | None:
    """The fast path, for strict JSON Lines with the same keys and types on every line."""
    roles = _keys(first)
    sample = [_parsed_or_none(line) for _, line in islice(_lines(text), SAMPLED_ROWS)]
    if not roles.keys() >= set(REQUIRED) or set(map(type, sample)) != {dict}:
        return None
    others = (key for key in first if key not in roles.values() and _is_worth_reading(key, sample))
    parts: dict[Any, list[Column]] = {key: [] for key in [*roles.values(), *islice(others, MOST_OTHERS)]}
    # Other values stay undecoded, so that lists can be compared and 1 is not 1.0.
    plain = {key for key in parts if key != roles["reward"] and type(first[key]) in (str, int, bool)}
    fields = {key: f"field_{at}" for at, key in enumerate(first)}
    types = [(it, type(first[key]) | None if key in plain else msgspec.Raw) for key, it in fields.items()]
    names = {field: str(key) for key, field in fields.items()}
    try:
        row = msgspec.defstruct("Record", types, rename=names, forbid_unknown_fields=True, gc=False)
        decoder = msgspec.json.Decoder(row)
        for chunk in chunks(text, 0, _CHARACTERS_AT_ONCE):
            rows = decoder.decode_lines(chunk)
            for key in parts:
                values = list(map(attrgetter(fields[key]), rows))
                cells, codes = coded(values if key in plain else list(map(bytes, values)))
                cells = cells if key in plain else msgspec.json.decode(b"[%s]" % b",".join(cells))
                parts[key].append(Column(list(map(_cell, cells)), codes))
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None
    return _joined(list(first), parts)


def _is_worth_reading(key: Any, rows: Sequence[Record]) -> bool:
    values = [row.get(key) for row in rows[:SAMPLED_ROWS]]
    is_flat = not any(isinstance(value, list | tuple | dict) for value in values)
    return is_flat and is_worth_reading(str(key), list(map(_cell, values)))


def _joined(keys: list[Any], parts: dict[Any, list[Column]]) -> Sheet:
    headings = list(map(str, keys))
    places = find_columns(headings, COLUMNS)
    if missing := [column for column in REQUIRED if column not in places]:
        raise missing_column(missing[0], COLUMNS)
    read = {at: join_columns(parts[key]) for at, key in enumerate(keys) if key in parts}
    return Sheet.of(headings, read, places, lambda row: f"record {row + 1}")


def _says_it_is_nested(text: str) -> bool:
    named = r"""["'](?:episodes|trajectories|rollouts)["']\s*:\s*\[\s*(?:\[|\{[^{}]{0,999}\[)"""
    return bool(re.match(r"\s*\[\s*\[", text) or re.search(named, text))


def parse_json(text: str, first_line: int = 1) -> Any:
    try:
        return msgspec.json.decode(text)
    except (ValueError, msgspec.DecodeError, RecursionError):
        pass
    try:
        return json.loads(text)  # takes NaN, and knows the line of a fault
    except json.JSONDecodeError as error:
        problem = (
            f"line {first_line + error.lineno - 1}, column {error.colno}: {error.msg}. Correct the JSON."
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


def _keys(row: Record) -> dict[str, Any]:
    keys = list(row)
    return {column: keys[at] for column, at in find_columns([str(key) for key in keys], COLUMNS).items()}


def _is_row(value: Any) -> bool:
    keys = _keys(value) if isinstance(value, dict) else {}
    if "reward" not in keys:
        return "state" in keys
    return not isinstance(value[keys["reward"]], list | dict) and _inner_list(value) is None


def _inner_list(value: Record) -> Any:
    """The key under which a wrapper holds its steps or episodes. `episodes` may name a column too."""
    lists = (key for key, it in value.items() if str(key).lower() in _LISTS and isinstance(it, list))
    return next(
        (key for key in lists if not value[key] or isinstance(value[key][0], list | tuple | dict)), None
    )


def _transposed(table: Record) -> list[Record]:
    """Turns a list for each column into rows. The states may include a final one, without a step."""
    keys = _keys(table)
    lists = {key: list(it.values()) if isinstance(it, dict) else it for key, it in table.items()}
    lists = {key: it for key, it in lists.items() if isinstance(it, list | tuple)}
    count = len(lists.get(keys["reward"], ()))
    for role, key in keys.items():
        if key in lists and (not count or len(lists[key]) not in (count, count + (role == "state"))):
            raise InputError(
                f"there are {len(lists[key])} of {role} for {count} rewards. Give one for each step."
            )
    states = lists.get(keys.get("state"), ())
    if len(states) > count and "next_state" not in keys:
        lists["next_state"] = states[1:]
    lists = {key: it for key, it in lists.items() if len(it) == count or it is states}
    return [dict(zip(lists, values, strict=True)) for values in zip(*lists.values(), strict=False)]


def _sheet(rows: Iterator[Any]) -> Sheet:
    keys: dict[Any, None] = {}
    parts: dict[Any, list[Column]] = {}
    count = 0
    while batch := list(islice(rows, ROWS_AT_ONCE)):
        with within(f"record {count + 1} or one after it"):
            if set(map(type, batch)) != {dict}:
                stray = next(row for row in batch if not isinstance(row, dict))
                raise InputError(f"expected a step with a state and a reward, not {quoted(stray)}.")
        for key in dict.fromkeys(chain.from_iterable(batch)):
            if key not in keys and len(keys) < _MOST_KEYS:
                keys[key] = None
                if _keys({key: None}) or (len(parts) < MOST_OTHERS and _is_worth_reading(key, batch)):
                    parts[key] = [Column.of([""] * count)] * bool(count)
        for key, column in parts.items():
            column.append(_column([row.get(key) for row in batch]))
        count += len(batch)
    return _joined(list(keys), parts)


def _column(values: list[Any]) -> Column:
    """The values as text cells. Each distinct value is converted only once."""
    kinds = set(map(type, values))
    if kinds == {str}:
        return Column.of(values)
    # As dictionary keys 1, 1.0 and True are equal, and a list is not allowed, so mixed values go by repr.
    printed = Column.of(values if kinds in ({int}, {float}, {bool}) else list(map(repr, values)))
    samples = dict(zip(printed.codes.tolist(), values, strict=True))
    return Column(list(map(_cell, samples.values())), printed.codes)


def _cell(value: Any) -> str:
    return "" if value is None else schema.name_of(value) if isinstance(value, list | tuple) else str(value)
