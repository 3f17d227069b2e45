"""Turns Gymnasium's `P`, `{state: {action: [(chance, next, reward, done), …]}}`, into a table's states."""

from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np

from mctui import schema
from mctui.errors import InputError, quoted, unknown_name, within
from mctui.worlds.base import read_chance

States = dict[str, dict[str, list[dict[str, Any]]]]

_TRUE = ("true", "1", "yes", "y", "t", "x", "wahr", "vrai", "verdadero")
_FALSE = ("false", "0", "no", "n", "f", "", "falsch", "faux", "falso")


def read_transitions(table: object) -> States:
    """An outcome marked done ends the episode, even if its next state has rows. That state is its label."""
    given = _numbered(table, "state")
    states: States = {}
    for state, actions in given.items():
        with within(f"state {state}"):
            choices = _numbered(actions, "action")
        states[state] = {}
        for action, outcomes in choices.items():
            try:
                if not isinstance(outcomes, list | tuple):
                    raise InputError("expected a list of outcomes, each [chance, next state, reward, done].")
                states[state][action] = [_read_outcome(outcome, given) for outcome in outcomes]
            except InputError as error:
                raise InputError(f"state {state}, action {action}: {error}") from None
    return states


def as_python(table: Any) -> Any:
    """The same data with plain Python values in place of NumPy's numbers and arrays."""
    try:
        return msgspec.to_builtins(table, enc_hook=_from_numpy)
    except (TypeError, RecursionError):
        raise InputError("expected only numbers, text, lists and dictionaries with plain keys.") from None


def _from_numpy(value: Any) -> Any:
    if not isinstance(value, np.ndarray | np.generic):
        raise InputError(f"expected numbers, text or lists, not {quoted(value)}.")
    return (value.astype(str) if value.dtype.kind == "S" else value).tolist()


def plain_name(value: object, what: str) -> str:
    """A name from another tool, where 3 may have become 3.0 on the way."""
    text = str(value).strip() if isinstance(value, str | float) else value
    if isinstance(text, str):
        whole, _, zeros = text.partition(".")
        if whole.removeprefix("-").isdecimal() and not zeros.strip("0"):
            text = whole
    return schema.name(text, what)


def read_flag(value: object, what: str) -> bool:
    """As programs and spreadsheets write it. An empty cell is false."""
    word = str(value).strip().lower().replace(",", ".").removesuffix(".0")
    if word not in _TRUE + _FALSE:
        raise InputError(f"{what} must be true or false, not {quoted(value)}.")
    return word in _TRUE


def _numbered(given: object, what: str) -> dict[str, Any]:
    if not isinstance(given, Mapping | list):
        raise InputError(f"expected a table or a list with an entry for each {what}, not {quoted(given)}.")
    entries = given.items() if isinstance(given, Mapping) else enumerate(given)
    named = {plain_name(key, f"the {what}"): value for key, value in entries}
    if len(named) < len(given):
        raise InputError(f"two keys name the same {what}, such as 1 and 1.0. Keep one.")
    # The first state is the start, so it must not depend on the order in which a tool wrote the keys.
    numbers = all(name.isdecimal() for name in named)
    return dict(sorted(named.items(), key=lambda entry: int(entry[0]))) if numbers else named


def _read_outcome(outcome: object, known: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(outcome, list | tuple) or len(outcome) != 4:
        raise InputError(f"an outcome must be [chance, next state, reward, done], not {quoted(outcome)}.")
    chance, to, reward, done = outcome
    name, ends = plain_name(to, "the next state"), read_flag(done, "done")
    if not ends and name not in known:
        raise unknown_name("next state", name, known)
    place = {"label": name} if ends else {"to": name}
    return {"p": read_chance(chance), **place, "reward": schema.number(reward, "the reward")}
