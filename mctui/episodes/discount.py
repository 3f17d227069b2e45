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
    """Whether a column holds gamma. One named `discount` does not: dm_env marks ends with 0 there."""
    return re.fullmatch(r"gamma|γ|discount[ _-]?factor", heading.strip(), re.IGNORECASE) is not None


def stated_discounts(title: str) -> list[float]:
    """The discounts stated in a title or comment, also as two cells such as `gamma,0.9`."""
    return [_value(found) for found in _STATEMENT.finditer(title) if not _is_interest(found)]


def split_off_discounts(line: str) -> tuple[list[float], str]:
    """The discounts that a typed line states, and the rest of the line. A state may be named gamma."""
    found = [it for it in _STATEMENT.finditer(line) if not it["cell"] and not _is_interest(it)]
    if not line.startswith("#") and not line.endswith(":"):
        found = [it for it in found if not it["space"] or it[0] == line]
    for statement in reversed(found):
        line = f"{line[: statement.start()].rstrip(' ,;')} {line[statement.end() :].lstrip(' ,;.')}".strip()
    return list(map(_value, found)), line


def _is_interest(found: re.Match[str]) -> bool:
    """Whether it reads like `a discount of 5%`, which may mean 0.95 and so is not used."""
    return found["value"].endswith("%") and found["name"].lower().startswith("discount")


def _value(found: re.Match[str]) -> float:
    return schema.number(found["value"].replace(",", "."), "the stated discount")
