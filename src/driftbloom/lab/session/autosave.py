"""What a page stores for its session, so that any later session can make the worlds again.

An autosave has these entries, which the page keeps without looking inside:
- `place`: the slot on show, the speed, and where each world stands. It changes with every frame.
- `recipe SLOT`: that world's timeline. It is sent again after every edit.
- `checkpoint SLOT`: a saved world from a little earlier, which spares a long run most of its replay.

Version 1 named each slot after its system, and had `system` for `slot` and `foothold` for `checkpoint`.
"""

import io
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from pydantic import AliasChoices, BaseModel, Field, ValidationError

from driftbloom.disk.reading import check_version
from driftbloom.errors import BadInput
from driftbloom.files import recipes, saved
from driftbloom.lab.session import wire
from driftbloom.lattice.settings import LAST_GENERATION
from driftbloom.progress import Task
from driftbloom.runs.checkpoints import Budget
from driftbloom.runs.history import History
from driftbloom.runs.recipe import Recipe
from driftbloom.systems.engine import Snapshot

LARGEST_CHECKPOINT = wire.LARGEST_FILE // 4  # so that all of an autosave fits in the message that brings it back

Generation = Annotated[int, Field(ge=0, le=LAST_GENERATION)]
Rate = Annotated[float, Field(ge=1, le=1_000_000)]


class Place(BaseModel):
    slot: str = Field(validation_alias=AliasChoices("slot", "system"))
    rate: Rate | None = None
    playing: bool = False
    moments: dict[str, tuple[Generation, Generation]]  # by slot: the generation, and the timeline's end


@dataclass(frozen=True)
class Autosaved:
    """One world, with its recipe at the moment where it stood."""

    recipe: Recipe
    checkpoint: object

    def nearest(self, budget: Budget) -> History:
        """On the recipe's timeline, as close before its moment as is possible without a replay."""
        recipe = self.recipe
        if isinstance(self.checkpoint, bytes):
            with suppress(BadInput):  # a checkpoint only saves time
                found = saved.read(io.BytesIO(self.checkpoint))
                at = found.recipe.generation
                if at < recipe.generation and packed(found.recipe) == packed(_up_to(recipe, at)):
                    return History.at_state(replace(recipe, generation=at), found.arrays, None, budget)
        return History(replace(recipe, generation=0), budget)


def read(entries: Mapping[str, Any]) -> tuple[Place | None, dict[str, Autosaved], str | None]:
    """The place, each world that is whole by its slot, and what is wrong with any other."""
    try:
        place = Place.model_validate(entries.get("place"))
    except ValidationError:
        return None, {}, "Its record in this browser is damaged."
    worlds, trouble = {}, None
    for slot, (generation, end) in place.moments.items():
        try:
            recipe = _unpacked(entries.get(f"recipe {slot}"))
        except BadInput as error:
            trouble = str(error)
        else:
            checkpoint = entries.get(f"checkpoint {slot}", entries.get(f"foothold {slot}"))
            worlds[slot] = Autosaved(replace(recipe, generation=generation, end=max(end, recipe.end)), checkpoint)
    return place, worlds, trouble


def packed(recipe: Recipe) -> bytes:
    facts, columns = recipes.flatten(recipe)
    record = {"version": recipes.version_for(facts), "facts": facts}
    return wire.pack(record | {name: it.tobytes() for name, it in columns.items()})


def _unpacked(data: object) -> Recipe:
    record = wire.unpack(data, recipes.MAX_JSON) if isinstance(data, bytes) else {}
    facts, columns = record.get("facts"), {}
    if not isinstance(facts, dict):
        raise BadInput("Its record in this browser has no recipe.")
    check_version("record", record.get("version"), recipes.VERSION)
    for name, (kind, length) in recipes.declared_columns(facts).items():
        column = record.get(name)
        if not isinstance(column, bytes) or len(column) != length * np.dtype(kind).itemsize:
            raise BadInput("Its record in this browser does not hold the edits that it declares.")
        columns[name] = np.frombuffer(column, kind)
    return recipes.restore(facts, columns)


def checkpointing(recipe: Recipe, state: Snapshot) -> Task[bytes | None]:
    file = io.BytesIO()
    yield from saved.writing(file, _up_to(recipe, state.generation), state, None)
    return file.getvalue() if file.tell() <= LARGEST_CHECKPOINT else None


def _up_to(recipe: Recipe, generation: int) -> Recipe:
    past = [logged for logged in recipe.edits if logged.generation <= generation]
    return replace(recipe, edits=past, generation=generation, end=generation)
