"""Reads any file that holds a world, and gives it as a scenario document."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from mctui import limits, schema
from mctui.errors import InputError, quoted
from mctui.formats.code_fences import unfenced, without_remarks
from mctui.formats.disk import decode, read_bytes
from mctui.formats.toml_files import read_toml

_SHEET_SUFFIXES = (".csv", ".tsv")
_WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")
_TRACK_SIZE = re.compile(r'"?(\d{1,9})"?[,;x\s]+"?(\d{1,9})"?[,;\s]*')


def is_toml(path: Path) -> bool:
    """Notepad saves `a.toml` as `a.toml.txt`."""
    name = path.name.lower()
    return name.endswith(".toml.txt") or not name.endswith((".json", ".txt", *_SHEET_SUFFIXES))


def read_document(path: Path) -> dict[str, Any]:
    suffix = path.suffix.lower()
    if suffix in _WORKBOOK_SUFFIXES:
        raise InputError("workbooks cannot be read. Save the sheet as CSV.")
    if is_toml(path):
        return read_toml(path)
    from mctui.worlds.importers import model_sheet

    text = unfenced(decode(read_bytes(path, limits.SCENARIO_BYTES)))
    if not text.strip():
        raise InputError("it is empty. `mctui new` writes a scenario to start from.")
    if suffix == ".json":
        return _read_json(without_remarks(text))
    # Spreadsheets save tab-separated text as .txt.
    if suffix in _SHEET_SUFFIXES or model_sheet.has_header(text):
        return model_sheet.read_model_sheet(text)
    return _read_track(text)


def _read_json(text: str) -> dict[str, Any]:
    from mctui.worlds.importers.transitions import read_transitions

    try:
        data = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {error.lineno}, column {error.colno}: this is not JSON ({error.msg}). "
            "Mend it there; from Python, write it with json.dump and not with print."
        ) from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError("it is nested too deeply, or holds too long a number, to be read.") from None
    if isinstance(data, dict) and {key.strip().lower() for key in data} & {"states", "kind", "map"}:
        return schema.keyed(data)
    states = read_transitions(data)
    if not states:
        raise InputError("there is no state with an action. Add one.")
    about = "Imported from a P table, which names no start. Episodes start in its first state."
    return {"about": about, "start": next(iter(states)), "states": states}


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {quoted(key)} is given twice in one object. Keep one.")
    return table


def _read_track(text: str) -> dict[str, Any]:
    lines = {number: line.strip() for number, line in enumerate(text.splitlines(), 1) if line.strip()}
    if size := _TRACK_SIZE.fullmatch(lines[min(lines)]):
        del lines[min(lines)]
    rows = ["".join(line.split()) for line in lines.values()] or [""]
    for (number, line), row in zip(lines.items(), rows, strict=False):
        if set(row) - set("#.SF"):
            raise InputError(
                f"line {number}: a racetrack's map has only #, ., S and F, not {quoted(line)}. Mend that "
                "line or, if these are recorded episodes, use `mctui estimate` or `mctui replay`."
            )
    if size and (int(size[1]), int(size[2])) != (len(rows), len(rows[0])):
        raise InputError(
            f"the first line says {size[1]} rows of {size[2]}, but the map has {len(rows)} rows of "
            f"{len(rows[0])}. Mend the map, or delete that line."
        )
    return {"kind": "racetrack", "map": "\n".join(rows) + "\n"}
