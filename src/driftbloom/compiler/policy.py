"""The compile policy. Kernels allocate nothing, raise nothing and check no bounds."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

import numba
import numpy as np
from numba import types
from numba.extending import register_jitable
from numpy.typing import NDArray

from driftbloom.compiler.cache import KernelCache
from driftbloom.compiler.flat import Flat

OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
CACHE_LINE = 64


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A loop that other kernels call. Left unsaid, `forceinline` would be inherited from the caller."""
    return cast(Function, register_jitable(**OPTIONS, forceinline=False)(function))


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """A piece of a loop's body. One that works on plain numbers can be called from Python as it is."""
    return cast(Function, register_jitable(**OPTIONS, forceinline=True)(function))


def entry[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that Python calls. It releases the GIL, and is kept on disk.

    Working out the types of dozens of arrays would cost more than a small Step, so the first call fixes them.
    Every call must pass the same types, with arrays one-dimensional and contiguous.
    """
    dispatcher = numba.njit(**OPTIONS, nogil=True)(function)
    dispatcher._cache = KernelCache(f"{function.__module__}.{function.__name__}")
    compiled = None

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        compiled = compiled or dispatcher.compile(tuple(map(_type_of, arguments)))
        return compiled(*arguments)

    return cast(Function, call)


def _type_of(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return Flat(numba.from_dtype(value.dtype))
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([_type_of(item) for item in value], type(value))
    return numba.typeof(value)


def buffer(length: int, dtype: Any) -> NDArray[Any]:
    """Zeros that start on a cache line. Pages that are never touched cost no memory."""
    raw = np.zeros(length * np.dtype(dtype).itemsize + CACHE_LINE, np.uint8)
    skip = -raw.__array_interface__["data"][0] % CACHE_LINE
    aligned: NDArray[Any] = raw[skip : skip + len(raw) - CACHE_LINE].view(dtype)
    return aligned


def round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple
