"""A folder of results: a manifest that says which work it holds, its parts, and a lock for the one writer."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import locket

from driftbloom.disk.output import CannotWrite, atomic
from driftbloom.disk.reading import check_version, opened
from driftbloom.errors import BadInput
from driftbloom.experiments.running.parts import Parts, Writer, listing

LOCK = ".lock"
DRAFT = ".draft"  # outside the parts' folder, so that not even `kill -9` leaves half a file among the results
MOST_JOBS = 10**9

type Settings = dict[str, Any]  # all that decides the rows, as JSON holds it


@dataclass(frozen=True)
class Kind:
    """A kind of work, and how its folder is laid out."""

    name: str  # the manifest is NAME.json
    parts: str  # the folder of Parquet files
    key: str  # the column of job numbers, and what messages call a job
    format: int = 1  # the newest
    reports: tuple[str, ...] = ()  # other files and folders that the work writes
    # PyArrow types, for columns that values do not settle. If a job may give no row, list every column, in order.
    types: Mapping[str, Any] = field(default_factory=dict)
    # Stored settings as this version would write them, for comparing.
    upgraded: Callable[[Settings], Settings] = lambda settings: settings

    @property
    def manifest(self) -> str:
        return f"{self.name}.json"

    def parts_in(self, folder: Path, settings: Settings) -> Parts:
        """A kind that knows more of its rows than this may override it."""
        return Parts(folder / self.parts, id_of(settings), self.key, MOST_JOBS)


def id_of(settings: Settings) -> str:
    """Tells one piece of work from another."""
    return hashlib.sha256(json.dumps(settings).encode()).hexdigest()[:16]


def read_settings(folder: Path, kind: Kind) -> Settings:
    path = folder / kind.manifest
    if not path.is_file():
        raise BadInput(f"{folder} is not a {kind.name}'s folder: it has no {kind.manifest}.")
    with opened(path) as file:
        try:
            manifest = json.load(file)
            stated, settings = manifest["format"], dict(manifest[kind.name])
        except ValueError, TypeError, KeyError, RecursionError:
            raise BadInput(f"This file is damaged, or is not from a Driftbloom {kind.name}.") from None
        check_version(kind.name, stated, kind.format)
    return settings


@contextmanager
def claimed(folder: Path, kind: Kind, settings: Settings, stated_format: int | None = None) -> Iterator[Writer]:
    """Claim a folder for new work, or for the rest of the same. The lock goes with the process.

    The same settings in another order count as the same, and the stored order stays: see `read_settings`.
    """
    folder = folder.absolute()
    lock = locket.lock_file(str(folder / LOCK), timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except locket.LockError:
        raise BadInput(f"Another {kind.name} is writing to {folder} now.") from None
    except OSError as error:
        raise BadInput(f"Cannot write to the folder {folder}: {error.strerror}.") from None

    def lock_file() -> int | None:
        return (folder / LOCK).stat().st_ino if (folder / LOCK).exists() else None

    def check_claim() -> None:
        if lock_file() != ours:
            raise CannotWrite(f"{folder} was removed or replaced while the {kind.name} was writing to it.")

    try:
        ours = lock_file()
        if not _holds(folder, kind, json.loads(json.dumps(settings))):
            manifest = {
                "format": stated_format or kind.format,
                "driftbloom": version("driftbloom"),
                kind.name: settings,
            }
            with atomic(folder / kind.manifest) as file:
                file.write(json.dumps(manifest, indent=2).encode())
        (folder / kind.parts).mkdir(exist_ok=True)
        (folder / DRAFT).unlink(missing_ok=True)
        yield Writer(kind.parts_in(folder, read_settings(folder, kind)), kind.types, folder / DRAFT, check_claim)
    finally:
        lock.release()


def _holds(folder: Path, kind: Kind, settings: Settings) -> bool:
    """Whether the folder holds this work already. One with any other results is refused."""
    if not (folder / kind.manifest).exists():
        for name in (kind.parts, *kind.reports):
            if (folder / name).exists():
                raise BadInput(f"{folder} has its own {name}, which is not from a {kind.name}. Choose another folder.")
        return False
    difference = _difference("", kind.upgraded(read_settings(folder, kind)), settings)
    # Work that failed before its first row does not stand in the way of the corrected one.
    if difference and (listing(folder / kind.parts) or any((folder / name).exists() for name in kind.reports)):
        raise BadInput(f"{folder} holds a different {kind.name}: {difference}. Choose another folder.")
    return not difference


def _difference(name: str, there: Any, here: Any) -> str | None:
    if isinstance(there, dict) and isinstance(here, dict):
        # A scenario comes last, since it repeats what the user's other settings say.
        keys = sorted(there | here, key=lambda key: key == "scenario")
        found = (_difference(f"{name}.{key}".lstrip("."), there.get(key), here.get(key)) for key in keys)
        return next(filter(None, found), None)
    if there == here:
        return None
    was, now = ("not given" if value is None else json.dumps(value)[:80] for value in (there, here))
    return f"{name} is {was} there, and {now} here"
