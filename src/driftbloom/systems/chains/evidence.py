"""Reading one site's story out of a plan. The plan says what happens; this finds who else was involved."""

from typing import Literal

import numpy as np

from driftbloom.lattice.geometry import DX, DY, NO_HEADING, Array, Site, moore
from driftbloom.lattice.settings import Layout
from driftbloom.lattice.votes import resultant
from driftbloom.systems.chains.buffers import DEAD, Claim, Move, Organisms, Plan
from driftbloom.systems.chains.planes import Grid, coordinates, site_at
from driftbloom.systems.chains.records import Body, Fate, Group, Organism, Record, Return, Support
from driftbloom.systems.chains.rules import ChainsRules
from driftbloom.systems.chains.state import column


class Evidence:
    """Organisms are given by their index in `life`, the list before the Step."""

    def __init__(
        self,
        layout: Layout,
        rules: ChainsRules,
        grid: Grid,
        plan: Plan,
        before: Organisms,
        after: Organisms,
        counts: dict[str, int],
    ) -> None:
        self.layout, self.rules, self.grid, self.plan, self.counts = layout, rules, grid, plan, counts
        self.generation = counts["generation"] - 1
        self.survivors = counts["population"] - counts["births"] - counts["returns"]
        self.dead = plan.dead[: counts["pruned"] + counts["trimmed"] + counts["cascaded"]]
        self.life, self.after = before.first(self.survivors + len(self.dead)), after.first(counts["population"])

    def record(self, site: Site) -> Record:
        index, (occupant, source) = self.index(site), self.occupant(site)
        return Record(
            neighbours=list(self._neighbours(site)),
            organism=None if index is None else self.organism(index),
            proposed=self.is_proposed(site),
            claimants=self.claimants(site),
            occupant=occupant,
            source=source,
        )

    def organism(self, index: int) -> Organism:
        one = Organisms(*(values[index : index + 1] for values in self.life))
        names = ("heading", "compass", "sense", "clock", "entry")
        traits = {name: int(column(name, self.grid, one, self.generation)[0]) for name in names}
        origin, fate = self.site(self.life.site[index]), self.fate(index)
        around = [self.fate(neighbour) for neighbour in self._neighbours(origin).values()]
        in_core = len(around) - around.count("pruned")
        spared = in_core - around.count("trimmed")
        survives = self.plan.body[index] != DEAD
        return Organism(
            origin=origin,
            home=self.site(self.life.home[index]),
            **traits,
            fate=fate,
            first_pruning=Support(len(around), in_core),
            group=None if fate == "pruned" else self._group(index),
            second_pruning=None
            if fate in ("pruned", "trimmed")
            else Support(spared, spared - around.count("cascaded")),
            body=self.body(index) if survives else None,
            destination=self.site(self.plan.destination[index]) if survives else None,
            home_return=None if survives else self.home_return(index),
        )

    def index(self, site: Site) -> int | None:
        found = np.flatnonzero(self.life.site == site_at(self.grid, *site))
        return int(found[0]) if len(found) else None

    def site(self, plane_site: int) -> Site:
        return Site(*map(int, coordinates(self.grid, plane_site)))

    def pairs(self, chosen: Array) -> Array:
        """The `[n, 2]` coordinates of some organisms."""
        return np.array(coordinates(self.grid, self.life.site.take(chosen))).T

    def fate(self, index: int) -> Fate:
        group, body = self.plan.group[index], self.plan.body[index]
        if group == DEAD:
            return "pruned"
        if body == DEAD:
            return "trimmed" if self.life.entry[index] <= self.plan.cutoff[group] else "cascaded"
        move = self.plan.move[body]
        return "moves" if move == Move.MOVES else "rests" if move == Move.RESTS else "blocked"

    def group_of(self, index: int) -> Array:
        return np.flatnonzero(self.plan.group[: len(self.life.site)] == self.plan.group[index])

    def body_of(self, index: int) -> Array:
        return np.flatnonzero(self.plan.body[: len(self.life.site)] == self.plan.body[index])

    def targets(self, chosen: Array) -> tuple[Array, Array]:
        """Where members of bodies with a direction aim, and a mask of those who stay in the world."""
        direction = self.plan.direction.take(self.plan.body.take(chosen))
        targets, within = self.pairs(chosen), np.ones(len(chosen), bool)
        for axis, steps, side in ((targets[:, 0], DX, self.layout.width), (targets[:, 1], DY, self.layout.height)):
            axis += steps.astype(np.int8).take(direction)
            outside = np.flatnonzero((axis < 0) | (axis >= side))
            axis[outside] %= side
            within[outside] = self.layout.wrap
        return targets, within

    def obstacle(self, index: int) -> str:
        """The kind of thing that blocks an organism's body."""
        if self.plan.move[self.plan.body[index]] == Move.CONTESTED:
            return "a rival body"
        at_edge = not self.layout.wrap and not self.targets(self.body_of(index))[1].all()
        return "the edge" if at_edge else "a birth proposal"

    def newborns(self) -> Organisms:
        return Organisms(*(values[self.survivors + self.counts["returns"] :] for values in self.after))

    def occupant(self, site: Site) -> tuple[Literal["stayed", "arrived", "born", "returned"] | None, Site | None]:
        """How a site comes to be occupied after the Step, and from where."""
        where = site_at(self.grid, *site)
        for index in np.flatnonzero(self.plan.destination[: len(self.life.site)] == where):
            if self.plan.body[index] != DEAD:
                return "stayed" if self.life.site[index] == where else "arrived", self.site(self.life.site[index])
        returning = self.plan.returning[: self.counts["returns"]]
        for index in returning[self.life.home[returning] == where]:
            return "returned", self.site(self.life.site[index])
        return "born" if where in self.newborns().site else None, None

    def home_return(self, index: int) -> Return:
        claim = self.plan.claim[np.searchsorted(self.dead, np.uint32(index))]
        if claim in (Claim.RETURNS, Claim.AT_HOME, Claim.SWITCHED_OFF):
            return Return(
                "returns" if claim == Claim.RETURNS else "at home" if claim == Claim.AT_HOME else "switched off",
                None,
                [],
            )
        home, origin = self.site(self.life.home[index]), self.site(self.life.site[index])
        occupant = self.occupant(home)[1] if claim == Claim.HOME_TAKEN else None
        return Return("failed", occupant, [rival for rival in self.claimants(home) if rival != origin])

    def _neighbours(self, site: Site) -> dict[Site, int]:
        return {other: index for other in moore(self.layout, site) if (index := self.index(other)) is not None}

    def is_proposed(self, site: Site) -> bool:
        return bool(self._proposed(np.array([site]))[0])

    def _proposed(self, pairs: Array) -> Array:
        sites = site_at(self.grid, *pairs.T)
        return self.plan.proposed.view(np.int64)[sites >> 6] >> (sites & 63) & 1 != 0  # type: ignore[no-any-return]

    def claimants(self, home: Site) -> list[Site]:
        claiming = self.dead[~np.isin(self.plan.claim[: len(self.dead)], (Claim.AT_HOME, Claim.SWITCHED_OFF))]
        return _sites(self.pairs(claiming[self.life.home[claiming] == site_at(self.grid, *home)]))

    def _group(self, index: int) -> Group:
        number = self.plan.group[index]
        size, cutoff = int(self.plan.size[number]), int(self.plan.cutoff[number])
        if size <= self.rules.capacity:
            return Group(size, 0, None, [], 0)
        members = self.group_of(index)
        entries = self.life.entry[members]
        cohorts, sizes = np.unique(entries[entries <= cutoff], return_counts=True)
        trimmed = list(zip(cohorts.tolist(), sizes.tolist(), strict=True))
        cascaded = np.count_nonzero(self.plan.body[members] == DEAD) - sizes.sum()
        return Group(size, size - self.rules.capacity, cutoff, trimmed, int(cascaded))

    def body(self, index: int) -> Body:
        number, none = int(self.plan.body[index]), np.empty((0, 2), int)
        votes, direction = self.plan.votes[8 * number : 8 * number + 8].tolist(), int(self.plan.direction[number])
        at_edge = proposals = contested = rivals = none
        if self.plan.move[number] == Move.OBSTRUCTED:
            members = self.body_of(index)
            targets, within = self.targets(members)
            at_edge, proposals = self.pairs(members[~within]), targets[within & self._proposed(targets)]
        elif self.plan.move[number] == Move.CONTESTED:
            bodies = self.plan.body[: len(self.life.site)]
            others = np.flatnonzero((self.plan.move[bodies] == Move.CONTESTED) & (bodies != number))
            ours, theirs = self.targets(self.body_of(index))[0], self.targets(others)[0]
            shared = np.isin(site_at(self.grid, *theirs.T), site_at(self.grid, *ours.T))
            contested, rivals = np.unique(theirs[shared], axis=0), self.pairs(others[shared])
        causes = map(_sites, (at_edge, proposals, contested, rivals))
        return Body(sum(votes), votes, resultant(votes), None if direction == NO_HEADING else direction, *causes)


def _sites(pairs: Array) -> list[Site]:
    return list(map(Site._make, pairs[np.lexsort(pairs.T)].tolist()))
