"""The one error that users see, and the pieces its messages are made of."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from itertools import islice

# C0 and C1 controls, line separators, bidirectional overrides and lone surrogates.
CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MOST_COMPARED = 5000
_MOST_LISTED = 12
_NUMBER = re.compile(r"(?:(?<!\w)-)?\d+")
_VERSION = re.compile(r"-v\d+$")  # as in Taxi-v3
_WORD = re.compile(r"[^\s,;_()\[\]-]+")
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
def within(place: str, unless: type[InputError] | tuple[()] = ()) -> Iterator[None]:
    """Put a file or a place in it before the message of any InputError raised inside."""
    try:
        yield
    except unless:  # such errors name their own place
        raise
    except InputError as error:
        raise InputError(f"{place}: {error}" if place else str(error)) from None


def quoted(value: object) -> str:
    """A user's value for a message: short, and with control characters spelled out."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:45]}…{text[-10:]}"


def printable(message: str) -> str:
    """The message with ? for each control character, so that users' text cannot steer the terminal."""
    return "".join(mark if mark.isprintable() or mark == "\n" else "?" for mark in message)


def nearest(name: str, known: Collection[str]) -> str | None:
    """The right name that a mistyped one, or the textbook's word for it, most likely stands for."""
    from difflib import get_close_matches

    typed = name[:200].casefold()
    folded = {choice.casefold(): choice for choice in _with_same_numbers(typed, known)}
    found = get_close_matches(_SYNONYMS[typed], folded, 1, 0.8) if typed in _SYNONYMS else []
    return next((folded[it] for it in found or get_close_matches(typed, folded, 1)), None)


def misspelled(name: str, known: Collection[str]) -> str | None:
    """The known name that differs only in case, spacing or one keystroke, if there is just one."""
    words = _WORD.findall(name[:200].casefold())
    found = []
    for choice in _with_same_numbers(name[:200], known):
        its = _WORD.findall(choice.casefold())
        if "".join(its) == "".join(words):
            return choice
        differing = [pair for pair in zip(words, its, strict=False) if pair[0] != pair[1]]
        if len(its) == len(words) and len(differing) == 1 and _is_one_key_apart(*differing[0]):
            found.append(choice)
    return found[0] if len(found) == 1 else None


def _with_same_numbers(name: str, known: Collection[str]) -> Iterator[str]:
    def numbers(text: str) -> list[str]:
        return _NUMBER.findall(_VERSION.sub("", text.casefold()))

    wanted = numbers(name)
    return (choice for choice in islice(known, _MOST_COMPARED) if numbers(choice) == wanted)


def _is_one_key_apart(one: str, other: str) -> bool:
    """A letter added, dropped or changed, or two swapped. In a word of two letters that is another word."""
    if max(len(one), len(other)) < 3:
        return False
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    while one and other and one[-1] == other[-1]:
        one, other = one[:-1], other[:-1]
    return max(len(one), len(other)) == 1 or (len(one) == 2 and one == other[::-1])


def unknown_name(what: str, name: object, known: Collection[str]) -> InputError:
    """As `unknown`, but stricter, for states and actions: `north` is no typo for `south`."""
    return unknown(what, name, known, misspelled)


def unknown(
    what: str,
    name: object,
    known: Collection[str],
    suggest: Callable[[str, Collection[str]], str | None] = nearest,
) -> InputError:
    """The error for a mistyped name, with the nearest right one or else the choices."""
    problem = f"unknown {what} {quoted(name)}."
    if meant := suggest(str(name), known):
        return InputError(f"{problem} Did you mean {quoted(meant)}?")
    if not known:
        return InputError(f"{problem} There are none to choose from.")
    listed = list(islice(known, _MOST_LISTED))
    between = "; " if any("," in choice for choice in listed) else ", "
    more = f"{between}…" if len(known) > _MOST_LISTED else "."
    return InputError(f"{problem} Choose from {between.join(listed)}{more}")
