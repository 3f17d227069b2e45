"""Reads the students' names, and gives each a file name that is safe on every system."""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path

from mctui import limits, schema
from mctui.errors import InputError, quoted, within
from mctui.formats.code_fences import unfenced
from mctui.formats.disk import decode, read_bytes
from mctui.formats.sheets import (
    Header,
    Sheet,
    cells_of,
    find_columns,
    lines_of,
    missing_column,
    read_all_columns,
    spelling,
)

MOST_STUDENTS = 5000
_HEADER_WITHIN = 20  # lines
_COLUMNS = {
    "name": ["names", "student", "students", "student name", "full name", "display name"],
    "first_name": ["first", "given name", "given names", "forename", "first names"],
    "last_name": ["last", "surname", "family name"],
    "id": ["student id", "id number", "student number", "student no"],
    "email": ["e-mail", "email address", "mail"],
}
_NOT_IN_FILE_NAMES = re.compile(r'[<>:"/\\|?*]|^[.~$]|[. ]$')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?=\s*(?:\.|$))", re.IGNORECASE)  # of Windows
_MOST_FILE_NAME_BYTES = 120


def read_roster(path: Path) -> list[str]:
    with within(str(path)):
        text = unfenced(decode(read_bytes(path, limits.SCENARIO_BYTES)))
        header = _find_header(text)
        every = read_all_columns(text, header)
        sheet = replace(every, columns={role: every.columns[str(at)] for role, at in header.places.items()})
        limits.at_most(len(sheet), MOST_STUDENTS, "students")
        return _told_apart(_names(sheet), sheet)


def _find_header(text: str) -> Header:
    """One column is enough here. It is then read as if tabs divided it, so that `Lee, Ann` stays whole."""
    headers, end = [], 0
    for number, line in enumerate(islice(lines_of(text, len(text)), _HEADER_WITHIN), 1):
        end += len(line)
        for separator in "\t,;|":
            places = find_columns(cells := cells_of(line, separator), _COLUMNS, f"line {number}: ")
            if "name" in places or places.keys() >= {"first_name", "last_name"}:
                headers.append(Header(separator, places, cells, number, end))
    if not headers:
        raise missing_column("name", _COLUMNS)
    # A title such as Students may stand above the header.
    return max(
        headers, key=lambda it: (len(it.places), "name" in map(spelling, it.headings), len(it.headings))
    )


def _names(sheet: Sheet) -> list[str]:
    # Beside a surname, a column called name holds the first name.
    parts = ["name", *["last_name"] * (sheet.has("last_name") and not sheet.has("first_name"))]
    columns = map(sheet.texts, parts if sheet.has("name") else ["first_name", "last_name"])
    names = []
    for row, cells in enumerate(zip(*columns, strict=True)):
        with within(sheet.place(row)):
            if not (name := " ".join(" ".join(cells).split())):
                raise InputError("the name is missing. Add it, or remove the row.")
            names.append(schema.name(name, "the name"))
    return names


def _told_apart(names: list[str], sheet: Sheet) -> list[str]:
    """Students who share a name get their id, or else their email address, after it."""
    counts = Counter(map(schema.loosely, names))
    others = next((sheet.texts(column) for column in ("id", "email") if sheet.has(column)), [""] * len(names))
    rows: dict[str, int] = {}
    for row, (name, other) in enumerate(zip(names, others, strict=True)):
        if other and counts[schema.loosely(name)] > 1:
            names[row] = schema.prose(f"{name} ({other})", "the name")
        if (first := rows.setdefault(schema.loosely(names[row]), row)) != row:
            raise InputError(
                f"{sheet.place(first)} and {sheet.place(row)} both name {quoted(name)}. If they are two "
                "students, add a column called id. If not, remove one row."
            )
    return names


def file_names(names: list[str]) -> list[str]:
    """They differ also where letter case does not count."""
    taken: dict[str, str] = {}
    for name in names:
        short = name.encode()[:_MOST_FILE_NAME_BYTES].decode(errors="ignore")
        stem = _NOT_IN_FILE_NAMES.sub("_", short)
        stem = f"_{stem}" if _DEVICE.match(stem) else stem
        free, count = f"{stem}.txt", 1
        while schema.loosely(free) in taken:
            free = f"{stem}-{(count := count + 1)}.txt"
        taken[schema.loosely(free)] = free
    return list(taken.values())
