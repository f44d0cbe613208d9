"""The formats that spell out each cell: plaintext and Life 1.05 as pictures, Life 1.06 as coordinates."""

import io
import re
import reprlib

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.patterns.pattern import Pattern, blank

ALIVE, DEAD = "Oo*Xx", ". \t"
_PAIR = r"[ \t]*([-+]?[0-9]{1,18})[ \t,]+([-+]?[0-9]{1,18})[ \t]*"
PAIR = re.compile(_PAIR)
CONTENT = re.compile(r"^[ \t]*+[^#!\s].*", re.MULTILINE)  # a line that is neither blank nor a comment
STRANGER = re.compile(f"[^{ALIVE}{DEAD}]")
_NOT_A_PAIR = re.compile(rf"^(?!{_PAIR}$)[ \t]*+[^#!\n]", re.MULTILINE)
_BLOCK = re.compile(rf"#P(?:{_PAIR})?\s*")
_IS_ALIVE = np.isin(np.arange(256), list(ALIVE.encode()))


def read_pairs(text: str) -> Pattern:
    if wrong := _NOT_A_PAIR.search(text):
        raise bad_line(text, wrong.start(), "a pair of whole numbers, as Life 1.06 has on each line")
    numbers = re.sub(r"[#!].*", "", text).replace(",", " ")
    pairs = np.loadtxt(io.StringIO(numbers), np.int64, ndmin=2)
    xs, ys = (pairs - pairs.min(axis=0)).T
    cells = blank(int(xs.max()) + 1, int(ys.max()) + 1)
    cells[ys, xs] = 1
    return Pattern(cells.view(bool))


def read_picture(text: str) -> Pattern:
    """Plaintext is one block. Life 1.05 has many, each placed by a `#P` line, and its blank lines are not rows."""
    lines = text.split("\n")
    in_blocks = bool(re.search(rf"^[ \t]*(#Life 1\.05|#P{_PAIR}$)", text, re.MULTILINE))
    dotted = re.search(r"^[^#!.\n]*+\.", text, re.MULTILINE)
    rows, left, y, indent = [], 0, 0, None
    for number, line in enumerate(lines, 1):
        content = line.strip(" \t")
        if content.startswith(("#", "!")):
            if in_blocks and re.match(r"#P(?![A-Za-z])", content):
                if not (block := _BLOCK.fullmatch(content)):
                    raise _bad(number, line, "'#P x y' with two whole numbers")
                left, y = int(block[1] or 0), int(block[2] or 0)
            continue
        if STRANGER.search(content):
            raise _bad(number, line, "a row of '.' for dead and 'O' or '*' for alive")
        if dotted and content:
            # Where dots are the dead cells, spaces must be plainly layout: an even margin, or one between all cells.
            margin = line[: line.index(content[0])]
            if indent not in (None, margin):
                raise _bad(number, line, "indented like the rows above it; write dead cells as '.'")
            indent, cells = margin, content.split()
            if len(cells) > 1 and max(map(len, cells)) > 1:
                raise _bad(number, line, "clear: it has both dots and spaces; write dead cells as '.'")
            line = "".join(cells)
        if life := line.strip(DEAD):
            rows.append((left + line.index(life[0]), y, life))
        y += bool(content) or not in_blocks
    return _assemble(rows)


def _assemble(rows: list[tuple[int, int, str]]) -> Pattern:
    left, top = min((x for x, _, _ in rows), default=0), min((y for _, y, _ in rows), default=0)
    right = max((x + len(life) for x, _, life in rows), default=0)
    cells = blank(right - left, max((y + 1 for _, y, _ in rows), default=0) - top).view(bool)
    for x, y, life in rows:
        cells[y - top, x - left : x - left + len(life)] |= _IS_ALIVE[np.frombuffer(life.encode(), np.uint8)]
    return Pattern(cells)


def bad_line(text: str, position: int, expected: str) -> BadInput:
    start = text.rfind("\n", 0, position) + 1
    return _bad(text.count("\n", 0, start) + 1, text[start:].partition("\n")[0], expected)


def _bad(number: int, line: str, expected: str) -> BadInput:
    return BadInput(f"Line {number}, {reprlib.repr(line)}, is not {expected}.")
