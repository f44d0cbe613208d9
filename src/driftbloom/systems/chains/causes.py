"""Why a Step of Drifting Chains ended differently in two worlds. Each method takes a decision that differs."""

from collections import deque
from collections.abc import Callable
from functools import cached_property

import numpy as np

from driftbloom.lattice.geometry import NO_HEADING, Array, Site, moore, toward
from driftbloom.systems.causes import (
    OCCUPIED,
    SIDES,
    STREAM,
    Aspect,
    Causes,
    Decision,
    Suspects,
    in_each,
    nearest,
    neighbour_count,
)
from driftbloom.systems.chains.buffers import DEAD, Move, voting_trait
from driftbloom.systems.chains.evidence import Evidence
from driftbloom.systems.chains.records import Body
from driftbloom.systems.chains.state import column, spread
from driftbloom.systems.explanation import counted, name_of

EDGES = ("edges",)


class Side:
    """One world's plan as `[y, x]` arrays, by where each organism began the Step."""

    def __init__(self, name: str, evidence: Evidence) -> None:
        self.name, self.evidence, self.layout, self.rules = name, evidence, evidence.layout, evidence.rules
        self._plan, self._life = evidence.plan, evidence.life

    def _spread(self, values: Array) -> Array:
        return spread(self.evidence.grid, self._life.site, values[: len(self._life.site)], values.dtype.type(0))

    @cached_property
    def alive(self) -> Array:
        return self._spread(np.ones(len(self._life.site), bool))

    @cached_property
    def group(self) -> Array:
        return self._spread(self._plan.group)

    @cached_property
    def body(self) -> Array:
        return self._spread(self._plan.body)

    @cached_property
    def entry(self) -> Array:
        return self._spread(self._life.entry)

    @cached_property
    def votes(self) -> Array:
        return self._spread(self._life.traits >> voting_trait(self.rules) & 7)

    @cached_property
    def core(self) -> Array:
        """Those whom the first pruning leaves."""
        return np.asarray(self.group != DEAD)

    @cached_property
    def spared(self) -> Array:
        """Those whom the trim leaves."""
        oversized = self._plan.size[self.group] > self.rules.capacity
        return np.asarray(self.core & ~(oversized & (self.entry <= self._plan.cutoff[self.group])))

    @cached_property
    def survives(self) -> Array:
        return np.asarray(self.body != DEAD)

    def trait(self, name: str, origin: Site) -> int:
        one = self._life.take(np.array([self.evidence.index(origin)]))
        return int(column(name, self.evidence.grid, one, self.evidence.generation)[0])

    def turns(self, origin: Site) -> bool:
        return self.trait("clock", origin) + 1 == self.rules.turn_interval

    def body_at(self, origin: Site) -> Array:
        return np.asarray(self.body == _at(self.body, origin))

    def direction(self, origin: Site) -> int | None:
        direction = int(self._plan.direction[_at(self.body, origin)])
        return None if direction == NO_HEADING else direction

    def move(self, origin: Site) -> Move:
        return Move(self._plan.move[_at(self.body, origin)])

    def end(self, origin: Site) -> Site | None:
        direction = self.direction(origin)
        moves = direction is not None and self.move(origin) == Move.MOVES
        return toward(self.layout, origin, direction or 0) if moves else origin

    def record(self, origin: Site) -> Body:
        return self.evidence.body(self.evidence.index(origin) or 0)


class Contrast:
    def __init__(self, a: Evidence, b: Evidence) -> None:
        self.sides = Side(SIDES[0], a), Side(SIDES[1], b)

    def causes(self, aspect: Aspect, streams_differ: bool) -> Causes:
        """`streams_differ` is about that site, before the Step."""
        site, name = aspect
        if name == STREAM and streams_differ:
            return aspect
        first, second = found = [it.evidence.occupant(site) for it in self.sides]
        if first == second:
            return (yield from self._trait(aspect, *first, streams_differ))
        if name == STREAM:
            draws = in_each(found, lambda it: "a draw" if it[0] == "born" else "none")
            yield Decision("draw", site, f"A birth advances the stream of {site}: there is {draws}.")
        elif origin := next((origin for how, origin in found if how in ("stayed", "arrived")), None):
            return (yield from self._outcome(origin))
        proposed = [it.evidence.is_proposed(site) for it in self.sides]
        hows = {how for how, _ in found}
        if "returned" in hows and (name != STREAM or proposed[0] == proposed[1]):
            return (yield from self._return(site))
        return (yield from self._proposal(site))

    def _differs(self, mask: Callable[[Side], Array], site: Site) -> bool:
        return _at(mask(self.sides[0]), site) != _at(mask(self.sides[1]), site)

    def _alive(self, site: Site) -> list[bool]:
        return [bool(_at(it.alive, site)) for it in self.sides]

    def _ordered(self, holds: Callable[[Side], object]) -> tuple[Side, Side]:
        """The side on which something holds, and then the other."""
        a, b = self.sides
        return (a, b) if holds(a) else (b, a)

    def _trait(self, aspect: Aspect, how: str | None, origin: Site | None, streams_differ: bool) -> Causes:
        """The site is filled in the same way in both worlds."""
        (site, name), (a, b) = aspect, self.sides
        assert name != OCCUPIED
        if origin is None:
            yield Decision("draw", site, f"In both, a newborn at {site} draws its traits from that site's stream.")
            return Aspect(site, STREAM) if streams_differ else Suspects(site, ("heading_seed",))
        if how == "returned":
            text = f"In both, the organism that dies at {origin} returns to {site} with its heading and sense."
            yield Decision("return", origin, text)
            return Aspect(origin, "heading" if name == "compass" else name)
        if origin != site:
            yield Decision("move", origin, f"In both, a body carries the organism from {origin} to {site}.")
        if a.trait(name, origin) != b.trait(name, origin):
            return Aspect(origin, name)
        if name == "clock":
            return Suspects(origin, ("turn_interval",))
        if a.turns(origin) != b.turns(origin):
            turns = in_each(self.sides, lambda it: "turns" if it.turns(origin) else "holds")
            yield Decision("turn", origin, f"By its clock, the compass at {origin} {turns}.")
            same = a.trait("clock", origin) == b.trait("clock", origin)
            return Suspects(origin, ("turn_interval",)) if same else Aspect(origin, "clock")
        yield Decision("turn", origin, f"In both, the compass at {origin} turns, but by different angles.")
        same = a.trait("sense", origin) == b.trait("sense", origin)
        return Suspects(origin, ("turn_step",)) if same else Aspect(origin, "sense")

    def _proposal(self, site: Site) -> Causes:
        there, other = self._ordered(lambda it: it.evidence.is_proposed(site))
        yield Decision("birth", site, f"A birth is proposed at {site} only in {there.name}.")
        if _at(other.alive, site):
            return Aspect(site)
        around = {it: [near for near in moore(it.layout, site) if _at(it.alive, near)] for it in self.sides}
        if len(around[there]) < other.rules.birth_neighbors:
            return Suspects(site, ("birth_neighbors",))
        return (yield from neighbour_count(site, list(around.values()), self._alive, "the birth"))

    def _return(self, home: Site) -> Causes:
        """No survivor ends at the home, so its claimants differ."""
        claimants = [it.evidence.claimants(home) for it in self.sides]
        origin = min(set(claimants[0]) ^ set(claimants[1]))
        side = int(origin in claimants[1])
        result = "returns there" if len(claimants[side]) == 1 else "spoils another's claim"
        text = f"Only in {SIDES[side]} does one that dies at {origin} claim {home} as its home, and it {result}."
        yield Decision("return", origin, text)
        if not all(self._alive(origin)):
            return Aspect(origin)
        for name in ("home_x", "home_y"):
            if self.sides[0].trait(name, origin) != self.sides[1].trait(name, origin):
                return Aspect(origin, name)
        if self._differs(lambda it: it.survives, origin):
            return (yield from self._survival(origin))
        return Suspects(origin, ("home_rebirth",))

    def _outcome(self, origin: Site) -> Causes:
        """Whether an organism survives, or where it ends."""
        there, other = self._ordered(lambda it: _at(it.survives, origin))
        if not _at(other.survives, origin):
            if (end := there.end(origin)) != origin:
                yield Decision("move", origin, f"In {there.name} a body carries an organism from {origin} to {end}.")
            return (yield from self._survival(origin))
        ends = in_each(self.sides, lambda it: it.end(origin))
        yield Decision("move", origin, f"The organism at {origin} ends the Step at {ends}.")
        if there.direction(origin) != other.direction(origin):
            return (yield from self._vote(origin))
        return (yield from self._block(origin, *self._ordered(lambda it: it.move(origin) != Move.MOVES)))

    def _survival(self, origin: Site) -> Causes:
        """The first phase to leave an organism in only one world."""
        if not all(self._alive(origin)):
            return Aspect(origin)
        if self._differs(lambda it: it.core, origin):
            return (yield from self._support(origin, lambda it: it.alive, lambda it: it.core, "is pruned"))
        if self._differs(lambda it: it.spared, origin):
            return (yield from self._trim(origin))
        return (yield from self._support(origin, lambda it: it.spared, lambda it: it.survives, "falls after a trim"))

    def _support(
        self, origin: Site, entering: Callable[[Side], Array], left: Callable[[Side], Array], falls: str
    ) -> Causes:
        """Those who fall in only one world hold each other up in the other. So one of them never entered the pass."""
        held, fallen = self._ordered(lambda it: _at(left(it), origin))
        text = f"In {fallen.name} the organism at {origin} {falls}, for want of support."
        distances, queue = {origin: 0}, deque([origin])
        while queue:
            site = queue.popleft()
            if not _at(entering(fallen), site):
                by = f", by way of {counted(distances[site] - 1, 'other')}" if distances[site] > 1 else ""
                yield Decision("support", origin, f"{text} In {held.name} the one at {site} holds it up{by}.")
                return (yield from self._survival(site))
            for near in moore(held.layout, site):
                if near not in distances and _at(left(held), near) and not _at(left(fallen), near):
                    distances[near] = distances[site] + 1
                    queue.append(near)
        yield Decision("support", origin, text)
        return Suspects(origin, ("support", "edges") if fallen.rules.support > held.rules.support else EDGES)

    def _trim(self, origin: Site) -> Causes:
        (a, b), (_, trimmed) = self.sides, self._ordered(lambda it: _at(it.spared, origin))
        groups = [it.group == _at(it.group, origin) for it in self.sides]
        sizes = in_each(groups, lambda group: counted(int(group.sum()), "member"))
        text = f"Only in {trimmed.name} is the organism at {origin} trimmed. Its group has {sizes}."
        # Its fate hangs on how many are at least as young as it is.
        younger = [group & (it.entry >= _at(it.entry, origin)) for it, group in zip(self.sides, groups, strict=True)]
        extra = younger[trimmed is b] & ~younger[trimmed is a]
        other = nearest(a.layout, origin, extra & (a.core != b.core))
        if other:
            yield Decision("trim", origin, f"{text} Only in {trimmed.name} is one at {other} among them.")
            return (yield from self._survival(other))
        if other := nearest(a.layout, origin, extra & ~groups[trimmed is a]):
            yield Decision("trim", origin, text)
            return (yield from self._joint(other, trimmed, lambda it: it.group))
        if other := nearest(a.layout, origin, extra):
            yield Decision("trim", origin, f"{text} Only in {trimmed.name} is it no younger than the one at {other}.")
            return Aspect(origin if self._differs(lambda it: it.entry, origin) else other, "entry")
        yield Decision("trim", origin, text)
        return Suspects(origin, ("capacity",))

    def _joint(self, member: Site, joined: Side, numbers: Callable[[Side], Array]) -> Causes:
        """A member of a group or body in one world is not in it in the other: it is dead, or a link to it is."""
        (apart,) = (it for it in self.sides if it is not joined)
        if _at(numbers(apart), member) == DEAD:
            return (yield from self._survival(member))
        piece = numbers(apart) == _at(numbers(apart), member)
        whole = numbers(joined) == _at(numbers(joined), member)
        links = _beside(piece & whole, joined.layout.wrap) & whole & (numbers(apart) == DEAD)
        if not (link := nearest(joined.layout, member, links)):
            return Suspects(member, EDGES)
        text = f"Only in {joined.name} does one at {link} join the organism at {member} to the others."
        yield Decision("body", link, text)
        return (yield from self._survival(link))

    def _vote(self, origin: Site) -> Causes:
        a, b = self.sides
        bodies = [it.body_at(origin) for it in self.sides]
        ways = in_each(
            self.sides, lambda it: "a tie" if it.direction(origin) is None else name_of(it.direction(origin))
        )
        text = f"The vote of the body at {origin} gives {ways}."
        voter = nearest(a.layout, origin, (bodies[0] != bodies[1]) | bodies[0] & (a.votes != b.votes))
        assert voter
        if all(_at(body, voter) for body in bodies):
            votes = in_each(self.sides, lambda it: name_of(_at(it.votes, voter)))
            yield Decision("vote", origin, f"{text} Its member at {voter} votes {votes}.")
            name = "compass" if a.rules.movement == "compass" else "heading"
            same = a.trait(name, voter) == b.trait(name, voter)
            return Suspects(voter, ("movement",)) if same else Aspect(voter, name)
        joined = a if _at(bodies[0], voter) else b
        yield Decision("vote", origin, f"{text} Only in {joined.name} does it have a member at {voter}.")
        return (yield from self._joint(voter, joined, lambda it: it.body))

    def _block(self, origin: Site, blocked: Side, free: Side) -> Causes:
        """With one direction, a body meets an obstacle in only one world."""
        body, text = blocked.record(origin), f"Only in {blocked.name} is the body at {origin} blocked"
        assert body.direction is not None
        target = next(iter(body.proposals or body.contested), None)
        member = toward(blocked.layout, target, body.direction, -1) if target else body.at_edge[0]
        assert member
        obstacle = f"{'a birth' if body.proposals else 'another body that also aims'} at {target}"
        text += f": its member at {member} meets {obstacle if target else 'the edge'}."
        is_shared = _at(free.body_at(origin), member)
        yield Decision("block", origin, text if is_shared else f"{text} In {free.name} it has no such member.")
        if not is_shared:
            return (yield from self._joint(member, blocked, lambda it: it.body))
        if target is None or toward(free.layout, member, body.direction) != target:
            return Suspects(member, EDGES)
        if body.proposals:
            return (yield from self._proposal(target))
        rival = next(it for it in body.rivals if toward(blocked.layout, it, blocked.direction(it) or 0) == target)
        yield Decision("rival", rival, f"Only in {blocked.name} does an organism at {rival} compete for {target}.")
        if not _at(free.survives, rival):
            return (yield from self._survival(rival))
        if free.direction(rival) != blocked.direction(rival):
            return (yield from self._vote(rival))
        return (yield from self._block(rival, free, blocked))  # an obstructed shift competes with nobody


def _at(array: Array, site: Site) -> int:
    return int(array[site.y, site.x])


def _beside(mask: Array, wrap: bool) -> Array:
    """A mask, and all of its neighbours."""
    padded = np.pad(mask, 1, "wrap" if wrap else "constant")
    rows = padded[:-2] | padded[1:-1] | padded[2:]
    return np.asarray(rows[:, :-2] | rows[:, 1:-1] | rows[:, 2:])
