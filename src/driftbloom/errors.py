"""The error for bad input, and the words that go into it."""

import difflib
import reprlib
from collections.abc import Iterable


class BadInput(ValueError):
    """Something the user gave cannot be used. The message names it and what is allowed; nothing was changed."""


def unknown(kind: str, name: object, known: Iterable[str]) -> BadInput:
    """The error for a name that is not among `known`, with the nearest one suggested."""
    choices = list(known)
    nearest = difflib.get_close_matches(str(name)[:100].lower(), choices, n=1, cutoff=0.5)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return BadInput(f"Unknown {kind} {reprlib.repr(name)}.{hint} Choose from: {', '.join(choices)}.")
