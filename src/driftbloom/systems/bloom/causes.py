"""Why a Step of Orbital Bloom ended differently in two worlds. Each method takes a decision that differs."""

from driftbloom.lattice.geometry import NO_HEADING, Site, moore
from driftbloom.lattice.votes import nearest_direction
from driftbloom.systems.bloom.evidence import Candidate, Evidence, Steering, heading_at
from driftbloom.systems.bloom.steer import blend
from driftbloom.systems.causes import SIDES, STREAM, Aspect, Causes, Decision, Suspects, in_each, neighbour_count
from driftbloom.systems.explanation import counted, name_of

CLAIMED = ("won", "tied")


class Contrast:
    def __init__(self, a: Evidence, b: Evidence) -> None:
        self.sides = a, b

    def causes(self, aspect: Aspect) -> Causes:
        site = aspect.site
        if aspect.name == STREAM:  # no Step draws from one
            return aspect
        if origin := next(filter(None, (_survivor_at(it, site) for it in self.sides)), None):
            return (yield from self._outcome(origin))
        parents = [it.parent(site) for it in self.sides]
        parent = next(filter(None, parents))
        if parents[0] == parents[1]:
            yield Decision("birth", parent, f"In both, the child at {site} has the combined heading of {parent}.")
            return (yield from self._vote(parent))
        child = in_each(parents, lambda it: f"the child of {it}" if it else "no child")
        yield Decision("birth", parent, f"{site} gets {child}.")
        return (yield from self._child(parent))

    def _alive(self, site: Site) -> list[bool]:
        return [it.alive(site) for it in self.sides]

    def _headings(self, origin: Site) -> list[int]:
        return [heading_at(it.plan.steered, origin) for it in self.sides]

    def _outcome(self, origin: Site) -> Causes:
        """Where an organism ends, its new heading, or whether it lives."""
        (a, b), headings = self.sides, self._headings(origin)
        if not all(self._alive(origin)):
            side = self._alive(origin).index(True)
            end = self.sides[side].end(origin)
            if end != origin:
                yield Decision("move", origin, f"In {SIDES[side]} an organism moves from {origin} to {end}.")
            return Aspect(origin)
        if a.end(origin) == b.end(origin) and a.dies(origin) != b.dies(origin):
            return (yield from self._death(origin))
        if a.end(origin) != b.end(origin) or headings[0] == headings[1]:
            ends = in_each(self.sides, lambda it: it.end(origin))
            yield Decision("move", origin, f"The organism at {origin} ends the Step at {ends}.")
        return (yield from self._course(origin))

    def _course(self, origin: Site) -> Causes:
        """Whether there is an organism, which way it goes, or how far."""
        if not all(self._alive(origin)):
            return Aspect(origin)
        first, second = self._headings(origin)
        return (yield from self._steering(origin) if first != second else self._block(origin))

    def _steering(self, origin: Site) -> Causes:
        headings, steerings = self._headings(origin), [it.steering(origin) for it in self.sides]
        old, steers = [heading_at(it.field, origin) for it in self.sides], in_each(headings, name_of)
        # Its old heading is the cause if the other world's, in its place, would have turned it another way.
        if old[0] != old[1] and any(
            _steered(self.sides[side], steerings[side], old[1 - side]) != headings[side] for side in (0, 1)
        ):
            yield Decision("steering", origin, f"From its old heading, the organism at {origin} steers {steers}.")
            return Aspect(origin, "heading")
        pulls = [
            (it.weight, it.site, side)
            for side, steering in enumerate(steerings)
            for it in steering.contributions
            if steering.influence and not all(self._alive(it.site))
        ]
        if not pulls:
            yield Decision("steering", origin, f"The organism at {origin} steers {steers}.")
            return Suspects(origin, ("strength", "sense", "radius", "edges"))
        _, other, side = max(pulls)
        text = f"The organism at {origin} steers {steers}. Only in {SIDES[side]} does one at {other} pull on it."
        yield Decision("steering", origin, text)
        return Aspect(other)

    def _block(self, origin: Site) -> Causes:
        """With one heading, it makes more microsteps in one world. Whoever stops it has gone astray sooner."""
        made = [it.made(origin) for it in self.sides]
        # A rival may make as many in both, and yet be stopped by the edge in one before it can aim.
        side = min((0, 1), key=lambda side: (made[side], self.sides[side].layout.wrap))
        last = self.sides[side].microsteps(origin)[-1]
        if last.made:
            return Suspects(origin, ("stride",))
        other = last.occupant or next(iter(last.rivals), None)
        obstacle = f"the one from {other}, which {'is at' if last.occupant else 'also aims at'} {last.target}"
        text = f"In {SIDES[side]} the organism from {origin} is blocked after {counted(made[side], 'microstep')}"
        yield Decision("block", origin, f"{text} by {obstacle if other else 'the edge'}.")
        return (yield from self._course(other)) if other else Suspects(origin, ("edges",))

    def _death(self, origin: Site) -> Causes:
        fate = in_each(self.sides, lambda it: "dies" if it.dies(origin) else "lives")
        yield Decision("death", origin, f"The organism at {origin} {fate}.")
        spared = next(it for it in self.sides if not it.dies(origin))
        doomed = next(it for it in self.sides if it.dies(origin))
        rules = spared.rules
        if rules.death and rules.death_above < _count(doomed, origin) < rules.death_below:
            if not rules.death_above < _count(spared, origin) < rules.death_below:
                return (yield from self._count(origin, "whether it dies"))
            if not doomed.made(origin):
                yield Decision("protection", origin, "Where it lives, it has moved, and that protects it.")
                return (yield from self._course(origin))
            return Suspects(origin, ("protection",))
        return Suspects(origin, ("death_above", "death_below") if rules.death else ("death",))

    def _count(self, origin: Site, then: str) -> Causes:
        around = [[site for site in moore(it.layout, origin) if it.alive(site)] for it in self.sides]
        return neighbour_count(origin, around, self._alive, then)

    def _vote(self, parent: Site) -> Causes:
        combined = in_each(self.sides, lambda it: name_of(heading_at(it.plan.combined, parent)))
        text = f"The vote around the parent at {parent} gives {combined}."
        for voter in (parent, *(site for it in self.sides for site in moore(it.layout, parent))):
            votes = [heading_at(it.plan.steered, voter) if it.alive(voter) else None for it in self.sides]
            if votes[0] != votes[1]:
                yield Decision("vote", parent, f"{text} The vote from {voter} is {in_each(votes, name_of)}.")
                return (yield from self._course(voter))
        yield Decision("vote", parent, text)
        return Suspects(parent, ("edges",))

    def _child(self, parent: Site) -> Causes:
        """Whether an organism is a parent, or what it claims in some round, or whether it wins that."""
        a, b = self.sides
        if not all(self._alive(parent)):
            return Aspect(parent)
        if a.dies(parent) != b.dies(parent):
            return (yield from self._death(parent))
        if a.is_parent(parent) != b.is_parent(parent):
            fertile, barren = (a, b) if a.is_parent(parent) else (b, a)
            rules = barren.rules
            if rules.birth and rules.birth_above < _count(fertile, parent) < rules.birth_below:
                return (yield from self._count(parent, "whether it is a parent"))
            return Suspects(parent, ("birth_above", "birth_below") if rules.birth else ("birth",))
        if heading_at(a.plan.combined, parent) != heading_at(b.plan.combined, parent):
            return (yield from self._vote(parent))
        for both in zip(a.candidates(parent), b.candidates(parent), strict=True):
            if both[0].direction != both[1].direction:
                return Suspects(parent, ("sense",))
            if both[0].result != both[1].result and any(it.result in CLAIMED for it in both):
                return (yield from self._claim(parent, both))
        raise AssertionError(f"The parent at {parent} does the same in both worlds.")

    def _claim(self, parent: Site, both: tuple[Candidate, Candidate]) -> Causes:
        """The first of a parent's candidates to go two ways. Whoever else is involved has gone astray sooner."""
        side = max((0, 1), key=lambda side: (both[side].result not in CLAIMED, both[side].result == "tied"))
        lost, site = both[side], both[1 - side].site
        other = next(iter(self.sides[side].others(parent, lost)), parent)
        why = {
            "outside": "it is beyond the edge",
            "occupied": "it is occupied",
            "entered": f"the organism from {other} enters it",
            "taken": f"the parent at {other} has won it",
            "tied": f"the parent at {other} claims it too",
        }[lost.result]
        text = f"The parent at {parent} {'wins' if both[1 - side].result == 'won' else 'claims'} {site} for a child"
        yield Decision("claim", parent, f"{text} in {SIDES[1 - side]}, but in {SIDES[side]} {why}.")
        if lost.result == "outside":
            return Suspects(parent, ("edges",))
        if lost.result in ("occupied", "entered"):
            return (yield from self._course(other))
        if site not in moore(self.sides[1 - side].layout, other):  # the rival reaches it only round a torus
            return Suspects(other, ("edges",))
        return (yield from self._child(other))


def _survivor_at(evidence: Evidence, site: Site) -> Site | None:
    origin = evidence.arrival(site)
    return origin if origin and not evidence.dies(origin) else None


def _count(evidence: Evidence, origin: Site) -> int:
    return int(evidence.plan.moore[origin.y, origin.x])


def _steered(evidence: Evidence, steering: Steering, old: int) -> int:
    _, x, y = blend(evidence.rules.strength, old, steering.weight, *steering.pull)
    direction = int(nearest_direction(x, y))
    return old if direction == NO_HEADING else direction
