"""Every detail of Orbital Bloom's typed record, against the reference's plan."""

from collections import Counter

import pytest
from hypothesis import given, settings

from tests.reference.ground import in_order, vote
from tests.systems.twins import BLOOM, fresh_twins, rngs, small


def close(*values):
    return pytest.approx(values, abs=1e-12)


def check_steering(steering, it, reference):
    assert [each.offset for each in steering.contributions] == list(it.contributions)
    for each in steering.contributions:
        weight, tangent = it.contributions[each.offset]
        assert each.site == reference.shifted(it.start, *each.offset)
        assert abs(each.weight - weight) + abs(complex(*each.tangent) - tangent) < 1e-12
    totals = steering.weight, complex(*steering.pull), steering.influence, complex(*steering.blend)
    assert totals == close(it.weight, it.tangent, it.influence, it.blend)
    assert steering.tie == (it.direction is None)


def microsteps_of(it):
    made = [(site, True, None, []) for site in it.path]
    if not it.block:
        return made
    occupant, rivals = it.block.occupant, in_order(rival.start for rival in it.block.rivals)
    return [*made, (it.block.target, False, occupant and occupant.start, rivals)]


def candidate_of(it, site, plan):
    """Its result, its round and who else was involved."""
    if site is None:
        return "outside", None, []
    if site in plan.fates:
        return "occupied", None, [site]
    if entrants := [other.start for other in plan.fates.values() if site in other.path]:
        return "entered", None, in_order(entrants)
    if claim := it.claims.get(site):
        return "tied" if claim.rivals else "won", claim.round, claim.rivals
    if it.child and it.candidates.index(it.child) < it.candidates.index(site):
        return "not needed", None, []
    return "taken", plan.children[site].claims[site].round, [plan.children[site].start]


def check_organism(found, it, reference, plan):
    assert (found.origin, found.old_heading, found.heading, found.end) == (it.start, it.old, it.new, it.end)
    assert (found.count, found.neighbours) == (it.count, in_order(it.neighbours))
    check_steering(found.steering, it, reference)
    assert [(each.target, each.made, each.occupant, each.rivals) for each in found.microsteps] == microsteps_of(it)
    assert found.death_matches == (reference.death_above < it.count < reference.death_below)
    assert found.birth_matches == (reference.birth_above < it.count < reference.birth_below)
    assert (found.protected, found.dies, found.parenthood is not None) == (it.protected, it.dies, it.parent)
    if family := found.parenthood:
        assert family.votes == [Counter(it.votes)[heading] for heading in range(8)]
        assert (family.tie, family.combined, family.child) == (vote(it.votes) is None, it.combined, it.child)
        for each, site in zip(family.candidates, it.candidates, strict=True):
            assert each.site == site == reference.toward(it.start, each.direction)
            assert (each.result, each.round, each.others) == candidate_of(it, site, plan)


def check_site(record, site, reference, plan):
    fates = [plan.fates[start] for start in in_order(plan.fates)]
    assert (record.organism is not None) == (site in plan.fates)
    if record.organism:
        check_organism(record.organism, plan.fates[site], reference, plan)
    assert (record.arrival and record.arrival.origin) == next((it.start for it in fates if it.end == site), None)
    assert record.passers == [it.start for it in fates if site in it.path[:-1]]
    assert record.repelled == [it.start for it in fates if it.block and it.block.target == site]
    claims = {}
    for it in fates:
        if it.parent and site in it.claims:
            claims.setdefault(it.claims[site].round, []).append(it.start)
    assert [(claim.round, claim.parents) for claim in record.claims] == sorted(claims.items())
    parent = plan.children.get(site)
    assert (record.parent, record.child_heading) == ((parent.start, parent.combined) if parent else (None, None))


@settings(max_examples=30)
@given(rngs)
def test_the_record_of_every_site(rng):
    world, reference = fresh_twins(rng, BLOOM, **small(rng))
    world.step()
    reference.step()
    plan = reference.plan()
    for site in reference.sites():
        why = world.explain(*site)
        check_site(why.next, site, reference, plan)
        check_site(why.last, site, reference, reference.last)
        moore, orbit = ({(x, y) for x, y in overlay.sites.tolist()} for overlay in why.overlays)
        assert moore == reference.around(site)
        offsets = plan.fates[site].contributions if site in plan.fates else ()
        assert orbit == {reference.shifted(site, *offset) for offset in offsets}
