"""Room for as many states as an environment may have, at the cost of those that it does have."""

import mmap
from typing import Any

import numpy as np
from numpy.typing import NDArray


def reserved(length: int, dtype: Any) -> NDArray[Any]:
    """Zeros that take no memory until they are written to, which `np.zeros` does not promise."""
    pages = mmap.mmap(-1, length * np.dtype(dtype).itemsize, access=mmap.ACCESS_COPY)
    return np.frombuffer(pages, dtype)
