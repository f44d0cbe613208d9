"""The atlas of the sweep in a folder, and the queries that its page makes. It needs the `sweeps` extra."""

import math
import threading
from io import BytesIO
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from driftbloom.errors import BadInput
from driftbloom.experiments.sweeps.axes import label
from driftbloom.experiments.sweeps.charts import MOST_BANDS, Bands, Chart, bands_of, default_axes
from driftbloom.experiments.sweeps.design import SEEDS, Design
from driftbloom.experiments.sweeps.folder import sweep_id
from driftbloom.experiments.sweeps.run_table import OUTCOMES, RunTable
from driftbloom.extras import need
from driftbloom.files import links
from driftbloom.lab.session import Setup
from driftbloom.lab.session.messages import Name, Query
from driftbloom.lab.session.thumbnails import end_state
from driftbloom.progress import Task

MOST_TICKS = 200  # runs whose values show how a cell's are spread


class Atlas:
    """All tabs share it. The folder may gain runs, or be replaced, at any time."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        self._table: RunTable | None = None  # read at the first question, so that the server starts at once
        self._latest: tuple[object, Chart] | None = None

    def table(self, sweep: str | None = None, refresh: bool = False) -> RunTable:
        """`sweep` is the id of the one that the page has on show."""
        with self._lock:
            if self._table is None:
                self._table = RunTable(self.folder)
            elif refresh or sweep_id(self.folder) != self._table.id:
                self._table = self._table.current()
            if sweep not in (None, self._table.id):
                raise BadInput(f"{self.folder.resolve().name} now holds another sweep.")
            return self._table

    def chart(self, asked: Map, refresh: bool = False) -> Chart:
        """The latest is kept, since moving from cell to cell asks about the same one."""
        with self._lock:
            table = self.table(asked.sweep, refresh)
            key = (asked.x, asked.y, asked.held, asked.most, table, table.count)
            if self._latest is None or self._latest[0] != key:
                self._latest = key, Chart(table, asked.x or None, asked.y or None, asked.held, asked.most)
            return self._latest[1]

    def fragment(self, run: str, sweep: str | None) -> str:
        """Of the link to a run."""
        design = self.table(sweep).design
        try:
            return links.encode(design.recipe(int(run)))
        except ValueError:
            raise BadInput(f"This sweep's runs are numbered 0 to {design.runs - 1}.") from None


def _atlas_of(setup: Setup) -> Atlas:
    if not isinstance(setup.atlas, Atlas):
        raise BadInput("No sweep is open. Start the lab with a sweep's folder: driftbloom lab DIR")
    return setup.atlas


class Sweep(Query):
    """What the sweep is, or None while its folder has none."""

    def run(self, setup: Setup) -> dict[str, Any] | None:
        atlas = _atlas_of(setup)
        if sweep_id(atlas.folder) is None:
            return None
        table, name = atlas.table(), atlas.folder.resolve().name
        design = table.design
        x, y = default_axes(design)
        facts = {
            "Folder": name,
            "System": design.system.title,
            **{_title(design, setting): label(value) for setting, value in design.fixed.items()},
            "Steps": f"{design.steps:,}",
            "Means from": f"generation {design.measure_from:,}",
            "Sampled points" if design.sample else "Points": f"{design.points:,}",
            "Replicates": f"{design.replicates:,}",
        }
        return {
            "id": table.id,
            "name": name,
            "facts": list(facts.items()),
            "runs": design.runs,
            "x": x or "",
            "y": y or "",
            "outcomes": OUTCOMES,
            "axes": {axis.name: _axis(design, bands_of(design, axis.name)) for axis in design.axes},
            # Holding the other settings makes an interval one across replicates. A sample has too few runs for that.
            "usuallyHeld": [axis.name for axis in design.axes if not design.sample and axis.name not in SEEDS],
            "measures": {
                it.name: {"label": it.label, "description": it.description} for it in table.quantities.values()
            },
        }


class Map(Query):
    """A measure over two settings, or None once the folder no longer holds that sweep."""

    sweep: Name
    x: Name  # "" for none
    y: Name
    measure: Name
    held: dict[Name, int] = Field(default_factory=dict)
    most: Annotated[int, Field(ge=2, le=MOST_BANDS)] = MOST_BANDS

    def run(self, setup: Setup) -> Any:
        atlas = _atlas_of(setup)
        if sweep_id(atlas.folder) != self.sweep:
            return None
        chart = atlas.chart(self, refresh=True)
        design = chart.run_table.design
        columns = (chart.sizes, *chart.estimate(self.measure), chart.outcomes(), chart.first_runs())
        cells = [
            {"runs": runs, "mean": _known(mean), "low": _known(low), "high": _known(high)}
            | {"outcomes": outcomes, "first": first if runs else None}
            for runs, mean, low, high, outcomes, first in zip(*(column.tolist() for column in columns), strict=True)
        ]
        axes = {"x": _axis(design, chart.x), "y": _axis(design, chart.y)}
        return {**axes, "cells": cells, "done": chart.done, "pooled": [_title(design, name) for name in chart.pooled]}


class Cell(Map):
    cell: int
    start: Annotated[int, Field(ge=0)] = 0
    count: Annotated[int, Field(ge=1, le=100)] = 12

    def run(self, setup: Setup) -> dict[str, Any]:
        chart = _atlas_of(setup).chart(self)
        table, runs = chart.run_table, chart.runs_in(self.cell)
        values = table.of_runs(self.measure, runs)
        page = slice(self.start, self.start + self.count)
        listed = [
            {"run": run, "value": _known(value), "outcome": OUTCOMES[table.outcomes[run]]}
            | {"settings": _words(table.design, run)}
            for run, value in zip(runs[page].tolist(), values[page].tolist(), strict=True)
        ]
        ticks = values[:: len(runs) // MOST_TICKS + 1].tolist()
        return {"runs": listed, "values": [value for value in ticks if math.isfinite(value)]}


class Diagram(Map):
    def run(self, setup: Setup) -> bytes:
        need("matplotlib", "sweeps")
        from driftbloom.experiments.sweeps.diagram import draw

        png = BytesIO()
        draw(_atlas_of(setup).chart(self), png, [self.measure])
        return png.getvalue()


class Thumbnail(Query):
    sweep: Name
    number: int  # of the run

    def run(self, setup: Setup) -> Task[dict[str, Any]]:
        return end_state(_atlas_of(setup).table(self.sweep).design.recipe(self.number))


def _axis(design: Design, bands: Bands) -> dict[str, Any]:
    return {"title": _title(design, bands.name) if bands.name else "", "labels": bands.labels}


def _title(design: Design, setting: str) -> str:
    field = (type(design.first.layout).model_fields | type(design.first.rules).model_fields).get(setting)
    return field.title if field and field.title else setting.capitalize()


def _words(design: Design, run: int) -> str:
    settings = design.scenario(run).settings | design.varied(run % design.points)
    names = dict.fromkeys([*(axis.name for axis in design.axes), *SEEDS])
    return ", ".join(f"{name} {label(settings[name])}" for name in names)


def _known(value: float) -> float | None:
    return value if math.isfinite(value) else None
