"""Links: a whole recipe in a URL's fragment, which browsers send to no server. docs/files.md has the format."""

import base64
import html
import json
import os
import re
import zlib
from contextlib import suppress
from urllib.parse import unquote, urlsplit

import numpy as np

from driftbloom.disk.reading import MB, check_version
from driftbloom.errors import BadInput
from driftbloom.files import pairs, recipes
from driftbloom.files.pairs import Both
from driftbloom.runs.recipe import Recipe

DEFAULT_BASE = "http://127.0.0.1:8765/"
MAX_LENGTH = 100_000  # of the fragment: it fits a browser's address bar, and one argument of a Unix command
MAX_UNPACKED = 16 * MB
MAX_PASTED = 10 * MAX_LENGTH  # room for wrapping, percent-encoding, a second copy as the label, and a letter around it
# A closing word tells a cut link from an altered one, and keeps chat programs from dropping a last `-` or `_`.
END = ".end"
_ALTERED = "This link is damaged: part of it was altered or lost, so its checksum does not match."
# Without its `#`, a start counts only before more data than a file's extension has, so that `dbw1.toml` is no link.
_FRAGMENT = re.compile(r"(?:(?<=#)|(?=dbw[0-9]{1,9}\.[\w-]{16}))(?=dbw([0-9]{1,9})\.([\w-]*+)(\.end)?)", re.ASCII)
# What lands inside a link: line breaks, with mail's `=` before them and quoting after; Markdown's and JSON's escapes;
# and invisible marks for breaking a line or setting its direction.
_NOISE = re.compile(r"=\r?\n|<(?:wbr|br) ?/?>|\\[nr]|[\s>|\\\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_ENTITY = re.compile(r"&#?\w{1,8};")
# Editors set `--` as a dash, and keep a line from breaking with a hyphen of their own.
_DASHES = str.maketrans({"\u2010": "-", "\u2011": "-", "\u2013": "--", "\u2014": "--"})


def site() -> str | None:
    """The address in DRIFTBLOOM_SITE: a published lab, which links then point to."""
    if not (address := os.environ.get("DRIFTBLOOM_SITE", "").strip()):
        return None
    with suppress(ValueError):
        parts = urlsplit(address)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not re.search(r"\s", address):
            return _without_secrets(parts._replace(path=parts.path or "/").geturl())
    raise BadInput(f"DRIFTBLOOM_SITE must be a web address, such as https://example.org/lab/, not {address!r}.")


def link(recipe: Recipe | Both[Recipe], base: str | None = None) -> str:
    """With no base, it points to the published lab if there is one, and else to the one on this machine."""
    address = (site() or DEFAULT_BASE) if base is None else _without_secrets(base)
    return f"{address}#{encode(recipe)}"


def _without_secrets(address: str) -> str:
    """A server's token would be in the query, the fragment or the password."""
    parts = urlsplit(address)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()


def encode(recipe: Recipe | Both[Recipe]) -> str:
    """The fragment, without its `#`."""
    sides = [recipes.flatten(it) for it in (recipe if isinstance(recipe, Both) else [recipe])]
    facts = {"pair": [facts for facts, _ in sides]} if isinstance(recipe, Both) else sides[0][0]
    version = pairs.VERSION if isinstance(recipe, Both) else recipes.version_for(facts)
    columns = [column for _, columns in sides for column in columns.values()]
    # Differences, wrapping round in each column's own type, turn a brush stroke into a few repeated bytes.
    steps = [np.diff(column, prepend=column.dtype.type(0)).astype(column.dtype) for column in columns]
    payload = b"".join([json.dumps(facts, separators=(",", ":")).encode(), b"\n", *(it.tobytes() for it in steps)])
    if len(payload) <= MAX_UNPACKED:
        packed = zlib.compress(payload)
        body = base64.urlsafe_b64encode(_checksum(packed) + packed).decode().rstrip("=")
        if len(fragment := f"dbw{version}.{body}{END}") <= MAX_LENGTH:
            return fragment
    raise BadInput(
        f"This run has too many edits for a link, or too large a pattern: a link holds at most {MAX_LENGTH:,} "
        "characters. Save it as a .dbw file and share that."
    )


def looks_like_link(text: str) -> bool:
    """Whether `find` is the one to ask: the text holds the start of a link, or is some other web address."""
    text = _unwrapped(text[:MAX_PASTED])
    return bool(_FRAGMENT.search(text) or re.match(r"#db|\W*https?://", text, re.IGNORECASE))


def find(text: str) -> str:
    """The fragment of the one whole link in a text, however mail and chat programs have wrapped it.

    The checksum tells which is whole, so a shortened copy that serves as its label does no harm.
    """
    too_long = BadInput(f"This link is too long: a link holds at most {MAX_LENGTH:,} characters.")
    if len(text) > MAX_PASTED:
        raise too_long
    text = _unwrapped(text)
    if not (starts := list(_FRAGMENT.finditer(text))):
        raise BadInput("This is not a Driftbloom link, or it is cut short: it has no part that starts with '#dbw'.")
    if any(len(it[2]) > MAX_LENGTH for it in starts):
        raise too_long
    whole = {(int(it[1]), it[2]) for it in starts if it[3] and _packed(it[2])}
    if len(whole) > 1:
        raise BadInput(f"This text holds {len(whole)} different links. Give one of them.")
    version, body = whole.pop() if whole else (int(starts[0][1]), "")
    check_version("link", version, pairs.VERSION)
    if body:
        return f"dbw{version}.{body}{END}"
    if END in text[starts[0].start() :]:
        raise BadInput(_ALTERED)
    raise BadInput(f"This link is cut short: a whole one ends in '{END}'. Copy all of it.")


def decode(text: str) -> Recipe:
    """The recipe of the link, or the bare fragment, that `find` finds in a text."""
    if isinstance(found := decode_any(text), Both):
        raise BadInput(pairs.ONE_NEEDED)
    return found


def decode_any(text: str) -> Recipe | Both[Recipe]:
    """Like `decode`, but it may be a pair's."""
    head, _, rest = _payload(find(text)).partition(b"\n")
    facts = recipes.parse_facts(head)
    if "pair" not in facts:
        return _recipes([facts], rest)[0]
    match facts["pair"]:
        case [dict() as a, dict() as b]:
            pairs.check_abreast(*(both := Both(*_recipes([a, b], rest))))
            return both
    raise BadInput("This link to a pair does not hold two worlds.")


def _recipes(sides: list[recipes.Facts], data: bytes) -> list[Recipe]:
    declared, found, offset = [recipes.declared_columns(facts) for facts in sides], [], 0
    if len(data) != sum(length * np.dtype(kind).itemsize for it in declared for kind, length in it.values()):
        raise BadInput("This link does not hold the edits that it declares.")
    for facts, its_columns in zip(sides, declared, strict=True):
        columns = {}
        for name, (kind, length) in its_columns.items():
            steps = np.frombuffer(data, kind, length, offset)
            columns[name], offset = steps.cumsum(dtype=steps.dtype), offset + steps.nbytes
        found.append(recipes.restore(facts, columns))
    return found


def _payload(fragment: str) -> bytes:
    unpacker = zlib.decompressobj()
    try:
        payload = unpacker.decompress(_packed(fragment.split(".")[1]), MAX_UNPACKED + 1)
    except zlib.error:
        raise BadInput(_ALTERED) from None
    if len(payload) > MAX_UNPACKED:
        raise BadInput(f"This link unpacks to more than the limit of {MAX_UNPACKED // MB} MB.")
    if not unpacker.eof:
        raise BadInput(_ALTERED)
    return payload


def _packed(body: str) -> bytes:
    """The zlib stream, or nothing if it does not match its checksum."""
    data = b"" if len(body) % 4 == 1 else base64.urlsafe_b64decode(body + "==")
    return data[4:] if data[:4] == _checksum(data[4:]) else b""


def _unwrapped(text: str) -> str:
    for _ in range(3):  # each redirector or mail filter on the way encodes it once more
        text = unquote(_NOISE.sub("", _ENTITY.sub(lambda it: html.unescape(it[0]), text)))
    return _NOISE.sub("", text).translate(_DASHES)


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "big")
