"""The files that a world can be written as, chosen by extension."""

import mimetypes
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from driftbloom import patterns
from driftbloom.disk.output import FilePath
from driftbloom.errors import BadInput
from driftbloom.files import counts, saved
from driftbloom.files.pairs import Both
from driftbloom.files.scenarios import scenario_toml
from driftbloom.progress import Task
from driftbloom.runs.checkpoints import Budget
from driftbloom.runs.history import History

SUFFIXES = (".dbw", ".rle", ".toml", ".csv")


def suffix_of(path: FilePath) -> str:
    if (suffix := Path(path).suffix.lower()) not in SUFFIXES:
        raise BadInput(f"{path} must end in .dbw, .rle, .toml or .csv.")
    return suffix


def check_name_of_saved_world(path: FilePath) -> None:
    """Any name will do, but for one that promises another format."""
    suffix = Path(path).suffix.lower()
    kind = mimetypes.MimeTypes().guess_file_type(path)[0] or ""
    if suffix in SUFFIXES[1:]:
        raise BadInput(f"save writes a saved world (.dbw), not {path}. Use export for that.")
    if kind.startswith(("image/", "video/")):
        raise BadInput(f"save writes a saved world (.dbw), not {path}. Use render for a picture.")
    if suffix in (*patterns.SUFFIXES, ".parquet") or kind not in ("", "application/zip", "application/octet-stream"):
        raise BadInput(f"save writes a saved world, not {path}. Give it a name that ends in .dbw.")


def writing(file: BinaryIO, suffix: str, history: History) -> Task[None]:
    """The world does not move."""
    engine, recipe = history.engine, history.recipe
    system = recipe.scenario.system
    if suffix == ".dbw":
        yield from saved.writing(file, recipe, engine.snapshot(), engine.previous() if engine.has_evidence else None)
    elif suffix == ".rle":
        file.write(patterns.rle_file(patterns.Pattern.cut(system, engine.snapshot())))
    elif suffix == ".toml":
        file.write(scenario_toml(recipe.scenario.as_edited(engine)).encode())
    else:
        file.write(counts.header(system))
        replay = History(replace(recipe, generation=0), Budget(0))
        for rows in replay.batches(recipe.generation):
            file.write(counts.lines(system, rows))
            yield replay.engine.generation, recipe.generation


def writing_pair(file: BinaryIO, a: History, b: History) -> Task[None]:
    return saved.writing_pair(file, Both(*(partial(writing, suffix=".dbw", history=it) for it in (a, b))))
