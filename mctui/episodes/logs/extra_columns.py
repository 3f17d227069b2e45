"""Examines a log's unrecognised columns, which may hold end flags, run numbers or gamma."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mctui import schema
from mctui.engine.model import Ints, Mask
from mctui.episodes.discount import is_discount
from mctui.episodes.typed.items import printed_name
from mctui.errors import InputError, quoted
from mctui.formats.cells import cell_text
from mctui.formats.columns import Column
from mctui.formats.sheets import Sheet, spelling
from mctui.worlds.importers.transitions import read_flag

# These names count as flags only if the cells are true or false: `end` may hold a time.
_FLAG_NAMES = {
    "done": re.compile(
        r"(?:is|has|was)?(?:game|episode|ep)?(?:is)?"
        r"(?:over|end|ended|ends|finish|finished|done|complete|completed|last|final|terminal|terminated?)"
        r"(?:flag|step|state|ofepisode|ofgame)?|d|eoe|absorbing"
    ),
    "truncated": re.compile(
        r"(?:is|was)?(?:(?:info)?(?:timelimit)?truncat(?:ed?|ion)|timelimit|timed?out|timeup|cutoff)"
    ),
}
_VAGUE_NAMES = (
    "d",
    "last",
    "final",
    "end",
    "over",
    "complete",
    "completed",
)  # unused if episodes are numbered
_RUN_NAME = re.compile(
    r"(?:(?:random|rng|env)?seed|run|worker|env|actor|replicate|repetition|repeat|rep|experiment|trial|session)"
    r"(?:id|no|nr|num|number|index|idx|name)?|agentid|algo|algorithm"
)
_END_WORDS = re.compile(r"done|over$|^end|end$|finish|termin|trunc|first|start$|status|^mask")
_LONGEST_FLAG = 60
_MOST_KINDS = 10  # of value, in a column that says why an episode ended


def is_flag_name(heading: str) -> bool:
    return any(name.fullmatch(spelling(heading)) for name in _FLAG_NAMES.values())


def is_worth_reading(heading: str, first_cells: Sequence[str]) -> bool:
    """Whether a column may say something about the episodes. The others are not read at all."""
    if is_flag_name(heading) or is_discount(heading) or _RUN_NAME.fullmatch(spelling(heading)):
        return True
    distinct = set(first_cells)
    is_plain = all(len(cell) <= _LONGEST_FLAG and not cell.startswith(("(", "[", "{")) for cell in distinct)
    return is_plain and len(distinct) <= max(len(first_cells) // 2, _MOST_KINDS)


def with_named_flags(sheet: Sheet) -> Sheet:
    """Takes a column such as `game_over` as the end flag, where the log has none by a usual name."""
    for heading, column in sheet.others.items():
        if sheet.has("episode") and spelling(heading) in _VAGUE_NAMES:
            continue
        for role, name in _FLAG_NAMES.items():
            is_taken = sheet.has(role) or (role == "done" and sheet.has("terminated"))
            if not is_taken and name.fullmatch(spelling(heading)) and _as_flags(column) is not None:
                sheet = _using(sheet, role, column, [heading])
    return sheet


def with_runs(sheet: Sheet) -> Sheet:
    """Joins columns such as `seed` and `worker` into one named `run`, whose cells read `seed 2, worker 0`."""
    headings = [heading for heading in sheet.others if _RUN_NAME.fullmatch(spelling(heading))]
    if not headings:
        return sheet
    runs = Column([""], np.zeros(len(sheet), np.int64))
    for heading in headings:
        cells, codes = _tidy(sheet.others[heading])
        if "" in cells:  # merged cells name each run in its first row alone
            codes = codes[np.maximum.accumulate(np.arange(len(codes)) * (codes != cells.index("")))]
        seen, joint = np.unique(runs.codes * len(cells) + codes, return_inverse=True)
        names = [
            f"{runs.cells[it // len(cells)]}, {heading} {cells[it % len(cells)]}" for it in seen.tolist()
        ]
        runs = Column([name.removeprefix(", ") for name in names], joint)
    return _using(sheet, "run", runs, headings) if len(runs.cells) > 1 else sheet


def _using(sheet: Sheet, role: str, column: Column, headings: list[str]) -> Sheet:
    return replace(
        sheet,
        columns={**sheet.columns, role: column},
        headings={**sheet.headings, role: " and ".join(headings)},
        ignored=[heading for heading in sheet.ignored if heading not in headings],
        others={heading: it for heading, it in sheet.others.items() if heading not in headings},
    )


def discounts(sheet: Sheet) -> tuple[list[float], Sheet]:
    """The values in a column named gamma."""
    for heading, column in sheet.others.items():
        if is_discount(heading):
            values = [schema.parse_number(cell.replace(",", ".")) for cell in _tidy(column).cells]
            if stated := [it for it in values if it is not None]:
                return stated, _using(sheet, "gamma", column, [heading])
    return [], sheet


def possible_end_columns(sheet: Sheet, rows: Ints) -> Iterator[tuple[str, Mask]]:
    """For each ignored column that may mark episode ends: a warning, and the rows that it marks."""
    for heading, column in sheet.others.items():
        name, codes = quoted(heading), _tidy(column).codes[rows]
        changes = np.append(codes[1:] != codes[:-1], True)
        count = int(changes.sum())
        if count == 1:
            continue
        as_flag = (
            f"the column {name} looks like an end flag. If it is one, name it done, with true at each end."
        )
        if (flags := _as_flags(column)) is not None:
            yield as_flag, flags[rows]
        if count == codes.max() + 1 < len(rows):
            yield (
                f"the column {name} looks like a run or episode number. If it is, name it run or episode.",
                changes,
            )
        elif (
            flags is None
            and codes.max() < min(_MOST_KINDS, len(rows) - 1)
            and _END_WORDS.search(spelling(heading))
        ):
            yield as_flag, codes != np.bincount(codes).argmax()


def _tidy(column: Column) -> Column:
    return Column([cell_text(cell) for cell in column.cells], column.codes).distinct()


def _as_flags(column: Column) -> Mask | None:
    try:
        return np.array([read_flag(printed_name(cell_text(it)), "") for it in column.cells])[column.codes]
    except InputError:
        return None
