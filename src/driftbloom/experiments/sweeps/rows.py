"""A sweep's rows: their columns, and the job that makes one on a worker."""

import json
import pickle
from functools import lru_cache, partial
from typing import NamedTuple

from driftbloom.experiments.running.jobs import Job, Row
from driftbloom.experiments.sweeps.design import Design
from driftbloom.observers.differences import Sensitivity
from driftbloom.observers.measures import OwnMeasures, measure, measures_of
from driftbloom.progress import Progress
from driftbloom.systems.protocol import Bounds
from driftbloom.world import World


class Quantity(NamedTuple):
    """A number for each run."""

    name: str
    label: str
    description: str
    bounds: Bounds


def quantities(design: Design) -> list[Quantity]:
    """The columns that hold measures."""
    built_in = [(it.name, it.description, it.bounds) for it in measures_of(design.system)]
    built_in += [(Sensitivity.NAME, Sensitivity.DESCRIPTION, Bounds.SHARE)] * design.sensitivity
    own = [(name, it["description"], Bounds.UNKNOWN) for name, it in design.measures.items()]
    return [
        Quantity(column(kind, name), f"{kind.title()} {name.replace('_', ' ')}", description, bounds)
        for name, description, bounds in (*built_in, *own)
        for kind in ("final", "mean")
    ]


def column(kind: str, name: str) -> str:
    """The prefix keeps measures apart from settings: `density` is the one that a run starts with."""
    return name if (kind, name) == ("final", "population") else f"{kind}_{name}"


def settings_of(design: Design, run: int) -> Row:
    """The columns that say which run it is."""
    replicate, point = divmod(run, design.points)
    size = {"size": design.fixed["size"]} if "size" in design.fixed else {}
    return {
        "run": run,
        "point": point,
        "replicate": replicate,
        "system": design.system.name,
        "steps": design.steps,
        "measure_from": design.measure_from,
        **(design.scenario(run).settings | size | design.varied(point)),
    }


def row(design: Design, run: int, progress: Progress | None = None, measures: OwnMeasures = ()) -> Row:
    world = World.from_scenario(design.scenario(run), history=0)
    measured = measure(
        world,
        design.steps,
        measure_from=design.measure_from,
        measures=measures,
        sensitivity=design.sensitivity,
        progress=progress,
    )
    return {
        **settings_of(design, run),
        **{column("final", name): value for name, value in measured.final.items()},
        **{column("mean", name): value for name, value in measured.mean.items()},
        "outcome": measured.outcome.kind,
        "period": measured.outcome.period,
        "first_generation": measured.outcome.first,
        "fingerprint": world.fingerprint,
    }


def job_of(design: Design, functions: bytes | None = None) -> Job:
    """`functions` are the design's own measures, pickled."""
    return partial(_job, json.dumps(design.as_mapping()), functions)


def _job(design_json: str, functions: bytes | None, run: int, progress: Progress) -> list[Row]:
    design = _design(design_json)
    # Each run gets a fresh copy, so that what a function remembers cannot reach another run on the same worker.
    by_name = pickle.loads(functions) if functions else {}
    return [row(design, run, progress, {name: by_name[name] for name in design.measures})]


@lru_cache(maxsize=4)
def _design(design_json: str) -> Design:
    return Design.from_stored(json.loads(design_json))


def warm_up(preset: str) -> None:
    """Load the kernels that a run of this preset's system uses."""
    row(Design.from_mapping({"preset": preset, "steps": 1}), 0)
