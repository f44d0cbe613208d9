"""What a file or a text is, and what a SOURCE names: a preset, a scenario file, a saved world or a link."""

import io
import os
import re
import reprlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from driftbloom import patterns
from driftbloom.disk.output import FilePath, expanded
from driftbloom.disk.reading import opened
from driftbloom.errors import BadInput
from driftbloom.files import links, saved, scenarios
from driftbloom.files.pairs import ONE_NEEDED, Both
from driftbloom.patterns import Pattern
from driftbloom.runs.recipe import Recipe
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.registry import presets

type OneWorld = Scenario | Recipe | saved.Saved
type Worlds = OneWorld | Both[Recipe] | Both[saved.Saved]

_ZIP = saved.MAGIC + b"\3\4"
# A line that only a scenario has.
_SCENARIO = re.compile(
    r"""^[ \t]*+(?:
        \#\ Driftbloom\ scenario,
        | ["']?system["']?[ \t]*=[ \t]*["']
        | (?:world|rules)[ \t]*(?:=[ \t]*\{|\.\w+[ \t]*=)
        | \[[ \t]*(?:world|rules)[ \t]*\][ \t]*(?:\#|$)
    )""",
    re.MULTILINE | re.VERBOSE,
)
# The start of any other TOML, which is best refused in a scenario's terms. RLE's header has x, y and rule.
_TOML = re.compile(r"""\s*+(?:(?!(?:x|y|rule)\b)[\w."'-]+[ \t]*=|\[(?!M2\])[\w. "'-]+\])""", re.IGNORECASE)
# Any words may follow the closing `!` of RLE, a link among them.
_RLE = re.compile(r"^[ \t]*+x[ \t]*=[ \t]*\d+[ \t]*,[ \t]*y[ \t]*=|\A[\s\d.A-Xbo]*+\$[\s\d.A-Xbo$]*+!", re.MULTILINE)
_COMMENT = re.compile(r"^[ \t]*+(?:#(?!dbw\d|L )|!(?!\[)).*", re.MULTILINE)  # MCell has its cells after `#L`


def identify(data: bytes, name: str = "", folder: Path | None = None) -> Worlds | Pattern:
    """Read a file or a pasted text as what it is. The content tells, and the name only settles a doubt.

    `folder` is where a file on disk lies, and lets a scenario name its pattern's file.
    """
    suffix = Path(name).suffix.lower()
    if data.startswith(_ZIP):
        return saved.read_any(io.BytesIO(data))
    text = "\n".join(data[: links.MAX_PASTED].decode("utf-8-sig", errors="replace").splitlines())
    content = _COMMENT.sub("", text)
    if suffix == ".toml" or _SCENARIO.search(text):
        return scenarios.parse_scenario(data, folder)
    # A link in a comment only says where a pattern came from.
    outside = content if content.strip() or suffix in patterns.SUFFIXES else text
    if not _RLE.search(content) and links.looks_like_link(outside):
        return links.decode_any(data.decode("utf-8-sig", errors="replace"))
    if suffix == ".dbw":
        return saved.read_any(io.BytesIO(data))
    if _TOML.match(content) and not _RLE.search(content):
        return scenarios.parse_scenario(data, folder)
    if suffix in patterns.SUFFIXES or data.startswith(patterns.GZIP):
        return patterns.parse_pattern(data)
    unknown = "This is not a saved world, a scenario, a link or a pattern"
    if "\0" in text:
        raise BadInput(f"{unknown}: it is binary, or text in UTF-16. If it is text, save it as UTF-8.")
    try:
        return patterns.parse_pattern(data)
    except patterns.NotAPattern:
        start = f"it starts with {reprlib.repr(content.strip())}" if content.strip() else "it is empty but for comments"
        raise BadInput(f"{unknown}: {start if data else 'it is empty'}.") from None


@contextmanager
def resolved(source: FilePath) -> Iterator[OneWorld]:
    with resolved_any(source) as found:
        if isinstance(found, Both):
            raise BadInput(ONE_NEEDED)
        yield found


@contextmanager
def resolved_any(source: FilePath) -> Iterator[Worlds]:
    """A preset's name comes first, so that no file can change what it means; `./foam` is the file."""
    if isinstance(source, str) and (source in presets() or not os.path.exists(expanded(source))):  # noqa: PTH110 (a link is too long for pathlib)
        if links.looks_like_link(source):
            yield links.decode_any(source)
            return
        if not set(source) & {".", "/", "~", os.sep}:
            yield Scenario.from_preset(source)
            return
    with opened(source) as file:
        if (start := file.read(len(_ZIP))) == _ZIP:
            yield saved.read_any(file)  # from the open file, so that a large world is never in memory twice
            return
        found = identify(start + file.read(patterns.MAX_BYTES), os.fspath(source), expanded(source).parent)
        if isinstance(found, Pattern):
            raise BadInput(f"A pattern has no rules of its own. Name a preset, and add --pattern {source}.")
    yield found
