"""A model as lines that each begin with a keyword, such as `transition 0 1 2 -0.5 0.25`."""

import re
from typing import Any

import numpy as np

from mctui import limits, schema
from mctui.errors import InputError, quoted, within
from mctui.formats.cells import cell_numbers
from mctui.worlds.builder import CHANCE_SLACK
from mctui.worlds.importers.numbered import numbered_document

_SIGNATURE = re.compile(r"^[ \t]*(?:numStates[ \t:=]+\d|transition[ \t]+\d)", re.IGNORECASE | re.MULTILINE)
_PARTS = ("state", "action", "next state", "reward", "chance")
_ALIASES = {"gamma": "discount", "terminal": "end"}
_SETTINGS = ("numstates", "numactions", "start", "end", "discount")


def has_transition_lines(text: str) -> bool:
    return bool(_SIGNATURE.search(text[:100_000].replace("\r", "\n")))


def read_transition_lines(text: str) -> dict[str, Any]:
    cells, lines = list[str](), list[int]()  # five cells for each transition, and its line
    settings: dict[str, tuple[str, list[str]]] = {}  # the place and the values of each keyword
    for number, line in enumerate(text.splitlines(), 1):
        first, *values = line.partition("#")[0].split() or [""]
        keyword = _ALIASES.get(first.lower(), first.lower().rstrip(":"))
        if keyword == "transition" and len(values) == len(_PARTS):
            cells += values
            lines.append(number)
        elif keyword == "transition":
            raise InputError(
                f"line {number}: expected five numbers ({', '.join(_PARTS)}), not {quoted(line)}."
            )
        elif keyword in settings and keyword != "end":
            raise InputError(f"line {number}: {first} is given twice. Keep one.")
        elif keyword in _SETTINGS:
            earlier = settings.get(keyword, ("", []))[1]
            settings[keyword] = f"line {number}", earlier + [it for it in values if it not in (":", "=")]
    if not lines:
        raise InputError("there is no transition. Add lines such as `transition 0 0 1 5 1.0`.")

    def whole_numbers(keyword: str, low: int, high: int) -> list[int]:
        place, values = settings.get(keyword, ("", []))
        with within(place):
            return [schema.whole_number(value.rstrip(","), keyword, low, high) for value in values]

    [states, *_] = [*whole_numbers("numstates", 1, limits.STATES), limits.STATES]
    [actions, *_] = [*whole_numbers("numactions", 1, limits.OUTCOMES), limits.OUTCOMES]
    tops = (states - 1, actions - 1, states - 1, None, 1 + CHANCE_SLACK)
    columns = []
    for at, (part, top) in enumerate(zip(_PARTS, tops, strict=True)):
        column = cell_numbers(cells[at :: len(_PARTS)], part, lambda row: f"line {lines[row]}", " ")
        if top is not None:
            is_wrong = (column < 0) | (column > top) | (part != "chance") & (column % 1 != 0)
            for row in np.flatnonzero(is_wrong)[:1]:
                allowed = "from 0 to 1" if part == "chance" else f"a whole number from 0 to {top:,}"
                raise InputError(f"line {lines[row]}: the {part} must be {allowed}, not {column[row]:g}.")
        columns.append(column)

    state, action, to = (column.astype(int) for column in columns[:3])
    ends = [end for end in whole_numbers("end", -1, states - 1) if end >= 0]  # -1 says that there is none
    keys: dict[str, Any] = {"terminal": ends}
    if starts := whole_numbers("start", 0, states - 1):
        keys["start"] = starts
    if "discount" in settings:
        with within(settings["discount"][0]):
            keys["gamma"] = schema.number(
                " ".join(settings["discount"][1]).replace(",", "."), "discount", 0, 1
            )
    count = 1 + max(int(state.max()), int(to.max()), *ends, *starts)
    about = f"Imported from {len(lines):,} transitions."
    return numbered_document(about, count, state, action, to, columns[4], columns[3], keys)
