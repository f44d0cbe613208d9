"""The engine of every plain system. A Step replaces its arrays, and the ones that it replaced are the evidence."""

from dataclasses import dataclass
from hashlib import blake2b
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array, Site, packed_numbers, unpack
from driftbloom.lattice.settings import Layout
from driftbloom.systems.causes import Aspect, Causes
from driftbloom.systems.engine import EVIDENCE, GENERATION, POPULATION, SURVEY, Engine
from driftbloom.systems.explanation import Explanation
from driftbloom.systems.fates import NOWHERE, Fates
from driftbloom.systems.plain import look
from driftbloom.systems.plain.base import Arrays, SystemWithStep
from driftbloom.systems.plain.causes import causes
from driftbloom.systems.plain.explain import Record, explain
from driftbloom.systems.plain.lattice import Lattice
from driftbloom.systems.state import Snapshot
from driftbloom.systems.traits import Clock, Columns, Heading, Setting, Trait

BATCH_SECONDS = 0.005


@dataclass(frozen=True, eq=False, repr=False)
class PlainSnapshot(Snapshot):
    arrays: Arrays  # read-only, and shared with the engine until that next changes

    def spread(self, trait: Trait) -> Array:
        return self.arrays[trait.name]

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.arrays.values()) + self.stream.nbytes


class Evidence(NamedTuple):
    """The state before a Step, and what `step` said of it."""

    arrays: Arrays
    stream: Array
    alive: Array
    kept: Array  # a mask of those after the Step who are not newborn
    origin: Array | None
    parent: Array | None


class PlainEngine(Engine):
    system: SystemWithStep

    def __init__(self, system: SystemWithStep, layout: Layout, rules: Any) -> None:
        super().__init__(system, layout, rules)
        self._shape = layout.height, layout.width
        self._arrays = {it.name: np.full(self._shape, it.blank, it.dtype) for it in system.traits}
        self._alive = np.zeros(self._shape, bool)
        self._lattice = Lattice(layout, np.zeros(self._shape, np.uint32))
        self._heading = next((it.name for it in system.traits if isinstance(it, Heading)), None)
        self._evidence: Evidence
        self.longest_batch = 1  # until a Step has been timed

    def _run(self, table: Array, survey: bool) -> None:
        began, rows = perf_counter(), table.reshape(-1, len(self.ledger))
        for row in rows:
            self._step()
            if survey:
                self._survey()
            row[:] = self.ledger
        if len(rows):
            self.longest_batch = 1 + int(BATCH_SECONDS * len(rows) / (perf_counter() - began + 1e-4))
        elif survey:
            self._survey()

    def _step(self) -> None:
        before, stream = self._frozen(), self._lattice.stream
        try:
            result = self.system.step(before, self.rules, self._lattice)
            arrays, alive = self._next_arrays(result)
            origin, parent = self._sources(result, alive)
        except BaseException as error:
            self._lattice.stream = stream
            if not isinstance(error, Exception):
                raise
            why = f"{type(error).__name__}: {error}"
            raise BadInput(f"The step of {self.system.title} failed at generation {self.generation}. {why}") from error
        kept = alive & (self._alive if origin is None else origin >= 0)
        population, survivors = np.count_nonzero(alive), np.count_nonzero(kept)
        counts: list[Any] = [
            self.generation + 1,
            population,
            population - survivors,
            self.ledger.item(POPULATION) - survivors,
        ]
        if origin is not None:
            counts.append(np.count_nonzero(kept & (origin != self._lattice.sites)))
        evidence, span = Evidence(before, stream, self._alive, kept, origin, parent), slice(GENERATION, len(counts))
        # In one statement with no call, which Ctrl-C cannot part.
        self._evidence, self._arrays, self._alive, self.ledger[span], self.flags[EVIDENCE] = (
            evidence,
            arrays,
            alive,
            counts,
            1,
        )

    def _next_arrays(self, result: Arrays) -> tuple[dict[str, Array], Array]:
        """Checked copies of what `step` gave, blank at the empty sites, and the mask of the others."""
        first, arrays = self.system.traits[0], {}
        given = self._array(result, first.name)
        if given.dtype == bool and (first.blank, first.low, first.high) == (0, 1, 1):
            alive, arrays[first.name] = given.copy(), given.astype(first.dtype)
        else:
            alive = given != first.blank
        for trait in self.system.traits[len(arrays) :]:
            values = self._array(result, trait.name)[alive]
            low, high = trait.stored_range(Setting(self.layout, self.rules, self.generation + 1))
            if len(
                wrong := values[(values < low) | (values > high) | (values == trait.blank) & (not trait.may_be_blank)]
            ):
                raise ValueError(f"An organism's '{trait.name}' cannot be {wrong[0]}.")
            arrays[trait.name] = np.full(self._shape, trait.blank, trait.dtype)
            arrays[trait.name][alive] = values
        return arrays, alive

    def _sources(self, result: Arrays, alive: Array) -> tuple[Array | None, Array | None]:
        """Checked copies of `origin` and `parent`, since kernels will follow them."""
        if "origin" in result and not self.system.moves:
            raise ValueError("A system that gives an 'origin' must set `moves = True`.")
        origin = self._source(result, "origin", alive) if self.system.moves else None
        if origin is not None and np.bincount(origin[origin >= 0], minlength=1).max() > 1:
            raise ValueError("Two organisms have the same 'origin'.")
        return origin, self._source(result, "parent", alive) if "parent" in result else None

    def _source(self, result: Arrays, name: str, alive: Array) -> Array:
        numbers = np.where(alive, self._array(result, name).astype(np.int64), -1)
        if numbers.min() < -1 or not self._alive.take(numbers[numbers >= 0]).all():
            raise ValueError(f"'{name}' must be -1, or the number of a site that was occupied.")
        return numbers.astype(np.int32)

    def _array(self, result: Arrays, name: str) -> Array:
        array = result.get(name)
        if not isinstance(array, np.ndarray) or array.shape != self._shape or array.dtype.kind not in "biu":
            raise ValueError(f"It must give '{name}' as an array of whole numbers in shape {self._shape}.")
        return array

    def _survey(self) -> None:
        alive, traits, survey = self._alive, self.system.traits, self.ledger[-len(SURVEY) :]
        if self._heading:
            survey[:8] = np.bincount(self._arrays[self._heading][alive], minlength=8)
        digest = blake2b(np.packbits(alive).data, digest_size=8)
        occupancy_key = int.from_bytes(digest.digest(), signed=True)
        for trait in traits:
            if trait.low < trait.high:
                digest.update(self._arrays[trait.name][alive].data)
        digest.update(self._lattice.draws.to_bytes(8))
        contacts = (self._lattice.neighbours(alive) * alive.view(np.uint8)).sum(dtype=np.uint32)
        survey[8:] = contacts, occupancy_key, int.from_bytes(digest.digest(), signed=True)

    def _frozen(self) -> Arrays:
        for array in (*self._arrays.values(), self._lattice.stream):
            array.flags.writeable = False
        return dict(self._arrays)

    def _thawed(self, name: str) -> Array:
        if not self._arrays[name].flags.writeable:
            self._arrays[name] = self._arrays[name].copy()
        return self._arrays[name]

    def configure(self, layout: Layout, rules: Any) -> None:
        for trait in self.system.traits:
            if isinstance(trait, Clock) and getattr(rules, trait.period) != getattr(self.rules, trait.period):
                self._thawed(trait.name)[:] = 0
        if layout != self.layout:
            self._lattice = Lattice(layout, self._lattice.stream)
        self.layout, self.rules = layout, rules

    def _put(self, sites: Array, traits: Columns) -> Array:
        x, y = unpack(sites)
        taken = np.zeros(len(sites), bool)
        taken[np.unique(sites, return_index=True)[1]] = True
        taken &= ~self._alive[y, x]
        x, y = x[taken], y[taken]
        drawn = self._lattice.draw(x, y)
        for trait in self.system.traits:
            values = trait.fresh(drawn, x, y)
            if (given := traits.get(trait.name)) is not None:
                values = np.where(given[taken] == trait.blank, values, given[taken])
            self._thawed(trait.name)[y, x] = values
        self._alive[y, x] = True
        return taken

    def _erase(self, sites: Array) -> Array:
        x, y = unpack(sites)
        occupied: Array = self._alive[y, x]
        self._alive[y, x] = False
        for trait in self.system.traits:
            self._thawed(trait.name)[y, x] = trait.blank
        return occupied

    def snapshot(self) -> PlainSnapshot:
        traits, stream = self.system.traits, self._lattice.stream
        return PlainSnapshot(self.layout, self.rules, self.generation, traits, stream, self._frozen())

    def previous(self) -> PlainSnapshot:
        traits, last = self.system.traits, self._evidence
        return PlainSnapshot(self.layout, self.rules, self.generation - 1, traits, last.stream, last.arrays)

    def _restore(self, snapshot: PlainSnapshot) -> None:
        self._arrays, self._alive, self._lattice.stream = dict(snapshot.arrays), snapshot.occupied(), snapshot.stream
        self._frozen()
        self.ledger[POPULATION] = np.count_nonzero(self._alive)

    def fates(self) -> Fates:
        last, width = self._evidence, self.layout.width
        began, born = np.flatnonzero(last.alive), np.flatnonzero(self._alive & ~last.kept)
        origin = packed_numbers(began, width)
        if last.origin is None:
            destination = origin | ~last.kept.take(began) * np.uint32(NOWHERE)
        else:
            kept, by_site = np.flatnonzero(last.kept), np.full(self._alive.size, NOWHERE, np.uint32)
            by_site[last.origin.take(kept)] = packed_numbers(kept, width)
            destination = by_site.take(began)
        fate = (destination != origin).view(np.uint8) + (destination == NOWHERE).view(np.uint8)  # stayed, moved, died
        parent = np.full(len(born), NOWHERE, np.uint32)
        if last.parent is not None:
            numbers = last.parent.take(born)
            np.copyto(parent, packed_numbers(numbers, width), where=numbers >= 0)
        no_bodies, no_courses = np.empty(0, np.uint32), np.empty(0, np.uint8)
        return Fates(origin, destination, fate, no_bodies, no_courses, packed_numbers(born, width), parent)

    def picture(self) -> Array:
        first = self.system.traits[0]
        if not self.has_evidence:
            return look.codes(first, self._arrays[first.name], False, False)
        last = self._evidence
        died = last.alive & ~last.kept if last.origin is None else last.alive.copy()
        if last.origin is not None:
            died.put(last.origin[last.kept], False)
        return look.codes(first, self._arrays[first.name], self._alive & ~last.kept, died)

    def explain(self, site: Site) -> Explanation:
        last = self._record(site) if self.has_evidence else None
        return explain(site, self.snapshot(), self.ahead()._record(site), last)

    def causes(self, other: PlainEngine, aspect: Aspect) -> Causes:
        return causes(PlainEngine(self.system, self.layout, self.rules), self.previous(), other.previous(), aspect)

    def _record(self, site: Site) -> Record:
        return Record.of(site, self.previous(), self.fates(), self.snapshot())
