"""The compile policy. Kernels allocate nothing, raise nothing and check no bounds."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from driftbloom.compiler import PREBUILT

if PREBUILT:
    from driftbloom.compiler.prebuilt import as_entry, as_part
else:
    from driftbloom.compiler.native import as_entry, as_part

CACHE_LINE = 64


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A loop that other kernels call."""
    return cast(Function, as_part(function, inlined=False))


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """A piece of a loop's body. One that works on plain numbers can be called from Python as it is."""
    return cast(Function, as_part(function, inlined=True))


def entry[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that Python calls. It releases the GIL, and is kept on disk.

    Working out the types of dozens of arrays would cost more than a small Step, so the first call fixes them.
    Every call must pass the same types: numbers, tuples, and arrays that are one-dimensional and contiguous. Name
    each array's dtype, since NumPy's default integer has 32 bits in a browser.
    """
    return cast(Function, as_entry(function))


def buffer(length: int, dtype: Any) -> NDArray[Any]:
    """Zeros that start on a cache line. Pages that are never touched cost no memory."""
    raw = np.zeros(length * np.dtype(dtype).itemsize + CACHE_LINE, np.uint8)
    skip = -raw.__array_interface__["data"][0] % CACHE_LINE
    aligned: NDArray[Any] = raw[skip : skip + len(raw) - CACHE_LINE].view(dtype)
    return aligned


def round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple
