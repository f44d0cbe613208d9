"""A sweep's folder. `sweep.json` says which sweep it holds, and `runs/` has the rows."""

from functools import partial
from pathlib import Path

import pyarrow as pa

from driftbloom.errors import BadInput
from driftbloom.experiments.running.folder import Kind, Settings, id_of, read_settings
from driftbloom.experiments.running.jobs import Row
from driftbloom.experiments.running.parts import Parts
from driftbloom.experiments.sweeps.design import Design
from driftbloom.experiments.sweeps.rows import settings_of

RUNS, SUMMARY, DIAGRAM = "runs", "summary.csv", "phase-diagram.png"


class _Sweep(Kind):
    def parts_in(self, folder: Path, settings: Settings) -> Parts:
        return _parts(folder, settings, Design.from_stored(settings))


SWEEP = _Sweep(
    name="sweep",
    parts=RUNS,
    key="run",
    format=2,  # which adds the user's own measures, and sensitivity
    reports=(SUMMARY, DIAGRAM),
    types={"period": pa.int64(), "first_generation": pa.int64()},
    upgraded=lambda settings: Design.from_stored(settings).as_mapping(),
)


def open_sweep(folder: Path) -> tuple[Design, Parts]:
    """The design that numbers a folder's runs, and their rows."""
    settings = read_settings(folder, SWEEP)
    try:
        design = Design.from_stored(settings)
    except BadInput as error:
        raise BadInput(f"{folder / SWEEP.manifest}: {error}") from None
    return design, _parts(folder, settings, design)


def sweep_id(folder: Path) -> str | None:
    """Which sweep is in a folder now, if any. It costs one small read."""
    try:
        return id_of(read_settings(folder, SWEEP))
    except BadInput:
        return None


def _parts(folder: Path, settings: Settings, design: Design) -> Parts:
    return Parts(folder / RUNS, id_of(settings), SWEEP.key, design.runs, partial(_has_its_settings, design))


def _has_its_settings(design: Design, row: Row) -> bool:
    return all(row.get(name, value) == value for name, value in settings_of(design, row["run"]).items())
