"""Reads what a training loop prints: a line such as `t=0 state=(0, 1) action=2 reward=-1` for each step."""

import re
from collections.abc import Iterator
from functools import lru_cache

from mctui.errors import InputError
from mctui.files.columns import Column
from mctui.files.logs import COLUMNS, REQUIRED
from mctui.files.sheets import Sheet, find_columns

_TRIED_CHARACTERS = 20_000
_LABEL = re.compile(r"\W*+(?:episode|ep)\W*+(\d++)(?:/\d++)?\W*+", re.IGNORECASE)
_COUNTER = re.compile(r"\[?\b(episode|ep|step)\s#?(\d+)(?:/\d+)?\b[:\]]?", re.IGNORECASE)
_PART = re.compile(
    r"[(\[{]|[)\]}]|(?<![\w.])((?:(?:next|new|total) )?[a-z_][\w']{0,40}) ?[=:]", re.IGNORECASE
)


def read_printed_log(text: str) -> Sheet | None:
    """None unless the steps name their parts, one step to a line, and something says where episodes end."""
    if not _is_log(text[:_TRIED_CHARACTERS]):
        return None
    lines: list[int] = []
    rows: list[dict[str, str]] = []
    episode: dict[str, str] = {}  # from a line such as `Episode 3` above its steps
    for number, line in enumerate(text.splitlines(), 1):
        fields = list(_fields(line))
        row = dict(fields)
        if len(row) < len(fields):
            raise InputError(f"line {number} holds more than one step. Give each a line of its own.")
        if row.keys() & {"state", "action"}:
            lines.append(number)
            rows.append(episode | row)
        elif label := _LABEL.fullmatch(line):
            episode = {"episode": label[1]}
    names = dict.fromkeys(name for row in rows for name in row)
    return Sheet({name: Column.of([row.get(name, "") for row in rows]) for name in names}, lines.__getitem__)


def _is_log(text: str) -> bool:
    if re.search("→|->", text):
        return False
    lines = [[name for name, _ in _fields(line)] for line in text.splitlines()]
    steps = [names for names in lines if set(REQUIRED) <= set(names)]
    is_one_to_a_line = all(len(set(names)) == len(names) for names in steps)
    return is_one_to_a_line and any(set(names) - {*REQUIRED, "action"} for names in steps)


def _fields(line: str) -> Iterator[tuple[str, str]]:
    """Each value runs up to the next name outside brackets. Names that are no column are left out."""
    line = "" if line.startswith("#") else _COUNTER.sub(r" \1=\2 ", line)
    names, depth = [], 0
    for found in _PART.finditer(line):
        if not found[1]:
            depth += 1 if found[0] in "([{" else -1
        elif not depth:
            names.append(found)
    for name, end in zip(names, [*(it.start() for it in names[1:]), len(line)], strict=False):
        if column := _column(name[1]):
            value = line[name.end() : end].strip(" \t,;|")
            is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
            yield column, value[1:-1] if is_quoted else value


@lru_cache(256)
def _column(name: str) -> str | None:
    return next(iter(find_columns([name], COLUMNS)), None)
