"""The user's data folder: preferences, and the "kept" runs that the home screen offers to continue.

It imports no NumPy, as the home screen needs it before its first frame.
"""

import os
import time
import zipfile
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import NamedTuple

import msgspec

from mctui import limits
from mctui.errors import InputError
from mctui.formats.disk import plain_errors, read_member, write_text
from mctui.formats.drafts import remove

KEPT_RUNS = 30  # of each kind
HEAD_BYTES = 4 * limits.SCENARIO_BYTES  # the most that a saved run's run.json may hold


class RunKind(Enum):
    """How much work went into a kept run. Old runs are removed only for newer ones of the same kind.

    Each value is the ending of the file's name, so that old runs can be found without opening them.
    """

    MANUAL = ".mctui"  # the user played episodes, or changed settings on the way
    LONG = ".long.mctui"
    SHORT = ".short.mctui"


class Preferences(msgspec.Struct):
    theme: str | None = None
    speed: int | None = None  # a level of the lab's pace


class KeptRun(NamedTuple):
    path: Path
    scenario: str
    episodes: int | None  # None if the file cannot be read
    time: float
    kind: RunKind


class _Counters(msgspec.Struct):
    episodes: int


class _RunSummary(msgspec.Struct):
    name: str
    counters: _Counters


def data_folder() -> Path:
    if given := os.environ.get("MCTUI_HOME"):
        return Path(given)
    from platformdirs import user_data_path

    return user_data_path("mctui", appauthor=False)


def ensure_folder(folder: Path) -> Path:
    with plain_errors(f"write to {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def read_preferences() -> Preferences:
    try:
        return msgspec.json.decode((data_folder() / "preferences.json").read_bytes(), type=Preferences)
    except (OSError, ValueError):
        return Preferences()


def save_preferences(**changes: object) -> None:
    """Change some preferences. Where they cannot be written, they last until the program ends."""
    preferences = msgspec.structs.replace(read_preferences(), **changes)
    with suppress(InputError):
        write_text(
            ensure_folder(data_folder()) / "preferences.json", msgspec.json.encode(preferences).decode()
        )


def kept_path(kind: RunKind, earlier: Path | None = None) -> Path:
    """A unique name, so that two running copies of mctui never write the same file."""
    stem = (
        earlier.name.partition(".")[0]
        if earlier
        else f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}"
    )
    return ensure_folder(data_folder() / "runs") / (stem + kind.value)


def is_kept(path: Path) -> bool:
    return path.parent == data_folder() / "runs"


def _kept_files(kind: RunKind) -> list[tuple[float, Path]]:
    """Newest first."""
    found = []
    with suppress(OSError):
        for path in (data_folder() / "runs").glob(f"[0-9]*-*-{'[0-9a-f]' * 8}{kind.value}"):
            with suppress(OSError):  # another copy may be tidying up
                found.append((path.stat().st_mtime, path))
    return sorted(found, reverse=True)


def tidy_kept() -> None:
    """Remove the oldest runs past the limit."""
    for kind in RunKind:
        for _, path in _kept_files(kind)[KEPT_RUNS:]:
            remove(path)


def kept_runs(most: int | None = None) -> list[KeptRun]:
    """Newest first."""
    found = [(modified, path, kind) for kind in RunKind for modified, path in _kept_files(kind)]
    found.sort(key=lambda it: it[0], reverse=True)
    return [_describe(path, modified, kind) for modified, path, kind in found[:most]]


def _describe(path: Path, modified: float, kind: RunKind) -> KeptRun:
    try:
        with zipfile.ZipFile(path) as archive:
            head = msgspec.json.decode(read_member(archive, "run.json", HEAD_BYTES), type=_RunSummary)
    except Exception:  # the user sees the reason on trying to open it
        return KeptRun(path, path.name, None, modified, kind)
    return KeptRun(path, head.name, head.counters.episodes, modified, kind)
