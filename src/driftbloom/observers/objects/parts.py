"""Splitting a world into objects, and what is left over.

1. Organisms that touch in the next few Steps make a *piece*.
2. A piece is an object if it repeats alone, and does just the same in the world for a whole period.
3. Pieces that fail are tried together with others, ever further away, since some act on each other without touching.
4. What passes only then is split again wherever both sides pass.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, islice
from typing import Literal, overload

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array
from driftbloom.observers.objects import codes
from driftbloom.observers.objects.cells import Cells, clusters, extent, grouped, joined, moved, near_pairs, unwrapped
from driftbloom.observers.objects.company import Company
from driftbloom.observers.objects.plane import LARGEST, LONGEST, OUTLINE_STEPS, Cycle, Plane, Shift
from driftbloom.patterns.pattern import Pattern
from driftbloom.progress import Task
from driftbloom.systems.protocol import System
from driftbloom.systems.state import Snapshot

SHORTEST_WATCH = 8  # Steps for which even a still object must be left in peace
FURTHER = (4, 8, 16)  # beyond the rules' reach, for pieces that meet only in other phases
MOST_SPLITS = 128  # tried for one group
MOST_ORGANISMS = 2**21

type Group = tuple[int, ...]  # of pieces, by their labels


@dataclass(frozen=True, eq=False)
class Part:
    """Some of a world's organisms. `x` and `y` are the corner of `pattern`, which may go on round the seams."""

    x: int
    y: int
    _plane: Plane = field(repr=False)
    cells: Cells = field(repr=False)

    @cached_property
    def pattern(self) -> Pattern:
        """As it is now, with every trait."""
        return self._plane.pattern(self.cells)

    @property
    def population(self) -> int:
        return len(self.cells)


@dataclass(frozen=True, eq=False)
class Object(Part):
    """Alone on an unbounded plane, it comes back after `period` Steps, moved by `shift`."""

    kind: codes.Kind
    period: int
    shift: Shift
    cycle: Cycle = field(repr=False)

    @cached_property
    def code(self) -> str:
        """The same in every phase, place and turn, and in a mirror if the rules have no handedness."""
        return codes.encode(self._plane.system, self.cycle)[0]


@dataclass(frozen=True, eq=False)
class Remains(Part):
    """No object. If only its occupancy is seen to repeat, `period` and `shift` are those of that."""

    kind: Literal["unsettled", "repeating occupancy"]
    period: int | None = None
    shift: Shift | None = None
    cycle: Cycle | None = field(default=None, repr=False)


class Objects(list[Object]):
    """A world's objects in reading order. `remains` has all its other organisms."""

    def __init__(self, objects: Sequence[Object] = (), remains: Sequence[Remains] = ()) -> None:
        super().__init__(objects)
        self.remains = list(remains)


def objects_in(system: System, state: Snapshot, plane: Plane | None = None, longest: int = LONGEST) -> Task[Objects]:
    """A `plane` of the same rules saves working out again what it has seen before. `longest` limits periods."""
    if (population := np.count_nonzero(state.occupied())) > MOST_ORGANISMS:
        raise BadInput(f"Objects are told among at most {MOST_ORGANISMS:,} organisms. This world has {population:,}.")
    if not population:
        return Objects()
    company = Company(plane or Plane(system, state.rules), state)
    return (yield from _Splitting(company, (yield from company.touching(SHORTEST_WATCH)), longest).run())


def cycles_within(plane: Plane, cells: Cells, period: int) -> Task[list[Cycle]]:
    """Those of the objects that make up something which a trial saw come back."""
    if not (cycle := (yield from plane.walked(cells, period))) or not cycle.whole:
        return []
    if len(clusters(cells, 1)) == 1:
        return [cycle]
    state = plane.holding(cells, plane.side_for(max(map(extent, cycle.phases)) + 8)).snapshot()
    if (yield from Company(plane, state).holds_together(period + SHORTEST_WATCH)):
        return [cycle]
    return [it.cycle for it in (yield from objects_in(plane.system, state, plane, period))]


class _Splitting:
    def __init__(self, company: Company, labels: Array, longest: int) -> None:
        self.company, self.plane, self.labels, self.longest = company, company.plane, labels, longest
        self.rows = {int(rows[0]): rows for rows in grouped(labels)}
        self.passed: dict[Group, Cycle] = {}
        self.tried: set[Group] = set()

    def run(self) -> Task[Objects]:
        yield from self._accept([(piece,) for piece in self.rows])
        reach = self.plane.rules.reach()
        for distance in (*range(2, reach + 1), *(reach + it for it in FURTHER)):
            # Those that fail go first, so that a harmless neighbour is not drawn in.
            for with_passed in (False, True):
                yield from self._accept(self._gathered(distance, with_passed))
        waiting = [group for group in self.passed if len(group) > 1]
        while waiting:
            waiting += yield from self._split(waiting.pop())
        yield from self._join_slow_meetings()
        return self._result()

    def _cells(self, group: Group) -> Cells:
        cells = self.company.cells[np.concatenate([self.rows[piece] for piece in group])]
        return unwrapped(cells, self.company.size) if self.company.size else cells

    def _test(self, groups: Sequence[Group], steps: int = SHORTEST_WATCH) -> Task[dict[Group, Cycle]]:
        """Those that repeat alone, and do the same in the world."""
        cycles, futures = {}, []
        for group in groups:
            if cycle := (yield from self.plane.cycle(cells := self._cells(group), self.longest)):
                cycles[group] = cycle
                columns, watch = (self.plane.columns, cycle.period) if cycle.whole else (2, OUTLINE_STEPS)
                futures.append(_Future(cycle, cells[:, :2].min(axis=0), columns, max(steps, watch)))
            yield len(cycles), len(groups)
        kept = yield from self.company.undisturbed(futures)
        return {group: cycle for (group, cycle), keep in zip(cycles.items(), kept, strict=True) if keep}

    def _accept(self, groups: Sequence[Group]) -> Task[None]:
        self.tried.update(groups := [group for group in groups if group not in self.tried])
        if passed := (yield from self._test(groups)):
            taken = {piece for group in passed for piece in group}
            self.passed = {group: cycle for group, cycle in self.passed.items() if group[0] not in taken} | passed

    def _failing(self) -> list[int]:
        settled = {piece for group in self.passed for piece in group}
        return [piece for piece in self.rows if piece not in settled]

    def _gathered(self, distance: int, with_passed: bool, largest: int = LARGEST) -> list[Group]:
        """Pieces that fail, with the others that are within a distance of them."""
        failing = [piece for piece in self._failing() if len(self.rows[piece]) <= largest]
        if not failing:
            return []
        labels, is_failing = self.labels.copy(), np.isin(self.labels, failing)
        for group in self.passed:
            for piece in group[1:]:
                labels[self.rows[piece]] = group[0]
        rows = np.flatnonzero(is_failing)
        these, those = near_pairs(self.company.cells[rows], distance, self.company.size)
        labels = joined(labels, rows[these], rows[those])
        if with_passed and self.passed:
            rows = np.flatnonzero(is_failing | ~np.isin(self.labels, self._failing()))
            these, those = (rows[it] for it in near_pairs(self.company.cells[rows], distance, self.company.size))
            wanted = is_failing[these] | is_failing[those]
            labels = joined(labels, these[wanted], those[wanted])
        pieces = np.array(list(self.rows))
        pieces = pieces[np.isin(labels[pieces], labels[failing])]
        return [tuple(pieces[rows].tolist()) for rows in grouped(labels[pieces])]

    def _split(self, group: Group) -> Task[list[Group]]:
        """Part it in two if it can be, and return the sides that might be parted again."""
        sides = (side for count in range(1, len(group) // 2 + 1) for side in combinations(group, count))
        for side in islice(sides, MOST_SPLITS):
            both = [side, tuple(piece for piece in group if piece not in side)]
            alone = yield from self.plane.cycle(self._cells(side), self.passed[group].period)
            if alone and len(passed := (yield from self._test(both))) == 2:
                del self.passed[group]
                self.passed |= passed
                return [it for it in both if len(it) > 1]
        return []

    def _join_slow_meetings(self) -> Task[None]:
        """Neighbours with different periods may first meet after both have been round, so watch them for longer."""
        moving = [(group, cycle) for group, cycle in self.passed.items() if cycle.whole and cycle.period > 1]
        if len({cycle.period for _, cycle in moving}) < 2:
            return
        swept = [moved(np.concatenate(it.phases)[:, :2], self._cells(group)[:, :2].min(axis=0)) for group, it in moving]
        owner, size = np.repeat(np.arange(len(moving)), [len(it) for it in swept]), self.company.size
        sites = np.concatenate(swept) % size if size else np.concatenate(swept)
        these, those = (owner[it] for it in near_pairs(sites, self.plane.rules.reach(), size))
        speeds = np.array([np.divide(cycle.shift, cycle.period) for _, cycle in moving])
        abreast = (speeds[these] == speeds[those]).all(axis=1)
        for rows in grouped(joined(np.arange(len(moving)), these[abreast], those[abreast])):
            groups, periods = [moving[it][0] for it in rows], [moving[it][1].period for it in rows]
            if (steps := min(LONGEST, math.lcm(*periods))) > max(*periods, SHORTEST_WATCH):
                kept = yield from self._test(groups, steps)
                if met := [group for group in groups if group not in kept]:
                    self.passed = {group: cycle for group, cycle in self.passed.items() if group not in met}
                    yield from self._accept([tuple(sorted(piece for group in met for piece in group))])

    def _result(self) -> Objects:
        objects, remains = [], []
        for group, cycle in sorted(self.passed.items(), key=lambda item: item[0]):
            if cycle.whole:
                kind = codes.kind_of(cycle.period, cycle.shift)
                objects.append(Object(*self._placed(group), kind, cycle.period, cycle.shift, cycle))
            else:
                remains.append(Remains(*self._placed(group), "repeating occupancy", cycle.period, cycle.shift, cycle))
        loose = self._gathered(self.plane.rules.reach(), with_passed=False, largest=MOST_ORGANISMS)
        return Objects(objects, remains + [Remains(*self._placed(group), "unsettled") for group in loose])

    def _placed(self, group: Group) -> tuple[int, int, Plane, Cells]:
        x, y = (cells := self._cells(group))[:, :2].min(axis=0).tolist()
        return x, y, self.plane, cells


@dataclass(frozen=True)
class _Future(Sequence[Cells]):
    """A cycle's tables from the next Step on, each made when it is asked for."""

    cycle: Cycle
    corner: Array
    columns: int
    steps: int

    def __len__(self) -> int:
        return self.steps

    @overload
    def __getitem__(self, step: int) -> Cells: ...
    @overload
    def __getitem__(self, step: slice) -> Sequence[Cells]: ...
    def __getitem__(self, step):  # type: ignore[no-untyped-def]
        return moved(self.cycle.at(step + 1)[:, : self.columns], self.corner)
