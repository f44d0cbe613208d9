"""Files that come from the page, and files made for it."""

import io
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from driftbloom.errors import BadInput
from driftbloom.files import links, saved
from driftbloom.files.patterns import Pattern, parse_pattern
from driftbloom.files.scenarios import parse_scenario
from driftbloom.lab import keepsake
from driftbloom.lab.bench import Bench, copy_of
from driftbloom.progress import Progress
from driftbloom.runs.checkpoints import Budget
from driftbloom.runs.recipe import Recipe
from driftbloom.world import World

# Pasted text has no name to go by.
LINK = re.compile(rb"(?:\xef\xbb\xbf)?[\s<(\"']*+(?:https?://|#?dbw\d)")
SCENARIO = re.compile(rb"^[ \t]*+(?:system[ \t]*=|\[(?:world|rules)\])", re.MULTILINE)
SNIFFED = 4096  # bytes

DOCUMENTS = ("toml", "csv", "rle")


def open_file(bench: Bench, name: str, data: bytes, enlarge: bool, progress: Progress) -> str | None:
    """Open a saved world, a scenario or a link, or hold a pattern ready. Returns why a pattern does not fit."""
    suffix = Path(name).suffix.lower()
    try:
        if data.startswith(saved.MAGIC) or suffix == ".dbw":
            found = saved.read(io.BytesIO(data))
            bench.adopt(
                found.recipe.scenario,
                lambda: World._from_saved(found, 0),
                progress,
            )
        elif LINK.match(data[:SNIFFED]):
            open_recipe(bench, links.decode(data.decode("utf-8-sig", errors="replace")), progress)
        elif suffix == ".toml" or SCENARIO.search(data[:SNIFFED]):
            bench.restart(parse_scenario(data), progress)
        else:
            return _hold(bench, parse_pattern(data), enlarge, progress)
    except BadInput as error:
        raise BadInput(f"{name}: {error}") from None
    return None


def open_recipe(bench: Bench, recipe: Recipe, progress: Progress, kept: dict[str, Any] | None = None) -> None:
    def replayed() -> World:
        world = keepsake.world_before(recipe, kept or {}, Budget(0))
        world.seek(recipe.generation, progress)
        return world

    bench.adopt(recipe.scenario, replayed, progress)


def _hold(bench: Bench, pattern: Pattern, enlarge: bool, progress: Progress) -> str | None:
    height, width = pattern.cells.shape
    world = bench.world
    if not pattern.cells.size:
        raise BadInput("This pattern has no live cells.")
    if width > world.width or height > world.height:
        needed = {"width": max(width, world.width), "height": max(height, world.height)}
        if not enlarge:
            size = f"{world.width}x{world.height}"
            return f"This pattern needs a world of at least {width}x{height}, and this one is {size}."
        bench.restart(world.scenario.changed(needed), progress, cleared=True)
    bench.player.pause()
    bench.pattern = pattern
    return None


def export(world: World, kind: str, steps: int, style: dict[str, Any], progress: Progress) -> dict[str, Any]:
    """A file's name and contents. A clip is of a copy, so the world does not move."""
    name = f"{world.system.name}-{world.generation}.{kind}"
    if kind == "dbw":  # in memory, so that a full disk under the server cannot keep a world from being saved
        file = io.BytesIO()
        world.save(file)
        return {"name": name, "data": file.getvalue()}
    with TemporaryDirectory() as folder:
        path = Path(folder, name)
        if kind in DOCUMENTS:
            world.export(path, progress)
        else:
            (copy_of(world, 0) if steps else world).render(path, steps, progress=progress, **style)
        return {"name": name, "data": path.read_bytes()}
