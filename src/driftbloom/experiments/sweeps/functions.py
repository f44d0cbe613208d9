"""The user's own measures: telling whether they are the same as before, and packing them for workers."""

import dis
import hashlib
import inspect
import sys
from collections.abc import Mapping
from functools import cached_property, lru_cache, partial
from io import BytesIO
from pathlib import Path
from types import CodeType, FunctionType, GetSetDescriptorType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from driftbloom.errors import BadInput
from driftbloom.experiments.running.build import PACKAGE
from driftbloom.observers.measures import OwnMeasure

CACHED_FUNCTION = type(lru_cache(len))
MADE_BY_PYTHON = ("_abc_impl", "__annotate_func__", "__annotate__")  # members of a class


def packed(functions: Mapping[str, OwnMeasure]) -> tuple[dict[str, dict[str, str]], bytes]:
    """What a sweep's folder stores of each function, which is never code, and a pickle of them all for the workers."""
    stored, modules = {}, set[ModuleType]()
    for name, function in functions.items():
        try:
            reader = _Reader(function)
            _pickled(function, reader.modules)
        except Exception as error:
            raise BadInput(f"The measure {name!r} cannot be sent to workers: {error}.") from error
        stored[name] = {"description": _description(function), "code": reader.digest.hexdigest()[:12]}
        modules |= reader.modules
    return stored, _pickled(dict(functions), modules)


def _description(function: Any) -> str:
    while isinstance(function, partial):
        function = function.func
    return " ".join((inspect.getdoc(function) or "A measure of your own.").partition("\n\n")[0].split())


def _pickled(value: object, modules: set[ModuleType]) -> bytes:
    """With the code of these modules inside, since a worker may lack them or find them changed."""
    added = [module for module in modules if module.__name__ not in cloudpickle.list_registry_pickle_by_value()]
    try:
        for module in added:
            cloudpickle.register_pickle_by_value(module)
        _Pickler(file := BytesIO()).dump(value)
        return file.getvalue()
    finally:
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """A function under `functools.cache` would be sent by its name, which a worker does not know."""
        if isinstance(value, CACHED_FUNCTION) and value.__module__ in {
            "__main__",
            *cloudpickle.list_registry_pickle_by_value(),
        }:
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: FunctionType, parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)


class _Reader:
    """Digests a function with all that it uses: defaults, closures, globals, and the user's other functions.

    Comments, line numbers and file names do not count, so a notebook's cell that is run again gives the same digest.
    Installed libraries count by name alone.
    """

    def __init__(self, function: object) -> None:
        self.digest = hashlib.sha256()
        self.modules: set[ModuleType] = set()  # the user's own, as opposed to installed ones
        self._open: list[int] = []  # the ids of what is being read, for values that hold themselves
        self._read(function)

    def _read(self, value: Any) -> None:
        if isinstance(value, str | bytes | int | float | complex | None):
            self.digest.update(f"{value!a};".encode())
        elif id(value) in self._open:
            self._read(self._open.index(id(value)))
        else:
            self._open.append(id(value))
            self.digest.update(f"{type(value).__name__}(".encode())
            for piece in self._pieces(value):
                self._read(piece)
            self.digest.update(b")")
            self._open.pop()

    def _pieces(self, value: Any) -> Any:
        match value:
            case list() | tuple():
                return value
            case dict():
                return value.items()
            case set() | frozenset():
                return sorted(value, key=repr)  # their own order differs from one process to the next
            case np.ndarray() if not value.dtype.hasobject:
                return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()
            case CodeType():
                return [(it.opname, it.argval) for it in dis.get_instructions(value) if it.opname != "NOP"]
            case MethodType():
                return value.__func__, value.__self__
            case property():
                return [value.fget]
            case cached_property():
                return [value.func]
            case MemberDescriptorType() | GetSetDescriptorType():
                return [value.__name__]
            case ModuleType():
                return [self._is_own(value.__name__) or value.__name__]
            case FunctionType() if self._is_own(value.__module__) or "<" in value.__qualname__:
                return value.__code__, value.__defaults__, value.__kwdefaults__, self._used_by(value)
            case type() if self._is_own(value.__module__):
                members = {name: it for name, it in vars(value).items() if callable(it) or not name.startswith("__")}
                return value.__bases__, {name: it for name, it in members.items() if name not in MADE_BY_PYTHON}
            case FunctionType() | type():
                return value.__module__, value.__qualname__
        if hasattr(value, "__wrapped__"):  # as by `functools.cache` or `numba.njit`
            return [value.__wrapped__]
        reducer = _Pickler.dispatch_table.get(type(value))  # any other object is what pickle would keep of it
        reduced = reducer(value) if reducer else value.__reduce_ex__(4)
        return (
            [reduced] if isinstance(reduced, str) else [list(it) if hasattr(it, "__next__") else it for it in reduced]
        )

    def _used_by(self, function: FunctionType) -> list[object]:
        names = _names_in(function.__code__, "LOAD_ATTR")
        used = [cell.cell_contents for cell in function.__closure__ or ()]
        scope = function.__globals__
        used += [scope[name] for name in _names_in(function.__code__, "LOAD_GLOBAL", "LOAD_NAME") if name in scope]
        for value in used:  # which grows: of the user's own modules, only the members that the function names count
            if isinstance(value, ModuleType) and self._is_own(value.__name__):
                members = (vars(value)[name] for name in names if name in vars(value))
                used += [member for member in members if all(member is not it for it in used)]
        return used

    def _is_own(self, name: str | None) -> bool:
        module = sys.modules.get(name or "")
        if module is None or name == "__main__":
            return True
        if own := not _is_installed(module):
            self.modules.add(module)
        return own


def _names_in(code: CodeType, *operations: str) -> list[str]:
    names = [it.argval for it in dis.get_instructions(code) if it.opname in operations]
    inner = (name for it in code.co_consts if isinstance(it, CodeType) for name in _names_in(it, *operations))
    return list(dict.fromkeys([*names, *inner]))


def _is_installed(module: ModuleType) -> bool:
    if module.__name__.partition(".")[0] in sys.stdlib_module_names or not getattr(module, "__file__", None):
        return True
    path = Path(str(module.__file__))
    return (
        path.suffix != ".py" or path.is_relative_to(PACKAGE) or bool({"site-packages", "dist-packages"} & {*path.parts})
    )
