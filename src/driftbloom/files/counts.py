"""Counts as CSV: a header, then one row for each Step."""

from collections.abc import Iterable, Iterator

import numpy as np

from driftbloom.systems.engine import Rows
from driftbloom.systems.protocol import System


def header(system: System) -> bytes:
    return ",".join(("generation", *system.counts)).encode() + b"\n"


def lines(system: System, rows: Rows) -> bytes:
    """A whole batch in one formatting call: a call for each row would take longer than a small world's Step."""
    table = np.column_stack([rows[name] for name in ("generation", *system.counts)])
    line = b",".join([b"%d"] * table.shape[1]) + b"\n"
    return line * len(table) % tuple(table.ravel().tolist())


def csv(system: System, batches: Iterable[Rows]) -> Iterator[bytes]:
    """A whole file, piece by piece."""
    yield header(system)
    for rows in batches:
        yield lines(system, rows)
