"""Running a sweep from start to finish, or from where it stopped."""

from pathlib import Path
from time import monotonic

from dask.system import CPU_COUNT

from driftbloom.experiments.running import cluster
from driftbloom.experiments.running.dispatch import dispatch
from driftbloom.experiments.sweeps.charts import Chart, default_axes
from driftbloom.experiments.sweeps.design import Design
from driftbloom.experiments.sweeps.folder import DIAGRAM, SUMMARY, Recorder, recording
from driftbloom.experiments.sweeps.run_table import RunTable
from driftbloom.experiments.sweeps.summary import write_summary
from driftbloom.files.output import atomic
from driftbloom.progress import Progress

FLUSH_SECONDS = 0.6  # with the time that a task may hold a row, this puts it on disk within 2 s


def execute(design: Design, folder: Path, scheduler: str | None, workers: int | None, progress: Progress) -> None:
    with recording(folder, design) as recorder:
        progress(recorder.count, design.runs)
        if left := design.runs - recorder.count:
            if scheduler is None:
                connection = cluster.local(min(workers or CPU_COUNT, left), design.system)
            else:
                connection = cluster.remote(scheduler)
            try:
                with connection as connected:
                    _record(connected, recorder, progress)
            except KeyboardInterrupt as stop:
                stop.add_note(cluster.KEPT)
                raise
        _report(folder)


def _record(connected: cluster.Cluster, recorder: Recorder, progress: Progress) -> None:
    flushed = 0.0
    try:
        for rows in dispatch(connected, recorder.design, recorder.done):
            if rows is not None:
                recorder.add(rows)
            if recorder.holds_rows and monotonic() - flushed > FLUSH_SECONDS:
                recorder.flush()
                flushed = monotonic()
            progress(recorder.count, recorder.design.runs)
    finally:
        recorder.flush()


def _report(folder: Path) -> None:
    from driftbloom.experiments.sweeps.diagram import (
        draw,
    )  # Matplotlib's figures are slow to load, and can wait until now

    run_table = RunTable(folder)
    with atomic(folder / SUMMARY) as file:
        write_summary(run_table, file)
    with atomic(folder / DIAGRAM) as file:
        draw(Chart(run_table, *default_axes(run_table.design)), file)
