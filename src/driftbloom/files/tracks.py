"""Tracks as Parquet or CSV, written a part at a time. Each table has a file: NAME.EXT, NAME.lives.EXT and so on."""

import filecmp
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from driftbloom.disk.output import atomic, reporting
from driftbloom.errors import BadInput
from driftbloom.extras import need
from driftbloom.observers.tracks import Tracks
from driftbloom.systems.protocol import System
from driftbloom.tables import Table

type AddRows = Callable[[Table], None]

CSV_ROWS = 2**14  # formatted at a time


def paths_of(path: Path, system: System | None = None) -> dict[str, Path]:
    """The file of each table that a system has, or that any may have."""
    others = ("lives", "bodies", "transfers") if system is None or system.has_bodies else ("lives",)
    return {"sites": path} | {name: path.with_stem(f"{path.stem}.{name}") for name in others}


def check_format(path: Path) -> None:
    if path.suffix.lower() not in WRITERS:
        raise BadInput(f"Cannot write tracks to {path}: the name must end in {' or '.join(WRITERS)}.")
    if path.suffix.lower() == ".parquet":
        need("pyarrow.parquet", "parquet")


@contextmanager
def writing(path: Path, system: System, kept: Callable[[Path], object]) -> Iterator[Callable[[Tracks], None]]:
    """The files appear only if the block succeeds. Other tracks of that name are moved, and `kept` is told where."""
    paths = paths_of(path, system)
    with ExitStack() as drafts:
        files = {name: drafts.enter_context(atomic(it)) for name, it in paths.items()}
        with ExitStack() as writers:
            writer = WRITERS[path.suffix.lower()]
            adders = {name: writers.enter_context(writer(file)) for name, file in files.items()}

            def write(part: Tracks) -> None:
                for name, add in adders.items():
                    with reporting(paths[name]):
                        add(getattr(part, name))

            yield write
        for file in files.values():
            file.flush()
        if old := _move_earlier(path, {name: Path(file.name) for name, file in files.items()}):
            kept(old)


def _move_earlier(path: Path, drafts: dict[str, Path]) -> Path | None:
    """Unless the drafts repeat them, the files become NAME.old.EXT, NAME.old.lives.EXT and so on, and so stay a set."""
    earlier = {name: it for name, it in paths_of(path).items() if it.is_file() and it.stat().st_size}
    if all(name in drafts and filecmp.cmp(it, drafts[name], shallow=False) for name, it in earlier.items()):
        return None
    names = (path.with_stem(f"{path.stem}.old{number if number > 1 else ''}") for number in count(1))
    old = next(it for it in map(paths_of, names) if not any(map(os.path.lexists, it.values())))
    for name, it in earlier.items():
        shutil.move(it.resolve(), old[name])
    return old[next(iter(earlier))]


@contextmanager
def _csv(file: BinaryIO) -> Iterator[AddRows]:
    headed = False

    def add(table: Table) -> None:
        nonlocal headed
        if not headed:
            headed = bool(file.write(",".join(table).encode() + b"\n"))
        line = ",".join(["%s"] * len(table.keys())) + "\n"
        for start in range(0, len(table), CSV_ROWS):
            rows = np.column_stack([column[start : start + CSV_ROWS] for column in table.values()])
            file.write((line * len(rows) % tuple(rows.ravel().tolist())).encode())

    yield add


@contextmanager
def _parquet(file: BinaryIO) -> Iterator[AddRows]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    writer: Any = None

    def add(table: Table) -> None:
        nonlocal writer
        rows = pa.table({name: pa.array(it, pa.string() if it.dtype == object else None) for name, it in table.items()})
        if writer is None:  # neighbouring rows differ little, so differences take less room than values
            deltas = {name: "DELTA_BINARY_PACKED" for name, it in table.items() if it.dtype != object}
            texts = [name for name in table if name not in deltas]
            writer = pq.ParquetWriter(
                file, rows.schema, compression="zstd", use_dictionary=texts, column_encoding=deltas
            )
        if len(rows):
            writer.write_table(rows)

    try:
        yield add
    except BaseException:
        with suppress(OSError, pa.ArrowException):  # on a full disk this fails too, and would hide the cause
            if writer:
                writer.close()
        raise
    if writer:
        writer.close()


WRITERS: dict[str, Callable[[BinaryIO], AbstractContextManager[AddRows]]] = {".parquet": _parquet, ".csv": _csv}
