"""Numbers that describe a run. Each is a function of the surveyed rows that the kernels write as they step."""

from __future__ import annotations  # so that `inspect.signature` needs no name that only the type checker has

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from driftbloom.lattice.geometry import Array
from driftbloom.progress import Progress
from driftbloom.runs import arguments
from driftbloom.runs.outcome import Outcome
from driftbloom.systems.engine import Rows
from driftbloom.systems.protocol import Measure, System, ratio

if TYPE_CHECKING:
    from driftbloom.world import World

ROWS_AT_ONCE = 1024  # measured together, since a call of NumPy costs more than a row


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
    return (
        Measure("population", "The number of organisms.", population, of_step=False),
        Measure("density", "The share of sites that are occupied.", density, of_step=False),
        Measure("activity", "Moves, births and deaths in a Step, for each site.", partial(activity, system)),
        Measure("alignment", "1 when all head the same way, 0 when their headings cancel.", alignment, of_step=False),
        Measure("clustering", "The share of an organism's neighbouring sites that live.", clustering, of_step=False),
        Measure("birth_rate", "Births in a Step, for each organism.", partial(rate, system, system.births)),
        Measure("death_rate", "Deaths in a Step, for each organism.", partial(rate, system, system.deaths)),
        *system.measures,
    )


@dataclass(frozen=True)
class Measured:
    """Each measure by name: at the last generation, and as a mean over generations."""

    final: dict[str, float]
    mean: dict[str, float]
    outcome: Outcome


def measure(
    world: World, steps: int = 0, *, measure_from: int | None = None, progress: Progress | None = None
) -> Measured:
    """Step a world and measure it. The means run from generation `measure_from`, the present by default, to the end."""
    start = world.generation
    steps = arguments.steps_from(start, steps)
    first = start if measure_from is None else arguments.whole("measure_from", measure_from, start, start + steps)
    measures, sites = measures_of(world.system), world.width * world.height
    # Generation 0 has a state but no Step behind it, so it is left out of the means of Steps.
    firsts = [max(first, 1) if it.of_step else first for it in measures]
    sums, final = [0.0] * len(measures), {}
    lookout = world.lookout(survey=True)
    for rows in _gathered(world.survey(), lookout.batches(steps), steps, progress):
        generation = int(rows["generation"][0])
        for index, it in enumerate(measures):
            values = it.of(rows, sites)
            sums[index] += float(values[max(firsts[index] - generation, 0) :].sum())
            final[it.name] = values.item(-1)
    lengths = [max(start + steps + 1 - generation, 1) for generation in firsts]
    mean = {it.name: total / length for it, total, length in zip(measures, sums, lengths, strict=True)}
    return Measured(final, mean, lookout.outcome)


def _gathered(present: Rows, batches: Iterator[Rows], steps: int, progress: Progress | None) -> Iterator[Rows]:
    """The present row and all that follow, in fewer and longer arrays."""
    held, done, given = [present], 0, 0
    for rows in batches:
        held.append(rows)
        done += len(rows)
        if progress:
            progress(done, steps)
        if done - given >= ROWS_AT_ONCE and done < steps:
            yield _joined(held)
            held, given = [], done
    yield _joined(held)


def _joined(batches: list[Rows]) -> Rows:
    """As plain integers, since NumPy would compare the batches' types field by field."""
    return np.concatenate([rows.view(np.int64) for rows in batches]).view(batches[0].dtype)
