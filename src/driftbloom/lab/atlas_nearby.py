"""The answers behind "Nearby rules", and the thumbnails that the atlas shares with it."""

from typing import Annotated, Any

import tomli_w
from pydantic import BaseModel, ConfigDict, Field
from starlette.responses import Response

from driftbloom import pictures
from driftbloom.experiments import nearby as explore
from driftbloom.experiments.sweeps.axes import label
from driftbloom.experiments.sweeps.design import SEEDS
from driftbloom.files import links
from driftbloom.progress import Progress
from driftbloom.runs.recipe import Recipe
from driftbloom.runs.scenario import Scenario
from driftbloom.world import World

THUMBNAIL_SIDE = 320
LONGEST_PREVIEW = 10_000  # Steps


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Preview(Question):
    system: str
    settings: dict[str, Any]
    steps: Annotated[int, Field(ge=1, le=LONGEST_PREVIEW)]

    @property
    def scenario(self) -> Scenario:
        return Scenario.from_mapping({"system": self.system}).changed(self.settings)


class Nearby(Preview):
    x: str | None = None
    y: str | None = None


def end_state(recipe: Recipe, progress: Progress) -> Response:
    world = World.from_recipe(recipe, history=0, progress=progress)
    png = pictures.thumbnail(world.picture(), world.system.look, THUMBNAIL_SIDE)
    return Response(png, media_type="image/png", headers={"Population": str(world.counts["population"])})


def preview(asked: Preview, progress: Progress) -> Response:
    return end_state(Recipe(explore.preview(asked.scenario), generation=asked.steps, end=asked.steps), progress)


def nearby(asked: Nearby, progress: Progress) -> dict[str, Any]:
    scenario = asked.scenario
    titles = {name: schema["title"] for name, schema in explore.choices(scenario).items()}
    first, second, *_ = titles
    x, y = asked.x or first, asked.y or second
    found, small = explore.neighbourhood(scenario, x, y), explore.preview(scenario)
    # A larger world would not reach what its preview shows, so it opens at its start instead of after a long wait.
    generation = asked.steps if small == scenario else 0
    size = "" if small == scenario else f", previewed at {small.layout.width}x{small.layout.height}"
    return {
        "x": {"name": x, "title": titles[x], "labels": [label(value) for value in found.xs]},
        "y": {"name": y, "title": titles[y], "labels": [label(value) for value in found.ys]},
        "choices": list(titles.items()),
        "present": found.scenarios.index(scenario),
        "cells": [
            it and {"settings": it.settings, "link": links.encode(Recipe(it, generation=generation, end=generation))}
            for it in found.scenarios
        ],
        "note": f"Each is a fresh start from the same seeds{size}. Choose one to go there; Undo comes back.",
        "sweep": _sweep_file(scenario, {x: found.xs, y: found.ys}, asked.steps),
    }


def _sweep_file(scenario: Scenario, vary: dict[str, list[Any]], steps: int) -> str:
    start = scenario.as_mapping()
    start["world"] = {name: value for name, value in start["world"].items() if name not in SEEDS}
    sweep = {"steps": steps, "measure_from": steps // 2, "replicates": 8, "vary": vary, "scenario": start}
    return f"# Run it with: driftbloom sweep sweep.toml --out results\n{tomli_w.dumps(sweep)}"
