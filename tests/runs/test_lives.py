"""Following an organism forward, tracing it backward, and running until an event, all against the reference."""

from random import Random

import pytest
from hypothesis import given, settings

from driftbloom import World
from tests.runs.cramped import cramp
from tests.systems.drawings import QUIET
from tests.systems.twins import BLOOM, CHAINS, SYSTEMS, assert_agree, fresh_twins, passages, rngs, scenario_of

SMALL = {"width": 11, "height": 10, "field": "soup", "density": 0.3}


def staged(system, *organisms, **rules):
    """A world of (x, y, heading) triples under quiet rules."""
    world = World.from_scenario(scenario_of(system, **{"size": 12, "field": "empty", **QUIET[system], **rules}))
    for organism in organisms:
        world.paint(*organism)
    return world


@pytest.mark.parametrize("system", SYSTEMS)
@settings(max_examples=15)
@given(rngs)
def test_a_life_is_the_path_that_the_reference_took(system, rng):
    with cramp():
        world, reference = fresh_twins(rng, system, **SMALL)
        paths = {site: [site] for site in reference.life}
        for _ in range(12):
            world.step()
            reference.step()
            paths = {end: [*paths[site], end] for site, end in passages(reference)[0].items()}
            if rng.random() < 0.3:
                site = rng.choice(reference.sites())
                paths.pop(site, None)
                for twin in world, reference:
                    twin.erase(*site)
                    twin.paint(*site)
            paths = {site: paths.get(site, [site]) for site in reference.life}
        for site in rng.sample(sorted(paths), min(5, len(paths))):
            life = world.life(*site)
            assert (life.first, life.path) == (13 - len(paths[site]), paths[site])
            assert [it.generation for it in life.moments] == sorted(it.generation for it in life.moments)
        assert_agree(world, reference)


@pytest.mark.parametrize("system", SYSTEMS)
@settings(max_examples=25)
@given(rngs)
def test_following_until_death(system, rng):
    world, reference = fresh_twins(rng, system, **SMALL)
    site = rng.choice(sorted(reference.life))
    lookout = world.lookout(until="death", follow=site)
    list(lookout.batches(10))
    while reference.generation < world.generation:
        reference.step()
        ends, dead = passages(reference)
        assert site not in dead
        site = ends[site]
    assert lookout.followed == site
    assert_agree(world, reference)
    if lookout.halt:
        reference.step()
        assert lookout.halt.site == site in passages(reference)[1]
    else:
        assert world.generation == 10


@pytest.mark.parametrize(("event", "count"), [("trim", "trimmed"), ("rebirth", "returns")])
@pytest.mark.parametrize("history", [0, 2**20])
def test_run_until_stops_just_before_each_event_in_turn_and_selects_a_witness(event, count, history):
    rules = {"capacity": 25, "support": 1, "birth_neighbors": 4, "home_rebirth": True, "turn_interval": 3}
    world, reference = fresh_twins(Random(2), CHAINS, width=16, height=16, field="soup", density=0.15, **rules)
    world = World.from_scenario(world.scenario, history=history)
    for _ in range(4):
        halt = world.run_until(event, 200)
        assert halt.generation == world.generation == world.end
        while reference.generation < world.generation:
            reference.step()
            assert reference.counts[count] == 0
        assert_agree(world, reference)
        reference.step()
        plan = reference.last
        assert halt.site in (plan.core - plan.kept if event == "trim" else plan.returns.values())


def test_run_until_extinction_stops_with_the_last_still_alive():
    world = staged(BLOOM, (0, 5, 2), (7, 5, 6), death=True, death_above=0)
    halt = world.run_until("extinction")
    assert (halt.generation, halt.site, world.counts["population"], world.end) == (3, (3, 5), 2, 3)
    assert world.explain(*halt.site).destination is None
    assert (str(world.run_until("extinction")), world.generation) == ("Nothing is alive.", 4)


def test_any_wait_ends_at_the_first_empty_generation():
    world = staged(BLOOM, (0, 5, 2), (7, 5, 6), death=True, death_above=0)
    assert (world.run_until("cycle").generation, world.end) == (4, 4)


def test_an_empty_world_does_not_end_the_wait_while_an_edit_lies_ahead():
    world = staged(CHAINS, capacity=1)
    world.step(7)
    world.paint_sites([(1, 1), (2, 2)])
    world.seek(0)
    assert world.run_until("trim").generation == 7


def test_run_until_a_cycle_stops_at_the_first_repeat():
    world = staged(BLOOM, (0, 0, 2))
    assert str(world.run_until("cycle")) == "The run has settled: a cycle of period 12 from generation 0."
    assert world.generation == world.end == 12


def test_run_until_gives_up_at_its_limit():
    world = staged(BLOOM, (0, 0, 2))
    assert (world.run_until("extinction", 50), world.generation) == (None, 50)


def test_the_outcome_at_a_halt_knows_nothing_of_what_follows():
    lookout = staged(BLOOM, (0, 5, 2), (7, 5, 6), death=True, death_above=0).lookout(until="extinction", survey=True)
    assert sum(len(rows) for rows in lookout.batches(100)) == 3
    assert lookout.outcome.kind == "still changing"


def test_a_halt_before_one_death_does_not_let_anothers_pass():
    world = staged(BLOOM, (0, 5, 2), (7, 5, 6), death=True, death_above=0)
    assert world.run_until("death", follow=(0, 5)).site == (3, 5)
    assert world.run_until("death", follow=(4, 5)).generation == 3


def test_an_erased_organism_is_not_mistaken_for_its_successor():
    world = staged(BLOOM, (0, 5, 2))
    world.step(3)
    world.erase(3, 5)
    world.paint(3, 5)
    assert world.life(3, 5).path == [(3, 5)]
    world.seek(0)
    halt = world.run_until("death", follow=(0, 5))
    assert (halt.generation, halt.site, halt.text) == (3, None, "The followed organism is gone.")


def test_a_long_block_is_told_once():
    world = staged(BLOOM, (2, 5, 6), edges="bounded")
    world.step(9)
    painted, blocked = world.life(0, 5).moments
    assert (painted.generation, painted.site, painted.text) == (0, (2, 5), "Painted.")
    assert (blocked.generation, blocked.site) == (2, (0, 5))
    assert blocked.text.endswith("The first of 7 blocks in a row.")


def told(life):
    return [(moment.generation, moment.site, moment.kind) for moment in life.moments]


def test_a_childs_life_begins_with_its_parent():
    world = staged(BLOOM, (5, 5, 2), birth=True)
    world.step(2)
    life = world.life(5, 5)
    assert (life.first, life.path) == (1, [(4, 5), (5, 5)])
    assert told(life) == [(0, (5, 5), "birth"), (1, (4, 5), "child")]


def test_a_life_goes_on_through_a_death_and_a_return():
    world = staged(CHAINS, (0, 5, 2), (1, 5, 2), support=1, home_rebirth=True)
    world.step(3)
    world.erase(4, 5)
    world.step()
    life = world.life(0, 5)
    assert life.path == [(0, 5), (1, 5), (2, 5), (3, 5), (0, 5)]
    assert told(life) == [(0, (0, 5), "birth"), (0, (0, 5), "entry"), (3, (3, 5), "death"), (3, (0, 5), "return")]


def test_a_halt_without_a_step_does_not_bring_cleared_evidence_back():
    world = staged(BLOOM, (0, 5, 2), (7, 5, 6), death=True, death_above=0)
    world.step(3)
    world.erase(9, 9)
    assert world.run_until("extinction").generation == 3
    assert world.previous_arrays is None
