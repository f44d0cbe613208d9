"""Counts over time."""

from __future__ import annotations  # so that `inspect.signature` needs no name that only the type checker has

from typing import TYPE_CHECKING

import numpy as np

from driftbloom.progress import Progress, progress_bar
from driftbloom.tables import Table

if TYPE_CHECKING:
    from driftbloom.world import World


def record(world: World, steps: int, progress: Progress | None = None) -> Table:
    """Take Steps, and return a table with a row for each: its `generation` and its counts."""
    system = world.system
    names = ["generation", *system.counts]
    batches, done = [np.empty((len(names), 0), np.int64)], 0
    with progress_bar("Stepping", progress) as report:
        for rows in world.batches(steps):
            batches.append(np.stack([rows[name] for name in names]))
            done += len(rows)
            report(done, steps)
    columns = dict(zip(names, np.concatenate(batches, axis=1), strict=True))
    plotted = ("population", *system.births, *system.deaths)
    return Table(columns, system.title, "Step", labels=system.counts, plotted=plotted)
