"""The engine of Orbital Bloom: two fields that take turns as the present, and the plan between them."""

import numpy as np

from driftbloom.compiler.policy import buffer
from driftbloom.lattice.geometry import NO_HEADING, Array, Site, unpack
from driftbloom.lattice.settings import Layout
from driftbloom.systems.bloom import kernels
from driftbloom.systems.bloom.buffers import KernelRules, Plan, Scratch
from driftbloom.systems.bloom.causes import Contrast
from driftbloom.systems.bloom.evidence import Evidence
from driftbloom.systems.bloom.explain import events, explain
from driftbloom.systems.bloom.orbit import exact_orbit, rough_orbit
from driftbloom.systems.bloom.planes import Grid
from driftbloom.systems.bloom.rules import BloomRules
from driftbloom.systems.bloom.state import BloomSnapshot
from driftbloom.systems.causes import Aspect, Causes
from driftbloom.systems.engine import POPULATION, PRESENT, Engine
from driftbloom.systems.explanation import Explanation
from driftbloom.systems.fates import Event, Fates
from driftbloom.systems.protocol import System
from driftbloom.systems.state import contrast_codes, narrowed
from driftbloom.systems.traits import Columns


class BloomEngine(Engine):
    def __init__(self, system: System, layout: Layout, rules: BloomRules) -> None:
        super().__init__(system, layout, rules)
        self._stream = np.zeros(layout.width * layout.height, np.uint32)
        self._frozen_stream: Array | None = None  # only painting changes a stream, so snapshots share one copy
        self._allocate()
        # Drawing no blocks compiles that kernel now, not at the user's first picture.
        kernels.picture(
            self._grid._replace(last=0), 1, self._fields[0], self._plan, self._scratch, False, self._fields[1]
        )

    def _allocate(self) -> None:
        rules = self.rules
        self._grid = grid = Grid.around(self.layout, max(rules.radius, rules.stride))
        self._fields = buffer(grid.size, np.uint8), buffer(grid.size, np.uint8)
        self._plan, self._scratch = Plan.on(grid), Scratch.on(grid)
        orbit = exact_orbit(rules, grid), rough_orbit(rules)
        self._arguments = (grid, KernelRules.of(rules), self._fields, *orbit, self._plan, self._scratch)

    def _field(self, steps_ago: int = 0) -> Array:
        return self._grid.view(self._fields[self.flags[PRESENT] ^ steps_ago])

    def _run(self, table: Array, survey: bool) -> None:
        kernels.run(*self._arguments, self.ledger, self.flags, table, survey)

    def configure(self, layout: Layout, rules: BloomRules) -> None:
        if (layout, rules) != (self.layout, self.rules):
            field, self.layout, self.rules = self._field(), layout, rules
            self._allocate()
            self._field()[:] = field

    def _put(self, sites: Array, traits: Columns) -> Array:
        self._frozen_stream, field = None, self._fields[self.flags[PRESENT]]
        headings = traits["heading"] if "heading" in traits else np.full(len(sites), NO_HEADING, np.int8)
        headings, painted = np.ascontiguousarray(headings, np.int8), np.empty(len(sites), np.uint8)
        kernels.paint(self._grid, self.layout.heading_seed, field, self._stream, sites, headings, painted)
        return painted.view(bool)

    def _erase(self, sites: Array) -> Array:
        (x, y), field = unpack(sites), self._field()
        occupied: Array = field[y, x] != 0
        field[y, x] = 0
        return occupied

    def snapshot(self, steps_ago: int = 0) -> BloomSnapshot:
        if self._frozen_stream is None:
            self._frozen_stream = narrowed(self._stream.reshape(self.layout.height, -1))
        generation, field = self.generation - steps_ago, self._field(steps_ago).copy()
        return BloomSnapshot(self.layout, self.rules, generation, self.system.traits, self._frozen_stream, field)

    def previous(self) -> BloomSnapshot:
        return self.snapshot(1)

    def fates(self) -> Fates:
        counts, present = dict(zip(self.columns, self.ledger.tolist(), strict=True)), self.flags.item(PRESENT)
        fates = Fates.empty(counts["population"] - counts["births"] + counts["deaths"], counts["births"], courses=True)
        kernels.list_fates(self._grid, self._fields[1 - present], self._fields[present], self._plan, fates)
        return fates

    def _restore(self, snapshot: BloomSnapshot) -> None:
        self._field()[:] = snapshot.field
        self.ledger[POPULATION] = np.count_nonzero(snapshot.field)
        if snapshot.stream is not self._frozen_stream:
            self._stream[:], self._frozen_stream = snapshot.stream.ravel(), snapshot.stream

    def picture(self) -> Array:
        field, codes = self._fields[self.flags[PRESENT]], np.empty(self._grid.size, np.uint8)
        kernels.picture(self._grid, self.rules.stride, field, self._plan, self._scratch, self.has_evidence, codes)
        return self._grid.view(codes).copy()

    def contrasted(self, other: BloomEngine) -> Array:
        a, b = self._field().copy(), other._field().copy()  # NumPy is quicker without the margins
        return contrast_codes(a != 0, b != 0, a != b)

    def _evidence(self) -> Evidence:
        return Evidence(self.layout, self.rules, self._field(1), Plan(*map(self._grid.view, self._plan)))

    def explain(self, site: Site) -> Explanation:
        last = self._evidence() if self.has_evidence else None
        return explain(site, self.generation, self.ahead()._evidence(), last)

    def events(self, origin: Site) -> list[Event]:
        return events(self._evidence(), origin)

    def causes(self, other: BloomEngine, aspect: Aspect) -> Causes:
        return Contrast(self._evidence(), other._evidence()).causes(aspect)
