"""Splits a line of typed text into words, brackets, commas and arrows."""

import re
from typing import Literal, NamedTuple, cast

from mctui import limits
from mctui.errors import InputError, quoted

Kind = Literal["word", "quoted", "open", "close", "comma", "tab", "semicolon", "arrow", "equals"]

_NAME = f"{{0,{limits.NAME_LENGTH}}}"
_SHAFT = r"--|-(?=\()|(?<!\S)[-–—](?=[^\W\d][^()<>]{0,99}[^\s()<>]-+>)"  # as in `A -go, 1-> B`
_ARROW = rf"[-=–—−]{{1,9}}>|[→⇒⟶⟹➔➜➝↦⭢⇝↝⟿]|{_SHAFT}"
QUOTED = rf"""'(?:[^'\\]|\\.){_NAME}+'|"(?:[^"\\]|\\.){_NAME}+"|‘[^’]{_NAME}’|“[^”]{_NAME}”"""
_TOKEN = re.compile(
    rf"""(?P<space>[^\S\t]++)|(?P<comment>(?<!\S)(?:\#|//)\s.*)|(?P<quoted>{QUOTED})|(?P<arrow>{_ARROW})
    |(?P<open>[(\[{{⟨<（])|(?P<close>[)\]}}⟩>）])|(?P<comma>[,，])|(?P<tab>\t)|(?P<semicolon>[;；])
    |(?P<equals>[=:：])|(?P<word>(?:(?!{_ARROW})[^\s()\[\]{{}}⟨⟩<>（）,，;；=:：])++)""",
    re.VERBOSE,
)
_DASHED_NUMBER = re.compile(r"-[\d.]+")


class Token(NamedTuple):
    kind: Kind
    text: str
    line: int
    spaced: bool = True  # a space stands before it


def tokens_of(text: str, line: int) -> list[Token]:
    tokens: list[Token] = []
    spaced = True
    for found in _TOKEN.finditer(text):
        kind = found.lastgroup
        if kind not in ("space", "comment"):
            if kind == "arrow" and not spaced:
                _refuse_dash_or_minus(tokens[-2:], found[0])
            tokens.append(Token(cast(Kind, kind), found[0], line, spaced))
        spaced = kind == "space"
    return tokens


def _refuse_dash_or_minus(before: list[Token], arrow: str) -> None:
    """In `A -1-> B` the first dash could be a minus sign or part of the arrow."""
    if len(before) == 2 and arrow[0] == "-" and _DASHED_NUMBER.fullmatch(before[1].text):
        first, number = before
        if first.text == "--" or (first.kind in ("word", "close") and number.spaced):
            raise InputError(
                f"line {number.line}: in {quoted(number.text + arrow)} the dash could be a minus or part of "
                "the arrow. Put spaces around the arrow, and a sign before the reward."
            )
