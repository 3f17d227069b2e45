"""Reads a Q table or a policy from whatever holds it: a file, a dictionary, an array or a function."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from mctui import limits
from mctui.errors import InputError, quoted, within
from mctui.formats import array_files
from mctui.formats.code_fences import unfenced, without_remarks
from mctui.formats.disk import decode, read_bytes, shown
from mctui.formats.toml_files import read_toml
from mctui.worlds.base import PYTHON_FILE
from mctui.worlds.grid import GridLayout, read_drawing
from mctui.worlds.importers.model_files import is_toml, read_json
from mctui.worlds.user_tables.arrays import read_array
from mctui.worlds.user_tables.dictionaries import read_dictionary
from mctui.worlds.user_tables.functions import from_python_file, read_function
from mctui.worlds.user_tables.names import WorldNames
from mctui.worlds.user_tables.printed import read_printed
from mctui.worlds.user_tables.sheets import read_table_sheet
from mctui.worlds.user_tables.table import Kind, UserTable

_PICKLES = (".pkl", ".pickle", ".p", ".pt", ".pth", ".joblib", ".dill")
_WRAPPERS: dict[str, Kind] = {
    **dict.fromkeys(["q", "q_table", "qtable", "q_values"], "q"),
    "policy": "policy",
    "pi": "policy",
}
_ARROW_MAP = re.compile(r"[^\d,;=:]*[\^<>↑→↓←↗↘↙↖][^\d,;=:]*")


class TableReader:
    """
    Args:
        names: The world's.
        kind: What the table is. By default the table shows that itself.
        prefers: Which to take from a file that holds both, such as the output of `mctui run --json`.
        read_typed: Turns typed answers, such as `Q(s0, go) = 1`, into a dictionary.
    """

    def __init__(
        self,
        names: WorldNames,
        kind: Kind = None,
        prefers: Kind = "q",
        read_typed: Callable[[str], Mapping[Any, Any]] | None = None,
    ) -> None:
        self._names, self._kind, self._prefers, self._read_typed = names, kind, kind or prefers, read_typed

    def read(self, source: Any) -> UserTable:
        """Text is taken as the name of a file."""
        if not isinstance(source, str | os.PathLike):
            return self._read_object(source, self._kind)
        typed = os.path.expanduser(os.fspath(source))  # noqa: PTH111 (Path's own raises for an unknown user)
        with within(shown(typed)):
            if code := PYTHON_FILE.fullmatch(typed):
                return self._read_object(from_python_file(Path(code[1]), code[2] or ""), self._kind)
            return self._read_file(Path(typed))

    def _read_object(self, source: Any, kind: Kind) -> UserTable:
        if hasattr(source, "q") and hasattr(source, "policy"):  # an agent, a solution or an estimate
            source = {"q": source.q, "policy": source.policy}
        if hasattr(source, "to_csv") and hasattr(source, "to_dict"):  # from pandas
            return (
                self._read_text(source.to_csv())
                if source.ndim > 1
                else self._read_object(source.to_dict(), kind)
            )
        if isinstance(source, Mapping):
            keys = (
                {str(key).lower(): key for key in source if isinstance(key, str)} if len(source) < 100 else {}
            )
            parts = [key for key in _WRAPPERS if key in keys and self._names.state(keys[key]) is None]
            if parts:
                part = min(parts, key=lambda key: _WRAPPERS[key] != self._prefers)
                return self._read_object(source[keys[part]], kind or _WRAPPERS[part])
            return read_dictionary(source, self._names, kind)
        if callable(source):
            return read_function(source, self._names, kind)
        if isinstance(source, str):
            return self._read_text(source)
        if hasattr(source, "tolist") and not isinstance(source, np.ndarray):  # such as a tensor
            source = source.tolist()
        if not isinstance(source, list | tuple | np.ndarray):
            raise InputError(f"expected a dictionary, an array, a function or a file, not {quoted(source)}.")
        with suppress(ValueError):  # rows of different lengths
            array = np.asarray(source)
            if array.dtype.kind != "O" and not (array.dtype.kind == "U" and array.shape[1:] == (1,)):
                source = array
        if isinstance(source, np.ndarray) and source.dtype.kind in "biufU":
            return read_array(source, self._names, kind)
        return read_dictionary(
            dict(enumerate(np.atleast_1d(source) if isinstance(source, np.ndarray) else source)),
            self._names,
            kind,
        )

    def _read_file(self, path: Path) -> UserTable:
        suffix = path.suffix.lower()
        if suffix in _PICKLES:
            raise InputError(
                "a pickle could run code, so it is refused. Save the table with np.save, or as JSON."
            )
        if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
            raise InputError("workbooks cannot be read. Save the sheet as CSV.")
        if is_toml(path):
            return self._read_object(read_toml(path), self._kind)
        if suffix == ".npy":
            return self._read_object(
                array_files.read_npy(read_bytes(path, array_files.MOST_BYTES)), self._kind
            )
        if suffix == ".npz":
            arrays = array_files.read_npz(read_bytes(path, array_files.MOST_BYTES))
            if len(arrays) != 1 and not {name.lower() for name in arrays} & _WRAPPERS.keys():
                raise InputError("it holds no array named Q or policy. Save it with np.savez(FILE, Q=Q).")
            return self._read_object(next(iter(arrays.values())) if len(arrays) == 1 else arrays, self._kind)
        return self._read_text(unfenced(decode(read_bytes(path, limits.SCENARIO_BYTES))))

    def _read_text(self, text: str) -> UserTable:
        names = self._names
        if not text.strip():
            raise InputError("it is empty.")
        if (
            isinstance(names.layout, GridLayout)
            and len(text) < 4 * limits.STATES
            and _ARROW_MAP.fullmatch(text)
        ):
            policy = read_drawing(names.layout, names.model, text)
            return UserTable(policy, None, np.zeros(names.model.state_count, bool), [])
        if _is_printed(bare := without_remarks(text)):
            return self._read_object(self._parsed(bare), self._kind)
        data, kind, notes = read_table_sheet(text, names, self._prefers)
        kind = self._kind or kind
        table = (
            read_dictionary(data, names, kind) if isinstance(data, dict) else read_array(data, names, kind)
        )
        return table._replace(notes=notes + table.notes)

    def _parsed(self, text: str) -> Any:
        try:
            return read_json(text)
        except InputError:
            if (printed := read_printed(text)) is not None:
                return printed
            if self._read_typed and not text.lstrip().startswith('{"'):
                return self._read_typed(text)
            if text.rstrip()[-1:].isdigit() and not text.lstrip().startswith("{"):
                raise InputError(
                    "only `mctui score` reads typed values. Give a sheet with the columns state and action."
                ) from None
            raise


def _is_printed(text: str) -> bool:
    """Whether it is JSON, a printed dictionary or array, or typed answers such as `Q(s0, go) = 1`."""
    text = text.strip()
    if text.startswith(("{", "[", "defaultdict(", "array(", "tensor(")) and text.endswith(("}", "]", ")")):
        return True
    return text.startswith("{") or bool(re.search(r"=\s*[-−]?[\d.]+(?:/\d+)?\Z", text[-100:]))
