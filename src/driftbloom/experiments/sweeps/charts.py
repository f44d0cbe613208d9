"""A sweep as a map over two of its settings. The atlas and the phase diagram both draw this."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from driftbloom.errors import BadInput, unknown
from driftbloom.experiments.sweeps.axes import labels
from driftbloom.experiments.sweeps.design import Design
from driftbloom.experiments.sweeps.intervals import Estimates
from driftbloom.experiments.sweeps.run_table import OUTCOMES, RunTable
from driftbloom.lattice.geometry import Array
from driftbloom.runs.arguments import whole

MOST_BANDS = 32
POINTS_PER_CELL = 4  # of a random sample, on average


@dataclass(frozen=True)
class Bands:
    """An axis cut into columns or rows. Each band is one value, unless there are too many to show."""

    name: str | None
    starts: Array  # the index of each band's first value
    labels: list[str]

    def __len__(self) -> int:
        return len(self.labels)


def bands_of(design: Design, name: str | None, most: int = MOST_BANDS) -> Bands:
    if name is None:
        return Bands(None, np.zeros(1, int), [""])
    axes = {axis.name: axis for axis in design.axes}
    if name not in axes:
        raise unknown("varied setting", name, axes)
    axis = axes[name]
    if design.sample and len(axis) > 8:
        cells = design.sample / POINTS_PER_CELL
        most = min(most, max(2, int(math.sqrt(cells) if len(axes) > 1 else cells)))
    # Bands of equal width, but for the last, which may hold less or take up the one value left over.
    width = 1 if len(axis) <= most else math.ceil((len(axis) - 1) / most)
    starts = range(0, len(axis) - (len(axis) > most), width)
    ends = [*starts[1:], len(axis)]
    spans = [(axis.values[start], axis.values[end - 1]) for start, end in zip(starts, ends, strict=True)]
    return Bands(name, np.array(starts), labels(spans))


class Chart:
    """Cells are numbered row by row. Settings that are neither `x`, `y` nor held at one band are pooled."""

    def __init__(
        self,
        run_table: RunTable,
        x: str | None,
        y: str | None,
        held: Mapping[str, int] | None = None,
        most: int = MOST_BANDS,
    ) -> None:
        design, held = run_table.design, held or {}
        if x is not None and x == y:
            raise BadInput(f"A map needs two different settings, not {x} twice.")
        self.run_table, self.x, self.y = run_table, bands_of(design, x, most), bands_of(design, y, most)
        self.done = run_table.count
        self.held: dict[str, str] = {}
        shown = np.ones(design.points, bool)
        for name, band in held.items():
            bands = bands_of(design, name)
            shown &= self._band_by_point(bands) == whole(f"The band of {name}", band, 0, len(bands) - 1)
            self.held[name] = bands.labels[band]
        self.pooled = [axis.name for axis in design.axes if axis.name not in (x, y, *held) and len(axis) > 1]
        cell_by_point = self._band_by_point(self.y) * len(self.x) + self._band_by_point(self.x)
        self.runs = np.flatnonzero(run_table.done.reshape(design.replicates, design.points) & shown)
        self.cells = cell_by_point[self.runs % design.points]
        self.sizes = np.bincount(self.cells, minlength=len(self.x) * len(self.y))

    def estimate(self, quantity: str) -> Estimates:
        return self.run_table.estimate(quantity, self.runs, self.cells, self.sizes)

    def outcomes(self) -> Array:
        """How many runs had each of `OUTCOMES`, as `[cell, outcome]`."""
        both = self.cells * len(OUTCOMES) + self.run_table.outcomes[self.runs]
        return np.bincount(both, minlength=len(self.sizes) * len(OUTCOMES)).reshape(-1, len(OUTCOMES))

    def first_runs(self) -> Array:
        """The lowest-numbered run of each cell that has any."""
        firsts = np.full(len(self.sizes), self.run_table.design.runs)
        np.minimum.at(firsts, self.cells, self.runs)
        return firsts

    def runs_in(self, cell: int) -> Array:
        runs: Array = self.runs[self.cells == whole("cell", cell, 0, len(self.sizes) - 1)]
        return runs

    def _band_by_point(self, bands: Bands) -> Any:
        if bands.name is None:
            return np.zeros(self.run_table.design.points, int)
        return np.searchsorted(bands.starts, self.run_table.places[bands.name], side="right") - 1


def default_axes(design: Design) -> tuple[str | None, str | None]:
    """The first two settings that really vary."""
    names: list[str | None] = [axis.name for axis in sorted(design.axes, key=lambda axis: len(axis) == 1)]
    x, y, *_ = [*names, None, None]
    return x, y
