"""The programs that a build runs: pip and npm, which fetch under their own settings, and Node."""

import shutil
import subprocess
import sys
import tarfile
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from driftbloom.errors import BadInput
from driftbloom.lab.hosts.browser import STATIC, Files

PYODIDE = "pyodide@314.0.8"
ITS_WHEELS = ("--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14", "--only-binary", ":all:")
# Many servers have no type for `.mjs`, and a browser runs no module without one.
ITS_FILES = {
    "pyodide.mjs": "pyodide.js",
    "pyodide.asm.mjs": "pyodide.asm.js",
    "pyodide.asm.wasm": "pyodide.asm.wasm",
    "pyodide-lock.json": "lock.json",
    "python_stdlib.zip": "stdlib.zip",
}


def program(name: str) -> str:
    if found := shutil.which(name):
        return found
    raise BadInput(f"Building a site needs {name}, which is not on the path. It comes with Node.js 26.")


def fetch_pyodide() -> Files:
    with TemporaryDirectory() as scratch:
        # npm runs in the user's folder, where it may have settings.
        _run(f"npm could not fetch {PYODIDE}", program("npm"), "pack", PYODIDE, "--pack-destination", scratch)
        with tarfile.open(next(Path(scratch).iterdir())) as archive:
            archive.extractall(scratch, filter="data")
        return {ours: Path(scratch, "package", theirs).read_bytes() for theirs, ours in ITS_FILES.items()}


def fetch_wheels(requirements: Sequence[str]) -> Files:
    """The contents of those wheels for Pyodide, and of all that they need."""
    files: Files = {}
    with TemporaryDirectory() as scratch:
        pip = (sys.executable, "-P", "-m", "pip", "download", "--quiet", *ITS_WHEELS, "--dest", scratch)
        _run(f"pip could not fetch {', '.join(requirements)} for the browser", *pip, *requirements)
        for wheel in sorted(Path(scratch).glob("*.whl")):
            with ZipFile(wheel) as archive:
                files |= {item.filename: archive.read(item) for item in archive.infolist() if not item.is_dir()}
    return files


def run_in_pyodide(runtime: Files, code: str) -> bytes:
    """Run Python as a site would, but in Node. The code's last line gives the bytes to return."""
    with TemporaryDirectory() as scratch:
        for name, data in {**runtime, "package.json": b'{"type": "module"}'}.items():
            Path(scratch, name).write_bytes(data)
        node = shutil.copy(STATIC.with_name("node.js"), scratch)
        _run("The browser's Python failed, as run by Node", program("node"), node, code)
        return Path(scratch, "result").read_bytes()


def _run(failure: str, *command: str) -> None:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL)
    if done.returncode:
        last_lines = "\n".join(line[:300] for line in done.stderr.strip().splitlines()[-20:])
        raise BadInput(f"{failure}:\n{last_lines}")
