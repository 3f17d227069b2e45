"""Reading and writing files, with errors that say what to do."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal

from mctui.errors import CONTROL, InputError
from mctui.formats.drafts import draft_for

if TYPE_CHECKING:
    from zipfile import ZipFile

Stamp = tuple[int, int]
# What a write may replace: whatever is there, the file with this stamp, or (None) nothing.
Replaceable = Literal["anything"] | Stamp | None

# Unicode, and the code pages in which Excel and Notepad save on Windows.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp874", "cp932", "cp949", "gb18030", "big5"),
)


class TakenError(InputError):
    """Another program wrote the file first, so ours went beside it."""

    def __init__(self, wanted: Path, written: Path) -> None:
        super().__init__(
            f"another program wrote {wanted} meanwhile. It is left alone, and yours is {written}."
        )
        self.written = written


def shown(name: str) -> str:
    """A file's name with ? for control characters, and for bytes that are not UTF-8."""
    return CONTROL.sub("?", name)


def stamp(path: Path) -> Stamp | None:
    """The file's modification time and size, or None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device, which cannot be swapped for a new file."""
    return os.path.exists(path) and not os.path.isfile(path)  # noqa: PTH110, PTH113 (these never raise)


@contextmanager
def plain_errors(verb: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except FileNotFoundError:
        raise InputError(f"cannot {verb}: there is no such file or folder. Check the path.") from None
    except OSError as error:
        raise InputError(f"cannot {verb}: {(error.strerror or str(error)).lower()}.") from None


def read_bytes(path: Path, limit: int) -> bytes:
    with plain_errors("read it"), path.open("rb") as file:
        return read_at_most(file, limit)


def read_at_most(file: BinaryIO, limit: int) -> bytes:
    data = bytearray()
    while len(data) <= limit and (chunk := file.read(2**22)):
        data += chunk
    if len(data) > limit:
        raise InputError(f"it is larger than the limit of {limit // 2**20:,} MiB.")
    return bytes(data)


def read_member(archive: "ZipFile", name: str, limit: int) -> bytes:
    """One file of a zip archive. Raises ValueError past the limit, before inflating it."""
    from zipfile import ZIP_DEFLATED, ZIP_STORED

    member = archive.getinfo(name)
    # The other kinds of compression cannot be told where to stop.
    if member.file_size > limit or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError(name)
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def decode(data: bytes) -> str:
    """A user's file as text."""
    import chardet

    # All of it is looked at, as the first accent may be on the last line.
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError("it holds control characters, so it is not plain text. Save it as text or CSV.")
    if not encoding.lower().startswith(("utf", "ascii")):
        import logging

        logging.getLogger("mctui").warning(
            "The file is not UTF-8, so it was read as %s. Check that its accents look right.", encoding
        )
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"line {line} is not {encoding} text like the rest. Save the file as UTF-8."
        ) from None


def refuse_to_replace(path: Path, force: bool) -> Replaceable:
    """Check a path before long work, so that the result is not lost for want of a place.

    Pass what it returns to `replacing`, as the name may be taken during the work.
    """
    with plain_errors(f"write {path}"):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file.")
        if path.is_file() and not force:
            raise InputError(f"{path} exists. Choose another name, or add --force to replace it.")
        if not path.exists() and not os.access(path.resolve().parent.resolve(strict=True), os.W_OK):
            raise InputError(f"cannot write {path}: its folder is read-only. Choose another.")
    return "anything" if force else None


@contextmanager
def replacing(path: Path, over: Replaceable = "anything") -> Iterator[BinaryIO]:
    """Write a file whole or not at all: whatever happens, the old one stays until the new one is complete."""
    with plain_errors(f"write {path}"):
        if is_stream(path):
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve()
        with draft_for(target) as draft:
            yield draft.file
            finished = draft.finish()
            if over is not None and over in ("anything", stamp(target)):
                finished.replace(target)
            elif not _take_name(finished, target):
                others = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
                raise TakenError(path, next(other for other in others if _take_name(finished, other)))


def _take_name(draft: Path, name: Path) -> bool:
    """Give the draft a name if it is free. Of two programs that try at once, only one succeeds."""
    try:
        try:
            name.hardlink_to(draft)
        except OSError:  # it is taken, or this file system has no links
            name.touch(exist_ok=False)
            draft.replace(name)
    except FileExistsError:
        return False
    return True


def write_text(path: Path, text: str, over: Replaceable = "anything") -> None:
    with replacing(path, over) as file:
        file.write(text.encode())
