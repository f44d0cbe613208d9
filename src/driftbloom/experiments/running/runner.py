"""The door to the runner. This module loads without the `sweeps` extra, and says when that is needed.

    with Runner(scheduler, workers) as runner, claimed(folder, KIND, settings) as writer:
        runner.run(job, range(1000), writer)
        rows = writer.parts.table()

A search calls `run` for each round, with the next numbers and a job made from the rows so far. After a kill it goes
through the same rounds again, and those that are on disk cost nothing.
"""

from __future__ import annotations  # so that `inspect.signature` needs no name that only the type checker has

import math
from collections.abc import Callable
from contextlib import ExitStack, closing
from importlib.util import find_spec
from time import monotonic
from typing import TYPE_CHECKING, Self

from driftbloom.errors import BadInput
from driftbloom.extras import need
from driftbloom.progress import Progress
from driftbloom.runs.arguments import whole
from driftbloom.runs.interrupts import uninterrupted

if TYPE_CHECKING:
    from driftbloom.experiments.running.cluster import Cluster
    from driftbloom.experiments.running.jobs import Job
    from driftbloom.experiments.running.parts import Writer

MOST_WORKERS = 1024
FLUSH_SECONDS = 0.6  # with the time that a task may hold a row, this puts it on disk within 2 s
LIBRARIES = ("distributed", "cloudpickle", "cryptography", "locket", "pyarrow")
KEPT = "Finished runs are kept, and the same command does the rest."


class ClusterFailed(OSError):
    """The cluster gave out. Finished jobs are kept."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} {KEPT}")


def need_installed(*modules: str) -> None:
    """Like `need`, without the time that an import takes."""
    for module in modules:
        if not find_spec(module):
            need(module, "sweeps")


class Runner:
    """One cluster for any number of batches. It starts with the first job that is not done, and ends with `close`."""

    def __init__(
        self,
        scheduler: str | None = None,
        workers: int | None = None,
        *,
        warm_up: Callable[[], object] = lambda: None,
        job_memory: int = 0,
    ) -> None:
        """Use the Dask scheduler at an address, or else `workers` local processes.

        By default there is one for each core, as far as memory allows each `job_memory` bytes. `warm_up` loads the
        kernels that jobs use: one local worker calls it before the others do, so that only one compiles.
        """
        if workers is not None:
            whole("workers", workers, 1, MOST_WORKERS)
            if scheduler is not None:
                raise BadInput("workers is for the local cluster. A scheduler has workers of its own.")
        need_installed(*LIBRARIES)
        self._scheduler, self._workers, self._warm_up, self._job_memory = scheduler, workers, warm_up, job_memory
        self._stack = ExitStack()
        self._cluster: Cluster | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, KeyboardInterrupt):
            error.add_note(KEPT)
        self.close()

    def close(self) -> None:
        with uninterrupted():  # left half way, Dask would hang the program's exit
            self._cluster = None
            self._stack.close()

    def run(
        self, job: Job, numbers: range, writer: Writer, progress: Progress | None = None, deadline: float = math.inf
    ) -> bool:
        """Do the jobs with these numbers that the folder lacks, and write their rows. Returns whether all are done.

        It stops when `time.monotonic()` passes `deadline`. `progress` gets how many of `numbers` are done, of how many.
        """
        missing, report = writer.missing(numbers), progress or (lambda done, total: None)
        done = len(numbers) - sum(map(len, missing))
        report(done, len(numbers))
        if not missing or monotonic() >= deadline:
            return not missing
        # Later rounds may be longer, but never is there use for more workers than there are jobs in all.
        cluster = self.cluster(writer.parts.limit - writer.count)
        from driftbloom.experiments.running.dispatch import dispatch

        flushed = 0.0
        try:
            with closing(dispatch(cluster, job, missing, writer.parts.key)) as results:
                for finished in results:
                    if finished:
                        writer.add(finished.rows)
                        done += len(finished.rows)
                    if monotonic() - flushed > FLUSH_SECONDS and writer.flush():
                        flushed = monotonic()
                    report(done, len(numbers))
                    if monotonic() >= deadline:
                        break
        finally:
            writer.flush()
        return done == len(numbers)

    def cluster(self, most_workers: int = MOST_WORKERS) -> Cluster:
        """Start it, unless it runs already."""
        if self._cluster is None:
            self._cluster = self._local(most_workers) if self._scheduler is None else self._remote(self._scheduler)
        return self._cluster

    def _remote(self, address: str) -> Cluster:
        from driftbloom.experiments.running.cluster import remote

        return self._stack.enter_context(remote(address))

    def _local(self, most_workers: int) -> Cluster:
        from driftbloom.experiments.running.processes import default_workers, started

        count = min(self._workers or default_workers(self._job_memory), most_workers)
        with uninterrupted():  # as in `close`; it is quick
            processes = self._stack.enter_context(started(count, self._warm_up))
            from driftbloom.experiments.running.cluster import local  # slow to load, and the workers use the time

            return self._stack.enter_context(local(processes))
