"""Links: a whole recipe in a URL's fragment, which browsers send to no server. docs/files.md has the format."""

import base64
import json
import re
import zlib
from urllib.parse import unquote, urlsplit

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.files import recipes
from driftbloom.files.reading import MB, check_version
from driftbloom.runs.recipe import Recipe

VERSION = 1
DEFAULT_BASE = "http://127.0.0.1:8765/"
MAX_LENGTH = 100_000  # of the fragment: it fits a browser's address bar, and one argument of a Unix command
MAX_UNPACKED = 16 * MB
MAX_PASTED = 4 * MAX_LENGTH  # room for the address, wrapping and percent-encoding
# A closing word tells a cut link from an altered one, and keeps chat programs from dropping a last `-` or `_`.
END = ".end"
_START = re.compile(r"(?:^[<(\"']*|#)dbw([0-9]{1,9})\.")


def link(recipe: Recipe, base: str = DEFAULT_BASE) -> str:
    """The base loses its query, fragment and password, where a server's token would be."""
    parts = urlsplit(base)
    return f"{parts._replace(netloc=parts.netloc.rpartition('@')[2], query='', fragment='').geturl()}#{encode(recipe)}"


def encode(recipe: Recipe) -> str:
    """The fragment, without its `#`."""
    facts, columns = recipes.flatten(recipe)
    # Differences, wrapping round in each column's own type, turn a brush stroke into a few repeated bytes.
    steps = [np.diff(column, prepend=column.dtype.type(0)).astype(column.dtype) for column in columns.values()]
    payload = b"".join([json.dumps(facts, separators=(",", ":")).encode(), b"\n", *(it.tobytes() for it in steps)])
    if len(payload) <= MAX_UNPACKED:
        packed = zlib.compress(payload)
        body = base64.urlsafe_b64encode(_checksum(packed) + packed).decode().rstrip("=")
        if len(fragment := f"dbw{VERSION}.{body}{END}") <= MAX_LENGTH:
            return fragment
    raise BadInput(
        f"This run has too many edits for a link, which holds at most {MAX_LENGTH:,} characters. "
        "Save it as a .dbw file and share that."
    )


def looks_like_link(text: str) -> bool:
    text = _tidy(text[:MAX_PASTED])
    return bool(_START.search(text) or re.match(r"#|<?https?://", text, re.IGNORECASE))


def decode(text: str) -> Recipe:
    """The recipe in a link or a bare fragment, however it was wrapped or percent-encoded on its way."""
    payload = _payload(text)
    head, _, rest = payload.partition(b"\n")
    facts, columns, offset = recipes.parse_facts(head), {}, 0
    lengths = recipes.column_lengths(facts)
    if len(rest) != sum(length * np.dtype(recipes.COLUMNS[name][0]).itemsize for name, length in lengths.items()):
        raise BadInput("This link does not hold the edits that it declares.")
    for name, length in lengths.items():
        steps = np.frombuffer(rest, recipes.COLUMNS[name][0], length, offset)
        columns[name], offset = steps.cumsum(dtype=steps.dtype), offset + steps.nbytes
    return recipes.restore(facts, columns)


def _payload(text: str) -> bytes:
    too_long = BadInput(f"This link is too long: a link holds at most {MAX_LENGTH:,} characters.")
    if len(text) > MAX_PASTED:
        raise too_long
    text = _tidy(text)
    if not (start := _START.search(text)):
        raise BadInput("This is not a Driftbloom link, or it is cut short: it has no part that starts with '#dbw1.'.")
    check_version("link", int(start[1]), VERSION)
    body, end, after = text[start.end() :].rpartition(END)
    if len(text) - start.end() > MAX_LENGTH:
        raise too_long
    if not end:
        raise BadInput(f"This link is cut short: a whole one ends in '{END}'. Copy all of it.")
    altered = BadInput("This link is damaged: part of it was altered or lost, so its checksum does not match.")
    if after.strip(".,;:!?)]>\"'") or not re.fullmatch(r"[A-Za-z0-9_-]+", body) or len(body) % 4 == 1:
        raise altered
    data = base64.urlsafe_b64decode(body + "==")
    if data[:4] != _checksum(data[4:]):
        raise altered
    unpacker = zlib.decompressobj()
    try:
        payload = unpacker.decompress(data[4:], MAX_UNPACKED + 1)
    except zlib.error:
        raise altered from None
    if len(payload) > MAX_UNPACKED:
        raise BadInput(f"This link unpacks to more than the limit of {MAX_UNPACKED // MB} MB.")
    if not unpacker.eof:
        raise altered
    return payload


def _tidy(text: str) -> str:
    """Undo what mail and chat do: wrapping, quoting with `>`, invisible break points and percent-encoding."""
    noise = r"[\s>\u00ad\u200b\ufeff]+"
    return re.sub(noise, "", unquote(re.sub(noise, "", text)))


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "big")
