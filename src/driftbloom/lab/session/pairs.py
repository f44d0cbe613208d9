"""The commands that fork a world, work with the pair, and keep one side of it."""

from typing import Literal

from driftbloom.errors import BadInput
from driftbloom.lab.session.messages import Command
from driftbloom.lab.session.workspace import Workspace
from driftbloom.observers.walk import walking
from driftbloom.progress import Task

type Side = Literal["A", "B"]


class Fork(Command):
    def run(self, workspace: Workspace) -> None:
        workspace.fork()


class ChooseSide(Command):
    """The side that edits, rules and Undo go to."""

    side: Side

    def run(self, workspace: Workspace) -> None:
        workspace.choose_side(self.side)


class KeepSide(Command):
    side: Side

    def run(self, workspace: Workspace) -> None:
        workspace.keep_side(self.side)


class Why(Command):
    activity = "Walking back"
    on: bool = True

    def run(self, workspace: Workspace) -> Task[None]:
        (a, b), site = workspace.needed_pair(), workspace.selection.site
        workspace.player.pause()
        if not self.on:
            workspace.walk = None
        elif site:
            workspace.walk = yield from walking(a.history, b.history, site)
        else:
            raise BadInput("Select a site where the two differ first.")
