"""Reads a user's own answers: typed, from a file, or as a program's Q table."""

import io
import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from decimal import Decimal, InvalidOperation
from pathlib import Path
from tokenize import TokenError
from typing import Any, NamedTuple

import numpy as np

from mctui import limits, schema
from mctui.engine.estimate import Estimate
from mctui.errors import InputError, quoted, unknown_name, within
from mctui.files.cells import PLAIN_SIGNS
from mctui.files.disk import decode, read_bytes
from mctui.files.json_logs import parse_json
from mctui.files.latex import plain_text
from mctui.files.logs import COLUMNS
from mctui.files.pasted import unfenced, without_remarks
from mctui.files.sheets import Names, Sheet, find_header, read_sheet

Key = tuple[str, str | None]  # a pair, or a state and None

_COLUMNS = {
    "state": COLUMNS["state"],
    "action": COLUMNS["action"],
    "value": ["q", "v", "q_value", "v_value", "q(s,a)", "v(s)", "estimate", "answer"],
}
_VALUE = re.compile(
    r"[=:≈]\s*+([+\-−–]?\s?[\d.]++(?:[eE][+-]?\d++)?(?:\s?/\s?\d++)?)(?=[\s,;]|$)"
    r"(?!\s*+(?:[=≈]|[-+−*×·/]\s))"  # else it is only a step of the working
)
_FUNCTION = re.compile(r"([QV])[\u0302*]?(?:[_^][^\s(\[]{1,9})?\s?[(\[](.*)", re.IGNORECASE | re.DOTALL)
_BETWEEN_WORDS = re.compile(r"""[\s,;()\[\]"]+|(?<![^\s,(\[])'|'(?=[\])]|,.*')""")
# Typed answers may begin with a bracket too, as in `[0, 1] up=2`, but they end with a number.
_DOCUMENT = re.compile(r"""\s*+(?:\{\s*+["']|(?:[\[{]|defaultdict\(|array\().*[\]})]\s*$)""", re.DOTALL)
_WORKING = re.compile(r"^[^=]++=[\d\s.,()\[\]+\-−*×·/^=γ]++$")  # as in V(A) = (2 + 0)/2 = 1
_DECIMAL = re.compile(r"-?\d++\.\d++(?:e[+-]\d++)?|nan")
_CONTAINER = re.compile(r"defaultdict\(<.{0,200}?>, |array\(")
_ARRAY_GAP = re.compile(r"(?<=[\d.\]])\s++(?=[-\d\[])")  # NumPy prints no commas
_REPORT_KEYS = {"q", "v", "n", "state_n", "policy", "episodes", "steps", "cut", "check"}
_MACHINE_DIGITS = 10
_SINGLE_PRECISION = 1e-6


class Answer(NamedTuple):
    key: Key
    value: float
    slack: float  # what rounding to the digits given may have changed
    text: str


class _Given(NamedTuple):
    name: str
    value: float
    text: str
    table: str = ""  # "q" or "v", where the user said which
    typed: bool = False
    exact: bool = False


def read_answers(source: object, result: Estimate) -> list[Answer]:
    """From text such as `A=1/2, s0 a1=4.75`, a CSV or JSON file's Path, a dictionary or an array."""
    if isinstance(source, Path):
        with within(str(source)):
            data = read_bytes(source, limits.SCENARIO_BYTES)
            return read_answers(_array(data) if source.suffix.lower() == ".npy" else decode(data), result)
    if isinstance(source, str):
        given = list(_from_text(schema.composed(unfenced(source)), result.recorded.actions))
    else:
        given = list(_from_table(source, by_program=True))
    # One number at full length shows that none was rounded.
    unrounded = any(len(re.sub(r"\D", "", one.text).strip("0")) > _MACHINE_DIGITS for one in given)
    keys, answers = _Keys(result), {}
    for one in given:
        key = keys.find(one.name, one.table)
        if key is None:
            # Tables hold their initial value for what never occurred.
            if one.typed or one.value not in (0, result.method.initial_q):
                raise unknown_name("state or pair", " ".join(_words(one.name)), keys.names)
        elif key in answers:
            raise InputError(f"{quoted(one.name)} is answered twice. Keep one.")
        else:
            slack = _SINGLE_PRECISION * abs(one.value) if unrounded or one.exact else rounding_slack(one.text)
            answers[key] = Answer(key, one.value, slack, one.text)
    if not answers:
        raise InputError(f"there is no answer about these episodes. Give some, such as {keys.names[0]}=1.5.")
    return list(answers.values())


def _array(data: bytes) -> object:
    try:
        return np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
    except (ValueError, MemoryError, SyntaxError, TokenError):
        raise InputError("it is not an array of numbers. Save Q with np.save, or as JSON.") from None


def rounding_slack(text: str) -> float:
    """Half of the last digit. A fraction is exact, and so is a single digit, or 1 would pass for 0.5."""
    try:
        _, digits, exponent = Decimal(text.translate(PLAIN_SIGNS).replace(",", ".")).as_tuple()
    except InvalidOperation:
        return 0.0
    if not isinstance(exponent, int) or (exponent >= 0 and len(digits) == 1):
        return 0.0
    return max(
        0.5 * 10.0 ** min(exponent, 100), _SINGLE_PRECISION * 10.0 ** min(exponent + len(digits) - 1, 100)
    )


def _from_text(text: str, actions: list[str]) -> Iterator[_Given]:
    if _DOCUMENT.match(bare := without_remarks(text)):
        try:
            document = json.loads(bare, parse_float=str)  # keeps the digits as given
        except (ValueError, RecursionError):
            document = parse_json(_CONTAINER.sub("(", bare) if "," in bare else _ARRAY_GAP.sub(",", bare))
        return _from_table(document, by_program=False)
    # As np.savetxt writes it. With a whole number in it, a column might hold states instead.
    rows = [line.replace(",", " ").split() for line in bare.splitlines() if line.strip()]
    if len(rows) > 1 and all(_DECIMAL.fullmatch(cell) for row in rows for cell in row):
        table = [[None if cell == "nan" else cell for cell in row] for row in rows]
        return _from_table([row[0] if len(row) == 1 else row for row in table], by_program=False)
    by_action = {f"value of {action}": [action] for action in actions}
    wide = {"state": ["", *COLUMNS["state"]], **by_action}
    if _has_header(text, _COLUMNS, "value"):
        return _from_long_sheet(read_sheet(text, _COLUMNS, ["state", "value"]))
    if _has_header(text, wide, "state"):
        sheet = read_sheet(text, wide, ["state"])
        columns = [(column, action) for column, [action] in by_action.items() if sheet.has(column)]
        states = sheet.texts("state")
        return (one for it, action in columns for one in _given(sheet, it, [f"{s} {action}" for s in states]))
    return _from_typed(text)


def _has_header(text: str, names: Names, needed: str) -> bool:
    header = find_header(text, names, [needed])
    return needed in header.places and not any(_VALUE.search(cell) or cell == "=" for cell in header.headings)


def _from_typed(text: str) -> Iterator[_Given]:
    for line in text.splitlines():
        line = "" if line.startswith("#") else plain_text(line).strip().removesuffix(".")
        begin = 0
        for found in _VALUE.finditer(line):
            name, number = line[begin : found.start()].strip(" \t,;"), re.sub(r"\s", "", found[1])
            name = re.sub(r"^(?:and|&)\s+(?=\S)", "", name) if begin else name
            name = name.partition("=")[0].strip() if _WORKING.search(name) else name
            function = _FUNCTION.fullmatch(name)
            value = schema.number(number.translate(PLAIN_SIGNS), f"the answer for {quoted(name)}")
            table, name = (function[1].lower(), function[2]) if function else ("", name)
            yield _Given(name, value, number, table, typed=True)
            begin = found.end()
        if rest := line[begin:].strip(" \t,;"):
            raise InputError(
                f"{quoted(rest)} is not an answer. Write them as A=1/2, B=-3 or s0 a1=4.75 (with a point)."
            )


def _from_long_sheet(sheet: Sheet) -> Iterator[_Given]:
    names = sheet.texts("state")
    if sheet.has("action"):
        names = [f"{state} {action}" for state, action in zip(names, sheet.texts("action"), strict=True)]
    return _given(sheet, "value", names)


def _given(sheet: Sheet, column: str, names: list[str]) -> Iterator[_Given]:
    cells, values = sheet.texts(column), sheet.numbers(column, blank="0").tolist()
    return (_Given(*row) for row in zip(names, values, cells, strict=True) if row[2])


def _from_table(table: Any, by_program: bool) -> Iterator[_Given]:
    """`{state: value}`, `{(state, action): value}`, `{state: {action: value}}`, or lists by number."""
    if isinstance(table, Mapping) and table.keys() <= _REPORT_KEYS:
        parts = [table[key] for key in "qv" if isinstance(table.get(key), Mapping)]
        if parts:
            return (given for part in parts for given in _leaves(part, "", by_program, 0))
    if not isinstance(table, Mapping | list | tuple) and not getattr(table, "ndim", 0):
        raise InputError(f"expected answers such as {{state: {{action: value}}}}, not {quoted(table)}.")
    return _leaves(table, "", by_program, 0)


def _leaves(value: Any, name: str, by_program: bool, depth: int) -> Iterator[_Given]:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping | list | tuple) and depth < 10:
        for key, inner in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _leaves(inner, f"{name} {schema.name_of(key)}".strip(), by_program, depth + 1)
    elif value is not None and value == value:  # None and NaN are no estimate
        number = schema.number(value, f"the answer for {quoted(name)}")
        yield _Given(name, number, str(value).strip(), exact=by_program and number.is_integer())


class _Keys:
    """Finds the state or pair that a name means, however it is bracketed and spaced."""

    def __init__(self, result: Estimate) -> None:
        model = result.by_pair and result.by_pair.model
        pairs = [model.pair_names(pair) for pair in range(model.pair_count)] if model else []
        keys: list[Key] = [*pairs, *((state, None) for state in result.recorded.states)]
        self.names = [spoken(key) for key in keys]
        self._by_words: dict[tuple[str, ...], list[Key]] = {}
        for key, name in zip(keys, self.names, strict=True):
            self._by_words.setdefault(_words(name), []).append(key)

    def find(self, name: str, table: str) -> Key | None:
        found = self._by_words.get(_words(name), [])
        found = [key for key in found if not table or (table == "v") == (key[1] is None)]
        found = [key for key in found if spoken(key) == name] or found
        if len(found) > 1:
            raise InputError(f"{quoted(name)} could be {label(found[0])} or {label(found[1])}. Write it so.")
        return found[0] if found else None


def _words(name: str) -> tuple[str, ...]:
    """An array of steps holds the state 4 as 4.0, and a Q table holds it as 4."""
    words = _BETWEEN_WORDS.split(unicodedata.normalize("NFC", name[: 3 * limits.NAME_LENGTH]))
    return tuple(word.removesuffix(".0") for word in words if word)


def spoken(key: Key) -> str:
    return key[0] if key[1] is None else f"{key[0]} {key[1]}"


def label(key: Key) -> str:
    return f"V({key[0]})" if key[1] is None else f"Q({key[0]}, {key[1]})"
