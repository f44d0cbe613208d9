"""The engines against the reference: every array and count, after every Step and edit."""

import random

import numpy as np
import pytest
from hypothesis import given, settings

from driftbloom import World
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.registry import presets
from tests.systems.twins import (
    AWKWARD_WIDTHS,
    BLOOM,
    CHAINS,
    SYSTEMS,
    aged_twins,
    any_twins,
    assert_agree,
    fresh_twins,
    random_rules,
    reference_of,
    rngs,
    scenario_of,
)

each_system = pytest.mark.parametrize("system", SYSTEMS)
each_edges = pytest.mark.parametrize("edges", ["wrap", "bounded"])


def step_both(world, reference, steps, at_once=1):
    assert_agree(world, reference)
    for _ in range(steps):
        world.step(at_once)
        for _ in range(at_once):
            reference.step()
        assert_agree(world, reference)


def edit_both(rng, world, reference):
    x, y = rng.randrange(world.width), rng.randrange(world.height)
    rules = random_rules(rng, world.system.name, min(world.width, world.height))
    kind = rng.choice(["paint", "erase", "place", "place", "rules", "rules", "edges", "reset", "clear"])
    if kind == "place":
        x, y = (x, y) if reference.edges == "wrap" else (min(x, world.width - 5), min(y, world.height - 4))
        cells = np.array([[rng.random() < 0.6 for _ in range(5)] for _ in range(4)]) | np.eye(4, 5, dtype=bool)
        headings = rng.choice([None, np.array([rng.choices(range(8), k=5) for _ in range(4)])])
        world.place(cells, x, y, headings)
        for dy, dx in np.argwhere(cells).tolist():
            reference.paint(*reference.shifted((x, y), dx, dy), None if headings is None else int(headings[dy, dx]))
        return
    some_rules, edges = dict(rng.sample(sorted(rules.items()), 3)), rng.choice(["wrap", "bounded"])
    victim = rng.choice([(x, y), *reference.life])
    for twin in world, reference:
        match kind:
            case "paint":
                twin.paint(x, y)
            case "erase":
                twin.erase(*victim)
            case "rules":
                twin.set_rules(**some_rules)
            case "edges":
                twin.set_edges(edges)
            case _:
                getattr(twin, kind)()


@each_system
@settings(max_examples=60)
@given(rngs)
def test_random_worlds(system, rng):
    step_both(*any_twins(rng, system), steps=3, at_once=rng.choice([1, 1, 2]))


@each_system
@settings(max_examples=30)
@given(rngs)
def test_edits_between_steps(system, rng):
    world, reference = any_twins(rng, system)
    for _ in range(7):
        edit_both(rng, world, reference)
        step_both(world, reference, rng.randrange(2))


@each_system
@each_edges
@pytest.mark.parametrize("width", AWKWARD_WIDTHS)
def test_widths_near_a_whole_number_of_words(system, edges, width):
    rng = random.Random(f"{system} {edges} {width}")
    step_both(*aged_twins(rng, system, width=width, height=9, edges=edges, field="soup", density=0.3), steps=2)


@each_system
@each_edges
@pytest.mark.parametrize("density", [0.0, 0.004, 0.97, 1.0])
def test_sparse_and_full_worlds(system, edges, density):
    rng = random.Random(f"{system} {edges} {density}")
    step_both(*fresh_twins(rng, system, width=65, height=9, edges=edges, field="soup", density=density), steps=3)


@each_edges
@pytest.mark.parametrize("radius", range(1, 13))
def test_every_radius_in_the_lowest_world_that_it_fits(radius, edges):
    shape = {"width": 29, "height": max(8, 2 * radius + 1), "edges": edges, "field": "soup", "density": 0.12}
    step_both(*fresh_twins(random.Random(radius), BLOOM, radius=radius, strength=0.8, **shape), steps=2)


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_tall_narrow_world(system):
    step_both(*aged_twins(random.Random(1), system, width=8, height=300, field="soup", density=0.3), steps=2)


@pytest.mark.parametrize("name", presets())
def test_presets(name):
    scenario = Scenario.from_preset(name).changed({"width": 27, "height": 25})
    step_both(World.from_scenario(scenario), reference_of(scenario), steps=2, at_once=2)


def test_a_long_run_of_chains_keeps_seniority_and_homes():
    scenario = scenario_of(CHAINS, width=13, height=11, birth_neighbors=4, capacity=20, turn_interval=3)
    world, reference = World.from_scenario(scenario), reference_of(scenario)
    step_both(world, reference, steps=6, at_once=50)
    assert reference.life


@pytest.mark.parametrize("field", ["soup", "disc", "ring", "empty"])
@pytest.mark.parametrize(("width", "height"), [(8, 8), (40, 40), (41, 30), (33, 67)])
def test_starting_fields(field, width, height):
    for density in 0.4, 1.0:
        scenario = scenario_of(CHAINS, width=width, height=height, field=field, density=density, field_seed=2**32 - 1)
        assert_agree(World.from_scenario(scenario), reference_of(scenario))
