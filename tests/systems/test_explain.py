"""The inspector predicts the next Step, remembers the last, and changes nothing."""

import json
import re

import pytest
from hypothesis import given, settings

from driftbloom import World
from driftbloom.systems.registry import system_named
from tests.systems.twins import SYSTEMS, any_twins, assert_agree, passages, rngs, small


@pytest.mark.parametrize("system", SYSTEMS)
@settings(max_examples=15)
@given(rngs)
def test_explain_predicts_the_next_step_at_every_site_and_changes_nothing(system, rng):
    world, reference = any_twins(rng, system, **small(rng))
    earlier = dict.fromkeys(reference.sites())
    for _ in range(2):
        whys = {site: world.explain(*site) for site in reference.sites()}
        assert_agree(world, reference)
        before = set(reference.life)
        world.step()
        reference.step()
        assert_agree(world, reference)
        ends, dead = passages(reference)
        for site, why in whys.items():
            assert (why.site, why.generation) == (site, world.generation - 1)
            assert (why.occupied, why.occupied_next) == (site in before, site in reference.life)
            assert why.destination == (None if site in dead else ends.get(site))
            assert why.last == earlier[site]
            earlier[site] = why.next


@pytest.mark.parametrize("system", SYSTEMS)
@settings(max_examples=10)
@given(rngs)
def test_every_explanation_is_readable_and_names_only_real_sites(system, rng):
    world, reference = any_twins(rng, system, **small(rng))
    world.step()
    for site in rng.sample(reference.sites(), 30):
        why = world.explain(*site)
        text = str(why)
        assert text.startswith(why.summary)
        assert re.fullmatch(r"[A-Z][^.]*\.", why.summary)
        assert not re.search(r"None|np\.|Site\(|nan", text)
        named = {(int(x), int(y)) for x, y in re.findall(r"\((\d+), (\d+)\)", text)}
        named |= {(x, y) for overlay in why.overlays for x, y in overlay.sites.tolist()}
        assert named <= set(reference.sites())
        assert json.loads(json.dumps(why.as_dict()))["site"] == list(site)


@pytest.mark.parametrize("system", SYSTEMS)
@settings(max_examples=3)
@given(rngs)
def test_an_edit_is_seen_at_once_and_clears_the_last_step(system, rng):
    world, _ = any_twins(rng, system, **small(rng))
    world.step()
    world.explain(3, 3)
    for edit, occupied in (world.paint, True), (world.erase, False):
        edit(3, 3)
        assert (world.explain(3, 3).occupied, world.explain(3, 3).last) == (occupied, None)


def test_the_number_removed_is_the_number_of_crosses():
    world = World.from_preset("archipelago")
    world.step()
    why = world.explain(5, 7)
    (crosses,) = [it.sites for it in why.overlays if it.symbol.shape == "cross"]
    assert len(crosses) == 74
    assert "Removed: 74, of which 69 in 1 whole cohort, and 5 in the second pruning" in str(why)


def test_a_halt_names_the_place_of_its_event_as_well_as_the_organism():
    world = World.from_preset("archipelago")
    world.step(60)
    halt = world.run_until("rebirth")
    assert halt.site == (107, 0)
    assert "The organism at (107, 0) dies" in halt.text
    assert "reborn at its home, (101, 10)" in halt.text


@pytest.mark.parametrize("system", SYSTEMS)
def test_no_two_marks_look_the_same(system):
    look = system_named(system).look
    marks = [*look.marks, *look.overlays]
    assert len({(mark.shape, mark.colour) for mark in marks}) == len(marks)
