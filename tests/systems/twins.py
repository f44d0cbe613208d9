"""A world and its reference, side by side: building one from the other, comparing them, and drawing random pairs."""

import random

import numpy as np
from hypothesis import strategies as st

from driftbloom import World
from driftbloom.runs.checkpoints import Budget
from driftbloom.runs.history import History
from driftbloom.runs.recipe import Recipe
from driftbloom.runs.scenario import Scenario
from tests.reference.bloom import Bloom
from tests.reference.chains import Chains, Organism

BLOOM, CHAINS = "orbital-bloom", "drifting-chains"
SYSTEMS = (BLOOM, CHAINS)
# Rows are packed into words, so widths near a multiple of 64 have corners of their own.
AWKWARD_WIDTHS = (*range(61, 67), *range(125, 131))


def scenario_of(system, **settings):
    return Scenario.from_mapping({"system": system}).changed(settings)


def reference_of(scenario):
    """Of a pattern that the scenario starts from, only the headings are taken."""
    pattern, kind = scenario.pattern, {BLOOM: Bloom, CHAINS: Chains}[scenario.system.name]
    if not pattern:
        return kind(**scenario.settings)
    reference = kind(**scenario.settings | {"field": "empty"})
    left, top = pattern.centred_in(reference.width, reference.height)
    for y, x in np.argwhere(pattern.cells).tolist():
        reference.paint(left + x, top + y, int(pattern.headings[y, x]))
    return reference


def arrays_of(reference):
    arrays = {}
    for name, (empty, values) in reference.columns().items():
        arrays[name] = np.full((reference.height, reference.width), empty)
        for (x, y), value in values.items():
            arrays[name][y, x] = value
    return arrays


def world_from(scenario, arrays, generation=0):
    return World(History.at_state(Recipe(scenario, generation=generation, end=generation), arrays, None, Budget()))


def assert_same_arrays(actual, expected):
    assert set(actual) == set(expected)
    for name, array in expected.items():
        if not np.array_equal(actual[name], array):
            y, x = np.argwhere(actual[name] != array)[0]
            raise AssertionError(f"{name} at ({x}, {y}) is {actual[name][y, x]}, not {array[y, x]}")


def assert_agree(world, reference):
    assert world.generation == reference.generation
    assert_same_arrays(world.arrays, arrays_of(reference))
    assert world.counts == reference.counts


def passages(reference):
    """For the last Step: where each organism that still lives went, and the sites of all that died."""
    plan = reference.last
    if hasattr(plan, "fates"):
        dead = {site for site, it in plan.fates.items() if it.dies}
        return {site: it.end for site, it in plan.fates.items() if not it.dies}, dead
    return plan.ends | {site: home for home, site in plan.returns.items()}, plan.frozen - plan.survivors


def random_rules(rng, system, side):
    """Any rules in range, but most often ones under which life goes on and conflicts are common."""

    def pick(usual, anything):
        return rng.choice(usual if rng.random() < 0.75 else anything)

    def switch():
        return rng.random() < 0.8

    if system == BLOOM:
        return {
            "radius": min(pick([1, 2, 3, 4], range(1, 13)), (side - 1) // 2),
            "strength": rng.choice([0.0, 0.5, 1.0, 1.0, rng.random(), rng.random()]),
            "sense": rng.choice(["clockwise", "counterclockwise"]),
            "stride": rng.randint(1, 4),
            "death": switch(),
            "death_above": pick([1, 2, 3, 4], range(-1, 9)),
            "death_below": pick([6, 9], range(10)),
            "protection": switch(),
            "birth": switch(),
            "birth_above": pick([-1, 0, 1, 2], range(-1, 9)),
            "birth_below": pick([4, 6, 9], range(10)),
        }
    return {
        "birth_neighbors": pick([3, 4, 5, 6], range(1, 10)),
        "capacity": pick([3, 6, 12, 30], [1, 2, 80, 300, 2**26]),
        "support": pick([0, 1, 2, 3], range(9)),
        "movement": rng.choice(["compass", "straight"]),
        "turn_interval": pick([1, 2, 3], [0, 0, 8, 255]),
        "turn_step": rng.randint(1, 7),
        "home_rebirth": switch(),
    }


def random_scenario(rng, system, **fixed):
    width = rng.choice(AWKWARD_WIDTHS) if rng.random() < 0.3 else rng.randint(8, 27)
    settings = {
        "width": width,
        "height": rng.randint(8, 27 if width < 28 else 11),
        "edges": rng.choice(["wrap", "bounded"]),
        "field": rng.choice(["soup"] * 8 + ["disc", "ring", "empty"]),
        "density": rng.choice([0.01, 0.05, 0.1, 0.2, 0.2, 0.3, 0.3, 0.45, 0.6, 0.9, 1.0]),
        "field_seed": rng.choice([0, 2**32 - 1, *[rng.getrandbits(32)] * 8]),
        "heading_seed": rng.choice([0, 2**32 - 1, *[rng.getrandbits(32)] * 8]),
        **fixed,
    }
    rules = random_rules(rng, system, min(settings["width"], settings["height"]))
    return scenario_of(system, **{**rules, **settings})


def small(rng):
    """Settings for a world that is quick to inspect whole, and has life in it."""
    density = rng.choice([0.1, 0.2, 0.3, 0.45, 0.7])
    return {"width": rng.randint(8, 13), "height": rng.randint(8, 11), "field": "soup", "density": density}


def fresh_twins(rng, system, **fixed):
    scenario = random_scenario(rng, system, **fixed)
    return World.from_scenario(scenario), reference_of(scenario)


def aged_twins(rng, system, **fixed):
    """Twins late in a run, with the mixed cohorts, shared homes and used streams that take long to come about."""
    scenario = random_scenario(rng, system, **fixed)
    reference = reference_of(scenario)
    reference.generation = now = rng.choice([5, 300, 70_000, 2**31 - 100])
    sites = reference.sites()
    reference.streams.update({site: rng.choice([1, 255, 65_535, 2**31 - 200]) for site in rng.sample(sites, 30)})
    if system == CHAINS:
        entries, homes = [-1, 0, now // 2, *range(now - 4, now)], rng.sample(sites, len(sites) // 3)
        for site, it in reference.life.items():
            clock = rng.choice([max(0, reference.turn_interval - 1), rng.randrange(reference.turn_interval or 1)])
            home = rng.choice([site, rng.choice(homes), rng.choice(homes)])
            reference.life[site] = Organism(it.heading, rng.randrange(8), it.sense, clock, rng.choice(entries), home)
    return world_from(scenario, arrays_of(reference), now), reference


def any_twins(rng, system, **fixed):
    return rng.choice([fresh_twins, aged_twins])(rng, system, **fixed)


# Hypothesis favours small and repeated values, which here are dead worlds. So it draws a seed, and the seed a world.
rngs = st.integers(0, 2**32).map(random.Random)
