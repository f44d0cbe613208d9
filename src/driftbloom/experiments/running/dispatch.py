"""Handing jobs to workers, a few tasks at a time, so that neither side ever holds the whole batch."""

import queue
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import Any

import cloudpickle
from distributed import KilledWorker

from driftbloom.errors import BadInput
from driftbloom.experiments.running.build import build
from driftbloom.experiments.running.cluster import Cluster
from driftbloom.experiments.running.jobs import TASK_SECONDS, Finished, Job, task
from driftbloom.experiments.running.runner import ClusterFailed

TICK_SECONDS = 0.1


class Backlog:
    """The jobs that no task has."""

    def __init__(self, stretches: Iterable[range]) -> None:
        self._stretches = deque(stretches)
        self._count = sum(map(len, self._stretches))

    def __len__(self) -> int:
        return self._count

    def take(self, most: int) -> range:
        stretch = self._stretches.popleft()
        self._count -= len(stretch)
        self.give_back(stretch[most:])
        return stretch[:most]

    def give_back(self, numbers: range) -> None:
        if numbers:
            self._stretches.appendleft(numbers)
            self._count += len(numbers)


def dispatch(cluster: Cluster, job: Job, stretches: Iterable[range], noun: str) -> Generator[Finished | None]:
    """Yield the rows of every job, each exactly once, and None whenever a tick passes without any.

    Dask runs the task of a lost worker again. Only this loop sees results, and it sees one for each task.
    Closing it cancels the tasks that are out. `noun` is what messages call a job.
    """
    pickled, backlog, size = cloudpickle.dumps(job), Backlog(stretches), 1
    out: dict[Future[Finished], tuple[Any, range]] = {}
    answered: queue.SimpleQueue[Future[Finished]] = queue.SimpleQueue()
    try:
        while backlog or out:
            threads = max(cluster.threads(), 1)  # an adaptive cluster has none until it sees work
            while backlog and len(out) < cluster.tasks_per_thread * threads:
                # Tasks get smaller at the end, so that all workers finish together.
                numbers = backlog.take(min(size, len(backlog) // (2 * threads) + 1))
                submitted = cluster.client.submit(task, pickled, numbers, build(), pure=False)
                answer = cluster.begin(submitted.result)
                out[answer] = submitted, numbers
                answer.add_done_callback(answered.put)
            finished = None
            with suppress(queue.Empty):
                answer = answered.get(timeout=TICK_SECONDS)
                submitted, numbers = out.pop(answer)
                submitted.release()
                finished = _result(answer, noun, numbers[0])
                backlog.give_back(numbers[len(finished.rows) :])
                size = max(1, min(4 * size, int(TASK_SECONDS * len(finished.rows) / max(finished.seconds, 1e-3))))
            yield finished
    finally:
        for answer, (submitted, _) in out.items():
            answer.cancel()
            submitted.release()


def _result(answer: Future[Finished], noun: str, first: int) -> Finished:
    try:
        return answer.result()
    except KilledWorker:
        raise ClusterFailed(f"Several workers ended while on {noun} {first}, perhaps for lack of memory.") from None
    except Exception as error:
        number = getattr(error, "job_number", None)
        if isinstance(error, BadInput):
            if number is not None:
                error.args = (f"In {noun} {number}: {error}",)
            raise
        if number is None and isinstance(error, CancelledError | OSError):
            raise ClusterFailed(f"The connection to the cluster was lost ({type(error).__name__}).") from None
        raise ClusterFailed(f"The cluster could not make {noun} {number or first}: {error!r}.") from error
