"""A site's runtime: Pyodide, the libraries, this package and its kernels, checked against the native ones."""

import hashlib
import json
import pickle
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from io import BytesIO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from driftbloom.compiler import cache, prebuilt, webassembly
from driftbloom.errors import BadInput
from driftbloom.lab.hosts.browser import STATIC, Files, programs
from driftbloom.lab.hosts.browser.packages import Packages, installed
from driftbloom.lab.hosts.browser.trial import trial

type Say = Callable[[str], object]

KEPT = 4  # of each kind of thing in the cache: the last used
# What libraries ship for their developers, and the parts of Python that are for a terminal or for processes.
UNUSED = re.compile(
    r"/tests/|_tests\.|/RECORD$|\.(pyi|pxd|h|a|c)$|^pydantic/v1/|^numpy/(f2py|testing|_pyinstaller|_core/include)/"
    r"|^(_pyrepl/|xmlrpc/|wsgiref/|pdb\.py|doctest\.py|encodings/(cp(?!437|1252)|mac_|iso8859|koi8))"
)
FOR_OTHER_SYSTEMS = ("numpy/random/", "numpy/fft/", "numpy/polynomial/")  # 1 MB that this package never imports

# Compiling Python would take most of a visit's start, so what a start imports goes as bytecode. Pyodide makes that
# itself, since this Python may be of another version.
BYTECODE = """
import sys
import driftbloom.lab.hosts.browser.host, driftbloom.lab.hosts.browser.trial as trial
trial.trial({presets!r})
imported = [module.__spec__ for module in list(sys.modules.values()) if type(module) is type(sys)]

import importlib.util, marshal, pickle
pickle.dumps({{
    spec.origin.split(".zip/")[-1].split("site-packages/")[-1]:
        importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(spec.loader.get_code(spec.name))
    for spec in imported if spec and spec.has_location and spec.origin.endswith(".py")
}})
"""
TRIAL = """
import json
from driftbloom.lab.hosts.browser.trial import trial
json.dumps(trial({presets!r})).encode()
"""


def runtime(say: Say = lambda _: None) -> Files:
    packages = installed(say)
    start = {"python.js": (STATIC / "python.js").read_bytes()}
    key = digest(packages.files | start), packages.requirements
    return _cached("runtime", key, lambda: _built(packages, start, say))


def _built(packages: Packages, start: Files, say: Say) -> Files:
    def step(kind: str, key: object, doing: str, make: Callable[[], Files]) -> Files:
        def made() -> Files:
            say(doing)
            return make()

        return _cached(kind, key, made)

    files = start | step("pyodide", programs.PYODIDE, "Fetching Pyodide with npm.", programs.fetch_pyodide)
    files["lock.json"] = json.dumps({**json.loads(files["lock.json"]), "packages": {}}).encode()
    wheels = partial(programs.fetch_wheels, packages.requirements)
    libraries = step("wheels", (programs.ITS_WHEELS, packages.requirements), "Fetching libraries with pip.", wheels)

    native = trial(packages.presets)  # this also tells the types of the kernels
    entries = webassembly.entries_in(packages.names)
    kernels = step(
        "kernels",
        webassembly.digest_of(entries),
        "Compiling the kernels to WebAssembly. This takes about half a minute.",
        lambda: {f"{prebuilt.MODULE}.so": webassembly.compiled(entries)},
    )
    if len(packages.names) == 1:
        libraries = {name: data for name, data in libraries.items() if not name.startswith(FOR_OTHER_SYSTEMS)}
    python = _used(libraries) | packages.files | kernels

    say(f"Comparing {len(native)} presets in WebAssembly with their native runs.")
    code = BYTECODE.format(presets=packages.presets[:1])
    bytecode = pickle.loads(programs.run_in_pyodide(files | {"packages.zip": zipped(python)}, code))
    files["stdlib.zip"] = zipped(_with_bytecode(_used(_unzipped(files["stdlib.zip"])), bytecode))
    files["packages.zip"] = zipped(_with_bytecode(python, bytecode))
    compare(native, json.loads(programs.run_in_pyodide(files, TRIAL.format(presets=packages.presets))))
    return files


def compare(native: dict[str, dict[str, object]], browser: dict[str, dict[str, object]]) -> None:
    for preset, results in native.items():
        for name, expected in results.items():
            if (found := browser[preset][name]) != expected:
                raise BadInput(
                    f"The site was not built, because WebAssembly gives another run of '{preset}'. "
                    f"Its {name}: {found} there, and {expected} here."
                )


def _used(files: Files) -> Files:
    return {name: data for name, data in files.items() if not UNUSED.search(name)}


def _with_bytecode(files: Files, bytecode: Files) -> Files:
    return {name + "c" * (name in bytecode): bytecode.get(name, data) for name, data in files.items()}


def digest(files: Files) -> str:
    parts = [(name, hashlib.sha256(data).digest()) for name, data in sorted(files.items())]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def zipped(files: Files, level: int = 6) -> bytes:
    """It has no dates, so the same files give the same bytes."""
    with ZipFile(result := BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(ZipInfo(name), data, ZIP_DEFLATED, level)
    return result.getvalue()


def _unzipped(data: bytes) -> Files:
    with ZipFile(BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _cached(kind: str, key: object, make: Callable[[], Files]) -> Files:
    """As with native kernels, a cache that is missing, damaged or cannot be written only costs time."""
    if (folder := cache.folder()) is None:
        return make()
    path = folder / "site" / f"{kind}-{digest({kind: repr(key).encode()})}.zip"
    with suppress(OSError, BadZipFile, zlib.error):
        files = _unzipped(path.read_bytes())
        path.touch()
        return files
    files = make()
    with suppress(OSError):
        cache.keep(path, zipped(files, 0))
        for old in sorted(path.parent.glob(f"{kind}-*"), key=lambda it: it.stat().st_mtime)[:-KEPT]:
            old.unlink()
    return files
