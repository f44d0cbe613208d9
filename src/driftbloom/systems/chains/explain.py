"""The evidence of Drifting Chains in words."""

from collections.abc import Iterator

from driftbloom.lattice.geometry import Site
from driftbloom.systems.chains.buffers import DEAD
from driftbloom.systems.chains.evidence import Evidence
from driftbloom.systems.chains.look import BODY, DESTINATIONS, HOME, REMOVALS
from driftbloom.systems.chains.records import Body, Group, Organism, Record, Return, Support
from driftbloom.systems.chains.rules import ChainsRules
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

DEATHS = {"pruned": "in the first pruning", "trimmed": "by capacity", "cascaded": "in the second pruning"}


def explain(site: Site, ahead: Evidence, behind: Evidence | None) -> Explanation:
    record, last = ahead.record(site), behind.record(site) if behind else None
    organism, rules = record.organism, ahead.rules
    sections = [*_phases(record, organism, rules, ahead.generation)] if organism else [_proposal(record, rules)]
    sections.append(Section("This site, next", list(_site_facts(record))))
    sections.append(Section("Last Step", list(_last_facts(last, rules)) if last else [NO_EVIDENCE]))
    return Explanation(
        site=site,
        generation=ahead.generation,
        summary=_fate(organism, rules, ahead.generation) if organism else _vacancy(record, rules),
        occupied=organism is not None,
        occupied_next=record.occupant is not None,
        destination=organism.destination if organism else None,
        next=record,
        last=last,
        sections=sections,
        overlays=list(_overlays(ahead, organism)) if organism else [],
    )


def events(evidence: Evidence, origin: Site) -> list[Event]:
    index, plan, events = evidence.index(origin), evidence.plan, []
    assert index is not None
    fate, home = evidence.fate(index), evidence.site(evidence.life.home[index])
    if fate != "pruned" and evidence.life.entry[index] == evidence.generation:
        events.append(Event("entry", f"Entered a chain of {plan.size[plan.group[index]]:,}.", origin))
    if fate == "blocked":
        events.append(Event("block", f"Blocked by {evidence.obstacle(index)}.", origin))
    if fate in DEATHS:
        events.append(Event("death", f"Died {DEATHS[fate]}.", origin))
        if evidence.home_return(index).result == "returns":
            events.append(Event("return", f"Returned home to {home}.", home))
    return events


def _overlays(evidence: Evidence, organism: Organism) -> Iterator[Overlay]:
    index = evidence.index(organism.origin)
    assert index is not None
    if organism.group:
        group = evidence.group_of(index)
        members = evidence.body_of(index) if organism.body else group
        yield Overlay.of(BODY, evidence.pairs(members))
        yield Overlay.of(REMOVALS, evidence.pairs(group[evidence.plan.body[group] == DEAD]))
        if organism.body and organism.body.direction is not None:
            targets, within = evidence.targets(members)
            yield Overlay.of(DESTINATIONS, targets if within.all() else targets[within])
    else:
        yield Overlay.of(REMOVALS, [organism.origin])
    yield Overlay.of(HOME, [organism.home])


def _fate(organism: Organism, rules: ChainsRules, generation: int) -> str:
    if organism.body:
        return _journey(organism, organism.body)
    assert organism.home_return
    cause = _cause(organism, rules, generation if organism.entry == -1 else organism.entry)
    afterwards = {"returns": f"; it is reborn at its home, {organism.home}", "failed": "; its return home fails"}
    return f"Dies: {cause}{afterwards.get(organism.home_return.result, '')}."


def _cause(organism: Organism, rules: ChainsRules, entry: int) -> str:
    group, first, second = organism.group, organism.first_pruning, organism.second_pruning
    if second:
        return f"trimming its group leaves it {counted(second.left, 'neighbour')}, and it needs {rules.support}"
    if group:
        cohort = f"its cohort, from generation {entry}, is among the {len(group.cohorts)} oldest, which all go"
        if entry == group.cohorts[0][0]:
            cohort = f"it is in the oldest cohort, from generation {entry}"
        return f"its group has {group.size:,} members, {group.excess:,} over capacity, and {cohort}"
    if first.entering < rules.support:
        return f"it has {counted(first.entering, 'neighbour')} and needs {rules.support}"
    return f"pruning leaves it {first.left} of its {counted(first.entering, 'neighbour')}, and it needs {rules.support}"


def _journey(organism: Organism, body: Body) -> str:
    subject, direction = f"its body of {body.size:,}", name_of(body.direction)
    if organism.fate == "rests":
        return f"Rests: the votes of {subject} {'cancel' if body.resultant == (0, 0) else 'tie'}."
    if organism.fate == "moves":
        return f"Moves {direction} to {organism.destination}: {subject} votes that way, and nothing is in its path."
    return f"Stays: {subject} votes {direction}, but is blocked by {_obstacles(body, briefly=True)}."


def _obstacles(body: Body, briefly: bool = False) -> str:
    def named(sites: list[Site]) -> str:
        return f"{sites[0]} and {len(sites) - 1:,} more" if briefly and len(sites) > 2 else listed(sites)

    causes = []
    if body.at_edge:
        causes.append(f"the edge, ahead of {named(body.at_edge)}")
    if body.proposals:
        causes.append(f"{'birth proposals' if body.proposals[1:] else 'a birth proposal'} at {named(body.proposals)}")
    if body.rivals:
        causes.append(f"a rival shift into {named(body.contested)}, from {named(body.rivals)}")
    return ", and by ".join(causes)


def _vacancy(record: Record, rules: ChainsRules) -> str:
    count = counted(len(record.neighbours), "living neighbour")
    if record.occupant == "returned":
        instead = ", in place of an ordinary birth" if record.proposed else ""
        return f"Home rebirth: the organism that dies at {record.source} returns here{instead}."
    if record.occupant == "born":
        return f"Ordinary birth: this site has {count}, and needs {rules.birth_neighbors}."
    if record.occupant == "arrived":
        return f"Fills: the organism at {record.source} moves here with its body."
    reasons = [
        "ordinary birth is off"
        if rules.birth_neighbors == 9
        else f"it has {count} of the {rules.birth_neighbors} that a birth needs"
    ]
    if record.claimants:
        reasons.append(f"the dead at {listed(record.claimants)} tie for it as their home")
    return f"Stays empty: {', and '.join(reasons)}."


def _neighbours(record: Record) -> Fact:
    return (
        "Original neighbours",
        f"{len(record.neighbours)}, at {listed(record.neighbours)}" if record.neighbours else "0",
    )


def _proposal(record: Record, rules: ChainsRules) -> Section:
    verdict = f"{'proposed' if record.proposed else 'not proposed'}; it needs {rules.birth_neighbors}"
    return Section("Propose", [_neighbours(record), ("Ordinary birth", verdict)])


def _phases(record: Record, organism: Organism, rules: ChainsRules, generation: int) -> Iterator[Section]:
    entry = f"generation {organism.entry}"
    if organism.entry == -1:
        entry = f"generation {generation}, in this Step" if organism.group else "none, as it has not qualified"
    clock = f"{organism.clock} of {rules.turn_interval}" if rules.turn_interval else f"{organism.clock}, held"
    traits = [
        ("Home", str(organism.home)),
        ("Original heading", name_of(organism.heading)),
        ("Compass", name_of(organism.compass)),
        ("Sense", "clockwise" if organism.sense > 0 else "counterclockwise"),
        ("Clock", clock),
    ]
    yield Section("Organism", traits)
    first = _pruning(organism.first_pruning, rules)
    yield Section("Prune", [_neighbours(record), ("First pruning", first), ("Chain entry", entry)])
    if organism.group:
        yield _trim(organism.group, rules, organism.fate == "trimmed")
    if organism.second_pruning:
        yield Section("Prune again", [("Second pruning", _pruning(organism.second_pruning, rules))])
    if body := organism.body:
        voters = "compasses" if rules.movement == "compass" else "original headings"
        vote = [
            ("Body", counted(body.size, "member")),
            ("Votes", f"{votes_in_words(body.votes)}, by {voters}"),
            ("Resultant", vector(*body.resultant)),
            ("Direction", name_of(body.direction)),
        ]
        yield Section("Vote", vote)
        yield Section("Move", [("Fate", _source_fate(organism, rules))])
    if organism.home_return:
        facts = [("Fate", f"dies {DEATHS[organism.fate]}"), ("Home return", _return(organism, organism.home_return))]
        yield Section("Return", facts)


def _pruning(support: Support, rules: ChainsRules) -> str:
    verdict = "stays" if support.left >= rules.support else "removed"
    before = counted(support.entering, "neighbour")
    return f"{verdict}, with {before} before and {support.left} after; it needs {rules.support}"


def _trim(group: Group, rules: ChainsRules, trimmed: bool) -> Section:
    facts = [
        ("Group before trimming", counted(group.size, "member")),
        ("Excess", f"{group.excess:,} over a capacity of {rules.capacity:,}"),
    ]
    if not group.cohorts:
        return Section("Trim", facts)
    removed = sum(size for _, size in group.cohorts)
    how = f"in {counted(len(group.cohorts), 'whole cohort')}"
    if group.cascaded:
        how = f"of which {removed:,} {how}, and {group.cascaded:,} in the second pruning"
    facts += [
        ("Removed", f"{removed + group.cascaded:,}, {how}"),
        (
            "Cutoff",
            f"entry at or before generation {group.cutoff}; this organism is {'removed' if trimmed else 'spared'}",
        ),
    ]
    rows = [(f"generation {entry}", f"{size:,}") for entry, size in group.cohorts]
    return Section("Trim", facts, [("Cohort", "Removed"), *rows])


def _source_fate(organism: Organism, rules: ChainsRules) -> str:
    """Without a verb's tense, so that it serves for the next Step and the last."""
    if organism.body is None:
        support = organism.second_pruning or organism.first_pruning
        detail = _pruning(support, rules).removeprefix("removed, with ")
        if organism.group and organism.fate == "trimmed":
            detail = f"a group of {organism.group.size:,}, with its cutoff at generation {organism.group.cutoff}"
        return f"removed {DEATHS[organism.fate]} ({detail})"
    if organism.fate == "blocked":
        return f"blocked, going {name_of(organism.body.direction)}, by {_obstacles(organism.body)}"
    return (
        "at rest"
        if organism.fate == "rests"
        else f"shifted {name_of(organism.body.direction)} to {organism.destination}"
    )


def _return(organism: Organism, attempt: Return) -> str:
    causes = [f"taken by the survivor from {attempt.occupant}"] if attempt.occupant else []
    if attempt.rivals:
        causes.append(f"claimed from {listed(attempt.rivals)} too")
    return {
        "returns": f"reborn at {organism.home}",
        "at home": "none, for a death at home",
        "switched off": "switched off",
        "failed": f"failed, with {organism.home} {joined(causes)}",
    }[attempt.result]


def _occupant(record: Record) -> str:
    return {
        None: "empty",
        "stayed": "a survivor that stays in place",
        "arrived": f"an arrival from {record.source}",
        "born": "an ordinary newborn",
        "returned": f"a home rebirth, after a death at {record.source}",
    }[record.occupant]


def _site_facts(record: Record) -> Iterator[Fact]:
    if record.claimants:
        yield "Claimed as home by", listed(record.claimants)
    yield "After the Step", _occupant(record)


def _last_facts(last: Record, rules: ChainsRules) -> Iterator[Fact]:
    if organism := last.organism:
        yield "The organism that began here", _source_fate(organism, rules)
        if organism.home_return:
            yield "Its home return", _return(organism, organism.home_return)
    if last.claimants:
        yield "Claimed as home by", listed(last.claimants)
    yield "Here after that Step", _occupant(last)
