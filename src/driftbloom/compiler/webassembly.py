"""Compiling every entry to one WebAssembly extension module, for Pyodide.

Numba types and lowers the kernels as usual, and LLVM then optimises them for wasm32. That happens in a process of its
own, where Numba optimises nothing, because its passes would rely on 64-bit pointers and on this processor.
"""

import hashlib
import os
import pickle
import pkgutil
import subprocess
import sys
from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numba

from driftbloom.compiler import FOR_WEBASSEMBLY
from driftbloom.compiler.extension import INITIALISER, extension
from driftbloom.compiler.native import ENTRIES, OPTIONS, Entry, compiling
from driftbloom.compiler.vectors import LATE
from driftbloom.errors import BadInput

TRIPLE = "wasm32-unknown-emscripten"
UNOPTIMISED = {"NUMBA_OPT": "0", "NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_BOUNDSCHECK": "0"}
LINKER = ("ziglang", "wasm-ld", "--experimental-pic", "-shared", "--unresolved-symbols=import-dynamic")


def entries_in(packages: Iterable[str]) -> dict[str, Entry]:
    """Every entry of some packages. Each must have been called by now, since only a call tells its types."""
    packages = set(packages)
    for package in packages:
        for folder in map(Path, getattr(import_module(package), "__path__", ())):
            for path in folder.rglob("*.py"):
                if b"compiler.policy" in (source := path.read_bytes()) and b"entry" in source:
                    parts = path.relative_to(folder).with_suffix("").parts
                    import_module(".".join([package, *parts]).removesuffix(".__init__"))
    found = {name: entry for name, entry in sorted(ENTRIES.items()) if name.partition(".")[0] in packages}
    if missed := [name for name, entry in found.items() if entry.signature is None]:
        raise BadInput(
            f"These kernels cannot be compiled for the browser, because no trial run called them: {', '.join(missed)}. "
            "Call each once, on empty arrays, when its engine is made."
        )
    return found


def digest_of(entries: Mapping[str, Entry]) -> str:
    """Equal digests give equal modules."""
    described = [(name, entry.sources, entry.signature) for name, entry in entries.items()]
    return hashlib.sha256(repr((described, numba.__version__, llvmlite.__version__)).encode()).hexdigest()[:24]


def compiled(entries: Mapping[str, Entry]) -> bytes:
    """The extension module that `prebuilt.py` imports."""
    signatures = pickle.dumps({name: entry.signature for name, entry in entries.items()})
    environment = {**os.environ, **UNOPTIMISED, FOR_WEBASSEMBLY: "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    with TemporaryDirectory() as scratch:
        code, module = Path(scratch, "kernels.o"), Path(scratch, "kernels.so")
        subprocess.run([sys.executable, "-P", "-m", __name__, code], input=signatures, env=environment, check=True)
        subprocess.run([sys.executable, "-P", "-m", *LINKER, f"--export={INITIALISER}", "-o", module, code], check=True)
        return module.read_bytes()


def _lowered(name: str, signature: tuple[Any, ...]) -> Any:
    """A kernel from Numba's cache would have no LLVM code."""
    function = pkgutil.resolve_name(name).__wrapped__
    with compiling():
        return numba.njit(signature, **OPTIONS, no_cpython_wrapper=True)(function).overloads[signature]


def _object_code(signatures: Mapping[str, tuple[Any, ...]]) -> bytes:
    results = {name: _lowered(name, signature) for name, signature in signatures.items()}
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    target = llvm.Target.from_triple(TRIPLE)
    machine = target.create_target_machine(features="+simd128", opt=3, reloc="pic", codemodel="default")

    def parsed(code: str) -> Any:
        module = llvm.parse_assembly(code)
        module.triple, module.data_layout = TRIPLE, str(machine.target_data)
        return module

    module = parsed(str(extension(results)))
    for result in results.values():
        module.link_in(parsed(result.library.get_llvm_str()))
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != INITIALISER and not value.name.startswith("llvm."):
            value.linkage = "internal"
    module.verify()
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)
    for function in module.functions:
        if function.name.startswith(LATE):
            function.name = function.name.removeprefix(LATE)
    code: bytes = machine.emit_object(module)
    return code


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(_object_code(pickle.load(sys.stdin.buffer)))
