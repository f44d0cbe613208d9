"""A sweep's numbers in memory, by run. Sums go in the order of runs, so they never depend on who finished first."""

from pathlib import Path
from typing import Any, get_args, get_type_hints

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from driftbloom.errors import unknown
from driftbloom.experiments.running.parts import Version, listing
from driftbloom.experiments.sweeps import intervals
from driftbloom.experiments.sweeps.axes import Axis, Span
from driftbloom.experiments.sweeps.design import Design
from driftbloom.experiments.sweeps.folder import open_sweep, sweep_id
from driftbloom.experiments.sweeps.rows import Quantity, quantities
from driftbloom.lattice.geometry import Array
from driftbloom.runs.outcome import Outcome
from driftbloom.systems.protocol import Bounds

OUTCOMES: tuple[str, ...] = get_args(get_type_hints(Outcome)["kind"])
SHARES = {f"share_{kind.replace(' ', '_')}": kind for kind in OUTCOMES}
ROWS_AT_ONCE, PARTS_AT_ONCE = 20_000, 200


def all_quantities(design: Design) -> dict[str, Quantity]:
    """The measures, and the share of each outcome."""
    shares = [
        Quantity(name, f"Share {kind}", f"The share of runs that end “{kind}”.", Bounds.SHARE)
        for name, kind in SHARES.items()
    ]
    return {it.name: it for it in (*quantities(design), *shares)}


class RunTable:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.design, self._parts = open_sweep(folder)
        self.id, runs = self._parts.owner, self.design.runs
        self.done = np.zeros(runs, bool)
        self.outcomes = np.zeros(runs, np.uint8)  # into OUTCOMES
        self.values = {it.name: np.zeros(runs) for it in quantities(self.design)}  # NaN where a measure has none
        # For each point that has a run: the index of its value on each axis, and the number of its sites.
        self.places = {axis.name: np.zeros(self.design.points, np.uint32) for axis in self.design.axes}
        self._sites = np.zeros(self.design.points, np.uint32)
        self.quantities = all_quantities(self.design)
        self._ever_negative: set[str] = set()
        self._read: dict[Path, Version] = {}
        self._read_new(listing(self._parts.folder))

    def current(self) -> RunTable:
        """This table with any new runs, or a new table if the sweep or a part was replaced or removed."""
        found = listing(self._parts.folder)
        if sweep_id(self.folder) != self.id or not self._read.items() <= found.items():
            return RunTable(self.folder)
        self._read_new(found)
        return self

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.done))

    def of_runs(self, quantity: str, runs: Array) -> Array:
        """For a share, 1 where a run had that outcome and 0 where not."""
        if quantity not in self.quantities:
            raise unknown("measure", quantity, self.quantities)
        if quantity in SHARES:
            return np.asarray(self.outcomes[runs] == OUTCOMES.index(SHARES[quantity]), float)
        return np.take(self.values[quantity], runs)

    def estimate(self, quantity: str, runs: Array, groups: Array, sizes: Array) -> intervals.Estimates:
        """For finished `runs`, each in one of `groups`, which have these `sizes`. Runs with no value are left out."""
        values = self.of_runs(quantity, runs)
        if quantity in SHARES:
            return intervals.shares(np.bincount(groups, values, len(sizes)), sizes)
        if not (known := ~np.isnan(values)).all():
            runs, groups, values = runs[known], groups[known], values[known]
            sizes = np.bincount(groups, minlength=len(sizes))
        return intervals.means(groups, values, sizes).within(*self._range(quantity, runs, groups, len(sizes)))

    def _range(self, quantity: str, runs: Array, groups: Array, count: int) -> tuple[float, float | Array]:
        """The values that a quantity can take, in each of `count` groups."""
        match self.quantities[quantity].bounds:
            case Bounds.SHARE:
                return 0, 1
            case Bounds.COUNT:
                sites = np.zeros(count, np.uint32)
                np.maximum.at(sites, groups, self._sites[runs % self.design.points])
                return 0, sites
            case _:
                return -np.inf if quantity in self._ever_negative else 0, np.inf

    def _read_new(self, found: dict[Path, Version]) -> None:
        columns = list(dict.fromkeys(["run", "outcome", "width", "height", *self.values, *self.places]))
        new = [path for path in found if path not in self._read]
        tables: dict[Path, Any] = {}
        rows = 0
        for path in new:
            tables[path], _ = self._parts.read(path, columns)
            rows += len(tables[path])
            if rows >= ROWS_AT_ONCE or len(tables) >= PARTS_AT_ONCE or path is new[-1]:
                self._take(pa.concat_tables(tables.values(), promote_options="permissive"))
                self._read |= {taken: found[taken] for taken in tables}
                tables, rows = {}, 0

    def _take(self, table: Any) -> None:
        runs = table["run"].to_numpy()
        points = runs % self.design.points
        for name, values in self.values.items():
            values[runs] = taken = table[name].to_numpy()
            if (taken < 0).any():
                self._ever_negative.add(name)
        for axis in self.design.axes:
            self.places[axis.name][points] = _indices(axis, table[axis.name])
        self._sites[points] = table["width"].to_numpy() * table["height"].to_numpy()
        self.outcomes[runs] = pc.index_in(table["outcome"], pa.array(OUTCOMES)).to_numpy()
        self.done[runs] = True


def _indices(axis: Axis, column: Any) -> Any:
    if isinstance(axis.values, Span):
        return np.rint((column.to_numpy() - float(axis.values.first)) / float(axis.values.step or 1))
    return pc.index_in(column, pa.array(axis.values)).to_numpy()
