"""Compiled kernels on disk. A file that is stale, damaged or cannot be written only costs a compilation.

Numba's own cache misses changes to other modules, and raises when it has no writable folder.
"""

import errno
import hashlib
import logging
import pickle
import sys
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

PACKAGE = Path(__file__).parents[1]
DIGEST_SIZE = hashlib.sha256().digest_size


def _digest(paths: Iterable[Path]) -> bytes:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(paths))).digest()


# Read at import, so that it describes the code that is running.
SOURCES = _digest(path for part in ("compiler", "lattice", "systems") for path in (PACKAGE / part).rglob("*.py"))


def digest_for(function: Callable[..., Any]) -> bytes:
    """Of the code that an entry may be compiled from: what all kernels share, and the files beside its own."""
    file = Path(function.__code__.co_filename)
    return SOURCES + (_digest(file.parent.glob("*.py")) if file.is_file() else uuid.uuid4().bytes)


def folder() -> Path | None:
    """None for a user who has no home folder, and has named no other."""
    with suppress(RuntimeError):
        if chosen := numba.config.CACHE_DIR:
            return Path(chosen).expanduser() / "driftbloom"
        if (usual := Path(platformdirs.user_cache_dir())).is_absolute():
            return usual / "driftbloom"
    return None


def keep(path: Path, data: bytes) -> None:
    """Write a file whole or not at all: another process may be writing or reading it too."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(uuid.uuid4().hex)
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@cache
def _say_once(message: str) -> None:
    logging.getLogger("driftbloom").warning(message)


class KernelCache(NullCache):  # type: ignore[misc]
    def __init__(self, name: str, sources: bytes) -> None:
        self._name, self._sources = name, sources

    def _path(self, signature: Any, codegen: Any) -> Path:
        if (kept := folder()) is None:
            raise FileNotFoundError(errno.ENOENT, "there is no home folder")
        versions = (sys.version, numba.__version__, llvmlite.__version__)
        build = repr((signature, codegen.magic_tuple(), versions, numba.config.BOUNDSCHECK, numba.config.OPT))
        return kept / f"{self._name}-{hashlib.sha256(self._sources + build.encode()).hexdigest()[:24]}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with suppress(OSError):
            stored = self._path(signature, context.codegen()).read_bytes()
            digest, payload = stored[:DIGEST_SIZE], stored[DIGEST_SIZE:]
            if hashlib.sha256(payload).digest() == digest:
                return CompileResult._rebuild(context, *pickle.loads(payload))
        _say_once("Compiling kernels for this machine. This happens once for each system, and takes some seconds.")
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        payload = dumps(result._reduce())
        try:
            keep(self._path(signature, result.codegen), hashlib.sha256(payload).digest() + payload)
        except OSError as error:
            _say_once(
                f"Kernels cannot be kept in {folder() or 'a cache'} ({error.strerror}), so each start compiles them "
                "again. Set NUMBA_CACHE_DIR to a writable folder."
            )
