"""Running a sweep from start to finish, or from where it stopped."""

from pathlib import Path

from driftbloom.disk.output import atomic
from driftbloom.experiments.running.folder import claimed
from driftbloom.experiments.running.runner import Runner
from driftbloom.experiments.sweeps.charts import Chart, default_axes
from driftbloom.experiments.sweeps.design import Design
from driftbloom.experiments.sweeps.folder import DIAGRAM, SUMMARY, SWEEP, open_sweep
from driftbloom.experiments.sweeps.rows import job_of
from driftbloom.experiments.sweeps.run_table import RunTable
from driftbloom.experiments.sweeps.summary import write_summary
from driftbloom.progress import Progress


def execute(design: Design, functions: bytes, folder: Path, runner: Runner, progress: Progress) -> None:
    """`functions` are the design's own measures, pickled."""
    with claimed(
        folder, SWEEP, design.as_mapping(), stated_format=2 if design.measures or design.sensitivity else 1
    ) as writer:
        stored, _ = open_sweep(folder)  # its axes, which number the runs, may be in another order than ours
        with runner:
            runner.run(job_of(stored, functions), range(stored.runs), writer, progress)
        _report(folder)


def _report(folder: Path) -> None:
    from driftbloom.experiments.sweeps.diagram import draw  # Matplotlib is slow to load, and can wait until now

    run_table = RunTable(folder)
    with atomic(folder / SUMMARY) as file:
        write_summary(run_table, file)
    with atomic(folder / DIAGRAM) as file:
        draw(Chart(run_table, *default_axes(run_table.design)), file)
