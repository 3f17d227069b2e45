"""The one error that users see, and the pieces its messages are made of."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice

_MOST_COMPARED = 5000
_MOST_LISTED = 12
_SYNONYMS = {
    **dict.fromkeys(["alpha", "α", "lr", "learning_rate", "learning-rate"], "step_size"),
    **dict.fromkeys(["discount", "discount_factor", "discount-factor", "γ"], "gamma"),
    **dict.fromkeys(["eps", "ε"], "epsilon"),
    **dict.fromkeys(["prob", "probability", "chance"], "p"),
    **dict.fromkeys(["next", "next_state"], "to"),
    "tau": "temperature",
    "r": "reward",
}


class InputError(ValueError):
    """Something that the user gave is wrong. The message says where, and what to do."""


@contextmanager
def within(place: str) -> Iterator[None]:
    """Put a file or a place in it before the message of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}" if place else str(error)) from None


def quoted(value: object) -> str:
    """A user's value for a message: short, and with control characters spelled out."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:45]}…{text[-10:]}"


def printable(message: str) -> str:
    """A message that cannot steer the terminal, whatever a file's name or line put into it."""
    return "".join(mark if mark.isprintable() or mark == "\n" else "?" for mark in message)


def nearest(name: str, known: Collection[str]) -> str | None:
    """The right name that a mistyped one, or the textbook's word for it, most likely stands for."""
    from difflib import get_close_matches

    folded = {choice.casefold(): choice for choice in islice(known, _MOST_COMPARED)}
    typed = name[:200].casefold()
    found = get_close_matches(_SYNONYMS[typed], folded, 1, 0.8) if typed in _SYNONYMS else []
    return next((folded[it] for it in found or get_close_matches(typed, folded, 1)), None)


def unknown(what: str, name: object, known: Collection[str]) -> InputError:
    """The error for a mistyped name, with the nearest right one or else the choices."""
    problem = f"unknown {what} {quoted(name)}."
    if meant := nearest(str(name), known):
        return InputError(f"{problem} Did you mean {quoted(meant)}?")
    if not known:
        return InputError(f"{problem} There are none to choose from.")
    more = ", …" if len(known) > _MOST_LISTED else "."
    return InputError(f"{problem} Choose from {', '.join(islice(known, _MOST_LISTED))}{more}")
