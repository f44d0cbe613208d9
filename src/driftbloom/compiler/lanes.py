"""Lanes: a few dozen numbers that a kernel works on at once, as NumPy would on a very short array.

They become LLVM's portable vectors, and so whatever SIMD the processor has. Operators act lane by lane and keep
their operands' width, a plain number stands for itself in every lane, and comparisons give a mask.
`vectors.py` defines the functions. Only a kernel can call them.
"""

from collections.abc import Callable
from typing import Any

from driftbloom.compiler import PREBUILT

type Lanes = Any


def __getattr__(name: str) -> Callable[..., Any]:
    if name.startswith("_"):
        raise AttributeError(name)
    if PREBUILT:
        return _unused
    from driftbloom.compiler import vectors

    function: Callable[..., Any] = getattr(vectors, name)
    return function


def _unused(*_: Any) -> None:
    """Where kernels are prebuilt, their modules are imported, but their Python never runs."""
