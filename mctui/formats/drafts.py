"""Temporary files that get their real name only once complete, and are cleaned up after a crash."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_SUFFIX = ".mctui-draft"
_OPEN_FILES = Path("/proc/self/fd")
_SECONDS_TO_SETTLE = 60


class Draft:
    def __init__(self, target: Path, cleanup: ExitStack) -> None:
        self._path = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}{_SUFFIX}")
        cleanup.callback(remove, self._path)
        self._nameless = _open_nameless(target.parent)
        self.file = cleanup.enter_context(self._nameless or self._path.open("xb"))
        with suppress(OSError):
            _lock(self.file)
        with suppress(OSError):  # a private file stays private
            os.chmod(self.file.fileno() if self._nameless else self._path, target.stat().st_mode)  # noqa: PTH101

    def finish(self) -> Path:
        """Flushes the draft to disk, and returns its temporary path."""
        self.file.flush()
        os.fsync(self.file.fileno())
        if self._nameless:
            # Python follows the link in /proc only when it is given a descriptor, which goes unused here.
            os.link(_OPEN_FILES / str(self.file.fileno()), self._path, src_dir_fd=self.file.fileno())
        if sys.platform == "win32":  # an open file cannot be renamed there
            self.file.close()
        return self._path


@contextmanager
def draft_for(target: Path) -> Iterator[Draft]:
    for path in target.parent.glob(f".*{_SUFFIX}"):
        with suppress(OSError):
            _remove_if_abandoned(path)
    with ExitStack() as cleanup:
        yield Draft(target, cleanup)


def remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _open_nameless(folder: Path) -> BinaryIO | None:
    """Linux can write a file that has no name yet, and so vanishes with its writer."""
    if sys.platform == "linux" and _OPEN_FILES.is_dir():
        with suppress(OSError):  # not every file system can
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


def _lock(file: BinaryIO) -> None:
    """Raises OSError while a living program holds the lock. Windows itself guards open files."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _remove_if_abandoned(path: Path) -> None:
    status = path.stat()
    # A draft is unguarded for a moment: before its first byte, and on Windows after its last.
    is_old = time.time() - status.st_mtime > _SECONDS_TO_SETTLE
    if path.is_file() and (is_old or (status.st_size and sys.platform != "win32")):
        with path.open("rb") as file:
            _lock(file)
        path.unlink()
