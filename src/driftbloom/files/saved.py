"""Saved worlds (`.dbw`): a zip of `.npy` arrays, as `numpy.load` reads it. docs/files.md has the format."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from tokenize import TokenError
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy

from driftbloom.disk.reading import MB, check_version
from driftbloom.errors import BadInput
from driftbloom.files import pairs, recipes
from driftbloom.files.pairs import Both
from driftbloom.lattice.geometry import Array
from driftbloom.progress import Task, finish
from driftbloom.runs.fingerprint import fingerprinting
from driftbloom.runs.recipe import Recipe
from driftbloom.systems.engine import Snapshot

FORMAT = "driftbloom world"
MAGIC = b"PK"
SIDES = ("a.dbw", "b.dbw")  # the members of a saved pair
PREVIOUS = "previous_"
MAX_BYTES = 4096 * MB  # of the file, and of its contents: the largest world with the longest recipe takes 3.7 GB
PIECE = MB

# What zipfile, zlib and NumPy's header parser raise for bytes that are not what they expect.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, OverflowError),
    *(ValueError, TypeError, LookupError, SyntaxError, TokenError),
)


def writing(file: BinaryIO, recipe: Recipe, state: Snapshot, previous: Snapshot | None) -> Task[None]:
    facts, columns = recipes.flatten(recipe)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        states = {"": state} if previous is None else {"": state, PREVIOUS: previous}
        arrays = ((prefix + name, _narrowed(it.build(name))) for prefix, it in states.items() for name in it)
        checksums: dict[str, int] = {}
        for name, array in chain(columns.items(), arrays):
            for _ in _putting(archive, name, array):
                yield len(checksums), len(columns) + len(states) * len(state)
            checksums[name] = zlib.crc32(array.data)
        fingerprint = yield from fingerprinting(state)
        meta = {
            "format": FORMAT,
            "version": recipes.version_for(facts),
            **facts,
            "settings": recipe.scenario.as_edited(state).settings,
            "fingerprint": fingerprint,
            "checksums": checksums,
        }
        _put_meta(archive, meta)


def writing_pair(file: BinaryIO, sides: Both[Callable[[Any], Task[None]]]) -> Task[None]:
    """Each side writes a saved world into the file that it is given."""
    with zipfile.ZipFile(file, "w") as archive:
        for name, write in zip(SIDES, sides, strict=True):
            with archive.open(name, "w", force_zip64=True) as member:
                yield from write(member)
        _put_meta(archive, {"format": FORMAT, "version": pairs.VERSION, "pair": True, "checksums": {}})


def _put_meta(archive: zipfile.ZipFile, meta: Mapping[str, Any]) -> None:
    finish(_putting(archive, "meta", np.array(json.dumps({**meta, "checksum": checksum_of(meta)}), "<U")))


def checksum_of(meta: Mapping[str, Any]) -> int:
    rest = {key: value for key, value in meta.items() if key != "checksum"}
    return zlib.crc32(json.dumps(rest, sort_keys=True).encode())


def _narrowed(array: Array) -> Array:
    """Streams and entries are mostly small numbers in wide types, and compression takes time by the byte."""
    return np.ascontiguousarray(array, recipes.narrowest(array, ("i1", "<i2", "<i4", "<u4")))


def _putting(archive: zipfile.ZipFile, name: str, array: Array) -> Task[None]:
    data = array.reshape(-1).view(np.uint8).data
    with archive.open(f"{name}.npy", "w") as member:
        npy.write_array_header_1_0(member, npy.header_data_from_array_1_0(array))
        for at in range(0, len(data), PIECE):
            member.write(data[at : at + PIECE])
            yield at, len(data)


@dataclass(frozen=True)
class Saved:
    """A valid recipe, and arrays that are read from the open file when asked for. The engine checks their values."""

    recipe: Recipe
    arrays: Mapping[str, Array]
    previous: Mapping[str, Array] | None
    fingerprint: str


def read(file: BinaryIO) -> Saved:
    archive = _archive(file)
    if "pair" in (meta := _meta(archive)):
        raise BadInput(pairs.ONE_NEEDED)
    return _world(archive, meta)


def read_any(file: BinaryIO) -> Saved | Both[Saved]:
    archive = _archive(file)
    if "pair" not in (meta := _meta(archive)):
        return _world(archive, meta)
    a, b = (read(_side(archive, name)) for name in SIDES)
    pairs.check_abreast(a.recipe, b.recipe)
    return Both(a, b)


def _side(archive: zipfile.ZipFile, name: str) -> Any:
    with suppress(*_DAMAGE):
        if archive.getinfo(name).compress_type == zipfile.ZIP_STORED:
            return io.BytesIO(archive.read(name))
    raise BadInput(f"This saved pair is damaged: '{name}' is missing, cut short or altered.")


def _world(archive: zipfile.ZipFile, meta: dict[str, Any]) -> Saved:
    checksums = meta["checksums"]
    declared = recipes.declared_columns(meta)
    columns = {name: _numbers(archive, name, (length,), checksums) for name, (_, length) in declared.items()}
    checksums = {name: it for name, it in checksums.items() if name not in declared}
    recipe = recipes.restore(meta, columns)
    shape = recipe.scenario.layout.height, recipe.scenario.layout.width
    arrays, previous = (_Arrays(archive, prefix, shape, checksums) for prefix in ("", PREVIOUS))
    return Saved(recipe, arrays, previous or None, str(meta.get("fingerprint")))


class _Arrays(Mapping[str, Array]):
    """Nothing is kept, so that a large world is never in memory twice over."""

    def __init__(self, archive: zipfile.ZipFile, prefix: str, shape: tuple[int, int], sums: dict[str, int]) -> None:
        self._archive, self._prefix, self._shape, self._checksums = archive, prefix, shape, sums
        own = (name for name in sums if name.startswith(PREVIOUS) == bool(prefix))
        self._names = [name.removeprefix(prefix) for name in own]

    def __getitem__(self, name: str) -> Array:
        if name not in self:
            raise KeyError(name)
        return _numbers(self._archive, self._prefix + name, self._shape, self._checksums)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def _archive(file: BinaryIO) -> zipfile.ZipFile:
    if not file.seekable():
        raise BadInput("A saved world cannot be read from a pipe. Write it to a file first.")
    if file.seek(0, io.SEEK_END) > MAX_BYTES:
        raise BadInput(f"A saved world may have at most {MAX_BYTES // MB:,} MB, and this file has more.")
    file.seek(0)
    if (start := file.read(len(MAGIC))) != MAGIC:
        raise BadInput("This is not a Driftbloom saved world" + ("." if start else ": the file is empty."))
    try:
        archive = zipfile.ZipFile(file)
    except _DAMAGE:
        raise BadInput("This saved world is cut short or damaged: its table of contents is unreadable.") from None
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise BadInput(f"This file unpacks to more than the limit of {MAX_BYTES // MB:,} MB.")
    if "meta.npy" not in archive.namelist():
        raise BadInput("This is a zip file, but not a Driftbloom saved world: it has no 'meta'.")
    return archive


def _meta(archive: zipfile.ZipFile) -> dict[str, Any]:
    with _member(archive, "meta") as (member, shape, _, dtype):
        if shape != () or dtype.kind != "U" or dtype.itemsize > 4 * recipes.MAX_JSON:
            raise BadInput(
                f"This is not a saved world: 'meta' is not one text of up to {recipes.MAX_JSON:,} characters."
            )
        meta = recipes.parse_facts(member.read(dtype.itemsize + 1).decode("utf-32-le"))
    if meta.get("format") != FORMAT:
        raise BadInput("This is a NumPy file, but not a Driftbloom saved world.")
    check_version("saved world", meta.get("version"), pairs.VERSION)
    if meta.get("checksum") != checksum_of(meta) or not isinstance(meta.get("checksums"), dict):
        raise BadInput("This saved world was altered: 'meta' does not match its checksum.")
    return meta


def _numbers(archive: zipfile.ZipFile, name: str, expected: tuple[int, ...], checksums: dict[str, int]) -> Array:
    with _member(archive, name) as (member, shape, by_column, dtype):
        if shape != expected or dtype.kind not in "iu":
            raise BadInput(
                f"The array '{name}' must hold whole numbers in shape {expected}, not {dtype} in shape {shape}."
            )
        array = np.empty(math.prod(shape), dtype)
        space = array.view(np.uint8).data
        filled = sum(member.readinto(space[at : at + PIECE]) for at in range(0, len(space), PIECE))
        if filled != array.nbytes or member.read(1):
            raise EOFError
    if by_column or zlib.crc32(array.data) != checksums.get(name):
        raise BadInput(f"This saved world was altered: the array '{name}' does not match its checksum.")
    return array.reshape(shape).astype(dtype.newbyteorder("="), copy=False)


@contextmanager
def _member(archive: zipfile.ZipFile, name: str) -> Iterator[tuple[Any, tuple[int, ...], bool, np.dtype[Any]]]:
    """An open member and what its header declares, so that the caller can refuse it before allocating."""
    if f"{name}.npy" not in archive.namelist():
        raise BadInput(f"This saved world is damaged: the array '{name}' is missing.")
    try:
        # Other methods unpack without a bound on memory.
        if archive.getinfo(f"{name}.npy").compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile
        with archive.open(f"{name}.npy") as member:
            if npy.read_magic(member) != (1, 0):
                raise zipfile.BadZipFile
            yield member, *npy.read_array_header_1_0(member)
    except BadInput:
        raise
    except _DAMAGE:
        raise BadInput(f"This saved world is damaged: '{name}' is cut short or altered.") from None
