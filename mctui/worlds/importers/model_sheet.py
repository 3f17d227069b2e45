"""A model as a sheet with a row for each outcome."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from mctui import limits
from mctui.engine.model import Floats, Ints, Mask
from mctui.errors import InputError, quoted, within
from mctui.formats.columns import Column, coded
from mctui.formats.sheets import Sheet, find_header, missing_column, read_sheet
from mctui.schema import composed, loosely
from mctui.worlds.base import read_chance
from mctui.worlds.builder import check_state_count
from mctui.worlds.importers.transitions import plain_name, read_flag
from mctui.worlds.packed import pack

_WITHOUT_ZERO_DECIMALS = re.compile(r"^(-?\d++(?=\.0*+$)|.*)", re.MULTILINE)
NAMES = {
    "state": ("s", "from", "from_state", "state_from", "idstatefrom", "current_state", "source", "s_t"),
    "action": ("a", "idaction", "a_t"),
    "next_state": (
        *("to", "next", "s'", "sp", "s_next", "next_s", "s_prime", "s_t+1", "new_state"),
        *("to_state", "state_to", "idstateto", "target", "destination", "successor"),
    ),
    "probability": ("p", "prob", "chance", "transition_probability", "transition_prob"),
    "reward": ("r", "rewards", "r_t+1"),
    "done": ("terminated", "terminal", "is_done", "is_terminal", "end", "ends"),
}
_REQUIRED = ("state", "action", "next_state", "reward")


def has_header(text: str) -> bool:
    return bool(find_header(text, NAMES, _REQUIRED).places)


def read_model_sheet(text: str) -> dict[str, Any]:
    """A table scenario that starts in the first row's state. A state without rows is an end."""
    if max(text.count("\n"), text.count("\r")) > limits.STATES:  # one column is far quicker to refuse
        check_state_count(len(set(read_sheet(text, NAMES, _REQUIRED, only="state").columns["state"].cells)))
    sheet = read_sheet(text, NAMES, _REQUIRED)
    states, state = _names(sheet, "state")
    actions, action = _names(sheet, "action")
    targets, target = _names(sheet, "next_state", may_be_empty=True)
    chance, reward = _chances(sheet, state, action), sheet.numbers("reward")

    # `places` holds the states, then "", and then the next states that have no rows.
    places, numbers = coded([*states, "", *targets])
    to, done = numbers[len(states) + 1 :][target], _done(sheet)
    _refuse_near_misses(sheet, places, state, to, done)
    # A row that is done ends the episode even if its next state has rows. That state is then the end's name.
    ends, end_numbers = coded(["", *targets] if done.any() else places[len(states) :])
    if done.any():
        to = np.where(done | (to >= len(states)), len(states) + end_numbers[1:][target], to)
    packed = pack(states, ends[1:], actions, state=state, action=action, to=to, chance=chance, reward=reward)
    about = f"Imported from {len(sheet):,} rows. Episodes start in the first row's state."
    return {"about": about, "packed": packed}


def _names(sheet: Sheet, column: str, may_be_empty: bool = False) -> Column:
    """The column with its cells checked as names, each of them listed once."""
    what, cells = f"the {column.replace('_', ' ')}", sheet.columns[column].distinct()

    def name(cell: str) -> str:
        if not cell and not may_be_empty:
            raise InputError(f"{what} is empty. Give every row its {column}, or delete the row.")
        return cell and plain_name(cell, what)

    names = _plain_names(cells.cells)
    if names is None or ("" in names and not may_be_empty):
        names = sheet.having(column, cells).read_cells(column, name)
    return cells if names == cells.cells else Column(names, cells.codes).distinct()


def _plain_names(cells: Sequence[str]) -> list[str] | None:
    """As `plain_name` gives them, or None if one needs a closer look. One by one would take far longer."""
    names = list(map(str.strip, cells))
    if not "".join(names).isprintable() or max(map(len, names)) > limits.NAME_LENGTH:
        return None
    lines = "\n".join(names)
    if "\n'" in f"\n{lines}" or composed(lines) != lines:
        return None
    return _WITHOUT_ZERO_DECIMALS.findall(lines) if "." in lines else names


def _done(sheet: Sheet) -> Mask:
    if not sheet.has("done"):
        return np.zeros(len(sheet), bool)
    return np.array(sheet.read_cells("done", lambda cell: read_flag(cell, "done")))[
        sheet.columns["done"].codes
    ]


def _chances(sheet: Sheet, state: Ints, action: Ints) -> Floats:
    if not sheet.has("probability"):
        if not np.diff(np.sort(state.astype(np.int64) * (action.max() + 1) + action)).all():
            error = missing_column("probability", NAMES, "some actions have several rows, but ")
            raise InputError(f"{error} If this is a log of episodes, use `mctui replay` or `mctui estimate`.")
        return np.ones(len(sheet))
    chances = sheet.numbers("probability")
    for row in (int(chances.argmin()), int(chances.argmax())):
        with within(sheet.place(row)):
            read_chance(chances[row].item(), "the probability")
    return chances


def _refuse_near_misses(sheet: Sheet, places: list[str], state: Ints, to: Ints, done: Mask) -> None:
    """Refuse a state that differs from another only in case or spacing. Such a typo changes the world."""
    count = places.index("")
    ends = count + 1 + np.flatnonzero(np.bincount(to[~done], minlength=len(places))[count + 1 :])
    unentered = 1 + np.flatnonzero(np.bincount(to, minlength=count)[1:count] == 0)
    if not len(ends) + len(unentered):
        return
    # No name holds a control character, so one can keep them apart while they are changed together.
    loose = [name.strip().rstrip(".") for name in loosely("\0".join(places)).split("\0")]
    first, last = (
        dict(zip(loose[count - 1 :: -1], range(count)[::-1], strict=True)),
        dict(zip(loose, range(count), strict=False)),
    )
    for place in [*ends.tolist(), *unentered.tolist()]:
        if others := {first.get(loose[place], place), last.get(loose[place], place)} - {place}:
            is_end = place > count
            row = int(np.argmax((to == place) & ~done if is_end else state == place))
            raise InputError(
                f"{sheet.place(row)}: the state {quoted(places[place])} "
                f"{'has no rows' if is_end else 'is never entered'}, and looks like "
                f"{quoted(places[min(others)])}. Spell them alike, or give it a name of its own."
            )
