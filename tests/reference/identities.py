"""Ids, families and bodies over time, kept beside a reference world, as docs/organisms.md has them."""

from collections import Counter

from tests.reference.ground import MOVES, Record, in_order


class Identities:
    """`at` maps each occupied site to its organism's record, and `lives` has everyone who ever lived, by id."""

    def __init__(self, world):
        self.world, self.lives, self.bodies, self.transfers, self.bodies_named = world, [], [], [], 0
        self.at = {site: self.new(site) for site in in_order(world.life)}

    def new(self, site, parent=None):
        it = Record(id=len(self.lives), born=self.world.generation, died=-1, cause="", body=-1, unwrapped=site)
        it.parent, it.founder = (parent.id, parent.founder) if parent else (-1, it.id)
        it.ancestors, it.path = parent.ancestors | {parent.id} if parent else set(), [site]
        self.lives.append(it)
        return it

    def paint(self, x, y):
        self.world.paint(x, y)
        if (x, y) not in self.at:
            self.at[x, y] = self.new((x, y))

    def erase(self, x, y):
        self.world.erase(x, y)
        if it := self.at.pop((x, y), None):
            it.died, it.cause = self.world.generation, "erased"
            it.path.pop()

    def step(self):
        self.world.step()
        plan, old, self.at = self.world.last, self.at, {}
        moves, causes, parents = self.of_bloom(plan) if hasattr(plan, "fates") else self.of_chains(plan, old)
        for site, it in old.items():
            if site in moves:
                end, (dx, dy) = moves[site]
                self.at[end], it.unwrapped = it, (it.unwrapped[0] + dx, it.unwrapped[1] + dy)
                it.path.append(end)
            else:
                it.died, it.cause = self.world.generation, causes[site]
        for site in in_order(parents):
            self.at[site] = self.new(site, old.get(parents[site]))

    def of_bloom(self, plan):
        moves = {
            site: (it.end, [len(it.path) * part for part in MOVES[it.new]])
            for site, it in plan.fates.items()
            if not it.dies
        }
        return moves, dict.fromkeys(plan.fates, "died"), {site: it.start for site, it in plan.children.items()}

    def of_chains(self, plan, old):
        ends = plan.ends | {site: home for home, site in plan.returns.items()}
        causes = {
            site: "cascaded" if site in plan.kept else "trimmed" if site in plan.core else "pruned" for site in old
        }
        self.follow_bodies([[old[site] for site in body.members] for body in plan.bodies], old.values())
        return {site: (end, self.offset(site, end)) for site, end in ends.items()}, causes, dict.fromkeys(plan.births)

    def offset(self, start, end):
        """The shortest way, and of two the positive one."""
        laps = (1, 0, -1) if self.world.edges == "wrap" else (0,)
        sides = self.world.width, self.world.height
        return [
            min((b - a + lap * side for lap in laps), key=abs) for a, b, side in zip(start, end, sides, strict=True)
        ]

    def follow_bodies(self, bodies, everyone):
        bodies.sort(key=lambda members: min(it.id for it in members))
        members = sorted((it.id, it.body, index) for index, body in enumerate(bodies) for it in body)
        shares = Counter((source, index) for _, source, index in members if source >= 0)  # oldest first, to win ties
        self.bodies = []
        for index, body in enumerate(bodies):
            taken = [share for share in shares if share[1] == index]
            source = max(taken, key=shares.get)[0] if taken else -1
            given = [share for share in shares if share[0] == source]
            goes_on = bool(taken) and max(given, key=shares.get)[1] == index
            name, splits = (source, len(given) - 1) if goes_on else (self.bodies_named, 0)
            self.bodies_named += not goes_on
            self.bodies.append((name, len(body), source, max(0, len(taken) - 1), splits))
        names = [name for name, *_ in self.bodies]
        self.transfers = [(a, names[b], count) for (a, b), count in shares.items() if a != names[b]]
        for it in everyone:
            it.body = -1
        for name, body in zip(names, bodies, strict=True):
            for it in body:
                it.body = name
