"""Groups tokens into items, without deciding yet which is a state, an action or a reward."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import chain, pairwise

from mctui import limits, schema
from mctui.episodes.typed.tokens import Token, tokens_of
from mctui.errors import InputError, quoted
from mctui.formats.cells import PLAIN_SIGNS

DEEPEST = 20

_DIGITS = r"(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?(?:/\d++)?"
_NUMBER = re.compile(rf"[+-]?{_DIGITS}")
_WITH_REWARD = re.compile(rf"(.+?)\+?([+-]{_DIGITS})")
_WHOLE = re.compile(r"[+\-−]?\d+")
_WRAPPER = re.compile(r"(?:np|numpy|jnp|torch)\.\w+|array|Array|tensor|Decimal|deque")
_IGNORED_KEYWORDS = ("dtype", "device", "maxlen")  # printed beside a value
_TRUTHS = {"np.True_": "True", "np.False_": "False"}
_SIMPLE_TUPLE = re.compile(r"[(\[][\w.-]++(?:, ?[\w.-]++)++[)\]]")
_KEYS = ("s", "a", "r", "s'")
_PAIRS = dict(zip(")]}⟩>）", "([{⟨<（", strict=True))


class Separator(IntEnum):
    """What stands before an item, from the one that binds most tightly to the loosest."""

    NONE, SPACE, TIGHT_COMMA, COMMA, ARROW, SEMICOLON = range(6)


@dataclass(slots=True)
class Item:
    """A name (`text`) or a step (`parts`). Both are kept, as `A+3` and `(0, 1)` could be either."""

    text: str
    line: int
    parts: Sequence["Item"] = ()
    is_number: bool = False
    bracketed: bool = False
    comma_joined: bool = False  # such as 1,5: one number, one name, or two items
    key: str = ""  # the `R_1` of `R_1 = 2`
    separator: Separator = Separator.SPACE


def items_of(tokens: Sequence[Token]) -> list[Item]:
    return _items_in_brackets(iter(tokens), None, 0)


def printed_name(text: str) -> str:
    """`(0, 0)`, `[0 0]` and `array([0, 0])` are all `0,0`. Any other text is a name as it stands."""
    if not text.endswith((")", "]")) or len(text) > 4 * limits.NAME_LENGTH:
        return text
    if _SIMPLE_TUPLE.fullmatch(text) and "_" not in text and "e" not in text:
        return text[1:-1].replace(" ", "")
    wrapped = _WRAPPER.match(text)
    try:
        items = items_of(tokens_of(text, 0)) if wrapped or text[0] in "([" else []
    except InputError:
        return text
    is_printed = len(items) == 1 and (wrapped or items[0].bracketed or items[0].is_number)
    return items[0].text if is_printed else text


def _items_in_brackets(tokens: Iterator[Token], opener: Token | None, depth: int) -> list[Item]:
    """The items up to the bracket that closes `opener`."""
    if opener and depth > DEEPEST:
        raise InputError(f"line {opener.line}: brackets are nested more than {DEEPEST} deep. Close some.")
    items: list[Item] = []
    separator, commas, key = Separator.NONE, 0, None
    for token in tokens:
        kind = token.kind
        if kind == "close" and opener and _PAIRS[token.text] == opener.text:
            opener = None
            break
        if kind == "arrow" or token.text == ">":
            separator, commas = Separator.ARROW, 0
        elif kind == "semicolon" and items:
            separator, commas = Separator.SEMICOLON, 0
        elif kind in ("comma", "tab"):
            separator = max(
                separator, Separator.COMMA if token.spaced or kind == "tab" else Separator.TIGHT_COMMA
            )
            commas += kind == "comma"
        elif kind == "equals" and items and not separator and not key and not items[-1].key:
            key = items.pop()
        elif kind in ("word", "quoted", "open"):
            if commas > bool(items) or (key and separator):
                raise InputError(
                    f"line {token.line}: something is missing before {quoted(token.text)}. Add it."
                )
            item = _bracket_item(tokens, token, depth) if kind == "open" else _word_item(token)
            if key:
                item.key, item.separator = key.text, max(key.separator, Separator.COMMA)
            else:
                item.separator = (
                    Separator(separator + token.spaced)
                    if separator in (Separator.NONE, Separator.TIGHT_COMMA)
                    else separator
                )
            if kind == "open" and item.separator == Separator.NONE and items and not items[-1].bracketed:
                item = _call_item(items.pop(), item)
            items.append(item)
            separator, commas, key = Separator.NONE, 0, None
        else:
            raise InputError(f"line {token.line}: {quoted(token.text)} is out of place. Remove it.")
    if opener:
        raise InputError(f"line {opener.line}: a {quoted(opener.text)} is never closed. Close it.")
    if key:
        raise InputError(f"line {key.line}: {quoted(key.text)} has no value. Add it.")
    segments = _split(items, Separator.SEMICOLON)
    return _between_semicolons(segments) if len(segments) > 1 else _between_arrows(items)


def _word_item(token: Token) -> Item:
    text = _unquoted(token.text) if token.kind == "quoted" else _TRUTHS.get(token.text, token.text)
    plain = text if text.isascii() else text.translate(PLAIN_SIGNS)
    if _NUMBER.fullmatch(plain):
        return Item(plain.removesuffix("."), token.line, is_number=True)  # NumPy prints 4.0 as 4.
    if token.kind == "word" and not plain.strip("+-"):
        raise InputError(
            f"line {token.line}: {quoted(text)} stands alone. Join it to its number, or remove it."
        )
    found = token.kind == "word" and len(text) <= limits.NAME_LENGTH and _WITH_REWARD.fullmatch(plain)
    if not found:
        return Item(text, token.line)
    state = Item(text[: found.end(1)], token.line, is_number=bool(_NUMBER.fullmatch(found[1])))
    return Item(text, token.line, [state, Item(found[2], token.line, is_number=True)])


def _unquoted(text: str) -> str:
    if "\\" in text:
        with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            return schema.name_of(json.loads(text) if text[0] == '"' else ast.literal_eval(text))
    return text[1:-1]


def _bracket_item(tokens: Iterator[Token], opener: Token, depth: int) -> Item:
    parts = [
        part for part in _items_in_brackets(tokens, opener, depth + 1) if part.key not in _IGNORED_KEYWORDS
    ]
    if len(parts) == 1 and not parts[0].parts and not parts[0].bracketed:
        return parts[0]
    names = (part.text.title() if part.text in ("true", "false") else part.text for part in parts)
    return Item(",".join(names), opener.line, parts, bracketed=True)


def _call_item(name: Item, inside: Item) -> Item:
    """`np.int64(1)`, `Step(…)`, or a state and its reward as in `A(+3)`."""
    parts = inside.parts or [inside]
    if _WRAPPER.fullmatch(name.text):
        inner = parts[0] if len(parts) == 1 else inside
    elif name.text == "Fraction" and len(parts) == 2:
        inner = _word_item(Token("word", f"{parts[0].text}/{parts[1].text}", name.line))
    elif len(parts) > 1 and all(part.key for part in parts):
        inner = inside
    else:
        inner = Item(
            f"{name.text}({inside.text})", name.line, [replace(name, key=""), *parts], bracketed=True
        )
    return replace(inner, key=name.key, separator=name.separator)


def _between_arrows(items: list[Item]) -> list[Item]:
    """Groups the items between arrows into steps, if the groups have one size and hold a number."""
    segments = _split(items, Separator.ARROW)
    segments = [_fields(_join_at_commas(segment, len(segments) > 1)) for segment in segments]
    sizes = {len(segment) for segment in segments[:-1]}
    if len(sizes) == 1 and 2 <= min(sizes) <= 4 and any(item.is_number for item in segments[0]):
        return [_joined(segment, ",") for segment in segments]
    return [item for segment in segments for item in segment]


def _between_semicolons(segments: list[list[Item]]) -> list[Item]:
    """As in `[s; a, r, s′; a, r, s″]` and `[s, a, r; s, a, r]`."""
    groups = [_fields(_join_at_commas(segment, among_arrows=True)) for segment in segments]
    tail = groups.pop() if len(groups[-1]) == 1 else []
    first, sizes = groups[0], {len(group) for group in groups[1:]}
    if len(first) == 1 and sizes == {3} and all(group[1].is_number for group in groups[1:]):
        steps = [[before[-1], *group] for before, group in pairwise(groups)]
        keyed = [[replace(part, key=key) for part, key in zip(step, _KEYS, strict=True)] for step in steps]
        return [*(_joined(step, ",") for step in keyed), *tail]
    if len(first) == 1 and sizes <= {1, 2, 3} and len(sizes) <= 1:
        return [*chain(*groups), *tail]
    if len(first) <= 3 and sizes <= {len(first)} and all(group[-1].is_number for group in groups):
        return [*(_joined(group, ",") for group in groups), *tail]
    raise InputError(
        f"line {first[0].line}: these semicolons could stand between steps or between episodes. "
        "Put each episode on its own line, and write it as [s; a, r, s′; …] or with commas."
    )


def _fields(segment: list[Item]) -> list[Item]:
    """Splits at commas if there are any, so that names may hold spaces, and otherwise at spaces."""
    if all(item.separator < Separator.TIGHT_COMMA for item in segment[1:]):
        return segment
    for before, item in pairwise(segment):
        if before.bracketed and item.bracketed:
            item.separator = Separator.COMMA
    return [_joined(words, " ") for words in _split(segment, Separator.TIGHT_COMMA)]


def _join_at_commas(segment: list[Item], among_arrows: bool) -> list[Item]:
    """Keeps `1,5` and `0,0` as one item where the other items are separated more widely."""
    tight = [pair for pair in pairwise(segment) if pair[1].separator == Separator.TIGHT_COMMA]
    if not tight or not all(_may_join(*pair) for pair in tight):
        return segment
    if len(tight) == len(segment) - 1 and not (len(tight) == 1 and among_arrows):
        return segment
    runs: list[list[Item]] = []
    for item in segment:
        if runs and item.separator == Separator.TIGHT_COMMA:
            runs[-1].append(item)
        else:
            runs.append([item])
    return [replace(_joined(run, ","), comma_joined=len(run) > 1) for run in runs]


def _may_join(left: Item, right: Item) -> bool:
    if left.parts and not left.bracketed and right.text.isdigit():
        shown = quoted(f"{left.text},{right.text}")
        raise InputError(f"line {left.line}: the comma in {shown} is unclear. Use a point, or add a space.")
    return bool(_WHOLE.fullmatch(left.text) and (right.text.isdigit() or right.text in ("True", "False")))


def _split(items: list[Item], least: Separator) -> list[list[Item]]:
    starts = [at for at, item in enumerate(items) if at == 0 or item.separator >= least]
    return [items[begin:end] for begin, end in pairwise([*starts, len(items)])]


def _joined(items: list[Item], between: str) -> Item:
    first = items[0]
    if len(items) == 1:
        return first
    key = first.key if not any(item.key for item in items[1:]) else ""
    return Item(
        between.join(item.text for item in items), first.line, items, key=key, separator=first.separator
    )
