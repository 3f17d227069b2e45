"""Finds the answers on a filled-in sheet, and reads each as students type it."""

import ast
import math
import operator
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from mctui import schema
from mctui.episodes.typed.latex_text import plain_text
from mctui.errors import misspelled
from mctui.formats.cells import PLAIN_SIGNS
from mctui.worlds.grid import ACTIONS, ARROWS

_LONGEST_LINE = 400
_IN_BRACKETS = re.compile(r"\\?\[ ?(\d{1,4}) ?\\?\][.:)]?")
# As in a list that was typed afresh: 3. or 3) or (3) or Q3: or 3 and a tab.
_IN_A_LIST = re.compile(
    r"(?:[Qq](?:uestion )?|#|\()?(\d{1,4})(?:\.(?!\d)|\)| ?[:=]|\t| [-–] (?=\S+$)| (?=[-−+]?[\d.,/]+$))"
)
_BEFORE_A_LINE = re.compile(r"^(?:[\s>|•*]|- (?![\d.]++\s*$))+")  # a quote in an email, a table or a list
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_EQUALS = re.compile(r"[-=]>|[=≈≃≅~→⇒]")
_LEAD_IN = re.compile(
    r"(?:[\s:]|(?:approx(?:imately|\.)?|about|so|it|is|the|my|answer|ans)(?![a-z]))*", re.IGNORECASE
)
_NO_ANSWER = re.compile(
    r"[\W_]*|n/?a|idk|no idea|(?:i )?(?:do ?n.?t|do not) know|skip(?:ped)?|todo", re.IGNORECASE
)
# A remark after the number may hold digits only if it is in brackets, or after a sign such as #.
_MARKED_REMARK = re.compile(r"(?:#|//|<-|←|\([^()]*[^\W\d_]{3}[^()]*\)\W*$).*")
_LAST_WORDS = re.compile(r"\s(?=\D*[^\W\d_]{2})[^\W\d_]\D*$")
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_SIGNS = str.maketrans({"×": "*", "·": "*", "∗": "*", "x": "*", "÷": "/", "⁄": "/", "^": "**", "—": "-"})


class Filled(NamedTuple):
    answers: list[list[str]]  # by blank, all that was typed for it
    found: int  # how many of the blanks' lines were recognised
    stray: list[str]  # added lines with digits that belong to no blank


def _letters(text: str) -> str:
    """What stays the same when a line is saved in another encoding, or by a word processor."""
    return re.sub(r"[^a-z0-9]", "", text.lower())


def find_answers(text: str, labels: Sequence[str], handed_out: str) -> Filled:
    """A line answers a blank if it begins with that blank's label or number."""
    printed, patterns = _letters(handed_out), [_label_pattern(label) for label in labels]
    # By blank, from the surest place to the least sure: on its line, in a list, and under its line.
    on_line, listed, below = (defaultdict[int, list[str]](list) for _ in range(3))
    stray, last = [], None  # `last` is the blank whose line came last, while more of its answer may follow
    for raw in text.splitlines():
        line = _BEFORE_A_LINE.sub("", _INVISIBLE.sub("", schema.composed(raw)).replace("\xa0", " ")).rstrip()
        if found := _blank_of(line, patterns):
            number, rest, is_sure = found
            (on_line if is_sure else listed)[number].append(rest)
            last = number if is_sure else None
        elif not line:
            last = None if last in below else last
        elif len(_letters(line)) > 12 and _letters(line) in printed:
            last = None
        elif last is not None and is_empty(on_line[last][-1]):
            below[last] = [line]
        elif last is not None and (_EQUALS.match(line) or _bare(on_line[last][-1]).endswith(("=", "+"))):
            on_line[last][-1] += f" {line}"
        elif re.search(r"\d", line) and (len(_letters(line)) < 6 or _letters(line) not in printed):
            stray.append(line)

    def given(number: int) -> list[str]:
        places = (
            [_bare(it) for it in place.get(number, []) if not is_empty(it)]
            for place in (on_line, listed, below)
        )
        return list(dict.fromkeys(next(filter(None, places), [])))

    return Filled([*map(given, range(len(labels)))], len(on_line.keys() | listed.keys()), stray)


def _blank_of(line: str, patterns: Sequence[re.Pattern[str]]) -> tuple[int, str, bool] | None:
    """The blank's index, the rest of the line, and whether it is more than an item of some list."""
    mark = _IN_BRACKETS.match(line) or _IN_A_LIST.match(line)
    rest = line[mark.end() :].strip() if mark else line
    # A word processor may renumber the lines, so the label counts for more than the number.
    for number, pattern in enumerate(patterns):
        if label := pattern.match(rest):
            return number, rest[label.end() :], True
    if mark and 0 < int(mark[1]) <= len(patterns):
        return int(mark[1]) - 1, rest, mark.re is _IN_BRACKETS
    return None


def _label_pattern(label: str) -> re.Pattern[str]:
    """The label's letters and digits, with any marks between them. A minus before a digit counts too."""
    words = re.findall(r"(?<![^\W_])-\d+|[^\W_]+", label)
    body = r"(?:[^\w-]|_|-(?!\d))*".join(re.escape(word) for word in words)
    return re.compile(rf"\W{{0,3}}{body}(?![^\W_])[^\w=:+.−–-]*[=:]?", re.IGNORECASE)


def _bare(text: str) -> str:
    """Without what is left of the blank, and without bold marks or a table's bars."""
    return re.sub(r"\\?_{2,}|(?:\\_)+", " ", text).strip(" \t_*`|;").strip()


def is_empty(text: str) -> bool:
    bare = _bare(text)
    return bool(_NO_ANSWER.fullmatch(bare)) and not any(arrow in bare for arrow in ARROWS)


def read_number(text: str) -> float | None:
    """The result at the end of any working. None if it is not clear."""
    if len(text) > _LONGEST_LINE:
        return None
    # NFKC would join 1½ into 11/2, and 0.9² into 0.92.
    text = re.sub(r"(\d+) ?([¼-¾⅐-⅞])", r"(\1+\2)", plain_text(text))
    text = unicodedata.normalize("NFKC", re.sub("[⁰¹²³⁴-⁹]+", r"^\g<0>", text)).translate(PLAIN_SIGNS)
    last = _bare(_EQUALS.split(_MARKED_REMARK.sub("", text))[-1])
    last = _LAST_WORDS.sub("", _LEAD_IN.sub("", last, count=1)).strip(" \"'“”$*").rstrip(" .…,?!")
    last = re.sub(r"^(-?)(\d+) (\d+/\d+)$", r"\1(\2+\3)", last)  # 2 1/3
    last = re.sub(r"(?<=\d),(?=\d)", ".", last.translate(_SIGNS)).replace("[", "(").replace("]", ")")
    last = re.sub(r"(?<=[\d)]) ?\(", "*(", re.sub(r"(?<![\d.])0+(?=\d)", "", last))
    if not re.fullmatch(r"[\d\s.()*/+\-]+|[-+]?[\d.]+e[-+]?\d+", last, re.ASCII | re.IGNORECASE):
        return None
    try:
        value = _evaluated(ast.parse(last.strip(), mode="eval").body)
    except (SyntaxError, ValueError, KeyError, ArithmeticError, RecursionError):
        return None
    return value if abs(value) < 1e120 else None


def _evaluated(node: ast.expr) -> float:
    match node:
        case ast.Constant(int() | float() as number):
            return float(number)
        case ast.UnaryOp(sign, operand):
            return _OPERATORS[type(sign)](_evaluated(operand))
        case ast.BinOp(left, sign_between, right):
            return _OPERATORS[type(sign_between)](_evaluated(left), _evaluated(right))
    raise ValueError(node)


def read_actions(text: str, actions: Sequence[str]) -> frozenset[str] | None:
    """The actions that an answer names before any reason for it. None if it is not clear."""
    text = schema.loosely(plain_text(text[:_LONGEST_LINE]).translate(PLAIN_SIGNS)).lstrip("=: ")
    for arrow, word in zip(ARROWS, ACTIONS, strict=True):
        text = text.replace(arrow, word)
    known = {_plain_action(action): action for action in actions}
    said = re.split(r"\s(?:because|since|as|with|has|is)\s|\s\(|[,;:] (?!-?\d)|\s-\s|\s#", text)[0]
    for parts in ([text], [said], re.split(r"\s(?:or|and|&)\s|/", said), [text.rpartition("=")[2]]):
        named = [_action(_plain_action(part), known) for part in parts]
        if all(named):
            also = (name for name in known if re.fullmatch(rf"{re.escape(said)}[,;] {re.escape(name)}", text))
            return frozenset(known[name] for name in [*named, *also])
    return None


def _plain_action(text: str) -> str:
    return re.sub(r"\s*,\s*", ",", schema.loosely(text).strip(" \"'“”‘’()[]`*!?."))


def _action(typed: str, known: dict[str, str]) -> str:
    begun = [name for name in known if typed.isalpha() and name.startswith(typed)]
    return typed if typed in known else misspelled(typed, known) or (begun[0] if len(begun) == 1 else "")
