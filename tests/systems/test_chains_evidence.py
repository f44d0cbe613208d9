"""Every detail of Drifting Chains' typed record, against the reference's plan."""

from collections import Counter

import pytest
from hypothesis import given, settings

from driftbloom.systems.chains.look import BODY, DESTINATIONS, HOME, REMOVALS
from driftbloom.systems.chains.records import Body, Group, Organism, Record, Return, Support
from tests.reference.ground import UNITS, in_order
from tests.systems.twins import CHAINS, any_twins, rngs, small


def group_at(site, plan):
    return next((group for group in plan.groups if site in group), None)


def body_at(site, plan):
    return next((body for body in plan.bodies if site in body.members), None)


def group_record(group, reference, plan):
    cohorts = sorted(Counter(plan.entry[site] for site in group - plan.kept).items())
    cutoff, cascaded = cohorts[-1][0] if cohorts else None, len(group & plan.kept - plan.survivors)
    return Group(len(group), max(0, len(group) - reference.capacity), cutoff, cohorts, cascaded)


def body_record(body):
    resultant = sum(UNITS[heading] for heading in body.votes)
    others = [other for bodies in body.contested.values() for other in bodies if other is not body]
    return Body(
        size=len(body.members),
        votes=[body.votes.count(heading) for heading in range(8)],
        resultant=pytest.approx((resultant.real, resultant.imag), abs=1e-9),
        direction=body.direction,
        at_edge=in_order(site for site, target in body.shift.items() if target is None),
        proposals=in_order(body.newborns),
        contested=in_order(body.contested),
        rivals=in_order({site for other in others for site, target in other.shift.items() if target in body.contested}),
    )


def return_record(site, reference, plan):
    home = plan.life[site].home
    if not reference.home_rebirth or home == site:
        return Return("at home" if reference.home_rebirth else "switched off", None, [])
    occupant = next((start for start, end in plan.ends.items() if end == home), None)
    return Return("returns" if home in plan.returns else "failed", occupant, in_order(set(plan.claims[home]) - {site}))


def organism_record(site, reference, plan):
    def support(before, after):
        return Support(len(reference.neighbours(site, before)), len(reference.neighbours(site, after)))

    group, body = group_at(site, plan), body_at(site, plan)
    if body:
        fate = "moves" if body.moves else "rests" if body.direction is None else "blocked"
    else:
        fate = "cascaded" if site in plan.kept else "trimmed" if site in plan.core else "pruned"
    return Organism(
        origin=site,
        **plan.life[site]._asdict(),
        fate=fate,
        first_pruning=support(plan.frozen, plan.core),
        group=group and group_record(group, reference, plan),
        second_pruning=support(plan.kept, plan.survivors) if site in plan.kept else None,
        body=body and body_record(body),
        destination=plan.ends.get(site),
        home_return=None if body else return_record(site, reference, plan),
    )


def site_record(site, reference, plan):
    source = next((start for start, end in plan.ends.items() if end == site), plan.returns.get(site))
    if source:
        occupant = "returned" if site in plan.returns else "stayed" if source == site else "arrived"
    else:
        occupant = "born" if site in plan.births else None
    return Record(
        neighbours=in_order(reference.neighbours(site, plan.frozen)),
        organism=organism_record(site, reference, plan) if site in plan.frozen else None,
        proposed=site in plan.proposals,
        claimants=in_order(plan.claims.get(site, [])),
        occupant=occupant,
        source=source,
    )


def overlays_at(site, plan):
    if site not in plan.frozen:
        return {}
    group, body = group_at(site, plan), body_at(site, plan)
    return {
        BODY: body.members if body else group,
        REMOVALS: group - plan.survivors if group else {site},
        DESTINATIONS: body and body.targets - {None},
        HOME: {plan.life[site].home},
    }


@settings(max_examples=30)
@given(rngs)
def test_the_record_of_every_site(rng):
    world, reference = any_twins(rng, CHAINS, **small(rng))
    world.step()
    reference.step()
    plan = reference.plan()
    for site in reference.sites():
        why = world.explain(*site)
        assert why.next == site_record(site, reference, plan)
        assert why.last == site_record(site, reference, reference.last)
        drawn = {it.symbol: {(x, y) for x, y in it.sites.tolist()} for it in why.overlays if len(it.sites)}
        assert drawn == {symbol: sites for symbol, sites in overlays_at(site, plan).items() if sites}
