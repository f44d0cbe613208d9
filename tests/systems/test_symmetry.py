"""No coordinate or order of iteration wins a conflict: moving the world about moves the next Step with it."""

import numpy as np
import pytest
from hypothesis import given, settings

from tests.systems.twins import SYSTEMS, any_twins, assert_same_arrays, rngs, world_from

REVERSED = {"clockwise": "counterclockwise", "counterclockwise": "clockwise"}


def transformed(arrays, move, turn, mirror):
    """`move` maps (x, y) to its image. Headings are mirrored (east for west) and then turned."""
    ys, xs = np.indices(arrays["heading"].shape)
    new_x, new_y = move(xs, ys)
    alive, values = arrays["heading"] >= 0, {name: array.astype(int) for name, array in arrays.items()}
    for name in {"heading", "compass"} & set(values):
        values[name] = np.where(alive, (mirror * values[name] + turn) % 8, -1)
    if "sense" in values:
        values["sense"] *= mirror
        values["home_x"], values["home_y"] = np.where(alive, move(values["home_x"], values["home_y"]), -1)
    images = {name: np.empty((new_y.max() + 1, new_x.max() + 1), int) for name in values}
    for name, image in images.items():
        image[new_y, new_x] = values[name]
    return images


def without_fresh_traits(arrays, fresh):
    return {
        name: np.where(fresh, 0, it) if name in ("heading", "compass", "sense") else it for name, it in arrays.items()
    }


def assert_commutes(world, move, turn=0, mirror=1):
    before = transformed(world.arrays, move, turn, mirror)
    changes = dict(zip(("height", "width"), before["heading"].shape, strict=True))
    if mirror == -1 and "sense" in world.scenario.settings:
        changes["sense"] = REVERSED[world.scenario.rules.sense]
    image = world_from(world.scenario.changed(changes), before, world.generation)
    world.step()
    image.step()
    fresh = image.arrays["stream"] != before["stream"]
    expected = transformed(world.arrays, move, turn, mirror)
    assert_same_arrays(without_fresh_traits(image.arrays, fresh), without_fresh_traits(expected, fresh))
    assert image.counts == world.counts


@pytest.mark.parametrize("system", SYSTEMS)
class TestSymmetry:
    @settings(max_examples=30)
    @given(rngs)
    def test_shifting_a_torus(self, system, rng):
        world, _ = any_twins(rng, system, edges="wrap")
        dx, dy = rng.randrange(world.width), rng.randrange(world.height)
        for _ in range(2):
            assert_commutes(world, lambda x, y: ((x + dx) % world.width, (y + dy) % world.height))

    @settings(max_examples=30)
    @given(rngs)
    def test_turning_by_90_degrees(self, system, rng):
        world, _ = any_twins(rng, system)
        for _ in range(2):
            assert_commutes(world, lambda x, y: (world.height - 1 - y, x), turn=2)

    @settings(max_examples=30)
    @given(rngs)
    def test_mirroring_with_senses_reversed(self, system, rng):
        world, _ = any_twins(rng, system)
        for _ in range(2):
            assert_commutes(world, lambda x, y: (world.width - 1 - x, y), mirror=-1)
