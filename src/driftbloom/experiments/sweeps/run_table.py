"""A sweep's numbers in memory, by run. Sums go in the order of runs, so they never depend on who finished first."""

from pathlib import Path
from typing import Any, get_args, get_type_hints

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from driftbloom.errors import unknown
from driftbloom.experiments.sweeps import intervals
from driftbloom.experiments.sweeps.axes import Axis, Span
from driftbloom.experiments.sweeps.folder import parts, read_design, read_part
from driftbloom.experiments.sweeps.rows import Quantity, quantities
from driftbloom.lattice.geometry import Array
from driftbloom.runs.outcome import Outcome
from driftbloom.systems.protocol import System

OUTCOMES: tuple[str, ...] = get_args(get_type_hints(Outcome)["kind"])
SHARES = {f"share_{kind.replace(' ', '_')}": kind for kind in OUTCOMES}
ROWS_AT_ONCE = 20_000


def all_quantities(system: System) -> dict[str, Quantity]:
    """The measures, and the share of each outcome."""
    shares = [Quantity(name, f"Share {kind}", f"The share of runs that end “{kind}”.") for name, kind in SHARES.items()]
    return {it.name: it for it in (*quantities(system), *shares)}


class RunTable:
    def __init__(self, folder: Path) -> None:
        self.folder, self.design = folder, read_design(folder)
        runs, measured = self.design.runs, quantities(self.design.system)
        self.done = np.zeros(runs, bool)
        self.outcomes = np.zeros(runs, np.uint8)  # into OUTCOMES
        self.values = {it.name: np.zeros(runs) for it in measured}
        # For each point that has a run, the index of its value on each axis.
        self.places = {axis.name: np.zeros(self.design.points, np.uint32) for axis in self.design.axes}
        self.quantities = all_quantities(self.design.system)
        self._read: set[Path] = set()
        self.refresh()

    def refresh(self) -> None:
        """Read the files that are new."""
        columns = ["run", "outcome", *self.values, *self.places]
        new = [path for path in parts(self.folder) if path not in self._read]
        tables: dict[Path, Any] = {}
        rows = 0
        for path in new:
            tables[path] = read_part(path, self.design, columns)
            rows += len(tables[path])
            if rows >= ROWS_AT_ONCE or len(tables) >= 200 or path is new[-1]:
                self._take(pa.concat_tables(tables.values()))
                self._read.update(tables)
                tables, rows = {}, 0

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
        """For finished `runs`, each in one of `groups`, which have these `sizes`."""
        values = self.of_runs(quantity, runs)
        if quantity in SHARES:
            return intervals.shares(np.bincount(groups, values, len(sizes)), sizes)
        return intervals.means(groups, values, sizes)

    def _take(self, table: Any) -> None:
        runs = table["run"].to_numpy()
        for name, values in self.values.items():
            values[runs] = table[name].to_numpy()
        for axis in self.design.axes:
            self.places[axis.name][runs % self.design.points] = _indices(axis, table[axis.name])
        self.outcomes[runs] = pc.index_in(table["outcome"], pa.array(OUTCOMES)).to_numpy()
        self.done[runs] = True


def _indices(axis: Axis, column: Any) -> Any:
    if isinstance(axis.values, Span):
        return np.rint((column.to_numpy() - float(axis.values.first)) / float(axis.values.step or 1))
    return pc.index_in(column, pa.array(axis.values)).to_numpy()
