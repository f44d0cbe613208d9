"""The doors to sweeps. This module loads without the `sweeps` extra, and says when that is needed."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from driftbloom.errors import BadInput
from driftbloom.experiments.sweeps.design import Design
from driftbloom.extras import need
from driftbloom.files import scenarios, sources
from driftbloom.files.output import FilePath
from driftbloom.files.reading import opened, text_of
from driftbloom.files.saved import Saved
from driftbloom.progress import Progress, progress_bar
from driftbloom.runs.arguments import whole
from driftbloom.runs.scenario import Scenario

if TYPE_CHECKING:
    from driftbloom.experiments.sweeps.results import Results

MOST_WORKERS = 1024


def sweep(
    design: FilePath | Mapping[str, Any],
    out: FilePath,
    *,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Results:
    """Run a sweep into the folder `out`, or finish the one that is there.

    `design` is a sweep file, or a mapping of the same form. The runs go to the Dask scheduler at `scheduler`, or else
    to `workers` local processes, by default one for each core. `progress` is called with the runs done and in all,
    in place of the bar that a terminal or a notebook shows.
    """
    checked = _from_mapping(design, Path()) if isinstance(design, Mapping) else _from_file(_expanded(design))
    if workers is not None:
        whole("workers", workers, 1, MOST_WORKERS)
        if scheduler is not None:
            raise BadInput("workers is for the local cluster. A scheduler has workers of its own.")
    for module in ("distributed", "cryptography", "pyarrow", "matplotlib"):
        need(module, "sweeps")
    from driftbloom.experiments.sweeps.execute import execute

    with progress_bar("Sweeping", progress) as report:
        execute(checked, _expanded(out), scheduler, workers, report)
    return read_sweep(out)


def read_sweep(folder: FilePath) -> Results:
    """The results in a sweep's folder."""
    for module in ("pyarrow", "locket"):
        need(module, "sweeps")
    from driftbloom.experiments.sweeps.results import Results

    return Results(_expanded(folder))


def _expanded(path: FilePath) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib raises for an unknown ~user)


def _from_file(path: Path) -> Design:
    with opened(path) as file:
        text = text_of(file.read(scenarios.MAX_BYTES + 1), "sweep file", scenarios.MAX_BYTES)
        return _from_mapping(scenarios.parse_toml(text), path.parent)


def _from_mapping(mapping: Mapping[str, Any], beside: Path) -> Design:
    """Here `scenario` may also be any SOURCE. A file is looked for beside the sweep file."""
    if isinstance(source := mapping.get("scenario"), str | os.PathLike):
        nearby = beside / source
        mapping = {**mapping, "scenario": _settings_of(nearby if os.path.exists(nearby) else source)}  # noqa: PTH110 (a link is too long for pathlib)
    return Design.from_mapping(mapping)


def _settings_of(source: FilePath) -> Scenario:
    with sources.resolved(source) as found:
        if isinstance(found, Scenario):
            return found
        recipe = found.recipe if isinstance(found, Saved) else found
    if recipe.edits or recipe.cleared:
        raise BadInput(
            "scenario names a run with edits, but a sweep's runs start from settings alone. "
            "Export the scenario as TOML, and name that."
        )
    return recipe.scenario
