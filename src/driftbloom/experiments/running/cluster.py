"""A Dask client: of a local cluster started for one piece of work, or of the user's own scheduler."""

import asyncio
import importlib.metadata
import logging
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager, suppress
from time import monotonic
from typing import Any

import dask.config
from distributed import Client, LocalCluster, Security
from distributed.comm import get_address_host_port
from distributed.utils import silence_logging_cmgr

from driftbloom.errors import BadInput
from driftbloom.experiments.running import worker
from driftbloom.experiments.running.build import build, mismatch
from driftbloom.experiments.running.processes import Processes
from driftbloom.experiments.running.runner import ClusterFailed

CONNECT_SECONDS, CLOSE_SECONDS = 10, 2
ASK_SECONDS = 1.0  # between questions to the scheduler
WARN_SECONDS, GIVE_UP_SECONDS = 10, 60  # without an answer
LOCAL_TASKS_PER_THREAD = 2  # one running and one waiting, so that a worker never waits for the client
# An adaptive cluster grows while its scheduler sees over 5 s of work for each thread, and a task is half a second.
REMOTE_TASKS_PER_THREAD = 24

log = logging.getLogger(__name__)


class Cluster:
    """No call waits for the scheduler, which may have frozen."""

    def __init__(self, client: Any, tasks_per_thread: int, broken: Callable[[], bool] = lambda: False) -> None:
        """`broken` tells whether no worker will ever come."""
        self.client, self.tasks_per_thread, self._broken = client, tasks_per_thread, broken
        self._threads, self._question = 0, self.begin(client.nthreads)
        self._asked = self._looked = monotonic()
        self._silence = 0.0

    def begin(self, call: Callable[[], Awaitable[Any]]) -> Future[Any]:
        """Make a call of the client on its own event loop, where the call does not block."""

        async def answer() -> Any:
            return await call()

        return asyncio.run_coroutine_threadsafe(answer(), self.client.loop.asyncio_loop)

    def ask(self, call: Callable[[], Awaitable[Any]]) -> Any:
        """The answer to such a call, unless the cluster gives out first."""
        question = self.begin(call)
        while not wait([question], 0.1).done:
            self.threads()
        return answer_of(question)

    def threads(self) -> int:
        """Of all workers, when last heard. Call it often: it is also what notices that the cluster has given out."""
        if self.client.status != "running":
            raise ClusterFailed("The connection to the scheduler was lost.")
        if self._broken():
            raise ClusterFailed("The workers keep ending, perhaps for lack of memory.")
        now = monotonic()
        if self._question.done():
            self._threads, self._silence = sum(answer_of(self._question).values()), 0.0
            if now - self._asked > (ASK_SECONDS if self._threads else ASK_SECONDS / 10):
                self._question, self._asked = self.begin(self.client.nthreads), now
        else:
            self._note_silence(min(now - self._looked, 1))  # a longer gap is this process's own, as after Ctrl-Z
        self._looked = now
        return self._threads

    def _note_silence(self, seconds: float) -> None:
        before, self._silence = self._silence, self._silence + seconds
        if self._silence > GIVE_UP_SECONDS:
            raise ClusterFailed(f"The scheduler has not answered for {GIVE_UP_SECONDS} s.")
        if before <= WARN_SECONDS < self._silence:
            log.warning("The scheduler has not answered for %s s. Waiting up to %s s.", WARN_SECONDS, GIVE_UP_SECONDS)


def answer_of(question: Future[Any]) -> Any:
    try:
        return question.result()
    except OSError:
        raise ClusterFailed("The connection to the scheduler was lost.") from None


@contextmanager
def remote(address: str) -> Iterator[Cluster]:
    with silence_logging_cmgr(logging.CRITICAL):  # Dask would log a lost scheduler as a traceback
        client = _connected(address)
        try:
            cluster = Cluster(client, REMOTE_TASKS_PER_THREAD)
            # The first question needs nothing of this package, which a worker may lack.
            _compare(cluster, importlib.metadata.version, "driftbloom")
            _compare(cluster, build)
            if not cluster.ask(client.nthreads):
                log.warning("The scheduler at %s has no workers yet. Waiting for one.", address)
            yield cluster
        finally:
            with suppress(OSError):
                client.close(timeout=CLOSE_SECONDS)


def _connected(address: str) -> Any:
    try:
        get_address_host_port(address)  # a Client that meets a malformed address hangs when it is collected
        _check_certificates(address)
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except BadInput:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        raise BadInput(f"No Dask scheduler answers at {address!r}: {error}") from None


def _check_certificates(address: str) -> None:
    where = "Name them in Dask's configuration: distributed.comm.tls.ca-file, .client.cert and .client.key."
    try:
        context = Security().get_connection_args("client")["ssl_context"]
    except OSError as error:
        raise BadInput(f"The certificates for {address} cannot be read ({error}). {where}") from None
    if context is None and address.startswith(("tls://", "wss://")):
        raise BadInput(f"The scheduler at {address} needs certificates. {where}")


def _compare(cluster: Cluster, question: Callable[..., str], *arguments: str) -> None:
    """Refuse before any work if a worker answers otherwise than this process. Each task checks its own worker too."""
    ours = question(*arguments)
    for address, theirs in cluster.ask(lambda: cluster.client.run(question, *arguments, on_error="return")).items():
        if theirs != ours:
            raise mismatch(f"The worker at {address}", theirs, ours)


@contextmanager
def local(processes: Processes) -> Iterator[Cluster]:
    """A scheduler in this process, on loopback. Dask runs any code that it is sent, so it wants a key made for it."""
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(worker.QUIET))
        security = Security.temporary()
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
        for keeper in processes.keepers:
            stack.callback(keeper.close)  # before the scheduler, which would wait for them to leave
        processes.invite(address, security)
        client = stack.enter_context(Client(address, security=security, set_as_default=False))
        yield Cluster(client, LOCAL_TASKS_PER_THREAD, processes.all_given_up)
