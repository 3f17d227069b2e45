"""Reads the forms in which users give their own values: typed, as a sheet, or as a program's table."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from mctui import schema
from mctui.episodes.logs.json_logs import parse_json
from mctui.episodes.logs.steps_table import COLUMNS
from mctui.episodes.typed.latex_text import plain_text
from mctui.errors import InputError, printable, quoted
from mctui.formats.cells import PLAIN_SIGNS, cell_numbers, is_no_value
from mctui.formats.code_fences import without_remarks
from mctui.formats.sheets import Names, Sheet, find_header, read_sheet, spelling

_LONG = {
    "state": COLUMNS["state"],
    "action": COLUMNS["action"],
    "value": ["q", "v", "u", "q_value", "v_value", "q(s,a)", "v(s)", "u(s)", "utility", "estimate", "answer"],
}
_INDEX = ["", "unnamed: 0", "index"]
_STATE = ["state\\action", "state/action", "s\\a", "s/a", *COLUMNS["state"]]
_ACTION_HEADINGS = (
    "{}",
    "action {}",
    "act {}",
    "a {}",
    "q {}",
    "q a {}",
    "q action {}",
    "q(s,{})",
    "q(s,a{})",
    "q({})",
)
_MOST_NUMBERED = 64
_OUTER_BARS = re.compile(r"^\||\|[ \r]*$", re.MULTILINE)  # of a Markdown table
_VALUE = re.compile(
    r"(?:[=:]\s*+[≈~]|[=:≈~])\s*+"
    r"([+\-−–]?\s?(?:[\d.]++(?:[eE][+-]?\d++)?(?:\s?/\s?\d++)?|(?i:nan|inf)))(?=[\s,;]|$)"
    r"(?!\s*+(?:[=≈~]|[-+−*×·/]\s(?![QVU][(\[])))"  # else it is only a step of the working
)
_NOT_FINITE = re.compile(r"[+-]?inf(?:inity)?|#(?:div/0!|num!|n/a|value!)", re.IGNORECASE)
_FUNCTION = re.compile(r"([QVU])[\u0302*π]?(?:[_^][^\s(\[]{1,9})?\s?[(\[](.*)", re.IGNORECASE | re.DOTALL)
_WIDE_MARKS = str.maketrans("（），", "(),")  # as Chinese and Japanese keyboards type them
# `(0) 1` and `(a) go` are pairs, so a mark in brackets counts only before Q( or V(.
_LIST_MARK = re.compile(
    r"[-*•]\s+|\w{1,3}\)\s*|(?:Q?\d{1,3}|[a-z])[.:]\s+|(?:\(\w{1,3}\)|\d{1,3}\.)\s*(?=[QVU][(\[])"
)
# Typed answers may begin with a bracket too, as in `[0, 1] up=2`, but they end with a number.
_DOCUMENT = re.compile(r"""\s*+(?:\{\s*+["']|(?:[\[{]|defaultdict\(|array\().*[\]})]\s*$)""", re.DOTALL)
_WORKING = re.compile(r"^[^=]++=[\d\s.,()\[\]+\-−*×·/^=γ]++$")  # as in V(A) = (2 + 0)/2 = 1
_DECIMAL = re.compile(r"-?\d++\.\d++(?:e[+-]\d++)?|nan|-?inf")
_CONTAINER = re.compile(r"defaultdict\(<.{0,200}?>, |array\(")
_ARRAY_GAP = re.compile(r"""(?<=[\d.\]'])\s++(?=[-\d\['])""")  # NumPy prints no commas
_PRINTED_NAN = re.compile(r"(?<=[\s\[(,])(-?inf|nan)(?=\s*+[\]),}]|\s++[-\dni])")
_REPORT_KEYS = {
    "q",
    "v",
    "n",
    "state_n",
    "policy",
    "episodes",
    "steps",
    "cut",
    "gamma",
    "reading",
    "check",
} | {"algorithm", "model", "notes"}


class GivenValue(NamedTuple):
    name: str
    value: float
    text: str
    table: str = ""  # "q" or "v", where the user said which
    typed: bool = False
    exact: bool = False


def from_text(text: str, actions: Sequence[str]) -> tuple[list[GivenValue], list[str]]:
    """The values, and what was assumed in reading them."""
    if _DOCUMENT.match(bare := without_remarks(text)):
        try:
            document = json.loads(bare, parse_float=str)  # keeps the digits as given
        except (ValueError, RecursionError):
            bare = _PRINTED_NAN.sub(r"'\1'", bare)
            document = parse_json(_CONTAINER.sub("(", bare) if "," in bare else _ARRAY_GAP.sub(",", bare))
        return list(from_table(document, by_program=False)), []
    # As np.savetxt writes it. With a whole number in it, a column might hold states instead.
    rows = [line.replace(",", " ").split() for line in bare.splitlines() if line.strip()]
    if len(rows) > 1 and all(_DECIMAL.fullmatch(cell) for row in rows for cell in row):
        return list(from_table([row[0] if len(row) == 1 else row for row in rows], by_program=False)), []
    if _has_header(text, _LONG, ["state", "value"]):
        return _from_long_sheet(read_sheet(text, _LONG, ["state", "value"]))
    return _from_wide_sheet(text, actions) or (list(_from_typed(text)), [])


def _has_header(text: str, names: Names, needed: list[str]) -> bool:
    header = find_header(text, names, needed)
    is_typed = any(_VALUE.search(cell) or cell == "=" for cell in header.headings)
    return bool(header.places) and header.places.keys() >= set(needed) and not is_typed


def _from_typed(text: str) -> Iterator[GivenValue]:
    for line in text.splitlines():
        line = plain_text(line).strip().removesuffix(".")
        if line.startswith("#") or (line.endswith(":") and not _VALUE.search(line)):
            continue
        begin = 0
        for found in _VALUE.finditer(line):
            name, number = line[begin : found.start()].strip(" \t,;"), re.sub(r"\s", "", found[1])
            name = re.sub(r"^(?:and|&)\s+(?=\S)", "", name) if begin else name
            name = name[mark.end() :] or name if (mark := _LIST_MARK.match(name)) else name
            name = name.partition("=")[0].strip() if _WORKING.search(name) else name
            function = _FUNCTION.fullmatch(name) or _FUNCTION.fullmatch(name.translate(_WIDE_MARKS))
            table, name = (function[1].lower().replace("u", "v"), function[2]) if function else ("", name)
            yield GivenValue(name, _number(number.translate(PLAIN_SIGNS), name), number, table, typed=True)
            begin = found.end()
        if rest := line[begin:].strip(" \t,;"):
            raise InputError(
                f"{quoted(rest)} is not an answer. Write them as A=1/2, B=-3 or s0 a1=4.75 (with a point)."
            )


def _number(value: object, name: str) -> float:
    """NaN and infinity are accepted here, and marked wrong later."""
    found = math.nan if value is None else schema.parse_number(value)
    return schema.number(value, f"the answer for {quoted(name)}") if found is None else found


def _from_long_sheet(sheet: Sheet) -> tuple[list[GivenValue], list[str]]:
    names = sheet.texts("state")
    if sheet.has("action"):
        names = [f"{state} {action}" for state, action in zip(names, sheet.texts("action"), strict=True)]
    return list(_given(sheet, "value", names)), _ignored(sheet)


def _from_wide_sheet(text: str, actions: Sequence[str]) -> tuple[list[GivenValue], list[str]] | None:
    """A column for each action. Without a column of states, rows count from 0."""
    are_numbered = bool(actions) and all(action.isdecimal() and len(action) < 4 for action in actions)
    every = dict.fromkeys([*actions, *map(str, range(_MOST_NUMBERED * are_numbered))])
    columns = {f"value of {action}": action for action in every}
    names = {it: [form.format(action) for form in _ACTION_HEADINGS] for it, action in columns.items()}
    names |= {it: [action] for it, action in columns.items()} if _clash(names) else {}
    notes = []
    if are_numbered and (words := _action_words(text)):
        names = {column: [word] for column, word in zip(columns, words, strict=False)}
        notes.append(
            printable(f"The columns {', '.join(words)} were taken as actions 0 to {len(words) - 1}.")
        )
    text = _OUTER_BARS.sub("", text)
    is_named = "state" in find_header(text, {"state": _STATE, **names}, ["state"]).places
    names["state"] = _STATE if is_named else _INDEX
    if not _has_header(text, names, []):
        return None
    sheet = read_sheet(text, names, [])
    if not sheet.has("state") and not (
        are_numbered and _is_header(find_header(text, names, []).headings, text)
    ):
        return None
    states = sheet.texts("state") if sheet.has("state") else list(map(str, range(len(sheet))))
    given = [
        one
        for column, action in columns.items()
        if sheet.has(column)
        for one in _given(sheet, column, [f"{state} {action}" for state in states])
    ]
    return given, notes + _ignored(sheet)


def _clash(names: Names) -> bool:
    """Whether one heading could name two actions, as `a1` does with the actions `1` and `a1`."""
    spellings = [{spelling(heading) for heading in headings} for headings in names.values()]
    return len(set().union(*spellings)) < sum(map(len, spellings))


def _action_words(text: str) -> list[str]:
    """The words of a header such as `state,left,down,right,up`, for actions that are numbered."""
    first, *words = re.split(r"\s*+[,;\t|]\s*+", text.lstrip("\ufeff\r\n|").partition("\n")[0].strip(" \r|"))
    words = [word.strip('"') for word in words]
    is_header = spelling(first.strip('"')) in map(spelling, ["state", *_STATE, *_INDEX])
    are_plain = all(word and not re.search(r"[\d=]", word) and spelling(word) != "action" for word in words)
    return words if is_header and are_plain and 1 < len(words) <= _MOST_NUMBERED else []


def _is_header(headings: list[str], text: str) -> bool:
    """Whether the first row is a header: words, or `0,1,2` above decimals, as pandas writes it."""
    if all(schema.parse_number(heading) is None for heading in headings):
        return True
    return [it for it in headings if it] == [str(it) for it in range(len(headings))] and "." in text


def _ignored(sheet: Sheet) -> list[str]:
    listed = ", ".join(map(quoted, sheet.ignored[:10]))
    return [f"Columns of your answers that were not checked: {listed}."] if listed else []


def _given(sheet: Sheet, column: str, names: list[str]) -> Iterator[GivenValue]:
    cells = sheet.texts(column)
    is_odd = [is_no_value(cell) or bool(_NOT_FINITE.fullmatch(cell)) for cell in cells]
    plain = ["0" if odd else cell for cell, odd in zip(cells, is_odd, strict=True)]
    values = cell_numbers(plain, column, sheet.place, sheet.separator).tolist()
    for name, value, cell, odd in zip(names, values, cells, is_odd, strict=True):
        yield GivenValue(name, math.nan if odd else value, cell if any(map(str.isalnum, cell)) else "")


def from_table(table: Any, by_program: bool) -> Iterator[GivenValue]:
    """`{state: value}`, `{(state, action): value}`, `{state: {action: value}}`, or lists by number."""
    if isinstance(table, Mapping) and table.keys() <= _REPORT_KEYS:
        parts = [table[key] for key in "qv" if isinstance(table.get(key), Mapping)]
        if parts:
            return (given for part in parts for given in _leaves(part, "", by_program, 0))
    if not isinstance(table, Mapping | list | tuple) and not getattr(table, "ndim", 0):
        raise InputError(f"expected answers such as {{state: {{action: value}}}}, not {quoted(table)}.")
    return _leaves(table, "", by_program, 0)


def _leaves(value: Any, name: str, by_program: bool, depth: int) -> Iterator[GivenValue]:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping | list | tuple) and depth < 10:
        for key, inner in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _leaves(inner, f"{name} {schema.name_of(key)}".strip(), by_program, depth + 1)
    else:
        number, text = _number(value, name), "" if value is None else str(value).strip()
        yield GivenValue(name, number, text, exact=by_program and number.is_integer())
