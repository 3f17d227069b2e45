"""Reads any file that holds a world, and gives it as a scenario document."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mctui import limits, schema
from mctui.errors import InputError, quoted
from mctui.formats.code_fences import unfenced, without_remarks
from mctui.formats.disk import decode, read_bytes
from mctui.formats.toml_files import read_toml
from mctui.worlds.importers.transitions import as_python, read_transitions

_SHEET_SUFFIXES = (".csv", ".tsv")
_WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")
_BINARY_SUFFIXES = (".npy", ".pkl", ".pickle", ".mat", ".pt", ".h5", ".zip", ".pdf", ".png", ".docx")
_TRACK_SIZE = re.compile(r'"?(\d{1,9})"?[,;x\s]+"?(\d{1,9})"?[,;\s]*')
_TRACK_ROW = re.compile(r"[#.SF\s]+")
_TOML_LINE = re.compile(r"""^[ \t]*(?:[\w."'-]+[ \t]*=|\[(?:states|tiles|method)\b)""", re.MULTILINE)
_JSON = re.compile(r"""\s*(?:\{\s*"|\[\s*[\[{])""")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_SNIFFED = 100_000  # characters
_FORMATS = """For recorded episodes, use `mctui estimate`. A world can be read from:
  .toml  a scenario; `mctui new` writes one to start from
  .csv   a row for each outcome, under the header state,action,next_state,probability,reward
  .json  Gymnasium's table P, or arrays P and R
  .npz   arrays P and R
  .txt   lines such as `transition 0 0 1 5 1.0`, or a racetrack drawn with # . S F"""


def is_toml(path: Path) -> bool:
    """Notepad saves `a.toml` as `a.toml.txt`."""
    return path.name.lower().endswith((".toml", ".toml.txt"))


def read_document(path: Path) -> dict[str, Any]:
    """The format is told by the file's ending, and else by its text."""
    suffix = path.suffix.lower()
    if suffix in _WORKBOOK_SUFFIXES:
        raise InputError("workbooks cannot be read. Save the sheet as CSV.")
    if suffix in _BINARY_SUFFIXES:
        raise InputError(f"mctui reads no world from a {suffix} file. {_FORMATS}")
    if is_toml(path):
        return read_toml(path)
    # Imported here, so that a bundled world need not wait for them.
    from mctui.formats import array_files
    from mctui.worlds.importers import arrays, model_sheet, transition_lines

    if suffix == ".npz":
        named = array_files.read_npz(read_bytes(path, array_files.MOST_BYTES))
        if not arrays.has_arrays(named):
            found = ", ".join(map(quoted, list(named)[:10])) or "nothing"
            raise InputError(f"it holds {found}, but needs P and R. Save it with np.savez(FILE, P=P, R=R).")
        return arrays.read_arrays(named)
    text = unfenced(decode(read_bytes(path, limits.SCENARIO_BYTES)))
    if not text.strip():
        raise InputError("it is empty. `mctui new` writes a scenario to start from.")
    if suffix == ".json" or _JSON.match(text):
        return document_from(read_json(without_remarks(text)))
    if suffix in _SHEET_SUFFIXES or text[:4].lower() == "sep=":
        return model_sheet.read_model_sheet(text)
    if transition_lines.has_transition_lines(text):
        return transition_lines.read_transition_lines(text)
    if _TOML_LINE.search(text, 0, _SNIFFED):
        return read_toml(path)
    if model_sheet.has_header(text):  # spreadsheets save tab-separated text as .txt
        return model_sheet.read_model_sheet(text)
    if _looks_like_track(text):
        return _read_track(text)
    raise InputError(f"it is in no format that mctui knows. {_FORMATS}")


def document_from(data: object) -> dict[str, Any]:
    """From what a JSON file or a Python program gives: a scenario, arrays P and R, or Gymnasium's `P`."""
    from mctui.worlds.importers import arrays

    if isinstance(data, Mapping) and arrays.has_arrays(data):
        return arrays.read_arrays(data)
    if isinstance(data, Mapping) and {str(key).strip().lower() for key in data} & {"states", "kind", "map"}:
        return schema.keyed(as_python(data))
    if not isinstance(data, Mapping | list) or not all(
        isinstance(state, Mapping | list) for state in (data.values() if isinstance(data, Mapping) else data)
    ):
        raise InputError(f"expected a table or a list with an entry for each state. {_FORMATS}")
    states = read_transitions(as_python(data))
    if not states:
        raise InputError("there is no state with an action. Add one.")
    about = "Imported from a P table, which names no start. Episodes start in its first state."
    return {"about": about, "start": next(iter(states)), "states": states}


def read_json(text: str) -> Any:
    try:
        data = json.loads(text, object_pairs_hook=_without_repeats)
        if _SURROGATE.search(text):
            json.dumps(data, ensure_ascii=False).encode()
        return data
    except UnicodeEncodeError as error:
        raise InputError(
            f"it holds {error.object[error.start]!a}, which is half a character. Remove it."
        ) from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {error.lineno}, column {error.colno}: this is not JSON ({error.msg}). "
            "Correct it there; from Python, write it with json.dump and not with print."
        ) from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError("it is nested too deeply, or holds too long a number, to be read.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {quoted(key)} is given twice in one object. Keep one.")
    return table


def _looks_like_track(text: str) -> bool:
    rows = [line for line in text[:_SNIFFED].splitlines() if line.strip() and not _TRACK_SIZE.fullmatch(line)]
    return 2 * sum(bool(_TRACK_ROW.fullmatch(row)) for row in rows) >= max(len(rows), 1)


def _read_track(text: str) -> dict[str, Any]:
    lines = {number: line.strip() for number, line in enumerate(text.splitlines(), 1) if line.strip()}
    if size := _TRACK_SIZE.fullmatch(lines[min(lines)]):
        del lines[min(lines)]
    rows = ["".join(line.split()) for line in lines.values()] or [""]
    for (number, line), row in zip(lines.items(), rows, strict=False):
        if set(row) - set("#.SF"):
            raise InputError(f"line {number}: a racetrack's map has only #, ., S and F, not {quoted(line)}.")
    if size and (int(size[1]), int(size[2])) != (len(rows), len(rows[0])):
        raise InputError(
            f"the first line says {size[1]} rows of {size[2]}, but the map has {len(rows)} rows of "
            f"{len(rows[0])}. Correct the map, or delete that line."
        )
    return {"kind": "racetrack", "map": "\n".join(rows) + "\n"}
