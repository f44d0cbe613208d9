"""One soup on an unbounded plane, until it has settled.

The plane is a torus that is always wider than the soup can spread before the next look. Travellers that have got away
are counted and taken out, so that it need not grow with them.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any

import numpy as np

from driftbloom.experiments.finds import object_row
from driftbloom.lattice.geometry import Array
from driftbloom.lattice.settings import MAX_SEED
from driftbloom.observers.objects.cells import Cells, clusters, extent
from driftbloom.observers.objects.parts import Objects, objects_in
from driftbloom.observers.objects.plane import LONGEST, Cycle, Plane
from driftbloom.progress import Progress, Task, finish
from driftbloom.runs import replay
from driftbloom.runs.scenario import Scenario

SIDE, DENSITY = 16, 0.5
MOST_STEPS, MOST_ORGANISMS, WIDEST = 20_000, 5_000, 1_000  # past any of these, a soup is given up as unsettled
STRETCH = 24  # the fewest Steps between looks
CLEAR = 16  # sites beyond the rules' reach, between a traveller that has got away and all the rest
LARGEST_TRAVELLER = 200
UNSETTLED, OCCUPANCY = "unsettled", "repeating occupancy"

type Row = dict[str, Any]


@dataclass(frozen=True)
class Soups:
    """A job for the runner: the soup with a number gives a row for each object that it leaves, with its count."""

    scenario: Scenario
    seed: int

    def __call__(self, number: int, progress: Progress) -> list[Row]:
        return finish(settled(self._plane, self.soup(number)), progress)

    def soup(self, number: int) -> Cells:
        random, side = Random(f"{self.seed}/{number}"), max(SIDE, self._plane.side_for(2 * SIDE))
        seeds = {name: random.randint(0, MAX_SEED) for name in ("field_seed", "heading_seed")}
        scenario = self.scenario.changed({"size": side, "field": "soup", "density": DENSITY, **seeds})
        cells = self._plane.cells(replay.start(replay.Timeline(scenario)).snapshot())
        return cells[(cells[:, :2] < SIDE).all(axis=1)]

    @cached_property
    def _plane(self) -> Plane:
        return Plane(self.scenario.system, self.scenario.rules)


def settled(plane: Plane, cells: Cells) -> Task[list[Row]]:
    """What some organisms become. Whatever is no object has a row with only a kind and a count."""
    gone, others, steps, due, width = list[Cycle](), Counter[str](), 0, 0, 0
    margin, populations = 2 * STRETCH * plane.rules.top_speed(), list[int]()
    while len(cells):
        if steps >= MOST_STEPS or len(cells) > MOST_ORGANISMS or extent(cells) > WIDEST:
            others[UNSETTLED] = 1
            break
        # A population that repeats is a cheap sign. Long periods do not show in it, so look now and then regardless.
        if steps >= due and (_repeats(populations) or steps >= max(LONGEST, 2 * due)):
            due = steps + max(STRETCH, steps // 4)
            side = plane.side_for(extent(cells) + 2 * margin)
            found = yield from objects_in(plane.system, plane.holding(cells, side).snapshot(), plane)
            if _is_final(found, plane.rules.reach()):
                gone += [it.cycle for it in found]
                others[OCCUPANCY] = len(found.remains)
                break
        engine = plane.holding(cells, plane.side_for(extent(cells) + margin), seed=steps)
        stretch = (engine.layout.width - extent(cells) - plane.rules.reach()) // (2 * plane.rules.top_speed())
        populations = (populations + engine.run(stretch)["population"].tolist())[-256:]
        cells, steps = plane.held(engine), steps + stretch
        yield steps, MOST_STEPS
        if len(cells) and extent(cells) > width + CLEAR // 2:  # a traveller that gets away makes it ever wider
            cells = yield from _without_escaped(plane, cells, gone)
            width = extent(cells) if len(cells) else 0
    rows: dict[str, Row] = {}
    for cycle, count in Counter(gone).items():
        row = object_row(plane.system, cycle)
        rows.setdefault(row["code"], row | {"count": 0})["count"] += count
    blank = dict.fromkeys(("code", "kind", "period", "shift_x", "shift_y", "population"))
    return [*rows.values(), *(blank | {"kind": kind, "count": count} for kind, count in others.items() if count)]


def _repeats(populations: list[int]) -> bool:
    return any(
        len(populations) >= (span := max(STRETCH, 2 * period)) + period
        and populations[-span:] == populations[-span - period : -period]
        for period in range(1, 65)
    )


def _without_escaped(plane: Plane, cells: Cells, gone: list[Cycle]) -> Task[Cells]:
    """Take out travellers that are clear of all else, and that nothing else can catch. Add their cycles to `gone`."""
    gap = plane.rules.reach() + CLEAR
    if extent(cells) <= 2 * gap or len(groups := clusters(cells, gap // 2)) < 2:
        return cells
    paths, escaping = [_Path.of(it) for it in groups], {}
    middle = np.median(cells[:, :2], axis=0)
    for number, group in enumerate(groups):
        if len(group) <= LARGEST_TRAVELLER and abs(group[0, :2] - middle).max() > gap:
            cycle = yield from plane.cycle(group, LONGEST if plane.has_clocks else 128)
            if cycle and cycle.whole:
                paths[number] = _Path.of(group, cycle)
                if any(cycle.shift):
                    escaping[number] = cycle
    for number in list(escaping):
        if all(paths[number].leaves(other, gap) for other in paths if other is not paths[number]):
            state = plane.holding(groups[number], plane.side_for(extent(groups[number]) + 2 * gap)).snapshot()
            gone += [it.cycle for it in (yield from objects_in(plane.system, state, plane))]
            groups[number] = cells[:0]
    return np.concatenate(groups)


def _is_final(found: Objects, reach: int) -> bool:
    """Whether all repeats, and no two parts will ever meet."""
    if any(it.cycle is None for it in found.remains):
        return False
    paths = [_Path.of(it.cells, it.cycle) for it in (*found, *found.remains)]
    return all(path.leaves(other, reach) for path in paths if path.velocity.any() for other in paths)


@dataclass(frozen=True, eq=False)
class _Path:
    """A box that moves steadily, and always has a part inside it."""

    low: Array
    high: Array
    velocity: Array

    @classmethod
    def of(cls, cells: Cells, cycle: Cycle | None = None) -> _Path:
        """With no cycle, it is taken to stay where it is."""
        corner = cells[:, :2].min(axis=0)
        if cycle is None:
            return cls(corner, cells[:, :2].max(axis=0), np.zeros(2))
        return cls(corner + cycle.sway[0], corner + cycle.sway[1], np.divide(cycle.shift, cycle.period))

    def leaves(self, other: _Path, gap: int) -> bool:
        """Whether they will never be within a gap of each other, or else move as one."""
        closing, first, last = self.velocity - other.velocity, 0.0, np.inf
        if not closing.any():
            return True
        for speed, near, far in zip(closing, other.low - self.high - gap, other.high - self.low + gap, strict=True):
            if speed:
                begin, end = sorted((near / speed, far / speed))
                first, last = max(first, begin), min(last, end)
            elif near > 0 or far < 0:
                return True
        return first > last
