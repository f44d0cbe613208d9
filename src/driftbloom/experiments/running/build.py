"""Which code a process runs. Workers must run the caller's, or their rows would not be its rows."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

from driftbloom.errors import BadInput

PACKAGE = Path(__file__).parents[2]
FRONT_ENDS = ("cli", "lab")  # no row depends on these


@cache
def build() -> str:
    """The package's version, and a digest of its source, since many commits share one version."""
    digest = hashlib.sha256()
    for path in sorted(PACKAGE.rglob("[!.]*.py"), key=Path.as_posix):
        if path.relative_to(PACKAGE).parts[0] not in FRONT_ENDS:
            digest.update(path.read_text(encoding="utf-8").encode())
    return f"{version('driftbloom')} (source {digest.hexdigest()[:8]})"


def mismatch(worker: str, theirs: object, ours: str) -> BadInput:
    """`theirs` is the worker's answer, which is an error if it lacks the package or this module."""
    found = f"has driftbloom {theirs}" if isinstance(theirs, str) else "lacks this build of driftbloom"
    return BadInput(
        f"{worker} {found}, but this is {ours}. "
        "Install the same version on every worker, or restart Python if the package has changed since it was imported."
    )
