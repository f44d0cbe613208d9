"""The text files that a world can be written as, chosen by extension."""

from collections.abc import Iterable
from pathlib import Path

from driftbloom.errors import BadInput
from driftbloom.files import counts
from driftbloom.files.output import FilePath, atomic
from driftbloom.files.patterns import rle
from driftbloom.files.scenarios import scenario_toml
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.engine import Rows, Snapshot

SUFFIXES = (".rle", ".toml", ".csv")


def write(path: FilePath, scenario: Scenario, state: Snapshot, past: Iterable[Rows]) -> None:
    """`past` is read only for the counts."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise BadInput(f"{path} must end in .dbw, .rle, .toml or .csv.")
    with atomic(path) as file:
        if suffix == ".csv":
            file.writelines(counts.csv(scenario.system, past))
        else:
            file.write((rle(state.build("heading")) if suffix == ".rle" else scenario_toml(scenario)).encode())
