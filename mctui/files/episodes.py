"""Opens recorded episodes, whether they were typed or logged."""

import os
import re
import sys
from pathlib import Path

from mctui import schema
from mctui.engine.recorded import Recorded
from mctui.errors import InputError, within
from mctui.files.disk import decode, read_at_most, read_bytes
from mctui.files.json_logs import is_json, read_json_log
from mctui.files.logs import COLUMNS, REQUIRED, read_log
from mctui.files.sheets import find_header, read_sheet
from mctui.files.typed import read_typed

LOG_BYTES = 2 * 2**30
TYPED_CHARACTERS = 16 * 2**20

_FENCE = re.compile(r"\ufeff?(\s*+)```\w*")
_REMARKS = re.compile(r"\ufeff?(?:\s*+(?:#|//)[^\r\n]*+)*+")


def load_episodes(source: str | os.PathLike[str], layout: str | None = None) -> Recorded:
    """From a file, or from standard input if its name is `-`."""
    name = os.fspath(source)
    with within("standard input" if name == "-" else name):
        if name == "-":
            return parse_episodes(decode(read_at_most(sys.stdin.buffer, LOG_BYTES)), layout)
        return parse_episodes(decode(read_bytes(Path(name), LOG_BYTES)), layout)


def parse_episodes(text: str, layout: str | None = None) -> Recorded:
    """`layout` settles the order within typed steps. A log's header does that for it."""
    text = _unfenced(text)
    remarks = _REMARKS.match(text)
    assert remarks is not None
    if is_json(text[remarks.end() : remarks.end() + 20_000]):
        return read_json_log("\n" * remarks[0].count("\n") + text[remarks.end() :])
    if _has_header(text):
        return read_log(read_sheet(text, COLUMNS, REQUIRED))
    if len(text) > TYPED_CHARACTERS:
        raise InputError(
            f"it has no header that names a state and a reward, and typed episodes are limited to "
            f"{TYPED_CHARACTERS // 2**20} MiB. Give a log with a row for each step."
        )
    return read_typed(text, layout)


def _unfenced(text: str) -> str:
    """Without the lines of ``` that a chat or a notebook puts around it."""
    opening = _FENCE.match(text)
    return opening[1] + text[opening.end() :].rstrip().removesuffix("```") if opening else text


def _has_header(text: str) -> bool:
    """`S, 1, R, 2` is an episode, and `# state, action, reward` a remark on the episodes under it."""
    header = find_header(text, COLUMNS, REQUIRED)
    is_remark = "".join(header.headings).startswith("#") and header.places.keys() <= {*REQUIRED, "action"}
    return bool(header.places) and not is_remark and not any(map(_is_part_of_a_step, header.headings))


def _is_part_of_a_step(cell: str) -> bool:
    is_open = cell.count("(") + cell.count("[") != cell.count(")") + cell.count("]")
    return is_open or "→" in cell or "->" in cell or schema.parse_number(cell) is not None
