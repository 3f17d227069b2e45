"""Opens recorded episodes, whether they were typed or logged."""

import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from mctui import schema
from mctui.episodes.discount import stated_discounts
from mctui.episodes.logs.extra_columns import is_worth_reading
from mctui.episodes.logs.json_logs import is_json, read_dumped_lists, read_json_log, read_records
from mctui.episodes.logs.printed_logs import read_printed_log
from mctui.episodes.logs.python_steps import from_lists, listed
from mctui.episodes.logs.sideways import read_sideways
from mctui.episodes.logs.steps_table import COLUMNS, REQUIRED, read_log
from mctui.episodes.recorded import Recorded
from mctui.episodes.typed.parser import read_typed
from mctui.episodes.typed.regular import read_regular
from mctui.errors import InputError, within
from mctui.formats.code_fences import remarks_above, unfenced, without_remarks
from mctui.formats.disk import decode, read_at_most, read_bytes
from mctui.formats.garbage import collector_paused
from mctui.formats.sheets import find_header, open_brackets, read_sheet

LOG_BYTES = 2 * 2**30
TYPED_CHARACTERS = 4 * 2**20
PRINTED_CHARACTERS = 256 * 2**20
# Above this size the typed-episode parser is slow, so the fast readers are tried first.
_SHORT_CHARACTERS = 20_000


def load_episodes(source: str | os.PathLike[str], layout: str | None = None, loose: bool = False) -> Recorded:
    """From a file, or from standard input if its name is `-`."""
    name = os.fspath(source)
    with within("standard input" if name == "-" else name):
        if name == "-":
            return parse_episodes(decode(read_at_most(sys.stdin.buffer, LOG_BYTES)), layout, loose)
        return parse_episodes(read_episodes_text(name), layout, loose)


def read_episodes_text(path: str) -> str:
    return decode(read_bytes(Path(path), LOG_BYTES))


def parse_episodes(text: str, layout: str | None = None, loose: bool = False) -> Recorded:
    """Detects the format and reads it.

    `layout` gives the order of a typed step's parts. `loose` says that the steps need not form episodes.
    """
    text = unfenced(text)
    if is_json(document := without_remarks(text)):
        return _with_remarks(read_json_log(document), text)
    if len(text) <= TYPED_CHARACTERS and (turned := read_sideways(text)) is not None:
        return read_log(turned)
    if _has_header(text):
        return read_log(read_sheet(text, COLUMNS, REQUIRED, is_worth_reading))
    if len(text) <= PRINTED_CHARACTERS:
        if (printed := read_printed_log(text)) is not None:
            return read_log(printed)
        if len(text) > _SHORT_CHARACTERS and layout is None and (dumped := read_dumped_lists(text)):
            return dumped
    if len(text) > TYPED_CHARACTERS:
        raise InputError(
            f"it has no header that names a state and a reward, and typed episodes are limited to "
            f"{TYPED_CHARACTERS // 2**20} MiB. Give a log with a row for each step."
        )
    with collector_paused():
        regular = read_regular(text, layout) if len(text) > _SHORT_CHARACTERS else None
        return regular or read_typed(text, layout, loose)


def _with_remarks(recorded: Recorded, text: str) -> Recorded:
    return replace(recorded, gammas=[*stated_discounts(remarks_above(text)), *recorded.gammas])


def episodes_from(steps: Iterable[Any], layout: str | None = None) -> Recorded:
    """From a Python program's lists, whose steps are tuples or dictionaries."""
    given = list(listed(steps, "a list of episodes"))
    is_nested = bool(given and isinstance(given[0], list) and given[0] and isinstance(given[0][0], dict))
    if is_nested or (given and isinstance(given[0], dict)):
        return read_records(given, is_nested)
    return from_lists(given, layout)


def _has_header(text: str) -> bool:
    """Whether it is a log. `S, 1, R, 2` is an episode, and `# state, action, reward` a comment."""
    header = find_header(text, COLUMNS, REQUIRED)
    is_remark = "".join(header.headings).startswith("#") and header.places.keys() <= {*REQUIRED, "action"}
    return bool(header.places) and not is_remark and not any(map(_is_part_of_a_step, header.headings))


def _is_part_of_a_step(cell: str) -> bool:
    return (
        bool(open_brackets(cell))
        or any(sign in cell for sign in ("→", "->", "="))
        or schema.parse_number(cell) is not None
    )
