"""The answers behind the atlas of one sweep. This needs the `sweeps` extra."""

import math
import threading
from io import BytesIO
from typing import Annotated, Any

from pydantic import Field
from starlette.responses import Response

from driftbloom.experiments.sweeps.axes import label
from driftbloom.experiments.sweeps.charts import MOST_BANDS, Bands, Chart, bands_of, default_axes
from driftbloom.experiments.sweeps.design import SEEDS
from driftbloom.experiments.sweeps.results import Results
from driftbloom.experiments.sweeps.run_table import OUTCOMES, RunTable, all_quantities
from driftbloom.extras import need
from driftbloom.lab.atlas_nearby import Question, end_state
from driftbloom.progress import Progress

MOST_TICKS = 200  # runs whose values show how a cell's are spread


class Map(Question):
    x: str  # "" for none
    y: str
    measure: str
    held: dict[str, int] = Field(default_factory=dict)
    most: Annotated[int, Field(ge=2, le=MOST_BANDS)] = MOST_BANDS


class Cell(Map):
    cell: int
    start: Annotated[int, Field(ge=0)] = 0
    count: Annotated[int, Field(ge=1, le=100)] = 12


class Run(Question):
    run: int


class Atlas:
    def __init__(self, results: Results) -> None:
        self._folder, self._design = results.folder, results.design
        self._lock = threading.Lock()
        self._run_table: RunTable | None = None  # read at the first question, so that the server starts at once
        self._latest: tuple[object, Chart] | None = None

    def sweep(self, asked: Question, progress: Progress) -> dict[str, Any]:
        design, name = self._design, self._folder.resolve().name
        x, y = default_axes(design)
        facts = {
            "Folder": name,
            "System": design.system.title,
            **{self._title(setting): label(value) for setting, value in design.fixed.items()},
            "Steps": f"{design.steps:,}",
            "Means from": f"generation {design.measure_from:,}",
            "Sampled points" if design.sample else "Points": f"{design.points:,}",
            "Replicates": f"{design.replicates:,}",
        }
        return {
            "name": name,
            "facts": list(facts.items()),
            "runs": design.runs,
            "x": x or "",
            "y": y or "",
            "outcomes": OUTCOMES,
            "axes": {axis.name: self._axis(bands_of(design, axis.name)) for axis in design.axes},
            # Holding the other settings makes an interval one across replicates. A sample has too few runs for that.
            "usuallyHeld": [axis.name for axis in design.axes if not design.sample and axis.name not in SEEDS],
            "measures": {name: it._asdict() for name, it in all_quantities(design.system).items()},
        }

    def chart(self, asked: Map, progress: Progress) -> dict[str, Any]:
        chart = self._chart(asked, refresh=True)
        columns = (chart.sizes, *chart.estimate(asked.measure), chart.outcomes(), chart.first_runs())
        cells = [
            {"runs": runs, "mean": _known(mean), "low": _known(low), "high": _known(high)}
            | {"outcomes": outcomes, "first": first if runs else None}
            for runs, mean, low, high, outcomes, first in zip(*(column.tolist() for column in columns), strict=True)
        ]
        axes = {"x": self._axis(chart.x), "y": self._axis(chart.y)}
        return {**axes, "cells": cells, "done": chart.done, "pooled": [self._title(name) for name in chart.pooled]}

    def cell(self, asked: Cell, progress: Progress) -> dict[str, Any]:
        chart = self._chart(asked)
        runs = chart.runs_in(asked.cell)
        values = chart.run_table.of_runs(asked.measure, runs)
        page = slice(asked.start, asked.start + asked.count)
        listed = [
            {
                "run": run,
                "value": value,
                "outcome": OUTCOMES[chart.run_table.outcomes[run]],
                "settings": self._words(run),
            }
            for run, value in zip(runs[page].tolist(), values[page].tolist(), strict=True)
        ]
        return {"runs": listed, "values": values[:: len(runs) // MOST_TICKS + 1].tolist()}

    def diagram(self, asked: Map, progress: Progress) -> Response:
        need("matplotlib", "sweeps")
        from driftbloom.experiments.sweeps.diagram import draw

        png = BytesIO()
        draw(self._chart(asked), png, [asked.measure])
        return Response(png.getvalue(), media_type="image/png")

    def thumbnail(self, asked: Run, progress: Progress) -> Response:
        return end_state(self._design.recipe(asked.run), progress)

    def _chart(self, asked: Map, refresh: bool = False) -> Chart:
        """The latest is kept, since moving from cell to cell asks about the same one."""
        with self._lock:
            if self._run_table is None:
                self._run_table = RunTable(self._folder)
            elif refresh and not self._run_table.done.all():
                self._run_table.refresh()
            key = (asked.x, asked.y, asked.held, asked.most, self._run_table.count)
            if self._latest is None or self._latest[0] != key:
                self._latest = key, Chart(self._run_table, asked.x or None, asked.y or None, asked.held, asked.most)
            return self._latest[1]

    def _axis(self, bands: Bands) -> dict[str, Any]:
        return {"title": self._title(bands.name) if bands.name else "", "labels": bands.labels}

    def _title(self, setting: str) -> str:
        first = self._design.first
        field = (type(first.layout).model_fields | type(first.rules).model_fields).get(setting)
        return field.title if field and field.title else setting.capitalize()

    def _words(self, run: int) -> str:
        design = self._design
        settings = design.scenario(run).settings | design.varied(run % design.points)
        names = dict.fromkeys([*(axis.name for axis in design.axes), *SEEDS])
        return ", ".join(f"{name} {label(settings[name])}" for name in names)


def _known(value: float) -> float | None:
    return None if math.isnan(value) else value
