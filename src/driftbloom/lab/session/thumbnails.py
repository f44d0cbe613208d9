"""Small pictures of runs, for the gallery, Nearby rules and the atlas."""

from typing import Any

from driftbloom import pictures
from driftbloom.lab.session.messages import Name, Query
from driftbloom.lab.session.setup import Setup
from driftbloom.lab.session.slots import loading
from driftbloom.progress import Task
from driftbloom.runs.checkpoints import Budget
from driftbloom.runs.recipe import Recipe
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.registry import presets
from driftbloom.world import World

THUMBNAIL_SIDE = 320
PRESET_STEPS = 100  # for a preset that comes without a picture


def end_state(recipe: Recipe) -> Task[dict[str, Any]]:
    world = World((yield from loading(recipe, Budget(0))))
    png = pictures.thumbnail(world.picture(), world.system.look, THUMBNAIL_SIDE)
    return {"png": png, "extinct": world.counts["population"] == 0}


class Gallery(Query):
    """A PNG for each preset of a system."""

    system: Name

    def run(self, setup: Setup) -> Task[dict[str, bytes]]:
        found = {}
        for name, preset in presets().items():
            if preset.system.name != self.system:
                continue
            if preset.picture.exists():
                found[name] = preset.picture.read_bytes()
            else:
                found[name] = (yield from end_state(Recipe(Scenario.from_preset(name), generation=PRESET_STEPS)))["png"]
        return found
