"""Reads NumPy's .npy and .npz files. Never a pickle, which could run code."""

import io
import zipfile
import zlib
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mctui.errors import InputError
from mctui.formats.disk import read_member

MOST_BYTES = 2**30  # of arrays, once unpacked
_DAMAGED = (ValueError, TypeError, MemoryError, SyntaxError, TokenError, EOFError, OverflowError)


def read_npy(data: bytes) -> NDArray[Any]:
    try:
        return np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
    except _DAMAGED as error:
        if "allow_pickle" in str(error):
            raise InputError(
                "it holds Python objects, such as a dictionary. Opening those could run code, so it is "
                "refused. Save an array of numbers, or use JSON."
            ) from None
        raise InputError("it is not an array of numbers. Save it with np.save, or as JSON.") from None


def read_npz(data: bytes) -> dict[str, NDArray[Any]]:
    """The arrays by name."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
                raise InputError(f"its arrays are larger than the limit of {MOST_BYTES // 2**20:,} MiB.")
            return {
                name.removesuffix(".npy"): read_npy(read_member(archive, name, MOST_BYTES))
                for name in archive.namelist()
            }
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, RuntimeError, OSError, *_DAMAGED):
        raise InputError("it is damaged, or was not saved with np.savez. Save it again.") from None
