"""A sweep's rows: their columns, and the task that makes them on a worker."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from driftbloom.errors import BadInput
from driftbloom.experiments.sweeps.design import Design
from driftbloom.observers.measures import measure, measures_of
from driftbloom.progress import Progress
from driftbloom.systems.protocol import System
from driftbloom.world import World

TASK_SECONDS = 0.5  # a task starts no run after this long...
HOLD_SECONDS = 0.9  # ...and gives up a long run, for another task to make, rather than hold finished rows longer

Row = dict[str, Any]


class Quantity(NamedTuple):
    """A number for each run."""

    name: str
    label: str
    description: str


def quantities(system: System) -> list[Quantity]:
    """The columns that hold measures."""
    return [
        Quantity(_column(kind, it.name), f"{kind.title()} {it.name.replace('_', ' ')}", it.description)
        for it in measures_of(system)
        for kind in ("final", "mean")
    ]


def _column(kind: str, name: str) -> str:
    """The prefix keeps measures apart from settings: `density` is the one that a run starts with."""
    return name if (kind, name) == ("final", "population") else f"{kind}_{name}"


def row(design: Design, run: int, progress: Progress | None = None) -> Row:
    scenario = design.scenario(run)
    world = World.from_scenario(scenario, history=0)
    measured = measure(world, design.steps, measure_from=design.measure_from, progress=progress)
    replicate, point = divmod(run, design.points)
    size = {"size": design.fixed["size"]} if "size" in design.fixed else {}
    return {
        "run": run,
        "point": point,
        "replicate": replicate,
        "system": design.system.name,
        "steps": design.steps,
        "measure_from": design.measure_from,
        **(scenario.settings | size | design.varied(point)),
        **{_column("final", name): value for name, value in measured.final.items()},
        **{_column("mean", name): value for name, value in measured.mean.items()},
        "outcome": measured.outcome.kind,
        "period": measured.outcome.period,
        "first_generation": measured.outcome.first,
        "fingerprint": world.fingerprint,
    }


@cache
def build() -> str:
    """The package's version, and a digest of the code that decides a row, since many commits share one version."""
    package, digest = Path(__file__).parents[2], hashlib.sha256()
    for folder in ("compiler", "lattice", "systems", "runs", "observers", "experiments"):
        for path in sorted((package / folder).rglob("*.py"), key=Path.as_posix):
            digest.update(path.read_text(encoding="utf-8").encode())
    return f"{version('driftbloom')} (source {digest.hexdigest()[:8]})"


def mismatch(worker: str, theirs: str, ours: str) -> BadInput:
    return BadInput(f"{worker} has driftbloom {theirs}, but this is {ours}. Install the same version on every worker.")


@dataclass(frozen=True)
class MadeRows:
    """The rows of the first runs of a task, by column, and the time that they took."""

    columns: dict[str, list[Any]]
    seconds: float

    def __len__(self) -> int:
        return len(self.columns.get("run", ()))


class _GiveUp(Exception):
    pass


def make_rows(design_json: str, runs: range, expected: str | None, unwanted: Callable[[], bool]) -> MadeRows:
    """Make runs in order for about `TASK_SECONDS`: at least one, unless the task is no longer wanted."""
    if expected not in (None, build()):
        raise mismatch("A worker that joined late", build(), str(expected))
    design, began = _design(design_json), monotonic()
    rows: list[Row] = []
    finished: list[float] = []

    def look_up(done: int, steps: int) -> None:
        if (finished and done < steps and monotonic() - finished[0] > HOLD_SECONDS) or unwanted():
            raise _GiveUp

    for run in runs:
        try:
            rows.append(row(design, run, look_up))
        except _GiveUp:
            break
        finished.append(monotonic())
        if finished[-1] - began > TASK_SECONDS:
            break
    return MadeRows({name: [it[name] for it in rows] for name in (rows[0] if rows else ())}, monotonic() - began)


@lru_cache(maxsize=4)
def _design(design_json: str) -> Design:
    return Design.from_mapping(json.loads(design_json))
