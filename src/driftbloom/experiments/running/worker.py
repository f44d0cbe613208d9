"""One worker of the local cluster: `python -m driftbloom.experiments.running.worker ADDRESS FOLDER PRESET`.

It is a program of its own, so a user's script is not imported again and needs no `__main__` guard.
"""

import asyncio
import os
import pickle
import signal
import sys
import threading
from pathlib import Path

import dask.config
import locket
from distributed import Worker

from driftbloom.experiments.sweeps.design import Design
from driftbloom.experiments.sweeps.rows import row

LOOPBACK = "127.0.0.1"
KEYS = "keys"  # the file in FOLDER that lets a worker join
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
    # On Windows, loading a library can wait for ever on a thread that reads standard input itself.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(pipe, 1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def load_kernels(folder: Path, preset: str) -> None:
    """One worker makes a short run alone. If that compiles, the others then find the kernels in the cache."""
    short = Design.from_mapping({"preset": preset, "steps": 1})
    with locket.lock_file(str(folder / "kernels.lock")):
        if not (folder / "kernels").exists():
            row(short, 0)
            (folder / "kernels").touch()
    row(short, 0)


async def serve(scheduler: str, folder: str) -> None:
    async with Worker(
        scheduler,
        security=pickle.loads(Path(folder, KEYS).read_bytes()),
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
    end_with_parent()
    dask.config.set(QUIET)
    address, scratch, preset_name = sys.argv[1:]
    load_kernels(Path(scratch), preset_name)
    asyncio.run(serve(address, scratch))
