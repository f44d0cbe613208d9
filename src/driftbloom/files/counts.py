"""Counts as CSV: a header, then one row for each Step."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from driftbloom.disk.output import reporting
from driftbloom.systems.engine import Rows
from driftbloom.systems.protocol import System

MAX_LINE = 4096
_ROW = re.compile(rb"([1-9][0-9]{0,9})(?:,[0-9]{1,18})+\r?\n")


def header(system: System) -> bytes:
    return ",".join(("generation", *system.counts)).encode() + b"\n"


def lines(system: System, rows: Rows) -> bytes:
    """A whole batch in one formatting call: a call for each row would take longer than a small world's Step."""
    table = np.column_stack([rows[name] for name in ("generation", *system.counts)])
    line = b",".join([b"%d"] * table.shape[1]) + b"\n"
    return line * len(table) % tuple(table.ravel().tolist())


def last_row(path: Path, system: System, generation: int) -> tuple[list[int], int] | None:
    """The last whole row up to a generation, and the offset at which it ends. None if the file has no such counts."""
    with path.open("rb") as file:
        if file.readline(MAX_LINE).removeprefix(BOM_UTF8).strip() != header(system).strip():
            return None
        last, end = b"", file.tell()
        for line in file:
            if not (row := _ROW.fullmatch(line)) or int(row[1]) > generation:
                break
            last, end = line, end + len(line)
    return ([int(number) for number in last.split(b",")], end) if last else None


@contextmanager
def growing_csv(path: Path, system: System, keep: int = 0) -> Iterator[Callable[[Rows], None]]:
    """Rows go straight to the file, so that it can be watched, and so that a killed run leaves them.

    They follow its first `keep` bytes, if that is not 0.
    """
    whole = keep

    def append(data: bytes) -> None:
        nonlocal whole
        file.write(data)
        file.flush()
        whole += len(data)

    with reporting(path), path.open("ab" if keep else "wb") as file:
        try:
            if keep:
                file.truncate(keep)
            else:
                append(header(system))
            yield lambda rows: append(lines(system, rows))
        except OSError:
            with suppress(OSError):
                file.close()
            with suppress(OSError):
                os.truncate(path, whole)  # a full disk cuts a row, perhaps in the middle of a number
            raise
