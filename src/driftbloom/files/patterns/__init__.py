"""Patterns as Game of Life users have them. The content tells the format, since extensions mislead."""

import gzip
import io
import zlib

from driftbloom.errors import BadInput
from driftbloom.files.output import FilePath
from driftbloom.files.patterns import drawn, run_length
from driftbloom.files.patterns.pattern import Pattern
from driftbloom.files.patterns.run_length import rle
from driftbloom.files.reading import MB, opened, text_of

__all__ = ["MAX_BYTES", "Pattern", "parse_pattern", "read_pattern", "rle"]

MAX_BYTES = 128 * MB  # packed or unpacked: the RLE of any world fits
MAX_LINES = 5_000_000
SUFFIXES = (".rle", ".cells", ".lif", ".life", ".gz")


def read_pattern(path: FilePath) -> Pattern:
    """Read RLE, plaintext, Life 1.05 or Life 1.06, gzipped or not."""
    with opened(path) as file:
        return parse_pattern(file.read(MAX_BYTES + 1))


def parse_pattern(data: bytes) -> Pattern:
    if data.startswith(b"\x1f\x8b") and len(data) <= MAX_BYTES:
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except OSError, EOFError, zlib.error:
            raise BadInput("This gzip file is cut short or damaged.") from None
    # Web pages indent with no-break spaces, and DOS ended files with Ctrl-Z.
    text = text_of(data, "pattern file", MAX_BYTES).replace("\xa0", " ").rstrip("\x1a")
    if text.count("\n") > MAX_LINES:
        raise BadInput(f"A pattern file may have at most {MAX_LINES:,} lines, and this has more.")
    if text.startswith("[M2]"):
        raise BadInput("This is a macrocell file, which cannot be read. Save it from Golly as RLE.")
    if run_length.HEADER.search(text):
        return run_length.read(text)
    first = drawn.CONTENT.search(text)
    if first is None:
        raise BadInput("There is no pattern here: the file is empty, or holds only comments.")
    if drawn.PAIR.fullmatch(first[0]):
        return drawn.read_pairs(text)
    if not drawn.STRANGER.search(first[0]):
        return drawn.read_picture(text)
    if run_length.HEADLESS.search(text):
        return run_length.read(text)
    raise drawn.bad_line(text, first.start(), "the start of a pattern in RLE, plaintext, Life 1.05 or Life 1.06")
