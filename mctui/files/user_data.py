"""What is kept in the user's data folder: preferences, and the runs behind Continue. Needs no NumPy."""

import os
import time
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from mctui.errors import InputError
from mctui.files.disk import plain_errors, write_text

KEPT_RUNS = 30


class Preferences(msgspec.Struct):
    theme: str | None = None
    speed: int | None = None  # a level of the lab's pace


class KeptRun(NamedTuple):
    path: Path
    scenario: str
    episodes: int | None  # None if the file cannot be read
    time: float


class _Counters(msgspec.Struct):
    episodes: int


class _Head(msgspec.Struct):
    name: str
    counters: _Counters


def data_folder() -> Path:
    if given := os.environ.get("MCTUI_HOME"):
        return Path(given)
    from platformdirs import user_data_path

    return user_data_path("mctui", appauthor=False)


def made(folder: Path) -> Path:
    with plain_errors(f"write to {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def read_preferences() -> Preferences:
    try:
        return msgspec.json.decode((data_folder() / "preferences.json").read_bytes(), type=Preferences)
    except (OSError, ValueError):
        return Preferences()


def remember(**changes: object) -> None:
    """Change some preferences. Where they cannot be written, they last until the program ends."""
    preferences = msgspec.structs.replace(read_preferences(), **changes)
    with suppress(InputError):
        write_text(made(data_folder()) / "preferences.json", msgspec.json.encode(preferences).decode())


def new_kept_path() -> Path:
    """A name of its own for each run, so that two copies of the program never meet."""
    return made(data_folder() / "runs") / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}.mctui"


def is_kept(path: Path) -> bool:
    return path.parent == data_folder() / "runs"


def _kept_paths() -> list[tuple[float, Path]]:
    """Newest first."""
    found = []
    with suppress(OSError):
        for path in (data_folder() / "runs").glob("[0-9]*-*-????????.mctui"):
            with suppress(OSError):  # another copy may be tidying up
                found.append((path.stat().st_mtime, path))
    return sorted(found, reverse=True)


def tidy_kept(superseded: Path | None) -> None:
    """Remove the oldest runs past the limit, and one that a newer file now holds."""
    if superseded and is_kept(superseded):
        with suppress(OSError):
            superseded.unlink()
    for _, path in _kept_paths()[KEPT_RUNS:]:
        with suppress(OSError):
            path.unlink()


def kept_runs() -> list[KeptRun]:
    return [_describe(path, modified) for modified, path in _kept_paths()]


def _describe(path: Path, modified: float) -> KeptRun:
    try:
        with zipfile.ZipFile(path) as archive:
            head = msgspec.json.decode(archive.read("run.json"), type=_Head)
    except Exception:  # opening it will say what is wrong
        return KeptRun(path, path.name, None, modified)
    return KeptRun(path, head.name, head.counters.episodes, modified)
