"""Nearby rules: the settings around the present ones, for hopping from one behaviour to the next."""

from dataclasses import dataclass
from typing import Annotated, Any

import tomli_w
from pydantic import Field

from driftbloom.errors import BadInput, unknown
from driftbloom.experiments.sweeps.axes import label
from driftbloom.experiments.sweeps.design import SEEDS
from driftbloom.files import links
from driftbloom.lab.session.messages import Name, Query
from driftbloom.lab.session.setup import Setup
from driftbloom.lab.session.thumbnails import end_state
from driftbloom.progress import Task
from driftbloom.runs.recipe import Recipe
from driftbloom.runs.scenario import Scenario

REACH = 2  # values on each side of the present one
PREVIEW_SIDE = 160  # a larger world is previewed at this size
LONGEST_PREVIEW = 10_000  # Steps
WIDE = 32  # whole numbers with a longer range than this double and halve instead of counting


class AboutScenario(Query, abstract=True):
    system: Name
    settings: dict[Name, Any]
    pattern: str | None = None  # as RLE, for the settings whose field is that
    steps: Annotated[int, Field(ge=1, le=LONGEST_PREVIEW)]

    @property
    def scenario(self) -> Scenario:
        start = {"pattern": self.pattern} if self.pattern and self.settings.get("field") == "pattern" else {}
        return Scenario.from_mapping({"system": self.system}).changed(self.settings | start)


class Preview(AboutScenario):
    def run(self, setup: Setup) -> Task[dict[str, Any]]:
        return end_state(Recipe(preview(self.scenario), generation=self.steps, end=self.steps))


class Nearby(AboutScenario):
    x: Name | None = None
    y: Name | None = None

    def run(self, setup: Setup) -> dict[str, Any]:
        scenario = self.scenario
        titles = {name: schema["title"] for name, schema in choices(scenario).items()}
        first, second, *_ = titles
        x, y = self.x or first, self.y or second
        found, small = neighbourhood(scenario, x, y), preview(scenario)
        # A larger world would not reach what its preview shows, so it opens at its start instead of after a long wait.
        generation = self.steps if small == scenario else 0
        size = "" if small == scenario else f", previewed at {small.layout.width}x{small.layout.height}"
        recipes = [it and Recipe(it, generation=generation, end=generation) for it in found.scenarios]
        return {
            "x": {"name": x, "title": titles[x], "labels": [label(value) for value in found.xs]},
            "y": {"name": y, "title": titles[y], "labels": [label(value) for value in found.ys]},
            "choices": list(titles.items()),
            "present": found.scenarios.index(scenario),
            "cells": [it and {"settings": it.scenario.settings, "link": links.encode(it)} for it in recipes],
            "note": f"Each is a fresh start from the same seeds{size}. Choose one to go there; Undo comes back.",
            "sweep": _sweep_file(scenario, {x: found.xs, y: found.ys}, self.steps),
        }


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
        options = schema.get("enum", (False, True))
        return [it for it in options if (name, it) != ("field", "pattern") or scenario.pattern]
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
    layout, (height, width) = scenario.layout, scenario.pattern.cells.shape if scenario.pattern else (0, 0)
    width, height = max(width, PREVIEW_SIDE), max(height, PREVIEW_SIDE)
    return scenario.changed({"width": min(layout.width, width), "height": min(layout.height, height)})


def _sweep_file(scenario: Scenario, vary: dict[str, list[Any]], steps: int) -> str:
    start = scenario.as_mapping()
    start["world"] = {name: value for name, value in start["world"].items() if name not in SEEDS}
    sweep = {"steps": steps, "measure_from": steps // 2, "replicates": 8, "vary": vary, "scenario": start}
    return f"# Run it with: driftbloom sweep sweep.toml --out results\n{tomli_w.dumps(sweep, multiline_strings=True)}"


def _fitting(scenario: Scenario, settings: dict[str, Any]) -> Scenario | None:
    try:
        return scenario.changed(settings)
    except BadInput:
        return None
