"""Numbers that describe a run. The built-in ones are functions of the rows that the kernels write as they step."""

from __future__ import annotations  # so that `inspect.signature` needs no name that only the type checker has

import math
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array
from driftbloom.observers.differences import Sensitivity
from driftbloom.progress import Progress, progress_bar
from driftbloom.runs import arguments
from driftbloom.runs.lookout import Lookout
from driftbloom.runs.outcome import Outcome
from driftbloom.systems.engine import Rows
from driftbloom.systems.protocol import Bounds, Measure, System, ratio

if TYPE_CHECKING:
    from driftbloom.world import World

ROWS_AT_ONCE = 1024  # measured together, since a call of NumPy costs more than a row
LONGEST_NAME = 100

type OwnMeasure = Callable[[Any], object]  # from a `World` to a number
type OwnMeasures = Mapping[str, OwnMeasure] | Iterable[OwnMeasure] | OwnMeasure


def population(rows: Rows, sites: int) -> Array:
    return rows["population"]


def density(rows: Rows, sites: int) -> Array:
    return np.asarray(rows["population"] / sites)


def alignment(rows: Rows, sites: int) -> Array:
    n, ne, e, se, s, sw, w, nw = (rows[f"heading_{heading}"] for heading in range(8))
    rising, falling = ne - sw, se - nw
    east, north = e - w + (rising + falling) * math.sqrt(0.5), n - s + (rising - falling) * math.sqrt(0.5)
    return ratio(np.sqrt(east * east + north * north), rows["population"])


def clustering(rows: Rows, sites: int) -> Array:
    return ratio(rows["contacts"], 8 * rows["population"])


def activity(system: System, rows: Rows, sites: int) -> Array:
    return _total(rows, (*system.moves, *system.births, *system.deaths)) / sites


def rate(system: System, counts: Sequence[str], rows: Rows, sites: int) -> Array:
    """Some counts of a Step, for each organism that began it."""
    began = rows["population"] - _total(rows, system.births) + _total(rows, system.deaths)
    return ratio(_total(rows, counts), began)


def _total(rows: Rows, counts: Sequence[str]) -> Array:
    total: Array = sum((rows[name] for name in counts[1:]), rows[counts[0]])
    return total


def measures_of(system: System) -> tuple[Measure, ...]:
    of_state = partial(Measure, of_step=False, bounds=Bounds.SHARE)
    return (
        of_state("population", "The number of organisms.", population, bounds=Bounds.COUNT),
        of_state("density", "The share of sites that are occupied.", density),
        Measure("activity", "Moves, births and deaths in a Step, for each site.", partial(activity, system)),
        of_state("alignment", "1 when all head the same way, 0 when their headings cancel.", alignment),
        of_state("clustering", "The share of an organism's neighbouring sites that live.", clustering),
        Measure("birth_rate", "Births in a Step, for each organism.", partial(rate, system, system.births)),
        Measure(
            "death_rate",
            "Deaths in a Step, for each organism.",
            partial(rate, system, system.deaths),
            bounds=Bounds.SHARE,
        ),
        *system.measures,
    )


def by_name(measures: OwnMeasures, system: System) -> dict[str, OwnMeasure]:
    """The user's own measures, in any of the forms that `measure` takes."""
    if isinstance(measures, Mapping):
        named = list(measures.items())
    else:
        listed = measures if isinstance(measures, Iterable) and not isinstance(measures, str) else [measures]
        named = [(getattr(function, "__name__", "<none>"), function) for function in listed]
    for name, function in named:
        if not callable(function):
            raise BadInput(f"A measure is a function of a world, not {reprlib.repr(function)}.")
        if name in ("<lambda>", "<none>"):
            raise BadInput('This measure has no name. Give it one, as in measures={"name": function}.')
    check_names([name for name, _ in named], system)
    return dict(named)


def check_names(names: Iterable[object], system: System) -> None:
    taken = {it.name for it in measures_of(system)}
    for name in names:
        if not isinstance(name, str) or not name.isprintable() or not 0 < len(name) <= LONGEST_NAME:
            raise BadInput(f"A measure's name is a line of 1 to {LONGEST_NAME} characters, not {reprlib.repr(name)}.")
        if name in taken:
            raise BadInput(f"There is already a measure named {name!r}. Choose another name.")
        taken.add(name)


@dataclass(frozen=True)
class Measured:
    """Each measure by name: at the last generation, and as a mean over generations."""

    final: dict[str, float]
    mean: dict[str, float]
    outcome: Outcome


def measure(
    world: World,
    steps: int = 0,
    *,
    measure_from: int | None = None,
    measures: OwnMeasures = (),
    sensitivity: bool = False,
    progress: Progress | None = None,
) -> Measured:
    """Step a world and measure it. The means run from generation `measure_from`, the present by default, to the end.

    `measures` adds your own: `{"name": function}`, or a list of named functions. Each is called with the world in
    every generation of the means, and returns a number, or None where it has no value.

    `sensitivity` adds the measure of that name, for which a twin without one organism runs beside from `measure_from`.
    """
    with world.lock, progress_bar("Measuring", progress) as report:
        start = world.generation
        end = start + arguments.steps_from(start, steps)
        first = start if measure_from is None else arguments.whole("measure_from", measure_from, start, end)
        functions = by_name(measures, world.system)
        if sensitivity:
            check_names([Sensitivity.NAME, *functions], world.system)
            functions[Sensitivity.NAME] = Sensitivity(world._history)
        built_in, own = _BuiltIn(world, first), _Own(functions)
        lookout = world.lookout(survey=True)
        for rows in _surveys(world, lookout, end, singly_from=first if own.functions else end):
            built_in.add(rows)
            if world.generation >= first:
                own.add(world)
            if world.generation > start:
                report(world.generation - start, end - start)
        built_in.flush()
        return Measured(built_in.final | own.final, built_in.mean | own.mean, lookout.outcome)


def _surveys(world: World, lookout: Lookout, end: int, singly_from: int) -> Iterator[Rows]:
    """A row for the present and each generation up to `end`, in batches. The world stands at a batch's last row."""
    edited = {logged.generation for logged in world.recipe.edits}
    yield world.survey()
    while (generation := world.generation) < end:
        for rows in lookout.batches(max(singly_from - generation, 1)):
            # A batch ends at each logged edit, and its last row is from before the edit.
            yield _joined([rows[:-1], world.survey()]) if world.generation in edited else rows


class _BuiltIn:
    """The package's and the system's measures, over rows of consecutive generations."""

    def __init__(self, world: World, first: int) -> None:
        self._measures, self._sites, self._first = measures_of(world.system), world.width * world.height, first
        self._sums = {it.name: 0.0 for it in self._measures}
        self._held: list[Rows] = []
        self._rows_held = 0
        self.final: dict[str, float] = {}
        self.mean: dict[str, float] = {}

    def add(self, rows: Rows) -> None:
        if self._rows_held > ROWS_AT_ONCE:
            self.flush()
        self._held.append(rows)
        self._rows_held += len(rows)

    def flush(self) -> None:
        """Bring `final` and `mean` up to date."""
        rows, self._held, self._rows_held = _joined(self._held), [], 0
        generation = int(rows["generation"][0])
        for it in self._measures:
            # Generation 0 has a state but no Step behind it, so it is left out of the means of Steps.
            first = max(self._first, 1) if it.of_step else self._first
            values = it.of(rows, self._sites)
            self._sums[it.name] += float(values[max(first - generation, 0) :].sum())
            self.final[it.name] = values.item(-1)
            self.mean[it.name] = self._sums[it.name] / max(generation + len(rows) - first, 1)


class _Own:
    """The user's measures. NaN stands for no value, and is left out of a mean."""

    def __init__(self, functions: dict[str, OwnMeasure]) -> None:
        self.functions = functions
        self.final: dict[str, float] = {}
        self._sums, self._counts = dict.fromkeys(functions, 0.0), dict.fromkeys(functions, 0)

    def add(self, world: World) -> None:
        for name, function in self.functions.items():
            self.final[name] = value = _value_of(name, function, world)
            if not math.isnan(value):
                self._sums[name] += value
                self._counts[name] += 1

    @property
    def mean(self) -> dict[str, float]:
        return {name: self._sums[name] / count if count else math.nan for name, count in self._counts.items()}


def _value_of(name: str, function: OwnMeasure, world: World) -> float:
    generation, position = world.generation, world._history.position
    try:
        value = function(world)
    except Exception as error:
        raise BadInput(f"The measure {name!r} failed at generation {generation}: {error!r}.") from error
    if world._history.position != position:
        raise BadInput(f"The measure {name!r} changed the world. Let it step or edit a copy.")
    if value is None or value is np.ma.masked:
        return math.nan
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, Real):
        raise BadInput(f"The measure {name!r} must return one number, not {reprlib.repr(value)}.")
    return float(value) if math.isfinite(value) else math.nan


def _joined(batches: list[Rows]) -> Rows:
    """As plain integers, since NumPy would compare the batches' types field by field."""
    return np.concatenate([rows.view(np.int64) for rows in batches]).view(batches[0].dtype)
