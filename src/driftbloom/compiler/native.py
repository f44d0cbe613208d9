"""Kernels compiled by Numba, for this processor, when they are first called."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_jitable

from driftbloom.compiler.cache import KernelCache, digest_for
from driftbloom.compiler.flat import Flat
from driftbloom.compiler.prebuilt import name_of

OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


@dataclass
class Entry:
    function: Callable[..., Any]
    sources: bytes  # a digest of the code that it may be compiled from
    signature: tuple[Any, ...] | None = None  # Numba's types for its arguments, once it has been called


ENTRIES: dict[str, Entry] = {}  # of the modules that have been imported, by full name


def as_part(function: Callable[..., Any], inlined: bool) -> Any:
    """Left unsaid, `forceinline` would be inherited from the caller."""
    return register_jitable(**OPTIONS, forceinline=inlined)(function)


def as_entry(function: Callable[..., Any]) -> Any:
    entry = ENTRIES[name_of(function)] = Entry(function, digest_for(function))
    with compiling():
        dispatcher = numba.njit(**OPTIONS, nogil=True)(function)
    dispatcher._cache = KernelCache(name_of(function), entry.sources)
    compiled = None

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        if compiled is None:
            with compiling():
                entry.signature = tuple(map(_type_of, arguments))
                compiled = dispatcher.compile(entry.signature)
        return compiled(*arguments)

    return call


@contextmanager
def compiling() -> Iterator[None]:
    """Lanes cannot run as Python, so `NUMBA_DISABLE_JIT` is left to the user's own functions."""
    with global_compiler_lock:
        disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, False
        try:
            yield
        finally:
            numba.config.DISABLE_JIT = disabled


def _type_of(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return Flat(numba.from_dtype(value.dtype))
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([_type_of(item) for item in value], type(value))
    return numba.typeof(value)
