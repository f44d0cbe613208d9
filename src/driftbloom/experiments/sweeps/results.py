"""What a sweep left in its folder."""

from pathlib import Path
from typing import Any

from driftbloom.disk import output
from driftbloom.errors import BadInput, quoted
from driftbloom.experiments.sweeps.charts import Chart, default_axes
from driftbloom.experiments.sweeps.folder import DIAGRAM, RUNS, SUMMARY, open_sweep, sweep_id
from driftbloom.experiments.sweeps.run_table import RunTable
from driftbloom.extras import need
from driftbloom.files import links
from driftbloom.world import World


class Results:
    """The sweep may be unfinished, or still running. Once its folder holds another, reading from it is refused."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.design, self._parts = open_sweep(folder)
        self.id = self._parts.owner
        self._run_table: RunTable | None = None

    def table(self, columns: list[str] | None = None) -> Any:
        """A PyArrow table with a row for each finished run, in the order of their numbers."""
        self._check_folder()
        return self._parts.table(columns)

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
        from driftbloom.experiments.sweeps.diagram import draw

        if Path(path).suffix.lower() != ".png":
            raise BadInput(f"A phase diagram is a .png file, not {path}.")
        others = [name for name in default_axes(self.design) if name is None or name not in (x, y)]
        x, y = x or others.pop(0), y or others.pop(0)
        self._check_folder()
        self._run_table = self._run_table.current() if self._run_table else RunTable(self.folder)
        with output.atomic(path) as file:
            draw(Chart(self._run_table, x, y), file, [measure] if measure else None)

    def _check_folder(self) -> None:
        if sweep_id(self.folder) != self.id:
            raise BadInput(f"{self.folder} no longer holds this sweep. `read_sweep` opens the one that is there now.")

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
