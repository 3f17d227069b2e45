"""Reading and writing files, with errors that say what to do."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from mctui.errors import InputError

# Unicode, and the code pages in which Excel and Notepad save on Windows.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp874", "cp932", "cp949", "gb18030", "big5"),
)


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


def decode(data: bytes) -> str:
    """A user's file as text."""
    import chardet

    # All of it is looked at, as the first accent may be on the last line.
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError("it holds control characters, so it is not plain text. Save it as text or CSV.")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"line {line} is not {encoding} text like the rest. Save the file as UTF-8."
        ) from None


def refuse_to_replace(path: Path, force: bool) -> None:
    """Check a path before long work, so that the result is not lost for want of a place."""
    with plain_errors(f"write {path}"):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file.")
        if path.is_file() and not force:
            raise InputError(f"{path} exists. Choose another name, or add --force to replace it.")
        if not path.exists() and not os.access(path.resolve().parent.resolve(strict=True), os.W_OK):
            raise InputError(f"cannot write {path}: its folder is read-only. Choose another.")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file whole or not at all: whatever happens, the old one stays until the new one is complete."""
    with plain_errors(f"write {path}"):
        if path.exists() and not path.is_file():  # a pipe or a device cannot be swapped
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve()
        draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.tmp")
        try:
            with draft.open("xb") as file:
                with suppress(OSError):
                    draft.chmod(target.stat().st_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())
