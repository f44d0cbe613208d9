"""What a sweep left in its folder."""

from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from driftbloom.errors import BadInput, quoted
from driftbloom.experiments.sweeps.charts import Chart, default_axes
from driftbloom.experiments.sweeps.folder import DIAGRAM, RUNS, SUMMARY, parts, read_design
from driftbloom.experiments.sweeps.run_table import RunTable
from driftbloom.extras import need
from driftbloom.files import links, output
from driftbloom.world import World


class Results:
    """The sweep may be unfinished, or still running."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.design = folder, read_design(folder)

    def table(self, columns: list[str] | None = None) -> Any:
        """A PyArrow table with a row for each finished run, in the order of their numbers."""
        if not (files := parts(self.folder)):
            return pa.table({name: [] for name in columns or ["run"]})
        table = pq.read_table(
            files, partitioning=None, columns=columns and list(dict.fromkeys(["run", *columns]))
        ).sort_by("run")
        return table.select(columns) if columns else table

    def world(self, run: int) -> World:
        """A run replayed to its last generation, with its whole past to rewind."""
        return World.from_recipe(self.design.recipe(run))

    def link(self, run: int) -> str:
        """Opens that run in any lab, and works as a SOURCE."""
        return links.link(self.design.recipe(run))

    def diagram(
        self, path: str | Path, *, x: str | None = None, y: str | None = None, measure: str | None = None
    ) -> None:
        """Write a phase diagram as a PNG: of one measure, or of the usual four panels."""
        need("matplotlib", "sweeps")
        from driftbloom.experiments.sweeps.diagram import PANELS, draw

        if Path(path).suffix.lower() != ".png":
            raise BadInput(f"A phase diagram is a .png file, not {path}.")
        others = [name for name in default_axes(self.design) if name is None or name not in (x, y)]
        x, y = x or others.pop(0), y or others.pop(0)
        self._run_table.refresh()
        with output.atomic(path) as file:
            draw(Chart(self._run_table, x, y), file, [measure] if measure else PANELS)

    @cached_property
    def _run_table(self) -> RunTable:
        return RunTable(self.folder)

    def __str__(self) -> str:
        runs = "1 run" if self.design.runs == 1 else f"{self.design.runs:,} runs"
        return (
            f"A sweep of {self.design.system.title}, with {runs} of {self.design.steps:,} Steps.\n"
            f"  rows     {self.folder / RUNS}\n"
            f"  summary  {self.folder / SUMMARY}\n"
            f"  diagram  {self.folder / DIAGRAM}\n"
            f"  atlas    driftbloom lab {quoted(self.folder)}"
        )

    def __repr__(self) -> str:
        return f"<Results in {self.folder} of a sweep of {self.design.runs:,} runs>"
