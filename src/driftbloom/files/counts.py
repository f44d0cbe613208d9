"""Counts as CSV: a header, then one row for each Step."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from driftbloom.files.output import reporting
from driftbloom.systems.engine import Rows
from driftbloom.systems.protocol import System


def header(system: System) -> bytes:
    return ",".join(("generation", *system.counts)).encode() + b"\n"


def lines(system: System, rows: Rows) -> bytes:
    """A whole batch in one formatting call: a call for each row would take longer than a small world's Step."""
    table = np.column_stack([rows[name] for name in ("generation", *system.counts)])
    line = b",".join([b"%d"] * table.shape[1]) + b"\n"
    return line * len(table) % tuple(table.ravel().tolist())


@contextmanager
def growing_csv(path: Path, system: System) -> Iterator[Callable[[Rows], None]]:
    """Rows go straight to the file, so that it can be watched, and so that a killed run leaves them."""
    whole = 0

    def append(data: bytes) -> None:
        nonlocal whole
        file.write(data)
        file.flush()
        whole += len(data)

    with reporting(path), path.open("wb") as file:
        try:
            append(header(system))
            yield lambda rows: append(lines(system, rows))
        except OSError:
            with suppress(OSError):
                file.close()
            with suppress(OSError):
                os.truncate(path, whole)  # a full disk cuts a row, perhaps in the middle of a number
            raise
