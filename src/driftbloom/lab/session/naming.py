"""What is this? The object that the selected organism is part of."""

from typing import Any

from driftbloom.lab.session.messages import Command
from driftbloom.lab.session.stamps import stamp
from driftbloom.lab.session.workspace import Workspace
from driftbloom.observers.objects.codes import described
from driftbloom.observers.objects.parts import Object
from driftbloom.observers.objects.pointing import part_at
from driftbloom.progress import Task
from driftbloom.systems.explanation import counted


class WhatIsThis(Command):
    activity = "Running it alone"

    def run(self, workspace: Workspace) -> Task[dict[str, Any]]:
        world = workspace.world
        site = workspace.selection.organism(world)
        workspace.player.pause()
        part, alone = yield from part_at(world.system, world.arrays, site)
        size, code = counted(part.population, "organism"), None
        if isinstance(part, Object):
            name, code = described(part.period, part.shift), part.code
            words = f"{name}. It has {size} now."
        elif part.cycle:
            name = "Repeating occupancy"
            outline = described(part.cycle.period, part.cycle.shift).lower()
            words = f"No object: only the sites of these {size} are seen to repeat, and not their traits ({outline})."
        else:
            name = "Unsettled"
            words = f"No object: it has not settled. It is among {size} that do not repeat."
            if alone:
                would = described(alone.period, alone.shift).lower()
                words = f"No object here, since something disturbs it. Alone, its piece would be one: {would}."
        return {
            "name": name,
            "words": words,
            "code": code,
            "stamp": stamp(part.pattern, world.scenario),
        }
