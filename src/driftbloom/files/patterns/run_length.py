"""RLE, read and written with NumPy a piece at a time: a large world has tens of millions of runs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.files.patterns.pattern import Pattern, blank
from driftbloom.files.reading import check_version
from driftbloom.lattice.geometry import HEADINGS, Array

VERSION = 1
SIGNATURE = "#C Driftbloom pattern, format "
RULE = "//9"  # a Generations rule with nine states, so that Golly keeps A to H
LINE = 70
PIECE = 2**18  # characters or sites handled at once
MAX_DIGITS = 10  # in a count, which keeps every sum inside 64 bits

HEADER = re.compile(r"^[ \t]*+(?:[xy]|rule)[ \t]*=.*(?:\n[ \t]*+(?:[xy]|rule)[ \t]*=.*)*", re.MULTILINE | re.IGNORECASE)
HEADLESS = re.compile(r"^[ \t]*+[0-9A-Xbo-z. ]*+(?:\$|(?<=[A-Xbo-z.])!)", re.MULTILINE)
_MARKS = re.compile(r"rule\s*=\s*[^\s:=]*(?:history|super)\s*(?:[:,]|$)", re.IGNORECASE | re.MULTILINE)
_STRANGER = re.compile(r"[^0-9A-Xbo-z.$ \t\n]")
_END_OF_RUN = re.compile(rb"[A-Xboz.$]|[p-y](?![A-X])|\Z")
_DIGITS = b"0123456789"

_STATES = np.zeros(256, np.int16)
_STATES[ord("A") : ord("X") + 1] = range(1, 25)
_STATES[ord("o") : ord("z") + 1] = 1


class Runs(NamedTuple):
    """Stretches of life, in reading order."""

    x: Array
    y: Array
    length: Array
    state: Array


def read(text: str) -> Pattern:
    signed = re.search(rf"{SIGNATURE}([0-9]{{1,9}})", text)
    if signed:
        check_version("pattern", int(signed[1]), VERSION)
    header, body = _split(text, must_close=bool(signed))
    # Golly keeps comments when the rule is changed, and then the states are no longer headings.
    ours = bool(signed and re.search(rf"=\s*{RULE}\b", header))
    marks = bool(_MARKS.search(header))
    # The header's size can be wrong, so one pass measures the pattern and a second draws it.
    boxes = [(it.x.min(), it.y[0], (it.x + it.length).max(), it.y[-1] + 1) for it in _runs(body, marks)]
    lefts, tops, rights, bottoms = zip(*boxes or [(0, 0, 0, 0)], strict=True)
    left, top = min(lefts), tops[0]
    states = blank(int(max(rights) - left), int(bottoms[-1] - top))
    for runs in _runs(body, marks):
        if ours and runs.state.max() > len(HEADINGS):
            raise BadInput("This pattern says that its states are headings, but it has states beyond H.")
        starts = (runs.y - top) * states.shape[1] + runs.x - left
        gaps = np.append(starts[1:] - starts[:-1] - runs.length[:-1], 0)
        values = np.column_stack([runs.state if ours else np.ones_like(gaps), np.zeros_like(gaps)]).astype(np.uint8)
        stretch = np.repeat(values.ravel(), np.column_stack([runs.length, gaps]).ravel())
        states.ravel()[starts[0] : starts[0] + len(stretch)] = stretch
    return Pattern(states > 0, states.view(np.int8) - 1 if ours else None)


def _split(text: str, must_close: bool) -> tuple[str, bytes]:
    """The header, and the runs without comments or white space. Other writers may leave out the `!`."""
    found = HEADER.search(text)
    header, start = (found[0].partition("#")[0], found.end()) if found else ("", 0)
    if found and re.search("[$!]", header):  # pasting has joined the lines
        settings = re.match(r".*=\s*[^\s$!]*", header, re.DOTALL)
        assert settings
        if header[settings.end() : settings.end() + 1] in ("$", "!"):
            raise BadInput("This RLE's header runs into its cells. Put the header on a line of its own.")
        header, start = settings[0], found.start() + settings.end()
    body, closed, _ = re.sub(r"#.*", "", text[start:]).partition("!")
    if stranger := _STRANGER.search(body):
        line = text.count("\n", 0, start) + body.count("\n", 0, stranger.start()) + 1
        raise BadInput(f"Line {line} has {stranger[0]!r}, which means nothing in RLE.")
    runs = body.encode().translate(None, b" \t\n")
    if not closed and (must_close or not runs or runs[-1] in _DIGITS):
        raise BadInput("This RLE is cut short: it ends in the middle, with no '!'.")
    return header, runs.rstrip(_DIGITS)


def _runs(body: bytes, marks: bool) -> Iterator[Runs]:
    """With `marks`, even states are not life."""
    x = y = start = 0
    while start < len(body):
        end = _END_OF_RUN.search(body, min(start + PIECE, len(body)))
        assert end
        counts, states, new_row = _tokens(np.frombuffer(body[start : end.end()], np.uint8))
        widths = np.where(new_row, 0, counts)
        reached = x + widths.cumsum()
        rights = reached - np.maximum.accumulate(np.where(new_row, reached, 0))
        ys = y + (counts - widths).cumsum()
        alive = np.flatnonzero(states % 2 if marks else states)
        if len(alive):
            yield Runs(rights[alive] - counts[alive], ys[alive], counts[alive], states[alive])
        x, y, start = int(rights[-1]), int(ys[-1]), end.end()


def _tokens(chars: Array) -> tuple[Array, Array, Array]:
    """For each run: its count, its state, and whether it is `$`."""
    capital = (chars >= ord("A")) & (chars <= ord("X"))
    prefix = (chars >= ord("p")) & (chars <= ord("y")) & np.append(capital[1:], False)
    states = _STATES[chars]
    at = np.flatnonzero(prefix)
    states[at + 1] += 24 * (chars[at].astype(np.int16) - ord("o"))
    chars, states = chars[~prefix], states[~prefix]
    symbols = np.flatnonzero((chars < ord("0")) | (chars > ord("9")))
    digits = np.diff(symbols, prepend=-1) - 1
    if digits.max() > MAX_DIGITS:
        raise BadInput(f"This RLE has a count of more than {MAX_DIGITS} digits, far more than any world holds.")
    counts = np.zeros(len(symbols), np.int64)
    for place in range(digits.max()):
        longer = np.flatnonzero(digits > place)
        counts[longer] += (chars[symbols[longer] - 1 - place].astype(np.int64) - ord("0")) * 10**place
    return np.maximum(counts, 1), states[symbols], chars[symbols] == ord("$")


def rle(headings: Array) -> str:
    """RLE that Golly opens, of a `[y, x]` array of headings with -1 where empty, cropped to the live cells."""
    alive = headings >= 0
    ys, xs = np.flatnonzero(alive.any(axis=1)), np.flatnonzero(alive.any(axis=0))
    box = headings[ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1] if len(ys) else headings[:0, :0]
    height, width = box.shape
    rows = max(1, PIECE // max(1, width))
    body = b"".join(_spelled(box[y : y + rows]) for y in range(0, height, rows)).decode().removesuffix("$")
    body = re.sub(r"\$\$+", lambda ends: f"{len(ends[0])}$", body)
    lines = [
        f"{SIGNATURE}{VERSION}",
        f"#C States A to H are the headings {', '.join(HEADINGS)}.",
        f"x = {width}, y = {height}, rule = {RULE}",
        *re.findall(rf".{{0,{LINE - 1}}}[^0-9]", body + "!"),
    ]
    return "\n".join(lines) + "\n"


def _spelled(headings: Array) -> bytes:
    """Whole rows, each closed by `$`."""
    symbols = np.full((len(headings), headings.shape[1] + 1), ord("$"), np.uint8)
    symbols[:, :-1] = np.where(headings < 0, ord("."), headings + ord("A"))
    flat = symbols.ravel()
    starts = np.flatnonzero(np.append(True, flat[1:] != flat[:-1]))
    counts, chars = np.diff(starts, append=len(flat)), flat[starts]
    needed = ~((chars == ord(".")) & np.append(chars[1:] == ord("$"), False))
    counts, chars = counts[needed], chars[needed]
    # One row of characters for each run, with 0 for the digits that it does not need.
    places = 10 ** np.arange(len(str(counts.max())))[::-1]
    digits = [
        np.where(counts >= max(place, 2), counts // place % 10 + ord("0"), 0).astype(np.uint8) for place in places
    ]
    return np.column_stack([*digits, chars]).tobytes().replace(b"\0", b"")
