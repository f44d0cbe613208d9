"""The commands that choose colours and look into an organism's family."""

from driftbloom.errors import BadInput
from driftbloom.lab.session.commands import Seek
from driftbloom.lab.session.messages import Command, Name, Number
from driftbloom.lab.session.workspace import Workspace
from driftbloom.progress import Task


class Colour(Command):
    """It is answered at once. The colours catch up afterwards, between other commands."""

    by: Name | None = None
    trails: Number = 0

    def run(self, workspace: Workspace) -> None:
        for slot in workspace.on_show:
            slot.colours.choose(self.by, self.trails)
        workspace.player.before = None


class Identify(Command):
    activity = "Replaying for ids"

    def run(self, workspace: Workspace) -> Task[None]:
        return workspace.slot.colours.tracker.catching_up()


class Parent(Command):
    """Select the selected organism's parent: where it is now, or else where and when it was last alive."""

    activity = "Looking for its parent"

    def run(self, workspace: Workspace) -> Task[None]:
        tracker, site = workspace.slot.colours.tracker, workspace.selection.organism(workspace.world)
        workspace.player.pause()
        yield from tracker.catching_up()
        child, left = tracker.id_at(site), workspace.world.generation
        assert child is not None
        if not (seen := (yield from tracker.finding_parent(child))):
            raise BadInput("This organism has no parent.")
        yield from Seek(generation=seen.generation, site=seen.site).run(workspace)
        if not seen.alive:
            text = f"Went back from generation {left} to {seen.generation}, where parent {seen.id} was last alive."
            workspace.tell(text, of_this_moment=True)
