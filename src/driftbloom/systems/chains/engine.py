"""The engine of Drifting Chains: two lists of organisms that take turns as the present, and the plan between them."""

import numpy as np

from driftbloom.lattice.geometry import NO_HEADING, Array, Site, unpack
from driftbloom.lattice.settings import Layout
from driftbloom.systems.causes import STREAM, Aspect, Causes
from driftbloom.systems.chains import kernels
from driftbloom.systems.chains.buffers import (
    CLOCK,
    DEAD,
    ERASED_ROOM,
    KernelRules,
    Organisms,
    Plan,
    Scratch,
    most_organisms,
)
from driftbloom.systems.chains.causes import Contrast
from driftbloom.systems.chains.evidence import Evidence
from driftbloom.systems.chains.explain import events, explain
from driftbloom.systems.chains.look import BLOCKED_CODE, MOVED_CODE, NEWBORN_CODE, RESTED_CODE, RETURNED_CODE
from driftbloom.systems.chains.planes import Grid, site_at
from driftbloom.systems.chains.rules import ChainsRules
from driftbloom.systems.chains.state import ChainsSnapshot, overwrite, spread
from driftbloom.systems.engine import POPULATION, PRESENT, Engine
from driftbloom.systems.explanation import Explanation
from driftbloom.systems.fates import Event, Fates
from driftbloom.systems.protocol import System
from driftbloom.systems.state import narrowed
from driftbloom.systems.traits import Columns

MOVE_CODES = np.array([MOVED_CODE, RESTED_CODE, BLOCKED_CODE, BLOCKED_CODE], np.uint8)  # by `Move`


class ChainsEngine(Engine):
    OWN_COLUMNS = ("largest_body",)

    def __init__(self, system: System, layout: Layout, rules: ChainsRules) -> None:
        super().__init__(system, layout, rules)
        self._grid = grid = Grid.around(layout)
        self._kernel_rules = KernelRules.of(rules, layout.heading_seed)
        self._lists = Organisms.blank(most_organisms(grid)), Organisms.blank(most_organisms(grid))
        self._alive, self._stream = grid.plane(), np.zeros(64 * grid.last, np.uint32)
        self._draws = np.zeros(1, np.int64)  # the sum of all streams, which tells whether any has changed
        self._plan, self._scratch = Plan.on(grid), Scratch.on(grid)
        self._erased = 0  # finding an organism takes a pass over the list, so the erased stay in it for a while
        # Doing nothing with the small kernels compiles them now, not at the user's first click or seek.
        kernels.flip_sites(np.empty(0, np.uint32), self._alive)
        kernels.squeeze(self._lists[0], 0, self._alive, self._scratch.picked)

    def _life(self) -> Organisms:
        """The present list, without the erased, and with its unused end."""
        life = self._lists[self.flags[PRESENT]]
        if self._erased:
            kernels.squeeze(life, self.ledger.item(POPULATION) + self._erased, self._alive, self._scratch.picked)
            self._erased = 0
        return life

    def _run(self, table: Array, survey: bool) -> None:
        if self._erased:
            self._life()
        state = self._lists, self._alive, self._stream, self._draws
        kernels.run(
            self._grid, self._kernel_rules, *state, self._plan, self._scratch, self.ledger, self.flags, table, survey
        )

    def configure(self, layout: Layout, rules: ChainsRules) -> None:
        if rules.turn_interval != self.rules.turn_interval:
            self._life().traits[: self.ledger[POPULATION]] &= (1 << CLOCK) - 1
        if layout.wrap != self.layout.wrap:  # no plane may keep its ghosts
            self._grid, self._plan = self._grid._replace(wrap=layout.wrap), Plan.on(self._grid)
            self._alive &= self._grid.inside
        self.layout, self.rules, self._kernel_rules = layout, rules, KernelRules.of(rules, layout.heading_seed)

    def _put(self, sites: Array, traits: Columns) -> Array:
        life = self._life() if self._erased > ERASED_ROOM or "entry" in traits else self._lists[self.flags[PRESENT]]
        length, seed = self.ledger.item(POPULATION) + self._erased, self.layout.heading_seed
        headings = traits["heading"] if "heading" in traits else np.full(len(sites), NO_HEADING, np.int8)
        headings, painted = np.ascontiguousarray(headings, np.int8), np.empty(len(sites), np.uint8)
        count = kernels.paint(
            self._grid, seed, self.generation, life, length, self._alive, self._stream, sites, headings, painted
        )
        self._draws[0] += count
        taken, end = painted.view(bool), length + count
        if traits.keys() - {"heading"}:
            kept = traits if count == len(sites) else {name: values[taken] for name, values in traits.items()}
            overwrite(self._grid, Organisms(*(column[length:end] for column in life)), kept)
        if "entry" in traits:
            seniority = life.entry[:end].argsort(kind="stable")
            for column in life:
                column[:end] = column.take(seniority)
        return taken

    def _erase(self, sites: Array) -> Array:
        sites = site_at(self._grid, *unpack(sites))
        occupied: Array = self._alive.view(np.int64)[sites >> 6] >> (sites & 63) & 1 != 0
        kernels.flip_sites(sites[occupied].astype(np.uint32), self._alive)
        self._erased += int(np.count_nonzero(occupied))
        return occupied

    def snapshot(self) -> ChainsSnapshot:
        return self._freeze(self.generation, self._life().first(self.ledger[POPULATION]))

    def previous(self) -> ChainsSnapshot:
        evidence = self._evidence()
        snapshot = self._freeze(self.generation - 1, evidence.life)
        snapshot.stream[:] -= spread(self._grid, evidence.newborns().site, np.ones(1, np.uint8), np.uint8(0))
        return snapshot

    def _freeze(self, generation: int, life: Organisms) -> ChainsSnapshot:
        copy, stream = Organisms(*(column.copy() for column in life)), narrowed(self._grid.view(self._stream))
        return ChainsSnapshot(self.layout, self.rules, generation, self.system.traits, stream, self._grid, copy)

    def fates(self) -> Fates:
        counts, present = self._counts(), self.flags.item(PRESENT)
        population, births = counts["population"], counts["births"]
        deaths = counts["pruned"] + counts["trimmed"] + counts["cascaded"]
        fates = Fates.empty(population - births - counts["returns"] + deaths, births, bodies=True)
        after = self._lists[present].site[:population]
        kernels.list_fates(self._grid, self._lists[1 - present], after, deaths, self._plan, fates)
        return fates

    def _restore(self, snapshot: ChainsSnapshot) -> None:
        self._erased, self.ledger[POPULATION] = 0, len(snapshot.life.site)
        for column, values in zip(self._life(), snapshot.life, strict=True):
            column[: len(values)] = values
        self._alive[:] = 0
        kernels.flip_sites(snapshot.life.site, self._alive)
        self._grid.view(self._stream)[:], self._draws[0] = snapshot.stream, snapshot.stream.sum(dtype=np.int64)

    def picture(self) -> Array:
        life = self._life().first(self.ledger[POPULATION])
        codes = np.full(len(life.site), RESTED_CODE, np.uint8)
        if self.has_evidence:  # the list holds the survivors in their old order, then the returns, then the births
            evidence = self._evidence()
            bodies = self._plan.body[: len(evidence.life.site)]
            codes[: evidence.survivors] = MOVE_CODES.take(self._plan.move.take(bodies[bodies != DEAD]))
            codes[evidence.survivors :] = RETURNED_CODE
            codes[evidence.survivors + evidence.counts["returns"] :] = NEWBORN_CODE
        return spread(self._grid, life.site, codes + (life.traits >> self._kernel_rules.voting_trait & 7), np.uint8(0))

    def contrasted(self, other: ChainsEngine) -> Array:
        a, b = (it._life().first(it.population) for it in (self, other))
        codes = np.zeros(64 * self._grid.last, np.uint8)
        kernels.contrast(a, b, np.empty(len(codes), np.uint32), codes)
        return self._grid.view(codes).copy()

    def _counts(self) -> dict[str, int]:
        return dict(zip(self.columns, self.ledger.tolist(), strict=True))

    def _evidence(self) -> Evidence:
        before, after = self._lists[1 - self.flags[PRESENT]], self._lists[self.flags[PRESENT]]
        return Evidence(self.layout, self.rules, self._grid, self._plan, before, after, self._counts())

    def explain(self, site: Site) -> Explanation:
        return explain(site, self.ahead()._evidence(), self._evidence() if self.has_evidence else None)

    def events(self, origin: Site) -> list[Event]:
        return events(self._evidence(), origin)

    def causes(self, other: ChainsEngine, aspect: Aspect) -> Causes:
        ours, theirs = (Aspect(aspect.site, STREAM).of(it.previous()) for it in (self, other))
        return Contrast(self._evidence(), other._evidence()).causes(aspect, ours != theirs)
