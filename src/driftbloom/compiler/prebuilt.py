"""Kernels in a browser: the functions of an extension module that `webassembly.py` compiled."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

MODULE = "driftbloom_kernels"


def name_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__name__}"


def as_part(function: Callable[..., Any], inlined: bool) -> Any:
    return function


def as_entry(function: Callable[..., Any]) -> Any:
    return getattr(import_module(MODULE), name_of(function))
