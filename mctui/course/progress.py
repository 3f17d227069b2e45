"""Lessons begun and finished, and best scores. Several copies of the program may keep them at once."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import msgspec

from mctui.errors import InputError
from mctui.formats.disk import plain_errors, write_text
from mctui.storage.data_folder import data_folder, ensure_folder

FORMAT = 2  # 1 had no places
_STALE_SECONDS = 3


class LevelScore(msgspec.Struct, frozen=True, order=True):
    """Ordered by its fields, so unspent episodes only break ties."""

    stars: Annotated[int, msgspec.Meta(ge=0, le=3)]
    against_par: float  # the score less the best possible one, or a puzzle's par less its moves
    unspent: int


class CourseProgress(msgspec.Struct):
    format: int = FORMAT
    lessons: list[str] = []
    places: dict[str, Annotated[int, msgspec.Meta(ge=0)]] = {}  # the step, from 0, where a lesson was left
    levels: dict[str, LevelScore] = {}  # and puzzles

    def stars(self, key: str) -> int:
        return self.levels[key].stars if key in self.levels else 0

    def absorb(self, other: "CourseProgress") -> None:
        self.lessons = list(dict.fromkeys([*self.lessons, *other.lessons]))
        self.places |= other.places
        for key, score in other.levels.items():
            self.levels[key] = max(score, self.levels.get(key, score))


class _Head(msgspec.Struct):
    format: int


class _DamagedError(Exception):
    pass


# What was earned since the program started, by progress file, in case that cannot be written.
_earned: dict[Path, CourseProgress] = {}


def read_progress() -> CourseProgress:
    path, progress = _path(), CourseProgress()
    with suppress(InputError, _DamagedError):
        progress = _read(path)
    progress.absorb(_earned.get(path, CourseProgress()))
    return progress


def record(added: CourseProgress) -> str:
    """Add to the kept progress. Gives a warning for the user, or nothing if all went well."""
    path, warning = _path(), ""
    earned = _earned.setdefault(path, CourseProgress())
    earned.absorb(added)
    try:
        with plain_errors(f"write {path}"), _locked(ensure_folder(path.parent)):
            try:
                progress = _read(path)
            except _DamagedError:
                aside = path.rename(path.with_name(f"progress.damaged-{os.urandom(4).hex()}.json"))
                progress, warning = CourseProgress(), f"The progress file was damaged. It is now {aside}."
            progress.absorb(earned)
            # A key may be a path that is not UTF-8, which msgspec's JSON cannot hold.
            write_text(path, json.dumps(msgspec.to_builtins(progress), indent=2) + "\n")
    except InputError as error:
        return f"Progress lasts only until you quit: {error}"
    return warning


def _path() -> Path:
    return data_folder() / "progress.json"


def _read(path: Path) -> CourseProgress:
    with plain_errors(f"read {path}"):
        if not path.exists():
            return CourseProgress()
        data = path.read_bytes()
    try:
        document = json.loads(data)
        if msgspec.convert(document, _Head).format <= FORMAT:
            return msgspec.convert(document | {"format": FORMAT}, CourseProgress)
    except (msgspec.MsgspecError, ValueError, RecursionError):
        raise _DamagedError from None
    raise InputError(f"{path} is from a newer mctui. Upgrade to add to it.")


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Let one copy at a time read and write. A lock that stays too long is from a crashed copy."""
    lock, holder, since = folder / "progress.lock", 0, time.monotonic()
    while True:
        try:
            lock.touch(exist_ok=False)
            break
        except FileExistsError:
            with suppress(FileNotFoundError):
                if (stamp := lock.lstat().st_mtime_ns) != holder:
                    holder, since = stamp, time.monotonic()
                if max(time.time() - stamp / 1e9, time.monotonic() - since) > _STALE_SECONDS:
                    lock.unlink()
            time.sleep(0.005)
    try:
        yield
    finally:
        lock.unlink(missing_ok=True)
