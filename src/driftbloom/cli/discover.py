"""`driftbloom discover`."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from driftbloom.cli.common import open_world
from driftbloom.cli.sweep import Scheduler, Workers
from driftbloom.errors import BadInput
from driftbloom.progress import progress_bar

SystemName = Annotated[str, typer.Argument(metavar="SYSTEM", help="Such as orbital-bloom.", show_default=False)]
Sought = Annotated[Literal["behaviours", "objects"], typer.Option("--for", help="What to search for.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the finds. The same search there goes on.")]
Tries = Annotated[int | None, typer.Option(metavar="N", help="Stop when there have been this many tries in all.")]
Seconds = Annotated[float | None, typer.Option(metavar="S", help="Stop after this long.")]
Like = Annotated[str | None, typer.Option(metavar="SOURCE", help="Search close to the settings of this world.")]
Seed = Annotated[int, typer.Option(metavar="N", help="Another seed gives other soups.")]


def discover(
    system: SystemName,
    sought: Sought,
    out: Out,
    tries: Tries = None,
    seconds: Seconds = None,
    like: Like = None,
    seed: Seed = 0,
    scheduler: Scheduler = None,
    workers: Workers = None,
) -> None:
    """Search a system's settings for new objects or behaviours."""
    from driftbloom.disk.output import expanded
    from driftbloom.experiments.discovery import folder
    from driftbloom.experiments.discovery.kinds import SEARCHES
    from driftbloom.runs.scenario import Scenario
    from driftbloom.systems.registry import system_named

    start, out = Scenario.from_preset(system_named(system).default_preset), expanded(out)
    if like is not None:
        if (other := open_world(like, history=0).scenario).system is not start.system:
            raise BadInput(f"The world to search round is of {other.system.name}, not of {start.system.name}.")
        start = other
    search = SEARCHES[sought](start, near=like is not None, seed=seed)
    with progress_bar("Searching") as progress:
        made = folder.discover(
            search, out, progress, tries=tries, seconds=seconds, scheduler=scheduler, workers=workers
        )
    print(f"{made:,} tries found {search.summary()}.")
    say_where(out)


def say_where(out: Path) -> None:
    from driftbloom.experiments.reports import SHEET

    print(f"See {out / SHEET}, or browse them with: driftbloom lab {shlex.quote(str(out))}")
