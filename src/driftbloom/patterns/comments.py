"""The comment lines in which RLE carries every trait but the heading. docs/files.md has the format."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from driftbloom.errors import BadInput, unknown
from driftbloom.lattice.geometry import Array
from driftbloom.patterns.pattern import HEADING, Pattern, telling
from driftbloom.systems.registry import system_named
from driftbloom.systems.traits import Trait, check_carried

START = "#C Trait"
LINE = 70
PIECE = 2**16  # values spelled at once
_OPENING = re.compile(rf"^[ \t]*+{START}s: ([0-9]{{1,4}}) of (\S+), for cells ([0-9a-f]{{8}})", re.MULTILINE)
_VALUES = re.compile(rf"^[ \t]*+{START} (\w++):(.*)", re.MULTILINE)
_NUMBERS = re.compile(r"(?:[ \t]++-?[0-9]{1,10}+)*+[ \t]*+")
_WITHOUT = f"To open it without them, delete the lines that start with '{START}'."


def trait_lines(pattern: Pattern) -> Iterator[str]:
    others = {trait.name: values for trait, values in pattern.carried.items() if trait != HEADING}
    if not others or not pattern.population:
        return
    yield f"{START}s: {len(others)} of {pattern.system}, for cells {_checksum(pattern)}"
    for name, values in others.items():
        start = f"{START} {name}:"
        line = re.compile(rf" .{{1,{max(11, LINE - len(start) - 1)}}}(?= )")
        for at in range(0, len(values), PIECE):
            spelled = " ".join(map(str, values[at : at + PIECE].tolist()))
            yield start + f"\n{start}".join(line.findall(f" {spelled} "))


def with_traits(pattern: Pattern, text: str) -> Pattern:
    """The pattern that a file's cells give, with the traits in its comments."""
    opening, lines = _OPENING.search(text), defaultdict(list)
    for found in _VALUES.finditer(text):
        lines[found[1]].append(found[2])
    if not opening and not lines:
        return pattern
    if not opening or len(lines) != int(opening[1]):
        raise BadInput(f"This RLE lacks a line of its traits. {_WITHOUT}")
    if opening[3] != _checksum(pattern):
        raise BadInput(f"This RLE's cells were changed, so its traits no longer belong to them. {_WITHOUT}")
    try:
        system = system_named(opening[2])
    except BadInput as error:
        raise BadInput(f"This pattern has the traits of another system. {error} {_WITHOUT}") from None
    declared = {it.name: it for it in telling(system) if it != HEADING}
    if strange := lines.keys() - declared.keys():
        raise unknown("trait", min(strange), declared)
    columns = {name: _column(declared[name], " ".join(parts), pattern.population) for name, parts in lines.items()}
    checked = check_carried(system.traits, columns)
    return Pattern(pattern.cells, {**pattern.carried, **{declared[it]: checked[it] for it in checked}}, system.name)


def _column(trait: Trait, numbers: str, population: int) -> Array:
    if not _NUMBERS.fullmatch(numbers):
        raise BadInput(f"The lines that start with '{START} {trait.name}:' must hold only whole numbers.")
    values = np.fromstring(numbers.strip(), np.int64, sep=" ")
    if len(values) != population:
        fault = "lacks a line" if len(values) < population else "has too many traits"
        raise BadInput(
            f"This RLE {fault}: {trait.name} has {len(values):,} values for {population:,} organisms. {_WITHOUT}"
        )
    return values


def _checksum(pattern: Pattern) -> str:
    """Of where the organisms are. Golly drops empty margins when it saves, so they do not count."""
    cells = pattern.trimmed().cells
    return f"{zlib.crc32(np.packbits(cells), cells.shape[1]):08x}"
