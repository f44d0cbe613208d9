"""The doors to sweeps. This module loads without the `sweeps` extra, and says when that is needed."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from driftbloom.disk.output import FilePath, expanded
from driftbloom.disk.reading import opened, text_of
from driftbloom.errors import BadInput
from driftbloom.experiments.running.runner import Runner, need_installed
from driftbloom.experiments.sweeps.design import Design
from driftbloom.experiments.sweeps.rows import warm_up
from driftbloom.files import scenarios, sources
from driftbloom.files.saved import Saved
from driftbloom.observers.measures import OwnMeasures, by_name
from driftbloom.progress import Progress, progress_bar
from driftbloom.runs.scenario import Scenario
from driftbloom.runs.start import located

if TYPE_CHECKING:
    from driftbloom.experiments.sweeps.results import Results

SITE_MEMORY = 32  # bytes that a run may need for each site, to know how many workers fit in memory


def sweep(
    design: FilePath | Mapping[str, Any],
    out: FilePath,
    *,
    measures: OwnMeasures = (),
    scheduler: str | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Results:
    """Run a sweep into the folder `out`, or finish the one that is there.

    `design` is a sweep file, or a mapping of the same form. `measures` are your own, as for `measure`. The runs go to
    the Dask scheduler at `scheduler`, or else to `workers` local processes, by default one for each core. `progress`
    is called with the runs done and in all, in place of the bar that a terminal or a notebook shows.
    """
    checked = _from_mapping(design, Path()) if isinstance(design, Mapping) else _from_file(expanded(design))
    runner = Runner(
        scheduler,
        workers,
        warm_up=partial(warm_up, checked.system.default_preset),
        job_memory=SITE_MEMORY * checked.most_sites,
    )
    need_installed("matplotlib")
    from driftbloom.experiments.sweeps.execute import execute
    from driftbloom.experiments.sweeps.functions import packed

    stored, functions = packed(by_name(measures, checked.system))
    folder = expanded(out).absolute()
    with progress_bar("Sweeping", progress) as report:
        execute(checked.with_measures(stored), functions, folder, runner, report)
    return read_sweep(folder)


def read_sweep(folder: FilePath) -> Results:
    """The results in a sweep's folder. Opening one runs no code from it."""
    need_installed("pyarrow", "locket")
    from driftbloom.experiments.sweeps.results import Results

    return Results(expanded(folder).absolute())


def _from_file(path: Path) -> Design:
    with opened(path) as file:
        text = text_of(file.read(scenarios.MAX_BYTES + 1), "sweep file", scenarios.MAX_BYTES)
        return _from_mapping(scenarios.parse_toml(text), path.parent)


def _from_mapping(mapping: Mapping[str, Any], beside: Path) -> Design:
    """Here `scenario` may also be any SOURCE. Its file, or a pattern's, is looked for beside the sweep file."""
    if isinstance(source := mapping.get("scenario"), str | os.PathLike):
        nearby = beside / expanded(source)
        mapping = {**mapping, "scenario": _settings_of(nearby if os.path.exists(nearby) else source)}  # noqa: PTH110 (a link is too long for pathlib)
    elif isinstance(source, dict) and "world" in source:
        mapping = {**mapping, "scenario": {**source, "world": located(source["world"], beside)}}
    return Design.from_mapping({**mapping, "set": located(mapping.get("set", {}), beside)})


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
