"""What a SOURCE names: a preset, a scenario file, a saved world or a link."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from driftbloom.errors import BadInput
from driftbloom.files import links, patterns, saved, scenarios
from driftbloom.files.output import FilePath
from driftbloom.files.reading import opened
from driftbloom.runs.recipe import Recipe
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.registry import presets


@contextmanager
def resolved(source: FilePath) -> Iterator[Scenario | Recipe | saved.Saved]:
    """A preset's name comes first, so that no file can change what it means; `./foam` is the file."""
    if isinstance(source, str) and (source in presets() or not os.path.exists(source)):  # noqa: PTH110 (a link is too long for pathlib)
        if links.looks_like_link(source):
            yield links.decode(source)
            return
        if not set(source) & {".", "/", os.sep}:
            yield Scenario.from_preset(source)
            return
    suffix = Path(source).suffix.lower()
    found: Scenario | Recipe
    with opened(source) as file:
        data = file.read(scenarios.MAX_BYTES + 1)
        if data.startswith(saved.MAGIC) or suffix == ".dbw":
            yield saved.read(file)
            return
        if suffix in patterns.SUFFIXES:
            raise BadInput(f"A pattern has no rules of its own. Name a preset, and add --pattern {source}.")
        text = data.decode("utf-8-sig", errors="replace")
        holds_link = suffix != ".toml" and text.lstrip().startswith(("http", "#dbw", "dbw"))
        found = links.decode(text) if holds_link else scenarios.parse_scenario(data)
    yield found
