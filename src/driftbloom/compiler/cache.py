"""Compiled kernels on disk. A file that is stale, damaged or cannot be written only costs a compilation.

Numba's own cache misses changes to other modules, and raises when it has no writable folder.
"""

import hashlib
import logging
import pickle
import sys
import uuid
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


def _digest_of_sources() -> bytes:
    parts = ("compiler", "lattice", "systems", "pictures")
    paths = sorted(path for part in parts for path in (PACKAGE / part).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).digest()


SOURCES = _digest_of_sources()  # read at import, so that it describes the code that is running


def folder() -> Path:
    return Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir()) / "driftbloom"


@cache
def _say_once(message: str) -> None:
    logging.getLogger("driftbloom").warning(message)


class KernelCache(NullCache):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        self._name = name

    def _path(self, signature: Any, codegen: Any) -> Path:
        versions = (sys.version, numba.__version__, llvmlite.__version__)
        build = repr((signature, codegen.magic_tuple(), versions, numba.config.BOUNDSCHECK, numba.config.OPT))
        return folder() / f"{self._name}-{hashlib.sha256(SOURCES + build.encode()).hexdigest()[:24]}"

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
        path, payload = self._path(signature, result.codegen), dumps(result._reduce())
        draft = path.with_name(uuid.uuid4().hex)  # another process may be compiling too
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(hashlib.sha256(payload).digest() + payload)
            draft.replace(path)
        except OSError as error:
            with suppress(OSError):
                draft.unlink()
            _say_once(
                f"Kernels cannot be kept in {path.parent} ({error.strerror}), so each start compiles them again. "
                "Set NUMBA_CACHE_DIR to a writable folder."
            )
