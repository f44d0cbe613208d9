"""One worker of the local cluster: `python worker.py FOLDER`.

It is a program of its own, so a user's script is not imported again and needs no `__main__` guard. It starts before
the scheduler does, and imports nothing but the standard library until it has the caller's `sys.path`.
"""

import asyncio
import gc
import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path

LOOPBACK = "127.0.0.1"
# Files in FOLDER, which only this user can enter.
SETUP = "setup"  # the caller's `sys.path`, and the pickled function that loads kernels
CONTACT = "contact"  # the scheduler's address and the keys, once it listens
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


def import_like_caller(path: list[str]) -> None:
    """The package is the one that this file is in, whatever the path would find by now."""
    sys.path[:] = [str(Path(__file__).parents[3]), *path]
    import_module("driftbloom")
    del sys.path[0]


def load_kernels(folder: Path, pickled_warm_up: bytes) -> None:
    """One worker goes first. If it has to compile, the others then find the kernels in the cache."""
    import locket

    def warm_up() -> None:
        with suppress(Exception):  # the first job meets the same error, and reports it
            pickle.loads(pickled_warm_up)()

    lock = str(folder / "kernels.lock")
    with suppress(locket.LockError), locket.lock_file(lock, timeout=0):
        return warm_up()
    for module in ("distributed", "numba"):  # rather than wait idly
        import_module(module)
    with locket.lock_file(lock):
        pass
    return warm_up()


async def serve(folder: Path) -> None:
    import dask.config
    from distributed import Worker

    gc.freeze()
    gc.enable()
    dask.config.set(QUIET)
    while not (folder / CONTACT).exists():
        await asyncio.sleep(0.01)
    address, security = pickle.loads((folder / CONTACT).read_bytes())
    async with Worker(
        address,
        security=security,
        nthreads=1,
        host=LOOPBACK,
        dashboard_address=f"{LOOPBACK}:0",
        local_directory=str(folder),
        memory_limit=0,
        silence_logs=100,
    ) as worker:
        await worker.finished()


def main(folder: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent()
    gc.disable()  # imports make no garbage, and looking for it takes a fifth of their time
    path, pickled_warm_up = pickle.loads((folder / SETUP).read_bytes())
    import_like_caller(path)
    load_kernels(folder, pickled_warm_up)
    asyncio.run(serve(folder))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
