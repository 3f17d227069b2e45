"""Reads what a training loop prints: a line such as `t=0 state=(0, 1) action=2 reward=-1` for each step."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from mctui.episodes.logs.ends import LIST
from mctui.episodes.logs.extra_columns import is_flag_name, is_worth_reading
from mctui.episodes.logs.steps_table import COLUMNS, REQUIRED, role_of
from mctui.errors import InputError
from mctui.formats.columns import Column
from mctui.formats.sheets import MOST_OTHERS, SAMPLED_ROWS, Sheet

_TRIED_CHARACTERS = 20_000
_LABEL = re.compile(r"\W*+(?:episode|ep)\W*+(\d++)(?:/\d++)?\W*+", re.IGNORECASE)
_COUNTER = re.compile(r"\[?\b(episode|ep|step)\s#?(\d+)(?:/\d+)?\b[:\]]?", re.IGNORECASE)
_PART = re.compile(
    r"[(\[{]|[)\]}]|(?<![\w.])((?:(?:next|new|total) )?[a-z_][\w']{0,40}) ?[=:]", re.IGNORECASE
)


def read_printed_log(text: str) -> Sheet | None:
    """None unless each step is a line of `name=value` fields, and some field marks episode ends."""
    if not _is_log(text[:_TRIED_CHARACTERS]):
        return None
    lines: list[int] = []
    rows: list[dict[str, str]] = []
    labels, lists = [""], []  # from lines such as `Episode 3` above their steps
    headings: dict[str, str] = {}
    remarks = []
    for number, line in enumerate(text.splitlines(), 1):
        fields = list(_fields(line))
        row = {role_of(name) or name: value for name, value in fields}
        if len(row) < len(fields) and _has_two_steps(fields):
            raise InputError(f"line {number} holds more than one step. Give each a line of its own.")
        if row.keys() & {"state", "action"}:
            lines.append(number)
            rows.append(row)
            lists.append(len(labels) - 1)
            if not row.keys() <= headings.keys():
                headings = headings | {role_of(name) or name: name for name, _ in fields}
        elif label := _LABEL.fullmatch(line):
            labels.append(label[1])
        elif not rows:
            remarks.append(line)

    keys = list(headings)
    places = {key: at for at, key in enumerate(keys) if key in COLUMNS}
    sample = rows[:SAMPLED_ROWS]
    others = (
        key for key in keys if key not in places and is_worth_reading(key, [it.get(key, "") for it in sample])
    )
    wanted = [*places, *islice(others, MOST_OTHERS)]
    read = {keys.index(key): Column.of([row.get(key, "") for row in rows]) for key in wanted}
    sheet = Sheet.of(list(headings.values()), read, places, lambda row: f"line {lines[row]}")
    sheet = replace(sheet, title="\n".join(remarks), group="heading such as Episode 1")
    if len(labels) == 1:
        return sheet
    return sheet.having(LIST, Column(labels, np.array(lists)).only(np.arange(len(rows))))


def _is_log(text: str) -> bool:
    if re.search("→|->", text):
        return False
    lines = [list(_fields(line)) for line in text.splitlines()]
    steps = [fields for fields in lines if set(REQUIRED) <= {role_of(name) for name, _ in fields}]
    names = {name for fields in steps for name, _ in fields}
    says_more = any(role_of(name) not in (None, *REQUIRED, "action") or is_flag_name(name) for name in names)
    return says_more and not any(map(_has_two_steps, steps))


def _has_two_steps(fields: list[tuple[str, str]]) -> bool:
    columns = [column for name, _ in fields if (column := role_of(name))]
    return len(set(columns)) < len(columns)


def _fields(line: str) -> Iterator[tuple[str, str]]:
    """The `name=value` fields of a line. A value runs up to the next name outside brackets."""
    line = "" if line.startswith("#") else _COUNTER.sub(r" \1=\2 ", line)
    names, depth = [], 0
    for found in _PART.finditer(line):
        if not found[1]:
            depth += 1 if found[0] in "([{" else -1
        elif not depth:
            names.append(found)
    for name, end in zip(names, [*(it.start() for it in names[1:]), len(line)], strict=False):
        value = line[name.end() : end].strip(" \t,;|")
        is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
        yield name[1], value[1:-1] if is_quoted else value
