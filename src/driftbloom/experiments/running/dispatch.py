"""Handing runs to workers, a few tasks at a time, so that neither side ever holds the whole sweep."""

import json
import queue
from collections import deque
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from time import monotonic
from typing import Any

import numpy as np
from distributed import KilledWorker, get_worker
from distributed.worker import thread_state

from driftbloom.errors import BadInput
from driftbloom.experiments.running.cluster import Cluster, SweepFailed
from driftbloom.experiments.sweeps.design import Design
from driftbloom.experiments.sweeps.rows import TASK_SECONDS, MadeRows, make_rows
from driftbloom.lattice.geometry import Array

TASKS_PER_THREAD = 2  # one running and one waiting, so that a worker never waits for the client
TICK_SECONDS = 0.1
CENSUS_SECONDS = 1.0


def task(design_json: str, runs: range, build: str | None) -> MadeRows:
    """Dask cannot stop a running task, so a long run looks for itself whether its client has gone."""
    state = get_worker().state.tasks.get(thread_state.key)
    return make_rows(design_json, runs, build, lambda: state is not None and state.state == "cancelled")


class Backlog:
    """The runs that no task has."""

    def __init__(self, done: Array) -> None:
        edges = np.flatnonzero(np.diff(done, prepend=True, append=True)).tolist()
        self._stretches = deque(map(range, edges[::2], edges[1::2], strict=False))
        self._count = sum(map(len, self._stretches))

    def __len__(self) -> int:
        return self._count

    def take(self, most: int) -> range:
        stretch = self._stretches.popleft()
        self._count -= len(stretch)
        self.give_back(stretch[most:])
        return stretch[:most]

    def give_back(self, runs: range) -> None:
        if runs:
            self._stretches.appendleft(runs)
            self._count += len(runs)


def dispatch(cluster: Cluster, design: Design, done: Array) -> Iterator[MadeRows | None]:
    """Yield the rows of every run that is not done, each exactly once, and None whenever a tick passes without any.

    Dask runs the task of a lost worker again. Only this loop sees results, and it sees one for each task.
    """
    design_json, backlog = json.dumps(design.as_mapping()), Backlog(done)
    out: dict[Any, range] = {}
    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
    size, threads, census = 1, 0, 0.0
    while backlog or out:
        if not threads or monotonic() > census:
            threads, census = cluster.threads(), monotonic() + CENSUS_SECONDS
        slots = TASKS_PER_THREAD * threads
        while backlog and len(out) < slots:
            runs = backlog.take(min(size, len(backlog) // slots + 1))  # smaller at the end, so all finish together
            future = cluster.client.submit(task, design_json, runs, cluster.build, pure=False)
            out[future] = runs
            future.add_done_callback(finished.put)
        rows = None
        with suppress(queue.Empty):
            future = finished.get(timeout=TICK_SECONDS)
            runs = out.pop(future)
            rows = _result(future, runs)
            backlog.give_back(runs[len(rows) :])
            size = max(1, min(4 * size, int(TASK_SECONDS * len(rows) / max(rows.seconds, 1e-3))))
        yield rows


def _result(future: Any, runs: range) -> MadeRows:
    try:
        rows: MadeRows = future.result()
    except BadInput:
        raise
    except KilledWorker:
        raise SweepFailed(f"Several workers ended while on run {runs[0]}, perhaps for lack of memory.") from None
    except (CancelledError, OSError) as error:
        raise SweepFailed(f"The connection to the cluster was lost ({type(error).__name__}).") from None
    except Exception as error:
        raise SweepFailed(f"The cluster could not make run {runs[0]}: {error!r}.") from error
    future.release()
    return rows
