"""Settings around the present ones, for hopping from one behaviour to the next."""

from dataclasses import dataclass
from typing import Any

from driftbloom.errors import BadInput, unknown
from driftbloom.runs.scenario import Scenario

REACH = 2  # values on each side of the present one
PREVIEW_SIDE = 160  # a larger world is previewed at this size
WIDE = 32  # whole numbers with a longer range than this double and halve instead of counting


def choices(scenario: Scenario) -> dict[str, dict[str, Any]]:
    """The schema of each setting that can be explored."""
    layout = scenario.layout.model_json_schema()["properties"]
    return {**scenario.rules.model_json_schema()["properties"], **{name: layout[name] for name in ("density", "field")}}


def around(scenario: Scenario, name: str) -> list[Any]:
    """Up to five values in order, with the present one as near the middle as the setting's range allows."""
    schemas = choices(scenario)
    if name not in schemas:
        raise unknown("setting", name, schemas)
    schema, present = schemas[name], scenario.settings[name]
    if "minimum" not in schema:
        return list(schema.get("enum", (False, True)))
    low, high, distances = schema["minimum"], schema["maximum"], range(-2 * REACH, 2 * REACH + 1)
    if schema["type"] == "number":
        values = {round(present + distance * (high - low) / 10, 6) if distance else present for distance in distances}
    elif high - low > WIDE:
        values = {int(present * 2.0**distance) for distance in distances} | {
            2**power for power in range(4) if not present
        }
    else:
        values = {present + distance for distance in distances}
    allowed = sorted(value for value in values if low <= value <= high and _fitting(scenario, {name: value}))
    first = max(0, min(allowed.index(present) - REACH, len(allowed) - 2 * REACH - 1))
    return allowed[first : first + 2 * REACH + 1]


@dataclass(frozen=True)
class Neighbourhood:
    xs: list[Any]
    ys: list[Any]
    scenarios: list[Scenario | None]  # row by row; None where two values do not fit together


def neighbourhood(scenario: Scenario, x: str, y: str) -> Neighbourhood:
    if x == y:
        raise BadInput(f"Choose two different settings, not {x} twice.")
    xs, ys = around(scenario, x), around(scenario, y)
    return Neighbourhood(xs, ys, [_fitting(scenario, {x: across, y: up}) for up in ys for across in xs])


def preview(scenario: Scenario) -> Scenario:
    layout = scenario.layout
    return scenario.changed({"width": min(layout.width, PREVIEW_SIDE), "height": min(layout.height, PREVIEW_SIDE)})


def _fitting(scenario: Scenario, settings: dict[str, Any]) -> Scenario | None:
    try:
        return scenario.changed(settings)
    except BadInput:
        return None
