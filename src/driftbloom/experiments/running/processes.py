"""The worker processes of a local cluster. This module does without `distributed`, so that they can start first."""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import cloudpickle
from dask.system import cpu_count

from driftbloom.disk.output import atomic
from driftbloom.experiments.running import worker
from driftbloom.machine import memory_limit

RESTARTS = 5  # of a worker in quick succession, before it is given up
QUICK_SECONDS = 60
PROCESS_MEMORY = 256 * 2**20  # of Python with Numba and Dask
THREAD_LIMITS = ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def default_workers(job_memory: int) -> int:
    """One for each core, as far as memory goes. Both are the container's own, if there is one."""
    fitting = (memory_limit() - PROCESS_MEMORY) // (PROCESS_MEMORY + job_memory)
    return max(1, min(int(cpu_count()), fitting))


@dataclass(frozen=True)
class Processes:
    folder: Path
    keepers: list[Keeper]

    def invite(self, address: str, security: object) -> None:
        with atomic(self.folder / worker.CONTACT) as file:
            pickle.dump((address, security), file)

    def all_given_up(self) -> bool:
        return not any(keeper.is_alive() for keeper in self.keepers)


@contextmanager
def started(count: int, warm_up: Callable[[], object]) -> Iterator[Processes]:
    """Workers that load their libraries and kernels, and then wait to be invited."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="driftbloom-", ignore_cleanup_errors=True))
        Path(folder, worker.SETUP).write_bytes(pickle.dumps((sys.path, cloudpickle.dumps(warm_up))))
        # -P keeps the modules beside worker.py from standing in for others of their names.
        command = [sys.executable, "-P", worker.__file__, folder]
        environment = dict.fromkeys(THREAD_LIMITS, str(max(1, cpu_count() // max(count, 1)))) | dict(os.environ)
        yield Processes(Path(folder), [stack.enter_context(Keeper(command, environment)) for _ in range(count)])


class Keeper(threading.Thread):
    """Keeps one worker process running, and starts another when it is lost."""

    def __init__(self, command: list[str], environment: Mapping[str, str] | None = None) -> None:
        super().__init__(daemon=True)
        self._command, self._environment = command, environment
        self._lock, self._closed = threading.Lock(), False
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._process:
                self._process.kill()
        self.join()

    def run(self) -> None:
        failures = 0
        while failures < RESTARTS:
            with self._lock:
                if self._closed:
                    return
                # In its own session, Ctrl-C on the terminal reaches only the caller, which then ends its workers.
                self._process = subprocess.Popen(
                    self._command, stdin=subprocess.PIPE, env=self._environment, start_new_session=True
                )
            began = time.monotonic()
            with self._process:
                self._process.wait()
            failures = failures + 1 if time.monotonic() - began < QUICK_SECONDS else 0
