"""The error for bad input, and the words that go into it."""

import difflib
import os
import reprlib
import shlex
import subprocess
from collections.abc import Iterable


class BadInput(ValueError):
    """Something the user gave cannot be used. The message names it and what is allowed; nothing was changed."""


def unknown(kind: str, name: object, known: Iterable[str]) -> BadInput:
    """The error for a name that is not among `known`, with the nearest one suggested."""
    choices = list(known)
    typed = str(name)[:100].lower()
    nearest = [it for it in choices if typed in it.split("_")] or difflib.get_close_matches(typed, choices, n=1)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return BadInput(f"Unknown {kind} {reprlib.repr(name)}.{hint} Choose from: {', '.join(choices)}.")


def quoted(word: object) -> str:
    """For a command that the user is to paste into this system's shell."""
    return subprocess.list2cmdline([str(word)]) if os.name == "nt" else shlex.quote(str(word))
