"""Exact numbers for worked solutions, and how they are written."""

import math
from fractions import Fraction
from functools import lru_cache
from typing import Any

from mctui.notation import brief

Number = Any  # a Fraction, or a float where the episodes are too long for fractions

# Each step adds digits to a discounted return's fraction.
EXACT_STEPS = 500
_LONGEST_DENOMINATOR = 10_000
_MOST_DECIMALS = 8
_HOPELESS_DENOMINATOR = 10**40


@lru_cache(1024)
def as_fraction(value: float) -> Fraction:
    """The number that was typed: 1/10 for 0.1, and 1/3 for the float nearest to it."""
    simple = Fraction(value).limit_denominator(_LONGEST_DENOMINATOR)
    return simple if float(simple) == value and abs(value) < 1e6 else Fraction(repr(value))


def shortened(value: Number) -> Number:
    """A float in place of a fraction that has grown too long to be of use."""
    return float(value) if type(value) is Fraction and value.denominator > _HOPELESS_DENOMINATOR else value


def recognised(value: float) -> Number:
    """The short fraction or decimal that a solver's float stands for, if there is one."""
    if not abs(value) < 1e4:
        return value
    candidates = (
        Fraction(value).limit_denominator(_LONGEST_DENOMINATOR),
        round(Fraction(value), _MOST_DECIMALS),
    )
    return next((it for it in candidates if abs(it - Fraction(value)) <= 4e-15 * abs(value)), value)


def term(value: Number) -> str:
    """For use inside a sum or a product, where a negative number needs brackets."""
    return f"({written(value)})" if value < 0 else written(value)


def result_text(value: Number) -> str:
    """`4.75`, `17/3 ≈ 5.667` or `≈ 0.387420`."""
    return equals(value).removeprefix("= ")


def written(value: Number) -> str:
    """Exactly where that is short, as 4.75 or 17/3, and otherwise to six digits."""
    if not is_written_exactly(value):
        return brief(float(value), 6)
    sign, size = "−" * (value < 0), abs(Fraction(value))
    if 10**_MOST_DECIMALS % size.denominator:
        return f"{sign}{size}"
    whole, decimals = divmod(int(size * 10**_MOST_DECIMALS), 10**_MOST_DECIMALS)
    return f"{sign}{whole}.{decimals:0{_MOST_DECIMALS}}".rstrip("0").removesuffix(".")


def is_written_exactly(value: Number) -> bool:
    if abs(value) >= 1e12:
        return False
    if isinstance(value, float):
        return value.is_integer()
    return bool(10**_MOST_DECIMALS % value.denominator == 0 or value.denominator <= _LONGEST_DENOMINATOR)


def equals(value: Number) -> str:
    """`= 4.75`, `= 17/3 ≈ 5.667` or `≈ 0.387420`."""
    text = written(value)
    if not math.isfinite(value):
        return f"= {text}"
    if "/" in text:
        return f"= {text} ≈ {brief(float(value))}"
    return f"= {text}" if is_written_exactly(value) or float(text.replace("−", "-")) == value else f"≈ {text}"
