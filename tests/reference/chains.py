"""Drifting Chains in plain sets and dicts, to be read beside docs/rules-drifting-chains.md."""

from collections import defaultdict, namedtuple

from tests.reference.ground import Ground, Record, vote

Organism = namedtuple("Organism", "heading compass sense clock entry home")


class Chains(Ground):
    COUNTS = ("births", "returns", "pruned", "trimmed", "cascaded", "bodies", "moved", "blocked")

    def organism(self, site, heading, sense):
        return Organism(heading, heading, sense, clock=0, entry=-1, home=site)

    def plan(self):
        """Decide a Step. All sets hold sites of the frozen field."""
        frozen = set(self.life)
        empty = {there for site in frozen for there in self.around(site)} - frozen
        proposals = {site for site in empty if len(self.neighbours(site, frozen)) >= self.birth_neighbors}
        core = self.prune(frozen)
        entry = {site: self.generation if self.life[site].entry == -1 else self.life[site].entry for site in core}
        groups = self.groups(core)
        kept = {site for group in groups for site in self.trim(group, entry)}
        survivors = self.prune(kept)
        bodies = [self.vote(members) for members in self.groups(survivors)]
        self.move(bodies, proposals)
        ends = {site: body.shift[site] if body.moves else site for body in bodies for site in body.members}
        claims, taken = self.claims(frozen - survivors), set(ends.values())
        returns = {home: dead[0] for home, dead in claims.items() if len(dead) == 1 and home not in taken}
        births = proposals - set(returns)
        counts = {
            "births": len(births),
            "returns": len(returns),
            "pruned": len(frozen - core),
            "trimmed": len(core - kept),
            "cascaded": len(kept - survivors),
            "bodies": len(bodies),
            "moved": sum(len(body.members) for body in bodies if body.moves),
            "blocked": sum(len(body.members) for body in bodies if body.shift and not body.moves),
        }
        return Record(**locals(), life=dict(self.life))

    def prune(self, sites):
        while weak := {site for site in sites if len(self.neighbours(site, sites)) < self.support}:
            sites = sites - weak
        return sites

    def groups(self, sites):
        left, groups = set(sites), []
        while left:
            group, rim = set(), {left.pop()}
            while rim:
                group |= rim
                rim = {there for site in rim for there in self.neighbours(site, left)}
                left -= rim
            groups.append(group)
        return groups

    def trim(self, group, entry):
        while len(group) > self.capacity:
            oldest = min(entry[site] for site in group)
            group = {site for site in group if entry[site] != oldest}
        return group

    def vote(self, members):
        votes = [self.life[site].compass if self.movement == "compass" else self.life[site].heading for site in members]
        direction = vote(votes)
        shift = {} if direction is None else {site: self.toward(site, direction) for site in members}
        return Record(members=members, votes=votes, direction=direction, shift=shift, targets=set(shift.values()))

    def move(self, bodies, proposals):
        wanted = defaultdict(list)
        for body in bodies:
            body.edge, body.newborns = None in body.targets, body.targets & proposals
            body.feasible = bool(body.shift) and not body.edge and not body.newborns
            for site in body.targets if body.feasible else ():
                wanted[site].append(body)
        for body in bodies:
            body.contested = {site: wanted[site] for site in body.targets if body.feasible and len(wanted[site]) > 1}
            body.moves = body.feasible and not body.contested

    def claims(self, dead):
        """Each claimed home, and where its claimants died."""
        claims = defaultdict(list)
        for site in dead:
            if self.home_rebirth and self.life[site].home != site:
                claims[self.life[site].home].append(site)
        return dict(claims)

    def commit(self, plan):
        old = self.life
        self.life = {end: self.tick(old[site]._replace(entry=plan.entry[site])) for site, end in plan.ends.items()}
        self.life |= {home: self.organism(home, old[it].heading, old[it].sense) for home, it in plan.returns.items()}
        self.life |= {site: self.fresh(site) for site in plan.births}

    def tick(self, it):
        if self.turn_interval == 0:
            return it
        if it.clock + 1 < self.turn_interval:
            return it._replace(clock=it.clock + 1)
        return it._replace(clock=0, compass=(it.compass + it.sense * self.turn_step) % 8)

    def set_rules(self, **rules):
        if rules.get("turn_interval", self.turn_interval) != self.turn_interval:
            self.life = {site: it._replace(clock=0) for site, it in self.life.items()}
        super().set_rules(**rules)

    def columns(self):
        """Each array's value at an empty site, and its values at the others."""
        empty = {"heading": -1, "compass": -1, "sense": 0, "clock": 0, "entry": -1, "home_x": -1, "home_y": -1}
        rows = {site: (*it[:-1], *it.home) for site, it in self.life.items()}
        return {"stream": (0, self.streams)} | {
            name: (empty[name], {site: row[index] for site, row in rows.items()}) for index, name in enumerate(empty)
        }
