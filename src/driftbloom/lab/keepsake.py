"""What a page keeps for the server, so that any later server can make its worlds again.

A keepsake has these entries, which the page stores without looking inside:
- `place`: the system in use, the speed, and where each world stands. It changes with every frame.
- `recipe SYSTEM`: that world's timeline. It is sent again after every edit.
- `foothold SYSTEM`: a saved world from a little earlier, which spares a long run most of its replay.
"""

import io
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from driftbloom.errors import BadInput
from driftbloom.files import recipes, saved
from driftbloom.files.reading import check_version
from driftbloom.lab import wire
from driftbloom.lattice.settings import LAST_GENERATION
from driftbloom.progress import finish
from driftbloom.runs.checkpoints import Budget
from driftbloom.runs.history import History
from driftbloom.runs.recipe import Recipe
from driftbloom.systems.engine import Snapshot
from driftbloom.world import World

VERSION = 1
LARGEST_FOOTHOLD = wire.LARGEST_FILE // 4  # so that all of a keepsake fits in the message that brings it back

Generation = Annotated[int, Field(ge=0, le=LAST_GENERATION)]
Rate = Annotated[float, Field(ge=1, le=1_000_000)]


class Place(BaseModel):
    system: str
    rate: Rate | None
    playing: bool
    edited: bool  # so that a new tab offers to reopen it
    moments: dict[str, tuple[Generation, Generation]]  # by system: the generation, and the timeline's end


def place_in(kept: Mapping[str, Any]) -> Place:
    try:
        return Place.model_validate(kept.get("place"))
    except ValidationError:
        raise BadInput("Its record in this browser is damaged.") from None


def packed(recipe: Recipe) -> bytes:
    facts, columns = recipes.flatten(recipe)
    return wire.pack({"version": VERSION, "facts": facts, **{name: it.tobytes() for name, it in columns.items()}})


def recipe_in(kept: Mapping[str, Any], system: str) -> Recipe | None:
    """The recipe of a system's world, at the moment where it stood, if there is one."""
    if (data := kept.get(f"recipe {system}")) is None:
        return None
    record = wire.unpack(data, recipes.MAX_JSON) if isinstance(data, bytes) else {}
    check_version("record", record.get("version"), VERSION)
    facts, columns = record.get("facts"), {}
    if not isinstance(facts, dict):
        raise BadInput("Its record in this browser has no recipe.")
    for name, length in recipes.column_lengths(facts).items():
        kind, column = np.dtype(recipes.COLUMNS[name][0]), record.get(name)
        if not isinstance(column, bytes) or len(column) != length * kind.itemsize:
            raise BadInput("Its record in this browser does not hold the edits that it declares.")
        columns[name] = np.frombuffer(column, kind)
    recipe = recipes.restore(facts, columns)
    if recipe.scenario.system.name != system:
        raise BadInput("Its record in this browser is of another system.")
    generation, end = place_in(kept).moments.get(system, (recipe.generation, recipe.end))
    return replace(recipe, generation=generation, end=max(end, recipe.end))


def foothold(recipe: Recipe, state: Snapshot) -> bytes | None:
    file = io.BytesIO()
    finish(saved.writing(file, _up_to(recipe, state.generation), state, None))
    return file.getvalue() if file.tell() <= LARGEST_FOOTHOLD else None


def world_before(recipe: Recipe, kept: Mapping[str, Any], budget: Budget) -> World:
    """A world on the recipe's timeline, as close before its moment as is possible without a replay."""
    if isinstance(data := kept.get(f"foothold {recipe.scenario.system.name}"), bytes):
        with suppress(BadInput):  # a foothold only saves time
            found = saved.read(io.BytesIO(data))
            at = found.recipe.generation
            if at < recipe.generation and packed(found.recipe) == packed(_up_to(recipe, at)):
                return World(History.at_state(replace(recipe, generation=at), found.arrays, None, budget))
    return World.from_recipe(replace(recipe, generation=0), history=budget)


def _up_to(recipe: Recipe, generation: int) -> Recipe:
    past = [logged for logged in recipe.edits if logged.generation <= generation]
    return replace(recipe, edits=past, generation=generation, end=generation)
