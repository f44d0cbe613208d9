"""Tables of organisms: listing them, putting them with traits, and the fates of a Step."""

import numpy as np
import pytest
from hypothesis import given, settings

from driftbloom import World
from driftbloom.lattice.geometry import pack, site_of
from driftbloom.runs.edits import Paint
from driftbloom.systems import traits
from driftbloom.systems.fates import NO_BODY, NOWHERE
from tests.reference.chains import Organism
from tests.reference.ground import in_order
from tests.systems.twins import CHAINS, SYSTEMS, any_twins, assert_agree, passages, rngs, scenario_of


def fates_of(reference):
    plan = reference.last
    if hasattr(plan, "fates"):
        return {site: "died" if it.dies else "blocked" if it.block else "moved" for site, it in plan.fates.items()}
    passes = {"pruned": plan.frozen - plan.core, "trimmed": plan.core - plan.kept, "cascaded": plan.kept}
    fates = {site: name for name, sites in passes.items() for site in sites}
    for body in plan.bodies:
        fates |= dict.fromkeys(body.members, "moved" if body.moves else "blocked" if body.shift else "rested")
    return fates


@pytest.mark.parametrize("system", SYSTEMS)
@settings(max_examples=40)
@given(rngs)
def test_fates_and_organisms_are_those_of_the_reference(system, rng):
    world, reference = any_twins(rng, system)
    for _ in range(4):
        world.step()
        reference.step()
        fates, plan, ends = world._history.engine.fates(), reference.last, passages(reference)[0]
        origins = list(map(site_of, fates.origin))
        assert dict(zip(origins, (world.system.fates[it].name for it in fates.fate), strict=True)) == fates_of(
            reference
        )
        assert {a: site_of(b) for a, b in zip(origins, fates.destination, strict=True) if b != NOWHERE} == ends
        assert list(map(site_of, fates.newborn)) == in_order(set(reference.life) - set(ends.values()))
        if system == CHAINS:
            bodies = {frozenset(map(site_of, fates.origin[fates.body == it])) for it in set(fates.body) - {NO_BODY}}
            assert bodies == {frozenset(body.members) for body in plan.bodies}
            assert (fates.parent == NOWHERE).all()
        else:
            assert list(map(site_of, fates.parent)) == [plan.children[site_of(it)].start for it in fates.newborn]
    listed = world.arrays.organisms()
    assert list(zip(listed["x"], listed["y"], strict=True)) == in_order(reference.life)
    for trait in world.system.traits:
        assert listed[trait.name].dtype == trait.dtype
        assert np.array_equal(listed[trait.name], world.arrays[trait.name][listed["y"], listed["x"]])


@settings(max_examples=40)
@given(rngs)
def test_putting_with_traits_follows_the_rules(rng):
    world, reference = any_twins(rng, CHAINS, density=0.3)
    sites = rng.choices(reference.sites(), k=40)
    for twin in world, reference:
        for site in sites[:5]:
            twin.erase(*site)
    choices = {"heading": range(-1, 8), "compass": range(-1, 8), "sense": (-1, 0, 1), "clock": range(255)}
    choices |= {"entry": (0, 1, 2, 6, 400), "home_x": range(-30, 30), "home_y": range(-30, 30)}
    carried = {it.name: np.array(rng.choices(choices[it.name], k=40), it.dtype) for it in world.system.traits}
    world._history.edit(Paint(pack(*np.array(sites).T), carried))
    for site, row in zip(sites, zip(*(it.tolist() for it in carried.values()), strict=True), strict=True):
        if site in reference.life:
            continue
        heading, compass, sense, clock, age, *offset = row
        new, entry = reference.fresh(site, None if heading < 0 else heading), reference.generation - age
        sides = reference.width, reference.height
        nearest = tuple(min(max(a + b, 0), side - 1) for a, b, side in zip(site, offset, sides, strict=True))
        reference.life[site] = Organism(
            new.heading,
            new.compass if compass < 0 else compass,
            sense or new.sense,
            clock % (reference.turn_interval or 1),
            entry - (entry < 0) if age else -1,
            reference.shifted(site, *offset) or nearest,
        )
    for _ in range(4):
        assert_agree(world, reference)
        world.step()
        reference.step()


@pytest.mark.parametrize("turn", [True, False])
def test_a_turned_or_mirrored_copy_has_that_future_in_another_generation(turn):
    scenario = scenario_of(CHAINS, size=24, birth_neighbors=9, capacity=12, support=1, density=0.3, turn_interval=3)
    world, copy = World.from_scenario(scenario), World.from_scenario(scenario.changed({"field": "empty"}))
    world.step(5)
    kinds = world.system.traits

    def image(state):
        listed = state.organisms()
        x, y, carried = listed["x"], listed["y"], traits.lifted(kinds, listed, state)
        if turn:
            return pack(23 - y, x), traits.turned(kinds, carried)
        return pack(23 - x, y), traits.mirrored(kinds, carried)

    copy._history.edit(Paint(*image(world.arrays)))
    assert copy.arrays["entry"].min() == -6
    world.step(6)
    copy.step(6)
    sites, expected = image(world.arrays)
    listed = copy.arrays.organisms()
    assert len(sites) > 10
    assert np.array_equal(pack(listed["x"], listed["y"]), np.sort(sites))
    for name, values in traits.lifted(kinds, listed, copy.arrays).items():
        assert np.array_equal(values, expected[name][sites.argsort()]), name
