"""The evidence of Orbital Bloom in words."""

from collections.abc import Iterator

from driftbloom.lattice.geometry import Site, moore
from driftbloom.lattice.votes import resultant
from driftbloom.systems.bloom.evidence import Candidate, Evidence, Microstep, Organism, Parenthood, Record
from driftbloom.systems.bloom.look import ORBIT
from driftbloom.systems.bloom.rules import BloomRules, matched
from driftbloom.systems.explanation import (
    NO_EVIDENCE,
    Explanation,
    Fact,
    Overlay,
    Section,
    counted,
    joined,
    listed,
    name_of,
    vector,
    votes_in_words,
)
from driftbloom.systems.fates import Event
from driftbloom.systems.look import MOORE


def explain(site: Site, generation: int, ahead: Evidence, behind: Evidence | None) -> Explanation:
    record, last = ahead.record(site), behind.record(site) if behind else None
    organism, rules = record.organism, ahead.rules
    sections = [*_phases(organism, rules)] if organism else []
    sections.append(Section("This site, next", list(_site_facts(record))))
    sections.append(Section("Last Step", list(_last_facts(last)) if last else [NO_EVIDENCE]))
    orbit = [it.site for it in organism.steering.contributions] if organism else []
    return Explanation(
        site=site,
        generation=generation,
        summary=_fate(organism, rules) if organism else _vacancy(record),
        occupied=organism is not None,
        occupied_next=record.parent is not None or (record.arrival is not None and not record.arrival.dies),
        destination=organism.end if organism and not organism.dies else None,
        next=record,
        last=last,
        sections=sections,
        overlays=[Overlay.of(MOORE, moore(ahead.layout, site)), Overlay.of(ORBIT, orbit)],
    )


def events(evidence: Evidence, origin: Site) -> list[Event]:
    events, last, dies = [], evidence.microsteps(origin)[-1], evidence.dies(origin)
    if not last.made:
        events.append(Event("block", f"Blocked {_obstacle(last)}.", origin))
    if child := evidence.child(origin):
        events.append(Event("child", f"Had a child at {child}.", origin))
    if dies:
        events.append(Event("death", f"Died at {evidence.end(origin)}.", origin))
    return events


def _fate(organism: Organism, rules: BloomRules) -> str:
    last, moved = organism.microsteps[-1], organism.end != organism.origin
    if organism.dies:
        where = f" at {organism.end}" if moved else ""
        unprotected = f"it is blocked {_obstacle(last)}, so no move protects it"
        return (
            f"Dies{where}: it has {counted(organism.count, 'neighbour')}, which is in the death interval, "
            f"and {unprotected if rules.protection else 'protection is off'}."
        )
    heading = name_of(organism.heading)
    turn = f"turns from {name_of(organism.old_heading)} to {heading}"
    clauses = [turn if organism.heading != organism.old_heading else f"keeps heading {heading}"]
    if moved:
        clauses.append(f"moves to {organism.end}")
    if organism.protected:
        clauses.append("escapes death by moving")
    if not last.made:
        clauses.append(f"is {'then ' * moved}blocked {_obstacle(last)}")
    child = ""
    if parenthood := organism.parenthood:
        child = f"; it has a child at {parenthood.child}" if parenthood.child else "; it wins no site for a child"
    return f"Survives: it {joined(clauses)}{child}."


def _vacancy(record: Record) -> str:
    if record.parent:
        return (
            f"A child is born here, heading {name_of(record.child_heading)}: "
            f"the parent at {record.parent} is the only one to claim this site in round {record.claims[-1].round}."
        )
    if record.arrival and record.arrival.dies:
        return f"Stays empty: the organism from {record.arrival.origin} arrives here and dies."
    if record.arrival:
        return (
            f"Fills: the organism from {record.arrival.origin} moves here, heading {name_of(record.arrival.heading)}."
        )
    reasons = []
    if record.passers:
        reasons.append(f"it is only passed through, from {listed(record.passers)}")
    if record.repelled:
        reasons.append(f"movement into it from {listed(record.repelled)} is blocked")
    if record.claims:
        reasons.append(f"the parents at {listed(record.claims[0].parents)} tie for it")
    return f"Stays empty: {'; '.join(reasons) or 'nobody moves here, and no parent claims it'}."


def _obstacle(microstep: Microstep) -> str:
    if microstep.target is None:
        return "by the edge"
    causes = []
    if microstep.occupant == microstep.target:
        causes.append(f"the organism at {microstep.target}")
    elif microstep.occupant:
        causes.append(f"the organism from {microstep.occupant}, which has reached {microstep.target}")
    if microstep.rivals:
        rivals = "a rival" if len(microstep.rivals) == 1 else "rivals"
        causes.append(f"{rivals} from {listed(microstep.rivals)}, also aiming at {microstep.target}")
    return "by " + ", and by ".join(causes)


def _phases(organism: Organism, rules: BloomRules) -> Iterator[Section]:
    neighbours = f", at {listed(organism.neighbours)}" if organism.neighbours else ""
    yield Section("Count", [("Moore count", f"{organism.count}{neighbours}")])
    yield _steer(organism, rules)
    moves = [
        (f"Microstep {number}", f"to {it.target}" if it.made else f"blocked {_obstacle(it)}")
        for number, it in enumerate(organism.microsteps, 1)
    ]
    yield Section("Move", [*moves, ("Ends at", str(organism.end))])
    protection = "on, and it moves" if organism.end != organism.origin else "on, but it makes no microstep"
    result = f"dies at {organism.end}" if organism.dies else "death is vetoed" if organism.protected else "survives"
    interval = _interval(rules.death, rules.death_above, rules.death_below, organism.count, organism.death_matches)
    protection = protection if rules.protection else "off"
    yield Section("Die", [("Death interval", interval), ("Protection", protection), ("Result", result)])
    interval = _interval(rules.birth, rules.birth_above, rules.birth_below, organism.count, organism.birth_matches)
    if organism.parenthood:
        yield _birth(organism.parenthood, interval)
    else:
        reason = (
            "birth is off" if not rules.birth else "it dies" if organism.birth_matches else "its count does not match"
        )
        yield Section("Give birth", [("Birth interval", interval), ("Result", f"no child, as {reason}")])


def _interval(on: bool, above: int, below: int, count: int, matches: bool) -> str:
    verdict = "matches" if matches else "does not match"
    return f"{above} < count < {below} is {matched(above, below)}; {count} {verdict}{'' if on else ' (switched off)'}"


def _steer(organism: Organism, rules: BloomRules) -> Section:
    steering, new = organism.steering, name_of(organism.heading)
    facts = [
        ("Old heading", name_of(organism.old_heading)),
        ("Contributions", f"{len(steering.contributions)} within radius {rules.radius}, {rules.sense}"),
        ("Total weight", f"{steering.weight:.4f}"),
        ("Weighted tangents", vector(*steering.pull)),
        ("Influence", f"{steering.influence:.4f} at strength {rules.strength:g}"),
        ("Blend", vector(*steering.blend)),
        ("New heading", f"{new}, kept because the blend has no nearest direction" if steering.tie else new),
    ]
    rows = [
        (str(it.site), "({:+}, {:+})".format(*it.offset), f"{it.weight:.4f}", vector(*it.tangent))
        for it in steering.contributions
    ]
    return Section("Steer", facts, [("Site", "Offset", "Weight", "Tangent"), *rows] if rows else ())


def _birth(parenthood: Parenthood, interval: str) -> Section:
    combined = name_of(parenthood.combined)
    facts = [
        ("Birth interval", interval),
        ("Group vote", f"{votes_in_words(parenthood.votes)}; sum {vector(*resultant(parenthood.votes))}"),
        ("Combined heading", f"{combined}, its own, because the vote ties" if parenthood.tie else combined),
        ("Result", f"a child at {parenthood.child}" if parenthood.child else "no child, as it wins no candidate"),
    ]
    rows = [
        (str(rank), f"{name_of(it.direction)} {it.site or ''}".strip(), _result(it))
        for rank, it in enumerate(parenthood.candidates, 1)
    ]
    return Section("Give birth", facts, [("Rank", "Candidate", "Result"), *rows])


def _result(candidate: Candidate) -> str:
    return {
        "outside": "outside the world",
        "occupied": "occupied at the start",
        "entered": f"entered from {listed(candidate.others)}",
        "taken": f"won by {listed(candidate.others)} in round {candidate.round}",
        "tied": f"tied with {listed(candidate.others)} in round {candidate.round}",
        "won": f"won in round {candidate.round}",
        "not needed": "not needed",
    }[candidate.result]


def _site_facts(record: Record) -> Iterator[Fact]:
    arrival = record.arrival
    if record.repelled:
        yield "Blocked on the way in", listed(record.repelled)
    if record.passers:
        yield "Passing through", listed(record.passers)
    for claim in record.claims:
        yield f"Birth round {claim.round}", f"{'tied by' if claim.parents[1:] else 'won by'} {listed(claim.parents)}"
    if arrival:
        who = "this organism" if arrival is record.organism else f"the organism from {arrival.origin}"
        dies = f"empty, as {who} dies here, with {counted(arrival.count, 'neighbour')}"
        yield "After the Step", dies if arrival.dies else f"{who}, heading {name_of(arrival.heading)}"
    elif record.parent:
        yield "After the Step", f"a child of {record.parent}, heading {name_of(record.child_heading)}"
    else:
        yield "After the Step", "empty"


def _last_facts(last: Record) -> Iterator[Fact]:
    arrival, leaver = last.arrival, last.organism
    if last.parent:
        yield "Birth", f"born here to the parent that began at {last.parent}, in round {last.claims[-1].round}"
    elif arrival and arrival.dies:
        yield "Death", f"an organism from {arrival.origin} died here, with {counted(arrival.count, 'neighbour')}"
    elif arrival:
        final = arrival.microsteps[-1]
        yield "Came from", str(arrival.origin) if arrival is not leaver else "here, without moving"
        yield "Old heading", name_of(arrival.old_heading)
        made = sum(it.made for it in arrival.microsteps)
        yield "Microsteps made", f"{made}" if final.made else f"{made}, then blocked {_obstacle(final)}"
        yield "Moore count", str(arrival.count)
        unmatched = "matched, but was switched off" if arrival.death_matches else "did not match"
        yield "Death", "matched, and was vetoed by moving" if arrival.protected else unmatched
    if leaver and leaver is not arrival:
        yield "Left", f"the organism that began here moved to {leaver.end}{' and died' * leaver.dies}"
    if not (last.parent or arrival or leaver):
        yield "This site", "was empty before and after"
