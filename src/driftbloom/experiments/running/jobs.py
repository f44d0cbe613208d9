"""What a job is, and how a worker does a stretch of them as one task."""

import pickle
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from time import monotonic
from typing import Any

from driftbloom.experiments.running.build import build, mismatch
from driftbloom.progress import Progress

TASK_SECONDS = 0.5  # a task starts no job after this long...
HOLD_SECONDS = 0.9  # ...and gives up a long job, for another task to do, rather than hold finished rows longer

type Row = dict[str, Any]

# Gives the rows, perhaps none, of the job with a number. They must follow from the number alone, whichever worker
# does it and however often. It is pickled, and it calls the `Progress` often, so that it can be stopped.
type Job = Callable[[int, Progress], Iterable[Row]]


@dataclass(frozen=True)
class Finished:
    """The first jobs of a task: the rows of each by its number, and the time that they took."""

    rows: dict[int, list[Row]]
    seconds: float


class _GiveUp(BaseException):
    """Not an `Exception`, so that a job's own handlers let it through."""


def do_jobs(job: Job, numbers: range, unwanted: Callable[[], bool] = lambda: False) -> Finished:
    """Do jobs in order for about `TASK_SECONDS`: at least one, unless the task is no longer wanted."""
    began, first_end = monotonic(), 0.0
    rows: dict[int, list[Row]] = {}

    def look_up(done: int, total: int) -> None:
        if (rows and done < total and monotonic() - first_end > HOLD_SECONDS) or unwanted():
            raise _GiveUp

    for number in numbers:
        try:
            rows[number] = list(job(number, look_up))
        except _GiveUp:
            break
        except Exception as error:
            error.job_number = number  # type: ignore[attr-defined]
            raise
        first_end = first_end or monotonic()
        if monotonic() - began > TASK_SECONDS:
            break
    return Finished(rows, monotonic() - began)


def task(pickled_job: bytes, numbers: range, callers_build: str) -> Finished:
    """What Dask runs. It cannot stop a running task, so a long job looks for itself whether its client has gone."""
    from distributed.worker import get_worker, thread_state

    worker = get_worker()
    if build() != callers_build:
        raise mismatch(f"The worker at {worker.address}", build(), callers_build)
    state = worker.state.tasks.get(thread_state.key)
    return do_jobs(_unpickled(pickled_job), numbers, lambda: state is not None and state.state == "cancelled")


_unpickled = lru_cache(maxsize=2)(pickle.loads)
