"""Copying organisms out of the world, and turning and placing the pattern that is held over it.

A *stamp* is a pattern as the page keeps it, on its clipboard or its shelf: RLE, with a picture. The page gives the RLE
back as it would any file.
"""

from typing import Any, Literal

import numpy as np
from pydantic import StrictInt

from driftbloom import pictures
from driftbloom.errors import BadInput
from driftbloom.lab.session.messages import Command, Pair
from driftbloom.lab.session.previews import codes_of
from driftbloom.lab.session.workspace import Workspace
from driftbloom.patterns import Pattern, rle_file
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.explanation import counted

PICTURE_SIDE = 112


def stamp(pattern: Pattern, scenario: Scenario) -> dict[str, Any]:
    """What `lab.shelf.keep` takes. It is pictured as in a world of that scenario, which it must fit."""
    look, codes = scenario.system.look, codes_of(pattern, scenario)
    if codes is None:
        codes = pattern.cells * np.uint8(next(code for code, it in enumerate(look.swatches) if it.alive))
    return {
        "rle": rle_file(pattern),
        "picture": pictures.thumbnail(codes, look, PICTURE_SIDE),
        "detail": f"{counted(pattern.population, 'organism')} in {pattern.width}x{pattern.height}",
    }


class Copy(Command):
    """The stamp of the organisms in a box."""

    activity = "Copying"
    box: tuple[StrictInt, StrictInt, StrictInt, StrictInt]  # x, y, width and height
    cut: bool = False

    def run(self, workspace: Workspace) -> dict[str, Any]:
        pattern = workspace.world.pattern(*self.box)
        if not pattern.population:
            raise BadInput("There is no organism in the selection.")
        copied = stamp(pattern.trimmed(), workspace.world.scenario)  # first, so that a refusal cuts nothing
        if self.cut:
            EraseBox(box=self.box).run(workspace)
        return copied


class EraseBox(Command):
    box: tuple[StrictInt, StrictInt, StrictInt, StrictInt]

    def run(self, workspace: Workspace) -> None:
        with workspace.editing(same_moment=True) as world:
            offsets = np.argwhere(world.pattern(*self.box).cells)[:, ::-1]
            world.erase_sites((offsets + self.box[:2]) % (world.width, world.height))


class Held(Command):
    """The stamp of the held pattern, as it is now turned."""

    def run(self, workspace: Workspace) -> dict[str, Any]:
        return stamp(_held(workspace), workspace.world.scenario)


class Turn(Command):
    turns: Literal[1, -1] = 1

    def run(self, workspace: Workspace) -> None:
        turned, world = _held(workspace).rotated(self.turns), workspace.world
        if turned.width > world.width or turned.height > world.height:
            turned = turned.rotated(self.turns)
            workspace.tell("On its side it would not fit this world, so it has made a half turn.")
        workspace.pattern = turned


class Mirror(Command):
    def run(self, workspace: Workspace) -> None:
        workspace.pattern = _held(workspace).mirrored()


class Place(Command):
    corner: Pair | None  # None puts the pattern away

    def run(self, workspace: Workspace) -> None:
        if self.corner is None:
            workspace.pattern = None
        else:
            with workspace.editing(same_moment=True) as world:
                world.place(_held(workspace), *self.corner)


def _held(workspace: Workspace) -> Pattern:
    if workspace.pattern is None:
        raise BadInput("There is no pattern to place or turn. Paste or open one first.")
    return workspace.pattern
