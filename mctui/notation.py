"""How numbers are written for people."""

import math

NO_ESTIMATE = "–"


def brief(value: float | None, digits: int = 4) -> str:
    """As few characters as `digits` significant ones need: 4.6, −0.04, 65375, 1.2e-07."""
    if value is None or math.isnan(value):
        return NO_ESTIMATE
    if math.isinf(value):
        return "+∞" if value > 0 else "−∞"
    size = abs(value)
    text = f"{size:.0f}" if 10 ** (digits - 1) <= size < 1e9 else f"{size:.{digits}g}"
    return f"−{text}" if value < 0 else text


def signed(value: float) -> str:
    """A reward: +4, −1, 0."""
    return f"+{brief(value)}" if value > 0 else brief(value)


def percent(chance: float) -> str:
    """A chance: 25%, 2.5%. It is 0% or 100% only if it is exactly that."""
    if 0 < chance < 0.001 or 0.999 < chance < 1:
        return "<0.1%" if chance < 0.5 else ">99.9%"
    return f"{round(100 * chance, 1):g}%"


def fitted(value: float | None, width: int, decimals: int = 2) -> str:
    """For a column: fixed decimals where they fit and say something, else fewer digits."""
    if value is None or not math.isfinite(value):
        return brief(value)
    sign, size = "−" if value < 0 else "", abs(value)
    tiny = 0 < size < 0.5 * 10**-decimals
    fixed = [f"{size:.{places}f}" for places in range(decimals, -1, -1)]
    if not tiny and len(sign + fixed[-1]) <= width:
        return sign + next(text for text in fixed if len(sign + text) <= width)
    unit, scaled = ("k", size / 1e3) if size < 999_500 else ("M", size / 1e6)
    short = [f"{scaled:.{places}f}{unit}" for places in (1, 0) if 999.5 <= size < 999.5e6] + [
        f"{size:.{places}e}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-") for places in (1, 0)
    ]
    texts = [f"{size:.1g}".replace("e-0", "e-"), *fixed] if tiny else short
    return sign + next((text for text in texts if len(sign + text) <= width), "…")


def compact(count: float) -> str:
    """A count in at most five characters: 9999, 12.3k, 456M."""
    if count < 10_000:
        return f"{count:.0f}"
    for unit in "kMGTP":
        count /= 1000
        if count < 999.5:
            return f"{count:.3g}{unit}"
    return "∞"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def stars(count: int) -> str:
    return "★" * count + "☆" * (3 - count)
