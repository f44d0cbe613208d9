"""How a pattern will look once it is placed."""

from contextlib import suppress
from typing import Any

from driftbloom.errors import BadInput
from driftbloom.lab.session.wire import site_set, sparse
from driftbloom.lattice.geometry import Array
from driftbloom.patterns import Pattern
from driftbloom.patterns.pattern import telling
from driftbloom.runs.arguments import pasting
from driftbloom.runs.scenario import Scenario

SMALL_SIDE = 128  # of the world that draws a small pattern


def codes_of(pattern: Pattern, scenario: Scenario) -> Array | None:
    """Its picture in a world that it fits, or None if that depends on the traits that each site will draw."""
    system, layout = scenario.system, scenario.layout
    if (first := system.traits[0]) in telling(system) and first not in pattern.carried:
        return None
    with suppress(BadInput):  # the rules may need the whole world
        width, height = max(pattern.width, SMALL_SIDE), max(pattern.height, SMALL_SIDE)
        size = {"width": min(width, layout.width), "height": min(height, layout.height)}
        layout = scenario.changed({**size, "field": "empty"}).layout
    engine = system.new_engine(layout, scenario.rules)
    pasting(system, layout, pattern, 0, 0).apply(engine)
    return engine.picture()[: pattern.height, : pattern.width]


def preview(pattern: Pattern, scenario: Scenario) -> dict[str, Any]:
    codes = codes_of(pattern, scenario)
    shown = {"sites": site_set(pattern.cells)} if codes is None else {"codes": sparse(codes)}
    return {"width": pattern.width, "height": pattern.height, **shown}
