"""A run of every preset that calls every kernel. A build makes it natively and under Pyodide, and compares the two."""

import zlib
from collections.abc import Iterable
from io import BytesIO

import numpy as np

from driftbloom.lattice.geometry import Array, Site
from driftbloom.observers.differences import comparing
from driftbloom.observers.walk import walking
from driftbloom.pictures.painter import Painter
from driftbloom.pictures.palettes import colourings
from driftbloom.pictures.rendering import rendering
from driftbloom.progress import finish
from driftbloom.runs.checkpoints import Budget
from driftbloom.runs.history import History
from driftbloom.runs.recipe import Recipe
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.state import SAME
from driftbloom.world import World

STEPS = 50
SMALL = {"width": 67, "height": 41}  # no multiple of any vector's length


def trial(presets: Iterable[str]) -> dict[str, dict[str, object]]:
    """For each preset, some results by name. All are plain JSON."""
    return {name: _results(Scenario.from_preset(name)) for name in presets}


def _results(scenario: Scenario) -> dict[str, object]:
    world = World.from_scenario(scenario)
    for _ in world.batches(STEPS):
        pass
    results: dict[str, object] = {"fingerprint": world.fingerprint, "counts": world.counts}

    edges = "bounded" if scenario.layout.wrap else "wrap"
    history = History(Recipe(scenario.changed({**SMALL, "edges": edges})), Budget())
    world, film, saved = World(history), BytesIO(), BytesIO()
    world.paint_sites([(x, 20) for x in range(10, 40)])
    world.erase_sites([(30, y) for y in range(10, 30)])
    finish(rendering(world, film, ".gif", 3, skip=STEPS // 5, cell=1))
    results["pictures"] = zlib.crc32(film.getvalue())
    results["fates"] = _checksums(history.engine.fates())
    results["survey"] = list(world.survey().item())
    results["explanation"] = world.explain(20, 20).summary
    results["organisms"] = _checksums(world.organisms().values())
    for colour in colourings(world.system):
        finish((painter := Painter(world._tracker, colour, 4 * bool(world.system.moves))).catching_up())
        results[f"colours by {colour}"] = _checksums([painter.picture()])
    tracks = world.track(2)
    results["tracks"] = _checksums([tracks.sites["id"], tracks.lives["died"]])
    twin = world.fork()
    twin.paint_sites([(x, 5) for x in range(60)])
    results["comparison"] = _checksums(finish(comparing(history, twin._history, 3)).values())
    for y, x in np.argwhere(history.engine.contrasted(twin._history.engine) > SAME)[:1].tolist():
        results["walk back"] = str(finish(walking(history, twin._history, Site(x, y))))
    world.save(saved)
    world = World.load(BytesIO(saved.getvalue()))
    world.seek(2)
    results["fingerprint after edits"] = world.fingerprint
    return results


def _checksums(columns: Iterable[Array]) -> list[int]:
    return [zlib.crc32(column.astype("<i8").tobytes()) for column in columns]
