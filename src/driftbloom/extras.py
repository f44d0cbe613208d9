"""Importing what only an extra installs."""

import sys
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from driftbloom.errors import BadInput, quoted


class MissingExtra(BadInput, ImportError):
    """An optional dependency is not installed."""


def need(module: str, extra: str) -> ModuleType:
    """Import a module, or say in one line how to install the extra that brings it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        missing = (error.name or module).partition(".")[0]
        python = quoted(sys.executable)
        # The environments that uv makes have no pip.
        install = f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
        raise MissingExtra(
            f"This needs the '{extra}' extra ({missing} is not installed). "
            f'Install it with: {install} "driftbloom[{extra}]"'
        ) from None
