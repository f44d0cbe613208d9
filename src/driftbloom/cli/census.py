"""`driftbloom census`."""

from pathlib import Path
from typing import Annotated

import typer

from driftbloom.cli.common import Settings, Source, open_world
from driftbloom.cli.discover import Seed, say_where
from driftbloom.cli.sweep import Scheduler, Workers
from driftbloom.progress import progress_bar

Soups = Annotated[int, typer.Option(metavar="N", help="How many soups to run, in all.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the counts. The same census there goes on.")]


def census(
    source: Source,
    soups: Soups,
    out: Out,
    settings: Settings = None,
    seed: Seed = 0,
    scheduler: Scheduler = None,
    workers: Workers = None,
) -> None:
    """Run small soups under a world's rules until they settle, and count the objects that are left."""
    from driftbloom.disk.output import expanded
    from driftbloom.experiments.census import folder

    scenario, out = open_world(source, settings, history=0).scenario, expanded(out)
    with progress_bar("Soups") as progress:
        result = folder.census(scenario, soups, out, progress, seed=seed, scheduler=scheduler, workers=workers)
    print(result)
    say_where(out)
