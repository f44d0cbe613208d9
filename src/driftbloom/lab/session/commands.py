"""The commands that greet a session, move in time, inspect and edit."""

import secrets
from typing import Annotated, Any, Literal

from pydantic import Field, StrictInt

from driftbloom.lab.session.autosave import Rate
from driftbloom.lab.session.brush import LARGEST_BRUSH, stroke_sites
from driftbloom.lab.session.jobs import Cancelled
from driftbloom.lab.session.messages import Command, Name, Pair
from driftbloom.lab.session.player import steady_stop
from driftbloom.lab.session.workspace import Workspace
from driftbloom.lattice.settings import LAST_GENERATION, MAX_SEED
from driftbloom.patterns import Pattern
from driftbloom.progress import Task
from driftbloom.runs.arguments import whole
from driftbloom.runs.lives import tracing
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.registry import system_named

FARTHEST_POINT = 2**17  # a stroke may leave the world, but not without end

Coordinate = Annotated[StrictInt, Field(ge=-FARTHEST_POINT, le=FARTHEST_POINT)]


class Hello(Command):
    activity = "Bringing back your world"
    autosave: dict[Name, Any] = Field(default_factory=dict)

    def run(self, workspace: Workspace) -> Task[dict[str, bool]]:
        try:
            if not workspace.started:
                yield from workspace.start(self.autosave)
        except Cancelled:
            if not workspace.started:
                raise
        play, workspace.resume = workspace.resume, False
        return {"play": play}


# Time


class Play(Command):
    until: Name | None = None

    def run(self, workspace: Workspace) -> None:
        workspace.play(self.until)


class Pause(Command):
    def run(self, workspace: Workspace) -> None:
        workspace.player.pause()


class Speed(Command):
    rate: Rate | None

    def run(self, workspace: Workspace) -> None:
        workspace.player.set_rate(self.rate)


class Step(Command):
    by: Literal[1, -1] = 1
    steady: bool = False

    def run(self, workspace: Workspace) -> Task[None]:
        return Seek(generation=max(0, workspace.world.generation + self.by), steady=self.steady).run(workspace)


class Seek(Command):
    activity = "Replaying"
    generation: Any
    site: Pair | None = None  # to select there
    steady: bool = False  # whether it may go one Step farther, to avoid flicker

    def run(self, workspace: Workspace) -> Task[None]:
        generation = whole("The generation", self.generation, 0, LAST_GENERATION)
        if self.steady:
            generation = steady_stop(workspace.world, generation)
        if self.site:
            workspace.selection.select(workspace.world, self.site)
            workspace.selection.let_go()
        workspace.player.pause()
        yield from workspace.selection.seeking(workspace.slot, generation)


# Inspection


class Select(Command):
    site: Pair | None

    def run(self, workspace: Workspace) -> None:
        following = workspace.selection.followed
        workspace.selection.select(workspace.world, self.site)
        if self.site:
            workspace.player.pause()
        else:
            _play_on(workspace, following)


class Follow(Command):
    on: bool

    def run(self, workspace: Workspace) -> None:
        following = workspace.selection.followed
        if self.on:
            workspace.selection.follow(workspace.world)
        else:
            workspace.selection.let_go()
        _play_on(workspace, following)


def _play_on(workspace: Workspace, followed: object) -> None:
    """A lookout follows one organism from start to end, so play needs a new one when that changes."""
    if workspace.player.playing and workspace.selection.followed != followed:
        workspace.play(None if workspace.player.until == "death" else workspace.player.until)


class Trace(Command):
    activity = "Replaying its past"
    on: bool

    def run(self, workspace: Workspace) -> Task[None]:
        selection, slot = workspace.selection, workspace.slot
        selection.life = (yield from tracing(slot.history, selection.organism(slot.world))) if self.on else None
        workspace.player.pause()


# Edits


class Stroke(Command):
    stroke: Name  # the same in all parts of one stroke
    tool: Literal["paint", "erase"]
    points: Annotated[list[tuple[Coordinate, Coordinate]], Field(min_length=1, max_length=2000)]
    size: Annotated[int, Field(ge=1, le=LARGEST_BRUSH)] = 1
    heading: Annotated[int, Field(ge=0, le=7)] | None = None

    def run(self, workspace: Workspace) -> None:
        sites = stroke_sites(self.points, self.size, workspace.world.scenario.layout)
        if not len(sites):
            return
        with workspace.editing(same_moment=True) as world:
            if self.tool == "paint":
                world.paint_sites(sites, self.heading, stroke=self.stroke)
            else:
                world.erase_sites(sites, stroke=self.stroke)


class Configure(Command):
    settings: dict[Name, bool | int | float | Name]

    def run(self, workspace: Workspace) -> None:
        present, settings = workspace.world.scenario, dict[str, Any](self.settings)
        if settings.get("field") == "pattern" and not present.pattern:  # the held one, or else all that is alive
            settings.setdefault("pattern", workspace.pattern or Pattern.cut(present.system, workspace.world.arrays))
        scenario = present.changed(settings)
        workspace.check_fits_pair(scenario)
        workspace.make_room(scenario)
        with workspace.editing(
            same_moment=present.changes_to(scenario).keys() <= {"edges", *vars(scenario.rules)}
        ) as world:
            world.configure(**settings)


class Reset(Command):
    def run(self, workspace: Workspace) -> Task[None]:
        return workspace.restart(workspace.world.scenario, one_side=True)


class Clear(Command):
    def run(self, workspace: Workspace) -> Task[None]:
        return workspace.restart(workspace.world.scenario, cleared=True, one_side=True)


class Randomize(Command):
    def run(self, workspace: Workspace) -> Task[None]:
        seeds = {name: secrets.randbelow(MAX_SEED + 1) for name in ("field_seed", "heading_seed")}
        return workspace.restart(workspace.world.scenario.changed(seeds), one_side=True)


class Preset(Command):
    name: Name

    def run(self, workspace: Workspace) -> Task[None]:
        return workspace.restart(Scenario.from_preset(self.name))


class System(Command):
    activity = "Bringing back your world"
    name: Name

    def run(self, workspace: Workspace) -> Task[None]:
        return workspace.choose_system(system_named(self.name))


class Undo(Command):
    activity = "Replaying"

    def run(self, workspace: Workspace) -> Task[None]:
        return workspace.undo()


class Redo(Command):
    activity = "Replaying"

    def run(self, workspace: Workspace) -> Task[None]:
        return workspace.redo()
