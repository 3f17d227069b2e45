"""Reads episodes that a Python program holds: lists of tuples, with or without next states and end flags."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

from mctui import limits, schema
from mctui.episodes.logs.ends import LIST
from mctui.episodes.logs.steps_table import COLUMNS, REQUIRED, read_log
from mctui.episodes.recorded import NamedStep, Recorded
from mctui.episodes.typed.layouts import LAYOUTS
from mctui.errors import InputError, quoted, unknown, within
from mctui.formats.columns import Column
from mctui.formats.sheets import Sheet, find_columns

_AFTER_THE_ACTION = {"sars": ["reward", "next_state"], "sasr": ["next_state", "reward"]}
_FLAGS = {4: [], 5: ["done"], 6: ["terminated", "truncated"]}
_SELF_CONTAINED = {  # these are never guessed, as they have the sizes of other layouts
    "srs": ["state", "reward", "next_state"],
    "sarsa": ["state", "action", "reward", "next_state", "next_action"],
}
_STEPS_TRIED = 10_000


def from_lists(episodes: Iterable[Any], layout: str | None = None) -> Recorded:
    """From lists of steps, one for each episode. Steps that say where they lead or end may be in one list."""
    given = list(listed(episodes, "a list of episodes"))
    if layout in _SELF_CONTAINED and given:
        is_flat = len(first := _parts(given[0])) > 2 and any(map(np.isscalar, first))
        lists = [given] if is_flat else [list(listed(episode, "a list of steps")) for episode in given]
        return _from_long_steps(lists, layout, is_flat)
    if given and _is_long_step(given[0]):
        return _from_long_steps([given], layout, is_flat=True)
    lists = []
    for number, episode in enumerate(given, 1):
        if not isinstance(episode, list):
            with within(f"episode {number}"):
                episode = list(listed(episode, "a list of steps"))
        if not episode:
            raise InputError(f"episode {number}: it has no steps. Leave it out.")
        lists.append(episode)
    if lists and _is_long_step(lists[0][0]):
        return _from_long_steps(lists, layout, is_flat=False)
    return Recorded.of(_short_steps(lists), [bool(getattr(episode, "cut", False)) for episode in given])


def listed(value: Any, expected: str) -> Iterable[Any]:
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise InputError(f"expected {expected}, not {quoted(value)}.")
    return value


def _parts(step: Any) -> Sequence[Any]:
    parts = step.tolist() if isinstance(step, np.ndarray) else step
    return parts if isinstance(parts, list | tuple) else ()


def _is_long_step(value: Any) -> bool:
    return len(parts := _parts(value)) > 3 and any(map(np.isscalar, parts))


def _short_steps(episodes: list[list[Any]]) -> list[list[NamedStep]]:
    """All are `(state, action, reward)`, or all `(state, reward)`."""
    read, size = [], 0
    names: dict[object, str] = {}  # by role too, as the state 1 equals the action True

    def name(value: object, what: str) -> str:
        with suppress(KeyError, TypeError):
            return names[what, value]
        text = schema.name(schema.name_of(value), what)
        with suppress(TypeError):  # an array cannot be a key
            names[what, value] = text
        return text

    for number, episode in enumerate(episodes, 1):
        steps: list[NamedStep] = []
        with within(f"episode {number}"):
            limits.at_most(len(episode), limits.EPISODE_STEPS, "steps in an episode")
            for step in episode:
                if len(parts := _parts(step)) not in ((size,) if size else (2, 3)):
                    shape = "(state, reward)" if size == 2 else "(state, action, reward)"
                    raise InputError(f"expected a step {shape}, not {quoted(step)}. Each episode is a list.")
                size = len(parts)
                action = name(parts[1], "the action") if size == 3 else None
                steps.append((name(parts[0], "the state"), action, schema.number(parts[-1], "the reward")))
        read.append(steps)
    return read


def _from_long_steps(lists: list[list[Any]], layout: str | None, is_flat: bool) -> Recorded:
    """Reads steps of four to six parts as the rows of a log without headings."""
    owner = np.repeat(np.arange(len(lists)), [len(steps) for steps in lists])
    given = [step for steps in lists for step in steps]

    def place(row: int) -> str:
        t = row - int(np.searchsorted(owner, owner[row]))
        return f"the step at index {row}" if is_flat else f"episode {owner[row] + 1}, t = {t}"

    steps = list(map(_parts, given))
    size, stated = len(steps[0]) if steps else 0, _SELF_CONTAINED.get(layout or "")
    sizes = (len(stated), len(stated) + 1) if stated else _FLAGS
    if not all(lists):
        raise InputError("an episode has no steps. Leave it out.")
    for row, step in enumerate(steps):
        if len(step) != size or size not in sizes or isinstance(step[-1], Mapping):
            raise InputError(
                f"{place(row)}: expected steps that are all alike, such as "
                f"(state, action, reward, next state, done), not {quoted(given[row])}."
            )
    headings = [*stated, "done"][:size] if stated else _headings(given[0], steps[:_STEPS_TRIED], layout)
    columns = {at: _column(values) for at, values in enumerate(zip(*steps, strict=True))}
    sheet = Sheet.of(headings, columns, find_columns(headings, COLUMNS), place)
    return read_log(sheet if is_flat else sheet.having(LIST, Column([""] * len(lists), owner)))


def _column(values: Sequence[Any]) -> Column:
    def cell(value: Any) -> str:
        return "" if value is None else schema.name_of(value)

    try:
        distinct, codes = Column.of(values)
    except (TypeError, ValueError):  # an array cannot be a key
        return Column.of(list(map(cell, values)))
    return Column(list(map(cell, distinct)), codes)


def _headings(first: Any, steps: Sequence[Sequence[Any]], layout: str | None) -> list[str]:
    """A named tuple's field names, or else the order in which rewards are numbers and states chain."""
    fields = list(getattr(first, "_fields", ()))
    if find_columns(fields, COLUMNS).keys() >= set(REQUIRED):
        return fields
    if layout is not None and layout not in LAYOUTS:
        raise unknown("layout", layout, LAYOUTS)
    size = len(steps[0])
    if size == 4 and (layout == "sar" or all(isinstance(step[3], bool | np.bool_) for step in steps)):
        return ["state", "action", "reward", "done"]

    def fit(name: str) -> tuple[bool, int]:
        reward, after = (2, 3) if name == "sars" else (3, 2)
        pays = all(schema.parse_number(step[reward]) is not None for step in steps)
        return pays, sum(schema.name_of(a[after]) == schema.name_of(b[0]) for a, b in pairwise(steps))

    if layout not in _AFTER_THE_ACTION:
        usual, other = fit("sars"), fit("sasr")
        # With a flag, the order is Gymnasium's unless most steps lead on in the other.
        is_other = other > usual and (
            not usual[0] or 2 * other[1] >= sum(not any(it[4:]) for it in steps[:-1])
        )
        if size == 4 and usual[0] and other[0] and not is_other and not usual > other:
            raise InputError(
                "the steps could be state, action, reward, next state (layout='sars'), state, action, "
                "next state, reward (layout='sasr'), or state, action, reward, done (layout='sar'). "
                "Say which."
            )
        layout = "sasr" if is_other else "sars"
    return ["state", "action", *_AFTER_THE_ACTION[layout], *_FLAGS[size]]
