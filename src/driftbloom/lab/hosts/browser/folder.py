"""Putting a site in its folder. A build removes and replaces only what an earlier build wrote."""

import json
from contextlib import suppress
from pathlib import Path, PurePosixPath

from driftbloom.disk.output import atomic, reporting
from driftbloom.errors import BadInput
from driftbloom.lab.hosts.browser import Files

RECORD = ".driftbloom-site.json"  # the names of the files that builds have written
ALLOWED = ("CNAME",)  # beside hidden files such as .git, what the folder of a new site may hold


def check(folder: Path) -> list[str]:
    """The files of the site that is there now. Raise if the folder is something else."""
    with reporting(folder):
        if not folder.exists():
            return []
        if (folder / RECORD).exists():
            return _recorded(folder)
        if others := sorted(it.name for it in folder.iterdir() if it.name[0] != "." and it.name not in ALLOWED):
            raise BadInput(
                f"{folder} is not a Driftbloom site, and is not empty: it has {others[0]}. Name a new folder."
            )
        return []


def write(folder: Path, files: Files) -> None:
    """Files go in their order, and the old ones last, so a server always has one whole site to show."""
    old = check(folder)
    with reporting(folder):
        folder.mkdir(parents=True, exist_ok=True)
        _record(folder, [*old, *files])
        for name, data in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with atomic(folder / name) as file:
                file.write(data)
        for name in set(old) - set(files):
            (folder / name).unlink(missing_ok=True)
            with suppress(OSError):  # it is not empty yet
                for parent in PurePosixPath(name).parents[:-1]:
                    (folder / parent).rmdir()
        _record(folder, list(files))


def _record(folder: Path, names: list[str]) -> None:
    with atomic(folder / RECORD) as file:
        file.write(json.dumps(sorted(set(names)), indent=0).encode())


def _recorded(folder: Path) -> list[str]:
    with suppress(ValueError, TypeError):
        names = json.loads((folder / RECORD).read_bytes())
        if isinstance(names, list) and all(folder.resolve() in (folder / it).resolve().parents for it in names):
            return names
    raise BadInput(f"{folder / RECORD} is damaged, so it is not known which files are the site's. Name a new folder.")
