"""dblife and MCell, which are runs of cells as in RLE, laid out in ways of their own."""

import re

from driftbloom.patterns import drawn, run_length
from driftbloom.patterns.pattern import Pattern

MCELL = re.compile(r"^[ \t]*+#MCell\b", re.MULTILINE | re.IGNORECASE)
PLACING = re.compile(r"[ \t]*+(?:-?[0-9]*+[hjkl])*+@!?[ \t]*")  # dblife's line that moves the cursor to the corner
_NOT_A_ROW = re.compile(r"^(?![ \t]*+(?:[#!]|(?:[0-9]*+[.Oo*])*+[ \t]*+$))", re.MULTILINE)


def read_dblife(text: str, start: int) -> Pattern:
    """`start` is where the placing line ends. Each later line is a row, in which a number repeats the next symbol."""
    if wrong := _NOT_A_ROW.search(text, start):
        raise drawn.bad_line(text, wrong.start(), "a row of dblife: '.' and 'O', each perhaps after a count")
    rows = re.sub(r"[#!].*\n?", "", text[start:])
    return run_length.read(rows.translate(str.maketrans("O*\n", "oo$")) + "!")


def read_mcell(text: str) -> Pattern:
    """Other lines are left empty, so that a message can name a line by its number."""
    runs = re.sub(r"^(?:[ \t]*+#L(?![a-z]{2})(.*)|.*)", r"\1", text, flags=re.MULTILINE)
    return run_length.read(re.sub(r"[a-j](?=[A-X])", "", runs))  # a small letter raises the next state past X
