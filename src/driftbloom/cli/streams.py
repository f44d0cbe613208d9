"""Standard streams that are closed, or whose terminal or reader goes away, must not cost a run its files."""

import os
import sys
from contextlib import suppress
from typing import Any, TextIO


class Dispensable:
    """A stream for notes and progress bars, which the work can do without."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        with suppress(OSError):
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def protect() -> None:
    """A closed stream gets the null device, or else the next file opened would take its number, and its text."""
    sys.stdin = sys.stdin or _null("r")
    sys.stdout = sys.stdout or _null("w")
    sys.stderr = Dispensable(sys.stderr or _null("w"))


def abandon_stdout() -> None:
    """Or Python tries once more to write what is left as it exits, and changes the exit status."""
    sys.stdout = _null("w")


def _null(mode: str) -> Any:
    return open(os.devnull, mode, encoding="utf-8")  # noqa: PTH123
