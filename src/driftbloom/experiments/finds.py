"""What a census and a search both say of an object."""

from typing import Any

from driftbloom.observers.objects import codes
from driftbloom.observers.objects.plane import Cycle
from driftbloom.runs import replay
from driftbloom.runs.recipe import Recipe
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.protocol import System

OBJECT_COLUMNS = {
    "code": str,
    "kind": str,
    "period": int,
    "shift_x": int,
    "shift_y": int,
    "population": int,
    "count": int,
}
ROOM = 40  # round an object in the world that its link opens


def object_row(system: System, cycle: Cycle) -> dict[str, Any]:
    """All but the count. The shift and the population are those of the phase that the code holds."""
    code, (dx, dy) = codes.encode(system, cycle)
    kind, population = codes.kind_of(cycle.period, cycle.shift), min(map(len, cycle.phases))
    return {"code": code, "kind": kind, "period": cycle.period, "shift_x": dx, "shift_y": dy, "population": population}


def alone(scenario: Scenario, code: str) -> Recipe:
    """A world with these rules and only that object."""
    pattern = codes.decode(scenario.system, code)
    side = 2 * max(pattern.width, pattern.height) + ROOM + scenario.rules.reach()
    return Recipe(scenario.changed({"size": -(-side // 8) * 8, "edges": "wrap", "pattern": pattern}))


def warm_up(scenario: Scenario) -> None:
    """Load the kernels that finding objects takes."""
    engine = replay.start(replay.Timeline(scenario.changed({"size": 32, "field": "soup"})))
    engine.run(1)
    engine.fates()
