"""Turns what people type into checked values: numbers, names and tables of keys."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import msgspec
from msgspec import inspect

from mctui import limits
from mctui.errors import CONTROL, InputError, quoted, unknown, within

_ONE_OVER_N = re.compile(r"1 ?/ ?[nk](?:\(s(?:, ?a)?\))?")  # the textbook's name for the step size `mean`
_DEEPEST_NAME = 20
_TYPE_WORDS = {
    inspect.FloatType: "a number",
    inspect.IntType: "a whole number",
    inspect.StrType: "text in quotes",
    inspect.BoolType: "true or false",
    inspect.ListType: "a list",
    inspect.DictType: "a table",
}


def parse_number(value: object) -> float | None:
    """A number from itself or from text such as `0.5`, `3/4`, `20%` or `1e6`; None if it is neither."""
    try:
        if isinstance(value, str):
            text = value.strip().replace("−", "-")
            if text.endswith("%"):
                return float(text[:-1]) / 100
            top, slash, bottom = text.partition("/")
            return float(top) / float(bottom) if slash else float(top)
        return None if isinstance(value, bool) else float(value)  # type: ignore[arg-type]
    except (ValueError, TypeError, ArithmeticError):
        return None


def number(value: object, what: str, low: float = -limits.REWARD, high: float = limits.REWARD) -> float:
    found = parse_number(value)
    if found is None or not math.isfinite(found):
        raise InputError(f"{what} must be a finite number, not {quoted(value)}.")
    if not low <= found <= high:
        raise InputError(f"{what} must be from {low:g} to {high:g}, not {quoted(value)}.")
    return found


def whole_number(value: object, what: str, low: int, high: int) -> int:
    """A count from itself or from text such as `1e6`, `1_000_000` or `1,000,000`."""
    text = str(value).strip()
    if re.fullmatch(r"\d{1,3}(,\d{3}){1,6}|\d{1,20}", text):
        found: float | None = int(text.replace(",", ""))
    else:
        found = parse_number(value)
    if found is None or not low <= found <= high or found != int(found):
        raise InputError(f"{what} must be a whole number from {low:,} to {high:,}, not {quoted(value)}.")
    return int(found)


def composed(text: str) -> str:
    """In Unicode's NFC, so that é is the same text whether it was typed as one character or as two."""
    return unicodedata.normalize("NFC", text)


def loosely(name: str) -> str:
    """A form in which names are equal if they differ only in case, spacing, width or a final stop."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def name_of(value: Any, depth: int = 0) -> str:
    """The name of a Python state or action. A tuple or array is named by its parts: `13,2,True`."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if not isinstance(value, list | tuple):
        return composed(str(value))
    if depth > _DEEPEST_NAME:
        raise InputError(f"a name is nested more than {_DEEPEST_NAME} deep. Flatten it.")
    return ",".join(name_of(part, depth + 1) for part in value)


def name(value: object, what: str) -> str:
    """A name that is safe to print. Whole numbers count as names."""
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError(f"{what} must be a name in quotes, not {quoted(value)}.")
    text = composed(str(value))
    if CONTROL.search(text):
        raise InputError(f"{what} {quoted(text)} holds a control character. Remove it.")
    if not text.strip() or len(text) > limits.NAME_LENGTH:
        raise InputError(f"{what} {quoted(text)} must have 1 to {limits.NAME_LENGTH:,} characters.")
    return text


def prose(text: str, what: str) -> str:
    """Free text as one printable paragraph."""
    paragraph = " ".join(text.split())
    return paragraph and name(paragraph, what)


def keyed(table: object) -> dict[str, Any]:
    """A table with its keys in the schema's spelling: `Step-Size` is `step_size`."""
    if not isinstance(table, Mapping):
        raise InputError(f"expected a table such as {{ key = value }}, not {quoted(table)}.")
    spelled: dict[str, Any] = {}
    for key, value in table.items():
        spelling = re.sub("[- ]", "_", str(key).strip().lower())
        if spelling in spelled:
            raise InputError(f"{quoted(spelling)} is given twice. Keep one.")
        spelled[spelling] = composed(value) if isinstance(value, str) else value
    return spelled


def read[S: msgspec.Struct](schema: type[S], table: object, place: str = "") -> S:
    """Check a table against a Struct that forbids unknown fields, forgiving case and numbers in quotes."""
    try:
        return msgspec.convert(table, schema)
    except msgspec.ValidationError:
        with within(place):
            return _read_by_field(schema, keyed(table))


@cache
def fields(schema: type[msgspec.Struct]) -> dict[str, tuple[Any, inspect.Field]]:
    """Each field's annotation and description, by its key."""
    described = inspect.type_info(schema)
    assert isinstance(described, inspect.StructType)
    annotated = zip(msgspec.structs.fields(schema), described.fields, strict=True)
    return {field.encode_name: (plain.type, field) for plain, field in annotated}


def _read_by_field[S: msgspec.Struct](schema: type[S], table: dict[str, Any]) -> S:
    known, values = fields(schema), {}
    for key, value in table.items():
        if key not in known:
            raise unknown("key", key, known)
        annotation, field = known[key]
        for reading in _readings(value):
            try:
                values[field.name] = msgspec.convert(reading, annotation)
                break
            except msgspec.ValidationError:
                continue
        else:
            raise InputError(f"{key} must be {allowed(field.type)}, not {quoted(value)}.")
    for key, (_, field) in known.items():
        if field.required and field.name not in values:
            raise InputError(f"the key {quoted(key)} is missing. Add it.")
    return schema(**values)


def _readings(value: object) -> Iterator[object]:
    yield value
    if isinstance(value, str):
        word = value.strip().lower()
        yield {"none": None, "": None, "true": True, "false": False}.get(word, word)
        if _ONE_OVER_N.fullmatch(word):
            yield "mean"
    if (found := parse_number(value)) is not None:
        yield found
        if found.is_integer():
            yield int(found)


def allowed(kind: inspect.Type) -> str:
    """What a field accepts, in words. A field may give its own as `Meta(title=…)`."""
    match kind:
        case inspect.Metadata(extra_json_schema={"title": str(title)}):
            return title
        case inspect.Metadata():
            return allowed(kind.type)
        case inspect.UnionType():
            return " or ".join(allowed(one) for one in kind.types if not isinstance(one, inspect.NoneType))
        case inspect.LiteralType():
            return " or ".join(map(str, kind.values))
    return _TYPE_WORDS.get(type(kind), "a table")
