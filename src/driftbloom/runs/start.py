"""The pattern that a scenario starts from, when its field is "pattern".

Only a `Path` is read from disk. Links, saved worlds and the page's messages hold no such thing, so none of them can
make a lab read a file. Whoever reads a file of the user's own turns a name in it into a path, with `located`.
"""

import re
import reprlib
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

from driftbloom.disk.output import expanded
from driftbloom.disk.reading import MB
from driftbloom.errors import BadInput
from driftbloom.lattice.settings import Layout
from driftbloom.patterns import Pattern, parse_pattern, read_pattern, rle
from driftbloom.patterns.pattern import telling
from driftbloom.systems.protocol import System

MAX_BYTES = 8 * MB  # as RLE, since every link, save and sweep of the scenario holds it so


def located(table: Any, folder: Path) -> Any:
    """A table of settings, in which a `pattern` that is a file's name has become a path from `folder`."""
    if isinstance(table, dict) and _is_name(table.get("pattern")):
        return {**table, "pattern": folder / expanded(table["pattern"])}
    return table


def _is_name(given: object) -> bool:
    """Text of one line is a name, unless it ends as RLE does."""
    return isinstance(given, str) and bool(re.fullmatch(r"[^\n\0]*[^\s!\0]", given.rstrip(" \t")))


def starting_pattern(system: System, given: object) -> Pattern:
    """From a pattern, a path or a file's text. It keeps only this system's traits, and so needs no other system."""
    if _is_name(given):
        raise BadInput(
            f"The pattern {reprlib.repr(given)} is a file's name, which is followed only from a scenario file on disk. "
            "`driftbloom run FILE --out WHOLE.toml` writes the pattern into the scenario. In Python, give a Path."
        )
    if isinstance(given, PathLike):
        given = read_pattern(given)
    elif isinstance(given, str):
        try:
            given = parse_pattern(given.encode(errors="replace"))
        except BadInput as error:
            raise BadInput(f"In the scenario's pattern: {error}") from None
    if not isinstance(given, Pattern):
        raise BadInput(f"pattern must be a pattern, its text or its file, not {reprlib.repr(given)}.")
    shared = {trait: values for trait, values in given.carried.items() if trait in telling(system)}
    pattern = Pattern(given.cells, shared, system.name)
    if pattern.population * (2 * len(shared) - 2) > MAX_BYTES or len(pattern_text(pattern)) > MAX_BYTES:
        raise BadInput(f"A scenario's pattern may have {MAX_BYTES // MB} MB as RLE. Place a larger one as an edit.")
    return pattern


def pattern_text(pattern: Pattern) -> str:
    return _text(pattern, pattern.system)


@lru_cache(maxsize=4)
def _text(pattern: Pattern, system: str | None) -> str:
    """The page's autosave asks after every edit. Equal patterns may name different systems."""
    return rle(pattern)


def check_start(layout: Layout, pattern: Pattern | None) -> None:
    if pattern is None:
        if layout.field == "pattern":
            raise BadInput('The field "pattern" needs a pattern to start from, as in pattern = "glider.rle".')
    elif layout.field != "pattern":
        raise BadInput(f'A pattern is given, but the field is "{layout.field}". Set field = "pattern", or give none.')
    else:
        pattern.centred_in(layout.width, layout.height)
