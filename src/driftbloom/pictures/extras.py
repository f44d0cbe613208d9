"""Importing what only an extra installs."""

import sys
from importlib import import_module
from types import ModuleType

from driftbloom.errors import BadInput


class MissingExtra(BadInput, ImportError):
    """An optional dependency is not installed."""


def need(module: str, extra: str) -> ModuleType:
    """Import a module, or say in one line how to install the extra that brings it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        missing = (error.name or module).partition(".")[0]
        raise MissingExtra(
            f"This needs the '{extra}' extra ({missing} is not installed). "
            f'Install it with: {sys.executable} -m pip install "driftbloom[{extra}]"'
        ) from None
