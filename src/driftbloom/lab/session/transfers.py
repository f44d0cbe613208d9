"""The commands that bring in files and links, and that make them."""

import io
from typing import Annotated, Any

from pydantic import Field

from driftbloom.errors import BadInput, unknown
from driftbloom.files import exports, links
from driftbloom.files.pairs import Both
from driftbloom.files.sources import Worlds, identify
from driftbloom.lab.session import autosave
from driftbloom.lab.session.messages import Command, Name
from driftbloom.lab.session.slots import Slot, loading, scenario_of
from driftbloom.lab.session.workspace import Workspace
from driftbloom.patterns import Pattern
from driftbloom.pictures import rendering
from driftbloom.pictures.pairs import SideBySide
from driftbloom.progress import Task
from driftbloom.runs.arguments import whole
from driftbloom.runs.checkpoints import Budget
from driftbloom.runs.history import History
from driftbloom.runs.scenario import Scenario
from driftbloom.world import World

LONGEST_CLIP = 10_000  # Steps


class Open(Command):
    """Open a saved world, a scenario or a link, or hold a pattern ready."""

    activity = "Opening"
    name: Name
    data: Annotated[bytes, Field(strict=True)]
    enlarge: bool = False  # the world, if that is what a pattern needs

    def run(self, workspace: Workspace) -> Task[dict[str, str | None]]:
        try:
            found = identify(self.data, self.name)
            if isinstance(found, Pattern):
                return {"tooSmall": (yield from self._holding(workspace, found))}
            yield from _opening(workspace, found)
        except BadInput as error:
            raise BadInput(f"{self.name}: {error}") from None
        return {}

    def _holding(self, workspace: Workspace, pattern: Pattern) -> Task[str | None]:
        """Return why the pattern does not fit, if it does not."""
        (height, width), world = pattern.cells.shape, workspace.world
        if not pattern.cells.size:
            raise BadInput("This pattern has no live cells.")
        if width > world.width or height > world.height:
            if not self.enlarge:
                size = f"{world.width}x{world.height}"
                return f"This pattern needs a world of at least {width}x{height}, and this one is {size}."
            needed = {"width": max(width, world.width), "height": max(height, world.height)}
            yield from workspace.restart(world.scenario.changed(needed), cleared=True)
        workspace.player.pause()
        workspace.pattern = pattern
        return None


class Link(Command):
    activity = "Replaying the link"
    text: str

    def run(self, workspace: Workspace) -> Task[None]:
        return _opening(workspace, links.decode_any(self.text))


class Exhibit(Command):
    activity = "Opening"
    number: int

    def run(self, workspace: Workspace) -> Task[Any]:
        exhibits = workspace.setup.exhibits
        exhibit = exhibits[whole("The exhibit's number", self.number, 0, len(exhibits) - 1)]
        return Open(name=exhibit.name, data=exhibit.data).run(workspace)


class Reopen(Command):
    """The world on show in an autosave, which is how the page keeps a recent one."""

    activity = "Bringing back your world"
    autosave: dict[Name, Any]

    def run(self, workspace: Workspace) -> Task[None]:
        place, worlds, trouble = autosave.read(self.autosave)
        if not place or not (saved := worlds.get(place.slot)):
            raise BadInput(f"That world could not be brought back. {trouble or 'This browser no longer has it.'}")

        def replaying() -> Task[History]:
            history = saved.nearest(Budget(0))
            yield from history.seeking(saved.recipe.generation)
            return history

        return workspace.adopt(saved.recipe.scenario, replaying())


def _opening(workspace: Workspace, source: Worlds) -> Task[None]:
    if isinstance(source, Both):
        a, b = source
        return workspace.adopt(scenario_of(a), loading(a, Budget(0)), loading(b, workspace.setup.budget))
    if isinstance(source, Scenario):
        return workspace.restart(source)
    return workspace.adopt(scenario_of(source), loading(source, Budget(0)))


class Share(Command):
    address: Annotated[str, Field(max_length=2000)] | None = None  # of the page, if a link can open it

    def run(self, workspace: Workspace) -> dict[str, Any]:
        world, base = workspace.world, links.site() or self.address
        try:
            recipe = Both(*(slot.world.recipe for slot in workspace.pair)) if workspace.pair else world.recipe
            return {"link": links.link(recipe, base), "generation": world.generation}
        except BadInput as error:
            return {"tooBig": str(error)}


class Export(Command):
    """A file's name and contents. It is made in memory, so that a full disk cannot keep a world from being saved."""

    activity = "Saving"
    format: Name
    steps: Any = 0
    arrows: bool = False
    marks: bool = False
    plain: bool = False
    pair: bool = False  # both sides, for a saved world, a picture or a clip

    def run(self, workspace: Workspace) -> Task[dict[str, Any]]:
        steps = whole("A clip's Steps", self.steps, 0, LONGEST_CLIP)
        slot, suffix, file = workspace.slot, f".{self.format}", io.BytesIO()
        name = f"{slot.world.system.name}{'-pair' * self.pair}-{slot.world.generation}{suffix}"
        slots = workspace.needed_pair() if self.pair else [slot]
        if self.pair and suffix == ".dbw":
            yield from exports.writing_pair(file, *(it.history for it in slots))
        elif suffix in exports.SUFFIXES and not self.pair:
            yield from exports.writing(file, suffix, slot.history)
        elif suffix in rendering.available():
            worlds = [_copy_of(it) if steps else it.world for it in slots]  # a clip moves none
            world = SideBySide(*(it._tracker for it in worlds)) if self.pair else worlds[0]
            style: dict[str, Any] = {"arrows": self.arrows, "marks": self.marks, "plain": self.plain}
            painter = slot.colours.painter
            style |= {"colour": None if self.plain else painter.colour, "trails": painter.trails}
            yield from rendering.rendering(world, file, suffix, steps, **style)
        else:
            raise unknown("format", suffix, (*exports.SUFFIXES, *rendering.available()))
        return {"name": name, "data": file.getvalue()}


def _copy_of(slot: Slot) -> World:
    """With the ids, if they are known, so that its colours need no replay. They are handed over as a checkpoint."""
    tracker = slot.colours.tracker
    world = World(slot.history.copy(slot.history.checkpoints.budget if tracker.is_current else Budget(0)))
    if tracker.is_current:
        world._tracker.take_over(tracker)
    return world
