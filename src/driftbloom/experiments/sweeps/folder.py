"""A sweep's folder. `sweep.json` says which sweep it holds, and `runs/` gains whole Parquet files that never change."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import locket
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from driftbloom.errors import BadInput
from driftbloom.experiments.sweeps.design import Design
from driftbloom.experiments.sweeps.rows import MadeRows
from driftbloom.files.output import atomic
from driftbloom.files.reading import check_version, opened

FORMAT = 1
MANIFEST, RUNS, SUMMARY, DIAGRAM = "sweep.json", "runs", "summary.csv", "phase-diagram.png"
DRAFT = ".draft"  # outside `runs/`, so that not even `kill -9` leaves half a file among the results
SOMETIMES_EMPTY = ("period", "first_generation")  # their type cannot be told from their values


def read_design(folder: Path) -> Design:
    path = folder / MANIFEST
    if not path.is_file():
        raise BadInput(f"{folder} is not a sweep's folder: it has no {MANIFEST}. `driftbloom sweep` makes one.")
    with opened(path) as file:
        try:
            manifest = json.load(file)
            stated, mapping = manifest["format"], dict(manifest["sweep"])
        except ValueError, TypeError, KeyError, RecursionError:
            raise BadInput("This file is damaged, or is not from a Driftbloom sweep.") from None
        check_version("sweep", stated, FORMAT)
        return Design.from_mapping(mapping)


def parts(folder: Path) -> list[Path]:
    return sorted((folder / RUNS).glob("[!._]*.parquet"))


def read_part(path: Path, design: Design, columns: Sequence[str]) -> Any:
    """Some columns of one file, `run` among them."""
    try:
        with pq.ParquetFile(path) as file:
            table = file.read(columns, use_threads=False).select(columns)
        runs = table["run"].to_numpy()
        if runs.dtype.kind != "i" or runs.min() < 0 or runs.max() >= design.runs:
            raise ValueError("its runs are not this sweep's")
    except (pa.ArrowException, OSError, KeyError, ValueError) as error:
        raise BadInput(f"{path} cannot be read ({error}). Remove it, and the sweep will make its runs again.") from None
    return table


class Recorder:
    """The one writer of a folder."""

    def __init__(self, folder: Path, design: Design) -> None:
        self.folder, self.design = folder, design
        self.done = np.zeros(design.runs, bool)
        for path in parts(folder):
            self.done[read_part(path, design, ["run"])["run"].to_numpy()] = True
        self.count = int(self.done.sum())
        self._held: list[MadeRows] = []

    @property
    def holds_rows(self) -> bool:
        return bool(self._held)

    def add(self, rows: MadeRows) -> None:
        if len(rows):
            self._held.append(rows)
            self.count += len(rows)

    def flush(self) -> None:
        # Let go first: rows that an interruption loses are made again, while rows written twice would stay.
        held, self._held = self._held, []
        if not held:
            return
        columns = {name: [value for rows in held for value in rows.columns[name]] for name in held[0].columns}
        table = pa.table(
            {
                name: pa.array(values, pa.int64() if name in SOMETIMES_EMPTY else None)
                for name, values in columns.items()
            }
        )
        with atomic(self.folder / RUNS / f"{columns['run'][0]:08}.parquet", self.folder / DRAFT) as file:
            pq.write_table(table, file, write_statistics=False)


@contextmanager
def recording(folder: Path, design: Design) -> Iterator[Recorder]:
    """Claim a folder for a new sweep, or for the rest of the same one. The lock goes with the process."""
    lock = locket.lock_file(str(folder.absolute() / ".lock"), timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except locket.LockError:
        raise BadInput(f"Another sweep is writing to {folder} now.") from None
    except OSError as error:
        raise BadInput(f"Cannot write to the folder {folder}: {error.strerror}.") from None
    try:
        yield Recorder(folder, _claim(folder, design))
    finally:
        lock.release()


def _claim(folder: Path, design: Design) -> Design:
    """The design that numbers the folder's runs. Its axes may be in another order than the one given."""
    if (folder / MANIFEST).exists():
        stored = read_design(folder)
        if difference := _difference("", stored.as_mapping(), design.as_mapping()):
            raise BadInput(f"{folder} holds a different sweep: {difference}. Choose another folder.")
        design = stored
    else:
        for name in (RUNS, SUMMARY, DIAGRAM):
            if (folder / name).exists():
                raise BadInput(f"{folder} has its own {name}, which is not from a sweep. Choose another folder.")
        manifest = {"format": FORMAT, "driftbloom": version("driftbloom"), "sweep": design.as_mapping()}
        with atomic(folder / MANIFEST) as file:
            file.write(json.dumps(manifest, indent=2).encode())
    (folder / RUNS).mkdir(exist_ok=True)
    (folder / DRAFT).unlink(missing_ok=True)
    return design


def _difference(name: str, there: Any, here: Any) -> str | None:
    if isinstance(there, dict) and isinstance(here, dict):
        # The scenario comes last, since it repeats what [set] and [vary] say.
        keys = sorted(there | here, key=lambda key: key == "scenario")
        found = (_difference(f"{name}.{key}".lstrip("."), there.get(key), here.get(key)) for key in keys)
        return next(filter(None, found), None)
    if there == here:
        return None
    was, now = ("not given" if value is None else json.dumps(value)[:80] for value in (there, here))
    return f"{name} is {was} there, and {now} here"
