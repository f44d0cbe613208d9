"""Counts over time, as a table and a plot."""

from collections.abc import Iterator
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from driftbloom.errors import unknown
from driftbloom.lattice.geometry import Array
from driftbloom.pictures.extras import need
from driftbloom.pictures.subject import Subject
from driftbloom.progress import Progress
from driftbloom.runs.arguments import steps_from
from driftbloom.systems.protocol import System

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ENDS_SHOWN = 5  # rows at each end of a long table


class Record:
    """A table with a row for each Step: its `generation` and its counts. `record["births"]` is a column."""

    def __init__(self, system: System, columns: dict[str, Array]) -> None:
        self._system, self._columns = system, columns

    def keys(self) -> list[str]:
        return list(self._columns)

    def __iter__(self) -> Iterator[str]:
        """The columns' names, as a data frame gives them."""
        return iter(self._columns)

    def __getitem__(self, name: str) -> Array:
        if name not in self._columns:
            raise KeyError(str(unknown("count", name, self._columns)))
        return self._columns[name]

    def __len__(self) -> int:
        return len(self["generation"])

    def as_dict(self) -> dict[str, Array]:
        """The columns by name, as pandas, Polars and PyArrow take them."""
        return dict(self._columns)

    def plot(self, *names: str, ax: "Axes | None" = None) -> "Axes":
        """Draw some counts against the generation: by default, population, births and deaths."""
        system = self._system
        for name in names:
            if name not in system.counts:
                raise unknown("count", name, system.counts)
        axes: Axes = ax or need("matplotlib.pyplot", "plots").subplots(figsize=(8, 4), layout="constrained")[1]
        for name in names or ("population", *system.births, *system.deaths):
            axes.plot(self["generation"], self[name], label=system.counts[name], linewidth=1.2)
        axes.set(xlabel="generation", ylabel="count", title=system.title)
        axes.margins(x=0)
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        return axes

    def __repr__(self) -> str:
        rows = [self.keys(), *self._shown_rows()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join(map(str.rjust, row, widths)) for row in rows)
        return "\n".join([*lines, self._caption()])

    def _repr_html_(self) -> str:
        head = "".join(f"<th>{escape(name)}</th>" for name in self._columns)
        body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in self._shown_rows())
        return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table><p>{escape(self._caption())}</p>"

    def _caption(self) -> str:
        return f"{self._system.title}, {len(self):,} {'Step' if len(self) == 1 else 'Steps'}"

    def _shown_rows(self) -> list[list[str]]:
        long = len(self) > 2 * ENDS_SHOWN + 1
        shown = [*range(ENDS_SHOWN), None, *range(-ENDS_SHOWN, 0)] if long else range(len(self))
        return [["..." if row is None else str(column[row]) for column in self._columns.values()] for row in shown]


def record(world: Subject, steps: int, progress: Progress | None = None) -> Record:
    """Take Steps, and return their counts as a table."""
    names = ["generation", *world.system.counts]
    batches, done = [np.empty((len(names), 0), np.int64)], 0
    for rows in world.batches(steps_from(world.generation, steps)):
        batches.append(np.stack([rows[name] for name in names]))
        done += len(rows)
        if progress:
            progress(done, steps)
    return Record(world.system, dict(zip(names, np.concatenate(batches, axis=1), strict=True)))
