"""What some organisms do alone on an unbounded plane. A torus with room to spare stands in for it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from driftbloom.lattice.geometry import Array
from driftbloom.lattice.settings import MAX_SIDE, Layout
from driftbloom.observers.objects.cells import Cells, extent, moved, shape, unwrapped
from driftbloom.patterns.pattern import Pattern, telling
from driftbloom.progress import Task
from driftbloom.systems import traits as carrying
from driftbloom.systems.engine import POPULATION, SURVEY, Engine, Rows, Snapshot
from driftbloom.systems.protocol import Rules, System
from driftbloom.systems.traits import Clock, Coordinate, Date, Trait

LONGEST = 2048  # period
LARGEST, WIDEST = 10_000, 1024  # population and extent
LONGEST_OUTLINE, OUTLINE_STEPS = 32, 128  # the period of an occupancy, and for how long it must be seen to repeat
SWING = 40  # sites by which an object may outgrow twice its present extent
SLICE_SITES = 2**18  # Steps times sites, between two yields
REMEMBERED = 4096  # cycles

type Shift = tuple[int, int]


def repeating(system: System) -> list[Trait]:
    """The traits that must come back. Dates and homes stay behind."""
    return [it for it in telling(system) if not isinstance(it, Date | Coordinate)]


@dataclass(frozen=True, eq=False)
class Cycle:
    """One period, from the phase that was asked about, whose box starts at (0, 0)."""

    phases: list[Cells]
    shift: Shift
    whole: bool = True  # False if only the occupancy is seen to repeat

    @property
    def period(self) -> int:
        return len(self.phases)

    @cached_property
    def sway(self) -> tuple[Array, Array]:
        """The least and greatest x and y in any phase, seen by one who follows it at a steady speed."""
        velocity = np.divide(self.shift, self.period)
        sites = np.concatenate([phase[:, :2] - step * velocity for step, phase in enumerate(self.phases)])
        return sites.min(axis=0), sites.max(axis=0)

    def at(self, step: int) -> Cells:
        laps, phase = divmod(step, self.period)
        return moved(self.phases[phase], (laps * self.shift[0], laps * self.shift[1]))


class Trial(NamedTuple):
    period: int  # 0 if they did not come back
    shift: Shift  # the shortest way round the torus, so only a guess at that of a fast or long journey
    last: Cells  # what they had become, in one piece


class Plane:
    """It keeps its engines, and the cycles that it has worked out, for the next question."""

    def __init__(self, system: System, rules: Rules) -> None:
        self.system, self.rules = system, rules
        self.traits = list(dict.fromkeys([*repeating(system), *telling(system)]))  # the columns after x and y
        self.columns = 2 + len(repeating(system))  # those that must come back
        # The counts that must stay 0: where some traits stay behind, a birth or a death cannot be repeated.
        self.barred = (*system.births, *system.deaths) if self.columns < 2 + len(self.traits) else ()
        self.has_clocks = any(isinstance(it, Clock) for it in self.traits)
        self._engines: dict[tuple[int, bool], tuple[Engine, Snapshot]] = {}
        self._cycles: dict[tuple[bytes, int], Cycle | None] = {}

    def cells(self, state: Snapshot) -> Cells:
        listed = state.organisms()
        columns = [listed["x"], listed["y"], *(it.lifted(listed, state) for it in self.traits)]
        return np.array(columns, np.int32).T

    def carried(self, cells: Cells) -> dict[str, Array]:
        return {it.name: column.astype(it.dtype) for it, column in zip(self.traits, cells.T[2:], strict=False)}

    def pattern(self, cells: Cells) -> Pattern:
        return Pattern.of(self.system, cells[:, 0], cells[:, 1], self.carried(cells))

    def cells_of(self, pattern: Pattern) -> Cells:
        y, x = np.nonzero(pattern.cells)
        traits = [pattern.carried.get(it, np.full(len(x), it.absent)) for it in self.traits]
        return np.array([x, y, *traits], np.int32).T

    def side_for(self, span: int) -> int:
        return min(MAX_SIDE, -(-(span + self.rules.reach()) // 32) * 32)

    def holding(self, cells: Cells, side: int, spare: bool = False, seed: int = 0) -> Engine:
        """An engine with only these in it, in the middle. It is taken back by the next call with the same `spare`.

        Its streams start afresh, so a run that goes on from one engine to the next gives each a new `seed`.
        """
        if (side, spare) not in self._engines:
            self._engines = {key: kept for key, kept in self._engines.items() if key[0] <= 256}
            empty = {"edges": "wrap", "field": "empty", "density": 0, "field_seed": 0, "heading_seed": 0}
            engine = self.system.new_engine(Layout.of({"width": side, "height": side, **empty}), self.rules)
            self._engines[side, spare] = engine, engine.snapshot()
        engine, blank = self._engines[side, spare]
        engine.restore(replace(blank, stream=blank.stream + np.uint32(seed)) if seed else blank)
        x, y = (cells[:, :2] - cells[:, :2].min(axis=0) + (side - extent(cells)) // 2).T
        engine.put(y << 16 | x, carrying.landed(self.traits, self.carried(cells), x, y, blank))
        return engine

    def held(self, engine: Engine) -> Cells:
        """What an engine holds, in one piece."""
        cells = self.cells(engine.snapshot())
        return unwrapped(cells, (engine.layout.width, engine.layout.height)) if len(cells) else cells

    def trial(self, cells: Cells, longest: int = LONGEST, largest: int = LARGEST) -> Task[Trial]:
        """Whether they come back as they are now.

        One engine runs ahead at full speed. A second stops to look only where the first one's survey is as it was.
        """
        side = self.side_for(2 * extent(cells) + SWING)
        scout, follower, start = self.holding(cells, side), None, shape(cells, self.columns)
        first, keys = _marks(scout.survey()), set[int]()
        while (done := scout.generation) < longest:
            rows = scout.run(min(max(4, done), longest - done, max(1, SLICE_SITES // side**2)), survey=True)
            if any(rows[name].any() for name in self.barred):
                longest = done + min(int(rows[name].nonzero()[0][0]) for name in self.barred if rows[name].any())
            for step in (np.flatnonzero(_marks(rows)[: longest - done] == first) + done + 1).tolist():
                follower = follower or self.holding(cells, side, spare=True)
                follower.run(step - follower.generation)
                if shape(now := self.held(follower), self.columns) == start:
                    away = now[:, :2].min(axis=0) - (side - extent(cells)) // 2
                    dx, dy = ((away + side // 2) % side - side // 2).tolist()
                    return Trial(step, (dx, dy), now)
                if extent(now) + self.rules.reach() >= side or (
                    step > 8 and not self.has_clocks and _apart(now, cells)
                ):
                    return Trial(0, (0, 0), now)
                yield step, longest
            keys.update(rows["state_key"].tolist())
            if not 0 < scout.ledger[POPULATION] <= largest or len(keys) < scout.generation:
                break  # gone, overgrown, or in a cycle that the start is no part of
            if done >= 64 and extent(self.held(scout)) + self.rules.reach() >= side - 8:
                break
            yield done, longest
        return Trial(0, (0, 0), self.held(scout))

    def cycle(self, cells: Cells, longest: int = LONGEST) -> Task[Cycle | None]:
        """Their phases, if they repeat from now on."""
        if len(cells) > LARGEST or extent(cells) > WIDEST:
            return None
        if (key := (shape(cells, cells.shape[1]), longest)) not in self._cycles:
            if len(self._cycles) >= REMEMBERED:
                self._cycles.clear()
            period = (yield from self.trial(cells, longest)).period
            found = (yield from self.walked(cells, period)) if period else None
            self._cycles[key] = found if found and found.whole else (yield from self._outline(cells, bool(period)))
        return self._cycles[key]

    def walked(self, cells: Cells, period: int) -> Task[Cycle | None]:
        """Every phase of what a trial saw come back, unless it did so only by meeting itself round the torus."""
        phases, whole = [], True
        for phase, drew in self._walk(cells, period):
            phases.append(phase)
            whole &= not drew
            yield len(phases), period
        if len(phases) <= period or shape(phases[-1], self.columns) != shape(cells, self.columns):
            return None
        dx, dy = phases.pop()[:, :2].min(axis=0).tolist()
        return Cycle(phases, (dx, dy), whole)

    def _outline(self, cells: Cells, by_chance: bool) -> Task[Cycle | None]:
        """The cycle of their occupancy, where the rest cannot be relied on to repeat."""
        if not (self.barred or by_chance):
            return None
        phases, shapes, periods = [], list[bytes](), set(range(1, LONGEST_OUTLINE + 1))
        for step, (phase, _) in enumerate(self._walk(cells, OUTLINE_STEPS)):
            phases.append(phase)
            shapes.append(shape(phase, 2))
            corners = [phases[it][:, :2].min(axis=0) for it in (0, step)]
            periods = {
                it
                for it in periods
                if it > step
                or (
                    shapes[step] == shapes[step - it]
                    and (corners[1] - phases[step - it][:, :2].min(axis=0) == phases[it][:, :2].min(axis=0)).all()
                )
            }
            if not periods or len(phase) > 4 * len(cells) + 64:
                return None
            yield step, OUTLINE_STEPS
        if len(phases) <= OUTLINE_STEPS:
            return None
        dx, dy = phases[min(periods)][:, :2].min(axis=0).tolist()
        return Cycle(phases[: min(periods)], (dx, dy), whole=False)

    def _walk(self, cells: Cells, steps: int) -> Iterator[tuple[Cells, bool]]:
        """The start and each phase after it, while there is room, and with the last whether any stream was drawn on."""
        span = extent(cells)
        side = self.side_for(2 * span + SWING)
        engine, margin = self.holding(cells, side), np.full(2, (side - span) // 2, np.int32)
        stream, left = engine.snapshot().stream, -margin
        for step in range(steps + 1):
            state = engine.snapshot()
            if not len(phase := self.cells(state)):
                return
            places = (phase[:, :2] - margin - left) % side + left
            low, high = places.min(axis=0), places.max(axis=0)
            if (high - low).max() + self.rules.reach() >= side:
                return
            phase[:, :2], left = places, (low + high - side) // 2
            yield phase, step == steps and not np.array_equal(stream, state.stream)
            engine.run(1)


def _apart(now: Cells, start: Cells) -> bool:
    return extent(now) > 2 * extent(start) + SWING // 2


def _marks(rows: Rows) -> Array:
    """A number for each surveyed state that does not depend on where it lies."""
    table = rows.view(np.int64).reshape(len(rows), -1)
    marks: Array = table[:, -len(SURVEY) : 9 - len(SURVEY)] @ _WEIGHTS + table[:, POPULATION]
    return marks


_WEIGHTS = np.int64(1_000_003) ** np.arange(1, 10, dtype=np.int64)  # for the survey's headings and contacts
