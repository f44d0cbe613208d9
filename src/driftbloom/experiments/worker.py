"""One worker of the local cluster: `python -m driftbloom.experiments.worker ADDRESS FOLDER`.

It is a program of its own, so a user's script is not imported again and needs no `__main__` guard.
"""

import asyncio
import os
import signal
import sys
import threading

import dask.config
from distributed import Worker

LOOPBACK = "127.0.0.1"
# Dask's own instruments would take several percent of the cores.
QUIET = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.tick.limit": "1h",
    "distributed.admin.system-monitor.interval": "10s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.low-level-log-length": 10,
    "distributed.scheduler.work-stealing-interval": "1s",
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}


def end_with_parent() -> None:
    """The parent holds the other end of standard input, which closes however it ends, even by `kill -9`."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


async def serve(scheduler: str, folder: str) -> None:
    async with Worker(
        scheduler,
        nthreads=1,
        host=LOOPBACK,
        dashboard_address=f"{LOOPBACK}:0",
        local_directory=folder,
        memory_limit=0,
        silence_logs=100,
    ) as worker:
        await worker.finished()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    dask.config.set(QUIET)
    asyncio.run(serve(*sys.argv[1:]))
