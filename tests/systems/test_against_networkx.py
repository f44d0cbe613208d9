"""Cores and groups against NetworkX, an implementation that owes nothing to this project."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

from driftbloom import World
from tests.systems.drawings import QUIET
from tests.systems.twins import CHAINS, any_twins, rngs, scenario_of


def graph_of(world):
    graph, wrap = nx.Graph(), world.scenario.layout.wrap
    graph.add_nodes_from((x, y) for y, x in np.argwhere(world.arrays["heading"] >= 0).tolist())
    for x, y in list(graph):
        for dx, dy in (1, 0), (1, 1), (0, 1), (-1, 1):
            there = ((x + dx) % world.width, (y + dy) % world.height) if wrap else (x + dx, y + dy)
            if there in graph:
                graph.add_edge((x, y), there)
    return graph


def assert_first_step_agrees(world):
    """In a first Step all are one cohort and at home, so the homes afterwards are the groups that fitted."""
    graph, rules = graph_of(world), world.scenario.rules
    core = nx.k_core(graph, rules.support)
    bodies = [group for group in nx.connected_components(core) if len(group) <= rules.capacity]
    world.step()
    survivors = world.arrays["entry"] == 0
    homes = zip(world.arrays["home_x"][survivors].tolist(), world.arrays["home_y"][survivors].tolist(), strict=True)
    assert set(homes) == set().union(*bodies)
    assert (world.counts["pruned"], world.counts["bodies"]) == (len(graph) - len(core), len(bodies))


@settings(max_examples=60)
@given(rngs)
def test_cores_and_groups_of_random_fields(rng):
    world, _ = any_twins(rng, CHAINS, field="soup", density=rng.uniform(0.2, 0.8), support=rng.randint(0, 5))
    world.reset()
    assert_first_step_agrees(world)


@pytest.mark.parametrize("edges", ["wrap", "bounded"])
@pytest.mark.parametrize("support", [1, 2])
@pytest.mark.parametrize("upright", [True, False])
def test_a_snake_that_winds_through_the_whole_world(edges, support, upright):
    cells = np.zeros((67, 67), bool)
    cells[1:-1:2, 2:-2] = cells[2:-3:4, -2] = cells[4:-2:4, 1] = True
    rules = {**QUIET[CHAINS], "support": support, "capacity": 2**26}
    world = World.from_scenario(scenario_of(CHAINS, size=67, field="empty", edges=edges, **rules))
    world.place(cells if upright else cells.T, 0, 0)
    assert_first_step_agrees(world)
    assert world.counts["bodies"] == (1 if support == 1 else 0)
