"""Orbital Bloom in plain sets and dicts, to be read beside docs/rules-orbital-bloom.md. An organism is its heading."""

from collections import defaultdict
from math import hypot

from tests.reference.ground import UNITS, Ground, Record, in_order, nearest, vote


class Bloom(Ground):
    COUNTS = ("moved", "turned", "blocked", "protected", "deaths", "births")

    def organism(self, site, heading, sense):
        return heading

    def plan(self):
        """Decide a Step. `fates` holds a record for each organism, by the site where it starts."""
        fates = {site: Record(start=site, old=heading, path=[], block=None) for site, heading in self.life.items()}
        for it in fates.values():
            it.neighbours = self.neighbours(it.start, self.life)
            it.count = len(it.neighbours)
            self.steer(it)
        self.move(fates.values())
        for it in fates.values():
            self.die(it)
        children = self.give_birth(fates)
        counts = {
            "moved": sum(bool(it.path) for it in fates.values()),
            "turned": sum(it.new != it.old for it in fates.values()),
            "blocked": sum(len(it.path) < self.stride for it in fates.values()),
            "protected": sum(it.protected for it in fates.values()),
            "deaths": sum(it.dies for it in fates.values()),
            "births": len(children),
        }
        return Record(fates=fates, children=children, counts=counts)

    def steer(self, it):
        reach, turn = range(-self.radius, self.radius + 1), 1 if self.sense == "clockwise" else -1
        it.contributions = {
            (dx, dy): (max(1, self.radius - d) / self.radius, turn * complex(dy, -dx) / d)
            for dy in reach
            for dx in reach
            if 0 < (d := hypot(dx, dy)) <= self.radius and self.shifted(it.start, dx, dy) in self.life
        }
        it.weight = sum(weight for weight, _ in it.contributions.values())
        it.tangent = sum((weight * tangent for weight, tangent in it.contributions.values()), 0j)
        it.influence = self.strength * min(1, it.weight)
        it.blend = (1 - it.influence) * UNITS[it.old] + self.strength * it.tangent / max(1, it.weight)
        it.direction = nearest(it.blend)
        it.new = it.old if it.direction is None else it.direction

    def move(self, organisms):
        for it in organisms:
            it.end = it.start
        for _ in range(self.stride):
            occupants, aims = {it.end: it for it in organisms}, defaultdict(list)
            for it in organisms:
                if not it.block:
                    aims[self.toward(it.end, it.new)].append(it)
            for target, contenders in aims.items():
                for it in contenders:
                    if target is None or target in occupants or len(contenders) > 1:
                        rivals = [other for other in contenders if other is not it and target is not None]
                        it.block = Record(target=target, occupant=occupants.get(target), rivals=rivals)
                    else:
                        it.path.append(target)
                        it.end = target

    def die(self, it):
        matches = self.death and self.death_above < it.count < self.death_below
        it.protected = matches and self.protection and bool(it.path)
        it.dies = matches and not it.protected

    def give_birth(self, fates):
        """Each child's site, and its parent. A parent's `claims` map the sites it tried to the round and the rivals."""
        for it in fates.values():
            it.parent = self.birth and not it.dies and self.birth_above < it.count < self.birth_below
        parents = [it for it in fates.values() if it.parent]
        for it in parents:
            it.votes = [fates[site].new for site in it.neighbours | {it.start}]
            it.combined = it.new if vote(it.votes) is None else vote(it.votes)
            turn = 1 if self.sense == "clockwise" else -1
            it.candidates = [self.toward(it.start, (it.combined + 4 + turn * rank) % 8) for rank in range(8)]
            it.claims, it.child = {}, None
        taken, children = {None, *self.life, *(site for it in fates.values() for site in it.path)}, {}
        for number in range(1, 9):
            claims = defaultdict(list)
            for it in parents:
                free = [site for site in it.candidates if site not in taken and site not in it.claims]
                if free and not it.child:
                    claims[free[0]].append(it)
            for site, claimants in claims.items():
                for it in claimants:
                    rivals = in_order(other.start for other in claimants if other is not it)
                    it.claims[site] = Record(round=number, rivals=rivals)
                    if not rivals:
                        it.child, children[site] = site, it
                        taken.add(site)
        return children

    def commit(self, plan):
        self.life = {it.end: it.new for it in plan.fates.values() if not it.dies}
        self.life |= {site: parent.combined for site, parent in plan.children.items()}

    def columns(self):
        """Each array's value at an empty site, and its values at the others."""
        return {"heading": (-1, self.life), "stream": (0, self.streams)}
