"""The phase diagram: a figure on white, for print."""

from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure

from driftbloom.experiments.sweeps.charts import Bands, Chart
from driftbloom.experiments.sweeps.rows import column
from driftbloom.experiments.sweeps.run_table import OUTCOMES
from driftbloom.observers.differences import Sensitivity

OUTCOME = "outcome"  # beside the quantities: the most common one in each cell
PANELS = (OUTCOME, "mean_density", "mean_activity", "mean_clustering")
OUTCOME_COLOURS = ("#1b1b24", "#0072b2", "#56b4e9", "#cc79a7", "#f0c93c")  # apart in grey and to the colour-blind
MOST_PANELS = MOST_TICKS = 12


def draw(chart: Chart, file: BinaryIO, panels: Sequence[str] | None = None) -> None:
    """By default the usual panels, and then the means of sensitivity and of the user's own measures."""
    design = chart.run_table.design
    added = [*[Sensitivity.NAME] * design.sensitivity, *design.measures]
    panels = panels or [*PANELS, *(column("mean", name) for name in added)][:MOST_PANELS]
    columns = min(len(panels), 2)
    rows = -(-len(panels) // columns)
    figure = Figure(figsize=(max(5.2 * columns, 6.4), 3.9 * rows + 0.7), dpi=200, layout="constrained")
    for index, name in enumerate(panels):
        axes = figure.add_subplot(rows, columns, index + 1)
        if name == OUTCOME:
            _outcomes(axes, chart)
        else:
            (_line if chart.y.name is None else _heat)(axes, chart, name)
            axes.set_title(chart.run_table.quantities[name].label, loc="left", parse_math=False)
        _ticks(axes.xaxis, chart.x)
        if chart.y.name is not None:
            _ticks(axes.yaxis, chart.y)
    figure.suptitle(_caption(chart), fontsize=9, wrap=True)
    figure.savefig(file, format="png")


def _caption(chart: Chart) -> str:
    design = chart.run_table.design
    fewest, most = chart.sizes.min(), chart.sizes.max()
    facts = [
        f"{design.system.title}: {design.steps:,} Steps, means from generation {design.measure_from:,}",
        f"runs in a cell: {most:,}" if fewest == most else f"runs in a cell: {fewest:,} to {most:,}",
        *(f"{name} = {value}" for name, value in chart.held.items()),
        *([f"pooled over {', '.join(chart.pooled)}"] if chart.pooled else []),
        *(["bars are 95% intervals"] if chart.y.name is None else []),
    ]
    return "; ".join(facts)


def _cells(axes: Any, chart: Chart, values: Any, **style: Any) -> Any:
    shown = np.ma.masked_where(chart.sizes == 0, values).reshape(len(chart.y), len(chart.x))
    return axes.imshow(shown, origin="lower", aspect="auto", interpolation="nearest", **style)


def _heat(axes: Any, chart: Chart, name: str) -> None:
    axes.figure.colorbar(_cells(axes, chart, chart.estimate(name).mean, cmap="viridis"), ax=axes)


def _line(axes: Any, chart: Chart, name: str) -> None:
    mean, low, high = chart.estimate(name)
    axes.errorbar(range(len(mean)), mean, (mean - low, high - mean), fmt="o-", capsize=3, color=OUTCOME_COLOURS[1])


def _outcomes(axes: Any, chart: Chart) -> None:
    counts = chart.outcomes()
    style: dict[str, Any] = {"cmap": ListedColormap(OUTCOME_COLOURS), "norm": Normalize(-0.5, len(OUTCOMES) - 0.5)}
    if chart.y.name is None:
        shares = counts / chart.sizes.clip(1)[:, None]
        for share, top, colour in zip(shares.T, shares.cumsum(axis=1).T, OUTCOME_COLOURS, strict=True):
            axes.bar(range(len(share)), share, bottom=top - share, color=colour)
    else:
        _cells(axes, chart, counts.argmax(axis=1), **style)
    axes.set_title("Share of each outcome" if chart.y.name is None else "Most common outcome", loc="left")
    key = axes.figure.colorbar(ScalarMappable(**style), ax=axes)
    key.set_ticks(range(len(OUTCOMES)), labels=[kind.replace(" ", "\n") for kind in OUTCOMES], fontsize=8)


def _ticks(axis: Any, bands: Bands) -> None:
    every = -(-len(bands) // MOST_TICKS)
    labels = bands.labels[::every]
    slanted = axis.axis_name == "x" and len(labels) * max(map(len, labels)) > 40
    axis.set_ticks(
        range(0, len(bands), every), labels, fontsize=9, **({"rotation": 40, "ha": "right"} if slanted else {})
    )
    axis.set_label_text(bands.name or "")
