"""Patterns, and their files as Game of Life users have them. The content tells the format, since extensions mislead."""

import gzip
import io
import zlib
from pathlib import Path

from driftbloom.disk.output import FilePath, atomic
from driftbloom.disk.reading import MB, opened, text_of
from driftbloom.errors import BadInput
from driftbloom.patterns import dialects, drawn, macrocell, run_length
from driftbloom.patterns.pattern import Pattern
from driftbloom.patterns.run_length import rle

__all__ = ["MAX_BYTES", "NotAPattern", "Pattern", "parse_pattern", "read_pattern", "rle", "rle_file", "write_pattern"]

MAX_BYTES = 256 * MB  # packed or unpacked: room for the headings of any world, or some 12 million sets of traits
MAX_LINES = 5_000_000
SUFFIXES = (".rle", ".cells", ".lif", ".life", ".mc", ".mcl", ".gz")
GZIP = b"\x1f\x8b"


class NotAPattern(BadInput):
    """The text is in none of the formats, as against a faulty file in one of them."""


def read_pattern(path: FilePath) -> Pattern:
    """Read RLE, plaintext, Life 1.05 or 1.06, dblife, macrocell or MCell, gzipped or not."""
    with opened(path) as file:
        return parse_pattern(file.read(MAX_BYTES + 1))


def write_pattern(pattern: Pattern, path: FilePath) -> None:
    if Path(path).suffix.lower() != ".rle":
        raise BadInput(f"A pattern is saved as RLE, so {path} must end in .rle.")
    with atomic(path) as file:
        file.write(rle_file(pattern))


def rle_file(pattern: Pattern) -> bytes:
    """It refuses what could not be read again, at once if the traits alone are too many."""
    least = 2 * pattern.population * (len(pattern.carried) - 1)
    if least > MAX_BYTES or len(data := rle(pattern).encode()) > MAX_BYTES:
        raise BadInput(
            f"With their traits, {pattern.population:,} organisms pass the limit of {MAX_BYTES // MB} MB "
            "for a pattern file. Save the world as .dbw, or a part of it as a pattern."
        )
    return data


def parse_pattern(data: bytes) -> Pattern:
    if data.startswith(GZIP) and len(data) <= MAX_BYTES:
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except OSError, EOFError, zlib.error:
            raise BadInput("This gzip file is cut short or damaged.") from None
    # Web pages indent with no-break spaces, and DOS ended files with Ctrl-Z.
    text = text_of(data, "pattern file", MAX_BYTES).replace("\xa0", " ").rstrip("\x1a")
    if text.count("\n") > MAX_LINES:
        raise BadInput(f"A pattern file may have at most {MAX_LINES:,} lines, and this has more.")
    first = drawn.CONTENT.search(text)
    if first and macrocell.START.match(first[0]):
        return macrocell.read(text, first.end())
    if dialects.MCELL.search(text):
        return dialects.read_mcell(text)
    if run_length.HEADER.search(text) or run_length.SIGNED.search(text):
        return run_length.read(text)
    if first is None:
        raise NotAPattern("There is no pattern here: the file is empty, or holds only comments.")
    if text[first.start() :].strip() == "x":
        raise BadInput("This RLE is cut short: it ends at the start of its header.")
    if dialects.PLACING.fullmatch(first[0]):
        return dialects.read_dblife(text, first.end())
    if drawn.PAIR.fullmatch(first[0]):
        return drawn.read_pairs(text)
    if not drawn.STRANGER.search(first[0]):
        return drawn.read_picture(text)
    if run_length.HEADLESS.search(text):
        return run_length.read(text)
    formats = "RLE, plaintext, Life 1.05 or 1.06, dblife, macrocell or MCell"
    raise NotAPattern(*drawn.bad_line(text, first.start(), f"the start of a pattern in {formats}").args)
