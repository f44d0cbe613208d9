"""`driftbloom verify`."""

from pathlib import Path
from typing import Annotated

import typer

from driftbloom.cli import common
from driftbloom.progress import progress_bar


def verify(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A saved world.", show_default=False)],
    as_json: common.AsJson = False,
) -> None:
    """Replay a saved world's recipe, and compare.

    Exits with 0 if the replay gives the saved state, 1 if it does not, and 2 if the file cannot be read.
    """
    from driftbloom.world import World

    with progress_bar("Replaying") as progress:
        found = World.verify(file, progress)
    if as_json:
        common.print_json({"verified": bool(found), **vars(found)})
    else:
        print(f"{file}: {found}")
    if not found:
        raise typer.Exit(common.FAILED)
