"""Reading one site's story out of a plan. The plan says what happens; this finds who else was involved."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from driftbloom.lattice.geometry import NO_HEADING, Array, Site, in_reading_order, moore, shifted, toward
from driftbloom.lattice.settings import Layout
from driftbloom.lattice.votes import direction_of, nearest_direction
from driftbloom.systems.bloom.buffers import Obstacle, Plan, Room
from driftbloom.systems.bloom.orbit import contributions
from driftbloom.systems.bloom.rules import BloomRules
from driftbloom.systems.bloom.steer import blend


@dataclass(frozen=True)
class Contribution:
    site: Site
    offset: tuple[int, int]
    weight: float
    tangent: tuple[float, float]


@dataclass(frozen=True)
class Steering:
    contributions: list[Contribution]
    weight: float  # W
    pull: tuple[float, float]  # T
    influence: float
    blend: tuple[float, float]  # v
    tie: bool  # v has no nearest direction


@dataclass(frozen=True)
class Microstep:
    """Other organisms are named by the sites where they began the Step."""

    target: Site | None  # None is outside a bounded world
    made: bool
    occupant: Site | None
    rivals: list[Site]


@dataclass(frozen=True)
class Candidate:
    direction: int
    site: Site | None
    result: Literal["outside", "occupied", "entered", "taken", "tied", "won", "not needed"]
    round: int | None  # in which this parent claimed it, or in which another took it
    others: list[Site]  # the occupant, those who entered, the parent who took it, or the rival claimants


@dataclass(frozen=True)
class Parenthood:
    votes: list[int]  # by heading
    tie: bool
    combined: int
    candidates: list[Candidate]
    child: Site | None


@dataclass(frozen=True)
class Organism:
    origin: Site
    old_heading: int
    heading: int
    count: int
    neighbours: list[Site]
    steering: Steering
    microsteps: list[Microstep]  # those made, then the one that was blocked
    end: Site
    death_matches: bool  # its count is in the interval, whether or not the switch is on
    birth_matches: bool
    protected: bool  # death was on and matched, and was vetoed
    dies: bool
    parenthood: Parenthood | None


@dataclass(frozen=True)
class Claim:
    round: int
    parents: list[Site]  # a lone one wins


@dataclass(frozen=True)
class Record:
    """One site in one Step."""

    organism: Organism | None  # that begins the Step here
    arrival: Organism | None  # whose movement ends here, dead or alive: the same one if it stays
    passers: list[Site]  # those who enter this site and leave it again
    repelled: list[Site]  # those who are blocked while aiming here
    claims: list[Claim]  # by parents, for a child here
    parent: Site | None
    child_heading: int | None


@dataclass(frozen=True)
class Evidence:
    layout: Layout
    rules: BloomRules
    field: Array  # [y, x], before the Step
    plan: Plan  # as [y, x] planes

    def record(self, site: Site) -> Record:
        arrival, parent, visitors = self.arrival(site), self.parent(site), self._visitors(site)
        organism = self.organism(site) if self.alive(site) else None
        claims = [Claim(round_, parents) for round_ in range(1, 9) if (parents := self._claimants(site, round_))]
        return Record(
            organism=organism,
            arrival=organism if arrival == site else arrival and self.organism(arrival),
            passers=[origin for origin, distance in visitors if 0 < distance < self.made(origin)],
            repelled=[origin for origin, distance in visitors if distance == self.made(origin) + 1],
            claims=claims,
            parent=parent,
            child_heading=parent and heading_at(self.plan.combined, parent),
        )

    def organism(self, origin: Site) -> Organism:
        rules, count, dies = self.rules, int(self.plan.moore[origin.y, origin.x]), self.dies(origin)
        death_matches = rules.death_above < count < rules.death_below
        return Organism(
            origin=origin,
            old_heading=heading_at(self.field, origin),
            heading=heading_at(self.plan.steered, origin),
            count=count,
            neighbours=[site for site in moore(self.layout, origin) if self.alive(site)],
            steering=self.steering(origin),
            microsteps=self.microsteps(origin),
            end=self.end(origin),
            death_matches=death_matches,
            birth_matches=rules.birth_above < count < rules.birth_below,
            protected=rules.death and death_matches and not dies,
            dies=dies,
            parenthood=self._parenthood(origin) if self.is_parent(origin) else None,
        )

    def made(self, origin: Site) -> int:
        return int(self.plan.microsteps[origin.y, origin.x])

    def dies(self, origin: Site) -> bool:
        return not self.plan.survivor[origin.y, origin.x]

    def end(self, origin: Site) -> Site:
        return toward(self.layout, origin, heading_at(self.plan.steered, origin), self.made(origin)) or origin

    def arrival(self, site: Site) -> Site | None:
        """The origin of the organism whose movement ends at a site."""
        return next((origin for origin, distance in self._visitors(site) if distance == self.made(origin)), None)

    def child(self, parent: Site) -> Site | None:
        if self.is_parent(parent) and self.plan.child[parent.y, parent.x]:
            return toward(self.layout, parent, heading_at(self.plan.child, parent))
        return None

    def parent(self, site: Site) -> Site | None:
        return next((other for other in moore(self.layout, site) if self.child(other) == site), None)

    def microsteps(self, origin: Site) -> list[Microstep]:
        heading, made = heading_at(self.plan.steered, origin), self.made(origin)
        steps = [Microstep(toward(self.layout, origin, heading, n), True, None, []) for n in range(1, made + 1)]
        if self.plan.obstacle[origin.y, origin.x] == Obstacle.NOTHING:
            return steps
        target = toward(self.layout, origin, heading, made + 1)
        visitors = self._visitors(target) if target else []
        occupant = next((other for other, distance in visitors if distance == min(made, self.made(other))), None)
        rivals = [other for other, distance in visitors if distance == made + 1 and other != origin]
        return [*steps, Microstep(target, False, occupant, rivals)]

    def alive(self, site: Site) -> bool:
        return bool(self.field[site.y, site.x])

    def is_parent(self, site: Site) -> bool:
        return self.alive(site) and bool(self.plan.combined[site.y, site.x])

    def _visitors(self, site: Site) -> list[tuple[Site, int]]:
        """The origin of each organism that starts at, enters or aims at a site, and its distance from there."""
        found = [(site, 0)] if self.alive(site) else []
        for heading in range(8):
            for distance in range(1, self.rules.stride + 1):
                origin = toward(self.layout, site, heading, -distance)
                headed_here = origin and self.alive(origin) and heading_at(self.plan.steered, origin) == heading
                if origin and headed_here and distance <= self.made(origin) + 1:
                    found.append((origin, distance))
        return sorted(found, key=lambda visitor: (visitor[0].y, visitor[0].x))

    def steering(self, origin: Site) -> Steering:
        radius, found = self.rules.radius, []
        weights, xs, ys = contributions(radius, self.rules.sense)
        for row, column in np.argwhere(weights).tolist():
            offset = column - radius, row - radius
            if (site := shifted(self.layout, origin, *offset)) and self.alive(site):
                tangent = float(xs[row, column]) + 0.0, float(ys[row, column]) + 0.0
                found.append(Contribution(site, offset, float(weights[row, column]), tangent))
        weight = sum((it.weight for it in found), 0.0)
        x, y = (sum((it.weight * it.tangent[axis] for it in found), 0.0) for axis in (0, 1))
        influence, vx, vy = map(float, blend(self.rules.strength, heading_at(self.field, origin), weight, x, y))
        return Steering(found, weight, (x, y), influence, (vx, vy), bool(nearest_direction(vx, vy) == NO_HEADING))

    def _parenthood(self, parent: Site) -> Parenthood:
        group = [site for site in (parent, *moore(self.layout, parent)) if self.alive(site)]
        votes = np.bincount([heading_at(self.plan.steered, site) for site in group], minlength=8).tolist()
        candidates = [replace(it, others=self.others(parent, it)) for it in self.candidates(parent)]
        combined = heading_at(self.plan.combined, parent)
        return Parenthood(votes, direction_of(votes) is None, combined, candidates, self.child(parent))

    def candidates(self, parent: Site) -> list[Candidate]:
        """A parent's claims follow from the round in which each site was won, which the plan records."""
        turn, found, round_ = 1 if self.rules.sense == "clockwise" else -1, [], 1
        for rank in range(8):
            direction = (heading_at(self.plan.combined, parent) + 4 + turn * rank) % 8
            site = toward(self.layout, parent, direction)
            room = int(self.plan.room[site.y, site.x]) if site else Room.OUTSIDE
            if room >= Room.OCCUPIED:
                found.append(Candidate(direction, site, UNAVAILABLE[Room(room)], None, []))
            elif any(earlier.result == "won" for earlier in found):
                found.append(Candidate(direction, site, "not needed", None, []))
            elif Room.FREE < room < round_:
                found.append(Candidate(direction, site, "taken", room, []))
            else:
                found.append(Candidate(direction, site, "won" if site == self.child(parent) else "tied", round_, []))
                round_ += 1
        return found

    def _claimants(self, site: Site, round_: int | None) -> list[Site]:
        return [
            parent
            for parent in moore(self.layout, site)
            if self.is_parent(parent)
            for it in self.candidates(parent)
            if (it.site, it.round) == (site, round_) and it.result in ("tied", "won")
        ]

    def others(self, parent: Site, candidate: Candidate) -> list[Site]:
        site = candidate.site
        if site is None or candidate.result == "not needed":
            return []
        if candidate.result == "occupied":
            return [site]
        if candidate.result == "entered":
            return in_reading_order([origin for origin, far in self._visitors(site) if far <= self.made(origin)])
        return [other for other in self._claimants(site, candidate.round) if other != parent]


UNAVAILABLE: dict[Room, Literal["outside", "occupied", "entered"]] = {
    Room.OUTSIDE: "outside",
    Room.OCCUPIED: "occupied",
    Room.ENTERED: "entered",
}


def heading_at(plane: Array, site: Site) -> int:
    return int(plane[site.y, site.x]).bit_length() - 1
