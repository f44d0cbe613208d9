"""A Dask client: of a local cluster started for one sweep, or of the user's own scheduler."""

import importlib.metadata
import logging
import pickle
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dask.config
from distributed import Client, LocalCluster, Security
from distributed.comm import get_address_host_port
from distributed.utils import silence_logging_cmgr

from driftbloom.errors import BadInput
from driftbloom.experiments.running import worker
from driftbloom.experiments.sweeps.rows import build, mismatch
from driftbloom.runs.interrupts import uninterrupted
from driftbloom.systems.protocol import System

CONNECT_SECONDS = 10
RESTARTS = 5  # of a local worker in quick succession, before the sweep gives up
QUICK_SECONDS = 60
KEPT = "Finished runs are kept, and the same command does the rest."


class SweepFailed(OSError):
    """The cluster gave out. Finished runs are kept."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} {KEPT}")


@dataclass(frozen=True)
class Cluster:
    client: Any
    build: str | None  # what each task checks its worker against
    broken: Callable[[], bool]  # whether no worker will ever come

    def threads(self) -> int:
        if self.client.status != "running":
            raise SweepFailed("The connection to the scheduler was lost.")
        if self.broken():
            raise SweepFailed("The workers keep ending, perhaps for lack of memory.")
        return sum(self.client.nthreads().values())


@contextmanager
def remote(address: str) -> Iterator[Cluster]:
    try:
        get_address_host_port(address)  # a Client that meets a malformed address hangs when it is collected
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BadInput(f"No Dask scheduler answers at {address!r}: {error}") from None
    with silence_logging_cmgr(logging.CRITICAL), client:  # Dask would log a lost scheduler as a traceback
        # The first question needs nothing of this package, which a worker may lack.
        ours = importlib.metadata.version("driftbloom")
        _compare(client.run(importlib.metadata.version, "driftbloom", on_error="return"), ours)
        _compare(client.run(build, on_error="return"), build())
        if not client.nthreads():
            logging.getLogger(__name__).warning("The scheduler at %s has no workers yet. Waiting for one.", address)
        yield Cluster(client, build(), lambda: False)


def _compare(answers: dict[str, object], ours: str) -> None:
    for address, theirs in answers.items():
        if theirs != ours:
            raise mismatch(f"The worker at {address}", theirs if isinstance(theirs, str) else "missing", ours)


@contextmanager
def local(workers: int, system: System) -> Iterator[Cluster]:
    """A scheduler in this process and a process for each worker, all on loopback.

    Ctrl-C waits for it to start or close, which is quick. Left half way, Dask would hang the program's exit.
    """
    stack = ExitStack()
    try:
        with uninterrupted():
            started = _start(stack, workers, system)
        yield started
    finally:
        with uninterrupted():
            stack.close()


def _start(stack: ExitStack, workers: int, system: System) -> Cluster:
    """Dask runs any code that it is sent, so only holders of a key made for this sweep may connect."""
    stack.enter_context(dask.config.set(worker.QUIET))
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="driftbloom-", ignore_cleanup_errors=True))
    security = Security.temporary()
    Path(folder, worker.KEYS).write_bytes(pickle.dumps(security))  # only this user can enter the folder
    scheduler = LocalCluster(
        security=security,
        n_workers=0,
        host=worker.LOOPBACK,
        scheduler_port=0,
        dashboard_address=f"{worker.LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    )
    address = stack.enter_context(scheduler).scheduler_address
    # -P keeps files in the current folder, such as a user's random.py, from standing in for modules.
    command = [sys.executable, "-P", "-m", worker.__name__, address, folder, system.default_preset]
    keepers = [stack.enter_context(Keeper(command)) for _ in range(workers)]
    client = stack.enter_context(Client(address, security=security, set_as_default=False))
    return Cluster(client, None, lambda: not any(keeper.is_alive() for keeper in keepers))


class Keeper(threading.Thread):
    """Keeps one worker process running, and starts another when it is lost."""

    def __init__(self, command: list[str]) -> None:
        super().__init__(daemon=True)
        self._command, self._lock, self._closed = command, threading.Lock(), False
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Keeper:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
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
                # In its own session, Ctrl-C on the terminal reaches only the sweep, which then ends its workers.
                self._process = subprocess.Popen(self._command, stdin=subprocess.PIPE, start_new_session=True)
            began = time.monotonic()
            with self._process:
                self._process.wait()
            failures = failures + 1 if time.monotonic() - began < QUICK_SECONDS else 0
