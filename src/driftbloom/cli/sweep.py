"""`driftbloom sweep`."""

from pathlib import Path
from typing import Annotated

import typer

SweepFile = Annotated[Path, typer.Argument(metavar="SWEEP.toml", help="What to run and vary.", show_default=False)]
Out = Annotated[
    Path, typer.Option(metavar="DIR", help="The folder for the results. An unfinished sweep there goes on.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Use this Dask scheduler instead of starting a local cluster.")
]
Workers = Annotated[
    int | None, typer.Option(metavar="N", help="Processes in the local cluster. By default, one for each core.")
]


def sweep(file: SweepFile, out: Out, scheduler: Scheduler = None, workers: Workers = None) -> None:
    """Run many settings and seeds, and measure each run."""
    from driftbloom.experiments.sweeps import api

    print(api.sweep(file, out, scheduler=scheduler, workers=workers))
