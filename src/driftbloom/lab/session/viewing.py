"""The commands that choose colours and look into an organism's family."""

from driftbloom.lab.session.messages import Command, Name, Number
from driftbloom.lab.session.workspace import Workspace


class Colour(Command):
    """It is answered at once. The colours catch up afterwards, between other commands."""

    by: Name | None = None
    trails: Number = 0

    def run(self, workspace: Workspace) -> None:
        workspace.slot.colours.choose(self.by, self.trails)
        workspace.player.before = None
