"""Finds a discount that a text states, as in `Take γ = 0.9.`"""

import re

from mctui import schema

_NAME = r"gamma|γ|𝛾|discount(?:[ _-]?(?:factor|rate))?"
_STATEMENT = re.compile(
    rf"""(\()?(?<![^\W_])(?P<name>{_NAME})(?:\s?\((?:gamma|γ)\))?["']?
    (?:[ ]{{0,9}}(?:[=:]|\b(?:is|of|be|equals)\b)[ \t;,]{{0,9}}|(?P<cell>[,;\t])
    |(?P<space>[ ]{{1,9}})(?=0?[.,]\d|1(?:\.0)?\.?$))
    ["']?(?P<value>0,\d++|\d{{0,20}}\.?\d{{1,20}}(?:[ ]?/[ ]?\d{{1,20}}|[ ]?%|e-\d\d?)?)
    (?![.,]?\d|\w|[ ]?[-−+*×/^][ ]?[\d.(])(?(1)\))""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)


def is_discount(heading: str) -> bool:
    """A column named `discount` is not: dm_env puts 0 there to mark an end."""
    return re.fullmatch(r"gamma|γ|discount[ _-]?factor", heading.strip(), re.IGNORECASE) is not None


def stated_discounts(title: str) -> list[float]:
    """From text that holds no steps. Two cells of a spreadsheet may state one too."""
    return [_value(found) for found in _STATEMENT.finditer(title) if not _is_interest(found)]


def split_off_discounts(line: str) -> tuple[list[float], str]:
    """Those that a line of typed episodes states, and the rest of it. Gamma may name a state too."""
    found = [it for it in _STATEMENT.finditer(line) if not it["cell"] and not _is_interest(it)]
    if not line.startswith("#") and not line.endswith(":"):
        found = [it for it in found if not it["space"] or it[0] == line]
    for statement in reversed(found):
        line = f"{line[: statement.start()].rstrip(' ,;')} {line[statement.end() :].lstrip(' ,;.')}".strip()
    return list(map(_value, found)), line


def _is_interest(found: re.Match[str]) -> bool:
    """A discount of 5% may mean 0.95."""
    return found["value"].endswith("%") and found["name"].lower().startswith("discount")


def _value(found: re.Match[str]) -> float:
    return schema.number(found["value"].replace(",", "."), "the stated discount")
