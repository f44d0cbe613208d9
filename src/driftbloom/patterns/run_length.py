"""RLE, read and written with NumPy a piece at a time: a large world has tens of millions of runs."""

import re
import zlib
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from driftbloom.disk.reading import check_version
from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import HEADINGS, Array
from driftbloom.patterns import comments
from driftbloom.patterns.pattern import HEADING, Pattern, blank, live_box

VERSION = 2  # written only for what version 1 lacks: empty margins, and traits beyond the heading
SIGNATURE = "#C Driftbloom pattern, format "
LEGEND = "#C States A to H are the headings"
RULE = "//9"  # a Generations rule with nine states, so that Golly keeps A to H
LINE = comments.LINE
FULL_LINE = LINE - 4  # the shortest that wrapping leaves, since a count stays with its symbol
PIECE = 2**18  # characters or sites handled at once
MAX_DIGITS = 10  # in a count, which keeps every sum inside 64 bits

SIGNED = re.compile(rf"{SIGNATURE}([0-9]{{1,9}})|{LEGEND}|{comments.START}s: [0-9]")
_LENGTH = re.compile(r"#C Length ([0-9]{1,12}), ends ([0-9a-f]{8})")
HEADER = re.compile(r"^[ \t]*+(?:[xy]|rule)[ \t]*=.*(?:\n[ \t]*+(?:[xy]|rule)[ \t]*=.*)*", re.MULTILINE | re.IGNORECASE)
HEADLESS = re.compile(r"^[ \t]*+[0-9A-Xbo-z. ]*+(?:\$|(?<=[A-Xbo-z.])!)", re.MULTILINE)
_SIZE = re.compile(r"\s*x\s*=\s*([0-9]{1,9})\s*,\s*y\s*=\s*([0-9]{1,9})")
_MARKS = re.compile(r"rule\s*=\s*[^\s:=]*(?:history|super)\s*(?:[:,]|$)", re.IGNORECASE | re.MULTILINE)
_STRANGER = re.compile(r"[^0-9A-Xbo-z.$ \t\n]")
_UNJOINED = re.compile(r"([A-H.$])[0-9]*+\1|\.[0-9]*+\$")  # runs that a writer would have joined or left out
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
    signed = SIGNED.search(text)
    if signed and signed[1]:
        check_version("pattern", int(signed[1]), VERSION)
    has_margins = bool(signed and signed[1] and int(signed[1]) > 1)
    header, lines = _split(text, exported=bool(signed))
    body = lines.encode().translate(None, b" \t\n").rstrip(_DIGITS)
    # Golly keeps comments when the rule is changed, and then the states are no longer headings.
    ours = bool(signed and re.search(rf"=\s*{RULE}\b", header))
    marks = has_marks(header)
    # The header's size can be wrong, so one pass measures the pattern and a second draws it.
    boxes = [(it.x.min(), it.y[0], (it.x + it.length).max(), it.y[-1] + 1) for it in _runs(body, marks)]
    lefts, tops, rights, bottoms = zip(*boxes or [(0, 0, 0, 0)], strict=True)
    left, top, right, bottom = map(int, (min(lefts), tops[0], max(rights), bottoms[-1]))
    if signed and (_LENGTH.search(text) or not has_margins):
        _check_no_line_is_lost(text, header, lines.split() or [""], right, bottom)
    if has_margins and (size := _SIZE.match(header)):
        left, top, right, bottom = 0, 0, max(right, int(size[1])), max(bottom, int(size[2]))
    states = blank(right - left, bottom - top)
    for runs in _runs(body, marks):
        if ours and runs.state.max() > len(HEADINGS):
            raise BadInput("This pattern says that its states are headings, but it has states beyond H.")
        starts = (runs.y - top) * states.shape[1] + runs.x - left
        gaps = np.append(starts[1:] - starts[:-1] - runs.length[:-1], 0)
        values = np.column_stack([runs.state if ours else np.ones_like(gaps), np.zeros_like(gaps)]).astype(np.uint8)
        stretch = np.repeat(values.ravel(), np.column_stack([runs.length, gaps]).ravel())
        states.ravel()[starts[0] : starts[0] + len(stretch)] = stretch
    cells = states > 0
    pattern = Pattern(cells, {HEADING: states.view(np.int8)[cells] - 1} if ours else {})
    return comments.with_traits(pattern, text) if ours or (signed and LEGEND not in text) else pattern


def has_marks(header: str) -> bool:
    """Whether the rule is one in which even states are only marks."""
    return bool(_MARKS.search(header))


def _check_no_line_is_lost(text: str, header: str, lines: list[str], width: int, height: int) -> None:
    """Tell an exported file that lacks a line from one that was edited by hand, or changed and saved in Golly."""
    if stated := _LENGTH.search(text):
        # An edit by hand moves a few characters, and Golly wraps the lines anew.
        if int(stated[1]) - sum(map(len, lines)) >= FULL_LINE and stated[2] == _ends(header, lines[-1]):
            raise BadInput(f"This RLE lacks a line. If you took it out yourself, also delete the line '{stated[0]}'.")
    elif size := _SIZE.match(header):
        # Without a stated length, go by the header. A whole line holds the end of a row, or else many cells.
        if not all(FULL_LINE <= len(line) <= LINE for line in lines[:-1]):
            return
        if height < int(size[2]) or width <= int(size[1]) - FULL_LINE // 2:
            raise BadInput(
                f"This RLE lacks a line: its header says {size[1]}x{size[2]}, and its cells fill {width}x{height}. "
                "If you took cells out yourself, correct the header."
            )
        joints = (before[-1] + after for before, after in pairwise(lines))
        if any(map(_UNJOINED.match, joints)) and not any(map(_UNJOINED.search, lines)):
            raise BadInput(
                "This RLE lacks a line: two of its lines do not fit together. If you edited it, join its first two "
                "lines of cells."
            )


def _ends(header: str, last_line: str) -> str:
    """A checksum of the lines on either side of any that can be lost unnoticed."""
    return f"{zlib.crc32(''.join((header + last_line).split()).encode()):08x}"


def _split(text: str, exported: bool) -> tuple[str, str]:
    """The header, and the lines of runs without comments. Other writers may leave out the header and the `!`."""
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
    if not closed and (exported or not body.strip() or body.rstrip()[-1].isdigit()):
        raise BadInput("This RLE is cut short: it ends in the middle, with no '!'.")
    if exported and not found:
        raise BadInput("This RLE lacks a line: the header, which starts with 'x ='.")
    return header, body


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


def rle(pattern: Pattern) -> str:
    """RLE that Golly opens: with headings as nine states if there are any, and else with two."""
    headings = pattern.headings
    states, symbols = (pattern.cells.view(np.int8), b"bo") if headings is None else (headings + 1, b".ABCDEFGH")
    rows = max(1, PIECE // max(1, pattern.width))
    body = b"".join(_spelled(states[y : y + rows], symbols) for y in range(0, pattern.height, rows)).decode()
    body = re.sub(r"\$\$+", lambda ends: f"{len(ends[0])}$", body.rstrip("$"))
    header = f"x = {pattern.width}, y = {pattern.height}" + ("" if headings is None else f", rule = {RULE}")
    lines = re.findall(rf".{{0,{LINE - 1}}}[^0-9]", body + "!")
    last_runs = "".join(lines[-2:]) if lines[-1] == "!" else lines[-1]
    traits = list(comments.trait_lines(pattern))
    has_margins = live_box(pattern.cells, wrap=False)[2:] != (pattern.width, pattern.height)
    opening = [
        f"{SIGNATURE}{VERSION if traits or has_margins else 1}",
        *([] if headings is None else [f"{LEGEND} {', '.join(HEADINGS)}."]),
        f"#C Length {len(body)}, ends {_ends(header, last_runs[:-1])}",
    ]
    return "\n".join([*opening, *traits, header, *lines]) + "\n"


def _spelled(states: Array, letters: bytes) -> bytes:
    """Whole rows, each closed by `$`. There is a letter for each state, the first for an empty site."""
    symbols = np.full((len(states), states.shape[1] + 1), ord("$"), np.uint8)
    symbols[:, :-1] = np.frombuffer(letters, np.uint8)[states]
    flat = symbols.ravel()
    starts = np.flatnonzero(np.append(True, flat[1:] != flat[:-1]))
    counts, chars = np.diff(starts, append=len(flat)), flat[starts]
    needed = ~((chars == letters[0]) & np.append(chars[1:] == ord("$"), False))
    counts, chars = counts[needed], chars[needed]
    # One row of characters for each run, with 0 for the digits that it does not need.
    places = 10 ** np.arange(len(str(counts.max())))[::-1]
    digits = [
        np.where(counts >= max(place, 2), counts // place % 10 + ord("0"), 0).astype(np.uint8) for place in places
    ]
    return np.column_stack([*digits, chars]).tobytes().replace(b"\0", b"")
