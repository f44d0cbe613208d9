"""Rows on disk: a Parquet data set that gains whole files, called parts, which never change."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from driftbloom.disk.output import atomic
from driftbloom.errors import BadInput, unknown
from driftbloom.experiments.running.jobs import Row
from driftbloom.lattice.geometry import Array

# Keys of a part's metadata: the id of the work that it is from, and the jobs that it holds although they gave no row.
OWNER, WITHOUT_ROWS = b"driftbloom.id", b"driftbloom.jobs_without_rows"

type Version = tuple[int, int, int]  # of a file: it differs once that is replaced or written to


def version_of(status: os.stat_result) -> Version:
    return status.st_ino, status.st_size, status.st_mtime_ns


def listing(folder: Path) -> dict[Path, Version]:
    """The parts in a folder, by name. Like PyArrow, it passes over names that start with a dot or an underscore."""
    found = {}
    for path in sorted(folder.glob("[!._]*.parquet")):
        try:
            found[path] = version_of(path.stat())
        except FileNotFoundError:
            continue
    return found


class Parts:
    """Reads the rows of one piece of work. A job counts once, however many copies of its part there are."""

    def __init__(
        self, folder: Path, owner: str, key: str, limit: int, fits: Callable[[Row], bool] = lambda row: True
    ) -> None:
        """Parts carry the id `owner`. `fits` judges a row of one that carries none, having been written elsewhere.

        The column `key` has each row's job number, which is below `limit`.
        """
        self.folder, self.owner, self.key, self.limit, self._fits = folder, owner, key, limit, fits
        self._spans: dict[tuple[Path, Version], range] = {}  # of the job numbers in the parts read so far

    def read(self, path: Path, columns: Sequence[str] | None = None) -> tuple[Any, Array]:
        """Some columns of one part, the key among them, and the numbers of its jobs."""
        # PyArrow is given an open file, since it would take a name such as run:1 for a URL.
        with _naming(path), path.open("rb") as source, pq.ParquetFile(source) as file:
            metadata = file.metadata.metadata or {}
            if OWNER in metadata:
                ours = metadata[OWNER] == self.owner.encode()
            else:
                ours = all(map(self._fits, file.read(use_threads=False).slice(0, 1).to_pylist()))
            if not ours:
                raise ValueError("its rows were made with other settings")
            table = file.read(columns, use_threads=False).replace_schema_metadata()
            table = table if columns is None else table.select(columns)
            without_rows = np.array(json.loads(metadata.get(WITHOUT_ROWS, "[]")), np.int64)
            jobs = np.concatenate([table[self.key].to_numpy(), without_rows])
            if jobs.dtype.kind != "i" or jobs.min() < 0 or jobs.max() >= self.limit:
                raise ValueError(f"its column {self.key} is out of range")
        return table, jobs

    def table(self, columns: Sequence[str] | None = None, numbers: range | None = None) -> Any:
        """A PyArrow table of the finished jobs, or of those among `numbers`, in the order of their numbers."""
        numbers = range(self.limit) if numbers is None else numbers
        names = list(dict.fromkeys([self.key, *columns])) if columns else None
        found, tables, taken = listing(self.folder), [], JobSet()
        if names and found:  # so that a misspelt column is not blamed on a part
            known = self.read(next(iter(found)))[0].column_names
            if lacking := [name for name in names if name not in known]:
                raise unknown("column", lacking[0], known)
        for part in found.items():
            span = self._spans.get(part, numbers)
            if span.start < numbers.stop and numbers.start < span.stop:
                table, jobs = self.read(part[0], names)
                self._spans[part] = range(jobs.min(), jobs.max() + 1)
                keys = table[self.key].to_numpy()
                wanted = (keys >= numbers.start) & (keys < numbers.stop) & ~taken.holds(keys)
                tables.append(table if wanted.all() else table.filter(wanted))
                taken.add(jobs)
        if not tables:
            return pa.table({name: [] for name in columns or [self.key]})
        table = pa.concat_tables(tables, promote_options="permissive").sort_by(self.key)  # a stable sort
        return table.select(columns) if columns else table


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, KeyError, TypeError, ValueError) as error:
        raise BadInput(
            f"{path} cannot be read ({error}). Move it away, and the same command makes any rows that are missing."
        ) from None


class JobSet:
    """A set of job numbers, at a byte for each up to the highest."""

    def __init__(self) -> None:
        self._held = np.zeros(1, bool)  # the last is always False, and stands for all higher numbers

    def __len__(self) -> int:
        return int(np.count_nonzero(self._held))

    def add(self, numbers: Array) -> None:
        if (needed := int(numbers.max()) + 2) > len(self._held):
            self._held = np.pad(self._held, (0, max(needed - len(self._held), len(self._held) // 2)))
        self._held[numbers] = True

    def holds(self, numbers: Array) -> Array:
        return self._held.take(numbers, mode="clip")

    def missing(self, numbers: range) -> list[range]:
        """The stretches of consecutive `numbers` that it lacks."""
        held = self._held[numbers.start : numbers.stop]
        beyond = [False] * (len(held) < len(numbers))
        changes = np.diff(np.concatenate([[True], held, np.array(beyond, bool)]))
        edges = [*(numbers.start + np.flatnonzero(changes)).tolist(), numbers.stop]
        return list(map(range, edges[::2], edges[1::2], strict=False))


class Writer:
    """The one writer of some parts. `folder.claimed` makes it."""

    def __init__(self, parts: Parts, types: Mapping[str, Any], draft: Path, check_claim: Callable[[], None]) -> None:
        self.parts, self._types, self._draft, self._check_claim = parts, types, draft, check_claim
        self._done = JobSet()
        self._held: dict[int, list[Row]] = {}
        for path in listing(parts.folder):
            self._done.add(parts.read(path, [parts.key])[1])

    @property
    def count(self) -> int:
        """Of the jobs on disk."""
        return len(self._done)

    def missing(self, numbers: range) -> list[range]:
        return self._done.missing(numbers)

    def add(self, rows: Mapping[int, list[Row]]) -> None:
        """Hold the rows of some jobs, by their numbers, until the next flush."""
        self._held.update(rows)

    def flush(self) -> bool:
        """Write what is held as one part. Returns whether there was any."""
        # Let go first: rows that an interruption loses are made again, while rows written twice would stay.
        held, self._held = self._held, {}
        if not held:
            return False
        self._check_claim()
        rows = [row for own in held.values() for row in own]
        columns = {self.parts.key: pa.array([number for number, own in held.items() for _ in own], pa.int64())}
        for name in rows[0] if rows else self._types:
            columns.setdefault(name, pa.array([row[name] for row in rows], self._types.get(name)))
        without_rows = json.dumps([number for number, own in held.items() if not own])
        table = pa.table(columns, metadata={OWNER: self.parts.owner, WITHOUT_ROWS: without_rows})
        with atomic(self._free_name(min(held)), self._draft) as file:
            pq.write_table(table, file, write_statistics=False)
        self._done.add(np.array(list(held)))
        return True

    def _free_name(self, first: int) -> Path:
        """After its first job, unless a renamed part is in the way."""
        paths = (self.parts.folder / f"{first:08}{f'-{tries}' if tries else ''}.parquet" for tries in count())
        return next(path for path in paths if not path.exists())
