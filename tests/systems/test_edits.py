"""The table of edits in the rules, row by row."""

import numpy as np
import pytest

from driftbloom import World
from tests.reference.ground import draw, mix
from tests.systems.drawings import counts_of, traits_at
from tests.systems.twins import SYSTEMS, assert_same_arrays, scenario_of


@pytest.fixture(params=SYSTEMS)
def world(request):
    """Three Steps old."""
    world = World.from_scenario(scenario_of(request.param, size=20, heading_seed=5))
    world.step(3)
    return world


def first_site(mask):
    return tuple(np.argwhere(mask)[0, ::-1].tolist())


def test_the_mixer_is_splitmix64():
    assert mix(0) == 0xE220A8397B1DCDAF


def test_each_painting_of_a_site_takes_the_next_draw_of_its_stream(world):
    world.clear()
    for n in range(5):
        world.paint(3, 4)
        assert traits_at(world, 3, 4, "heading", "stream") == (draw(5, 1, 3, 4, n) >> 61, n + 1)
        world.erase(3, 4)
        assert traits_at(world, 3, 4, "heading", "stream") == (-1, n + 1)


def test_painting_an_occupied_site_draws_nothing(world):
    before = world.arrays
    world.paint(*first_site(before["heading"] >= 0))
    assert_same_arrays(world.arrays, before)


def test_placed_headings_replace_the_drawn_ones_and_the_stream_advances(world):
    world.clear()
    world.place([[1, 0, 1]], 2, 1, headings=[[6, 6, 3]])
    assert world.arrays["heading"][1, 2:5].tolist() == [6, -1, 3]
    assert world.arrays["stream"][1, 2:5].tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("edit", "gain"),
    [
        (lambda world: world.paint(*first_site(world.arrays["heading"] < 0)), 1),
        (lambda world: world.erase(*first_site(world.arrays["heading"] >= 0)), -1),
        (lambda world: world.set_edges("bounded"), 0),
        (lambda world: world.set_edges("wrap"), 0),
    ],
)
def test_an_edit_clears_the_evidence_and_keeps_the_generation(world, edit, gain):
    population = world.counts["population"]
    assert counts_of(world)
    edit(world)
    assert (world.generation, world.counts["population"], counts_of(world)) == (3, population + gain, {})
    assert world.previous_arrays is None


def test_rules_and_edges_keep_organisms_and_streams(world):
    before = world.arrays
    world.set_edges("bounded")
    world.set_rules(**{"stride": 3} if "stride" in world.scenario.settings else {"support": 3})
    assert_same_arrays(world.arrays, before)


def test_reset_gives_the_starting_field_under_the_current_edges(world):
    start = World.from_scenario(world.scenario)
    world.set_edges("bounded")
    world.reset()
    assert_same_arrays(world.arrays, start.arrays)
    assert (world.generation, world.scenario.layout.edges) == (0, "bounded")


def test_clear_leaves_no_life_no_streams_and_generation_0(world):
    world.clear()
    assert (world.generation, world.counts["population"], world.arrays["stream"].max()) == (0, 0, 0)


@pytest.mark.parametrize(
    "change", [{"size": 25}, {"field": "ring"}, {"density": 0.5}, {"field_seed": 9}, {"heading_seed": 9}]
)
def test_size_field_density_and_seeds_are_a_reset(world, change):
    start = World.from_scenario(world.scenario.changed(change))
    world.configure(**change)
    assert world.fingerprint == start.fingerprint


def test_arrays_are_read_only_and_later_steps_leave_them_alone(world):
    arrays, twin = world.arrays, World.from_recipe(world.recipe)
    world.step(2)
    world.erase_sites([(x, y) for x in range(20) for y in range(20)])
    assert_same_arrays(arrays, twin.arrays)
    assert not any(array.flags.writeable for array in arrays.values())
