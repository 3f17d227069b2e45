"""A model as a sheet with a row for each outcome."""

from collections.abc import Callable
from typing import Any, TypeVar

from mctui.engine.model import Floats
from mctui.errors import InputError, quoted, within
from mctui.formats.sheets import Sheet, find_header, missing_column, read_sheet
from mctui.schema import loosely
from mctui.worlds.base import read_chance
from mctui.worlds.importers.transitions import States, plain_name, read_flag

T = TypeVar("T")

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
    sheet = read_sheet(text, NAMES, _REQUIRED)
    origins = _read(sheet, "state", lambda cell: _name(cell, "state"))
    actions = _read(sheet, "action", lambda cell: _name(cell, "action"))
    targets = _read(sheet, "next_state", lambda cell: cell and plain_name(cell, "the next state"))
    done = _read(sheet, "done", lambda cell: read_flag(cell, "done"))
    chances, rewards = _chances(sheet, origins, actions), sheet.numbers("reward").tolist()

    states: States = {state: {} for state in origins}
    ends: dict[str, int] = {}  # with the first row that leads there
    for row, (state, action, to) in enumerate(zip(origins, actions, targets, strict=True)):
        place = {} if not to else {"label": to} if done[row] else {"to": to}
        states[state].setdefault(action, []).append({"p": chances[row], **place, "reward": rewards[row]})
        if "to" in place and to not in states:
            ends.setdefault(to, row)
    _refuse_near_misses(sheet, origins, targets, ends)
    about = f"Imported from {len(sheet):,} rows. Episodes start in the first row's state."
    return {"about": about, "start": origins[0], "terminal": list(ends), "states": states}


def _name(cell: str, what: str) -> str:
    if not cell:
        raise InputError(f"the {what} is empty. Give every row its {what}, or delete the row.")
    return plain_name(cell, f"the {what}")


def _read(sheet: Sheet, column: str, read: Callable[[str], T]) -> list[T]:
    """By row. A column that is left out is as good as empty."""
    if not sheet.has(column):
        return [read("")] * len(sheet)
    values = sheet.read_cells(column, read)
    return [values[code] for code in sheet.columns[column].codes.tolist()]


def _chances(sheet: Sheet, origins: list[str], actions: list[str]) -> list[float]:
    if not sheet.has("probability"):
        if len(set(zip(origins, actions, strict=True))) < len(sheet):
            error = missing_column("probability", NAMES, "some actions have several rows, but ")
            raise InputError(f"{error} If this is a log of episodes, use `mctui replay` or `mctui estimate`.")
        return [1.0] * len(sheet)
    chances: Floats = sheet.numbers("probability")
    for row in (int(chances.argmin()), int(chances.argmax())):
        with within(sheet.place(row)):
            read_chance(chances[row].item(), "the probability")
    listed: list[float] = chances.tolist()
    return listed


def _refuse_near_misses(sheet: Sheet, origins: list[str], targets: list[str], ends: dict[str, int]) -> None:
    """Refuse a state that differs from another only in case or spacing. Such a typo changes the world."""
    alike: dict[str, list[str]] = {}
    for state in dict.fromkeys(origins):
        alike.setdefault(loosely(state), []).append(state)
    entered = {origins[0], *targets}
    strays = {state: row for row, state in enumerate(origins) if state not in entered}
    for name, row in (ends | strays).items():
        if others := [state for state in alike.get(loosely(name), ()) if state != name]:
            problem = "has no rows" if name in ends else "is never entered"
            raise InputError(
                f"{sheet.place(row)}: the state {quoted(name)} {problem}, and looks like "
                f"{quoted(others[0])}. Spell them alike, or give it a name of its own."
            )
