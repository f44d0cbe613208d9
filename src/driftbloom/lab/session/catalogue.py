"""All that the page needs to know about the systems, since it knows no rule itself."""

from functools import cache
from typing import Any

from driftbloom.files import exports
from driftbloom.lab.session.setup import Setup
from driftbloom.lab.session.wire import LARGEST_FILE
from driftbloom.lattice.geometry import HEADINGS
from driftbloom.lattice.settings import Layout
from driftbloom.pictures import rendering
from driftbloom.pictures.palettes import COLOURINGS, colourings
from driftbloom.runs.lookout import stops
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.explanation import plain
from driftbloom.systems.look import PLAIN, STAGE
from driftbloom.systems.protocol import System
from driftbloom.systems.registry import SYSTEMS, presets


def catalogue(setup: Setup) -> dict[str, Any]:
    return {
        "systems": {name: _described(system) for name, system in SYSTEMS.items()},
        "layout": Layout.model_json_schema()["properties"],
        "headings": HEADINGS,
        "stage": STAGE,
        "plain": PLAIN,
        "largestFile": LARGEST_FILE,
        "formats": [suffix[1:] for suffix in (*exports.SUFFIXES, *rendering.available())],
        "exhibits": [{"name": it.name, "description": it.description, "picture": it.picture} for it in setup.exhibits],
        "hasAtlas": setup.atlas is not None,
        "hasFinds": setup.finds is not None,
    }


def _described(system: System) -> dict[str, Any]:
    return {
        "title": system.title,
        "look": {name: plain(getattr(system.look, name)) for name in ("marks", "overlays", "explore", "phases")},
        "colourings": _colourings(system),
        "hasTrails": bool(system.moves),
        "rules": system.rules.model_json_schema()["properties"],
        "counts": system.counts,
        "births": system.births,
        "deaths": system.deaths,
        "hasHeadings": any(trait.name == "heading" for trait in system.traits),
        "stops": stops(system),
        "presets": [
            {"name": it.name, "description": it.description} for it in presets().values() if it.system is system
        ],
    }


def _colourings(system: System) -> list[tuple[str | None, str]]:
    """Each with its title, the system's own first. One that is the same as that gives it its title."""
    own, names = [it.label for it in system.look.legend], colourings(system)
    same = next((name for name in names if list(COLOURINGS[name].labels) == own), "usual")
    return [(None, same.title()), *((name, name.title()) for name in names if name != same)]


def preset_like(scenario: Scenario) -> str | None:
    """The preset that this scenario is, whatever its size and seeds."""
    return _presets_by_character().get(_character(scenario))


@cache
def _presets_by_character() -> dict[object, str]:
    return {_character(Scenario.from_preset(name)): name for name in presets()}


def _character(scenario: Scenario) -> object:
    return scenario.rules, scenario.layout.edges, scenario.layout.field, scenario.layout.density, scenario.pattern
