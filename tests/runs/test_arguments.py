"""Bad arguments get a message that names the cause, and change nothing."""

import numpy as np
import pytest

from driftbloom import World
from driftbloom.errors import BadInput

RAGGED = [[1, 1], [1]]
REFUSED = [
    ("step", (-1,), {}, "steps must be a whole number from 0"),
    ("step", (1.5,), {}, "not 1.5"),
    ("step", (True,), {}, "not True"),
    ("step", ("3",), {}, "not '3'"),
    ("step", (np.array([1, 2]),), {}, "steps must be"),
    ("seek", (-1,), {}, "generation must be"),
    ("seek", (2**31,), {}, "to 2147483647"),
    ("seek", (float("nan"),), {}, "not nan"),
    ("paint", (20, 0), {}, r"\(20, 0\) is outside"),
    ("paint", (1.0, 2), {}, "whole numbers"),
    ("paint", (1, 2, 8), {}, "heading must be a whole number from 0 to 7"),
    ("erase", (0, -1), {}, "outside"),
    ("paint_sites", ([(1, 1), (1, 2**16)],), {}, "outside"),
    ("paint_sites", (RAGGED,), {}, "sites must have rows of one length"),
    ("erase_sites", ([1, 2, 3],), {}, "pairs"),
    ("place", ([1, 1], 0, 0), {}, r"\[y, x\] array"),
    ("place", (RAGGED, 0, 0), {}, "cells must have rows of one length"),
    ("place", ([[np.nan]], 0, 0), {}, "cells must be"),
    ("place", (np.ones((3, 21)), 0, 0), {}, "at least 21x3"),
    ("place", (np.ones((3, 3)), 18, 0), {}, "at least 21x3"),
    ("place", ([[1, 1]], 0, 0, [[1, 8]]), {}, "not 8"),
    ("place", ([[1, 1]], 0, 0, [[1]]), {}, "shape"),
    ("set_rules", (), {"stride": 2, "strength": float("nan")}, "strength must be a number from 0 to 1"),
    ("set_rules", (), {"strid": 2}, "Did you mean 'stride'"),
    ("set_rules", (), {"radius": 10}, "too big for a 20x20 world"),
    ("set_edges", ("torus",), {}, "'wrap' or 'bounded'"),
    ("configure", (), {"size": 16}, "too big for a 16x16 world"),
    ("configure", (), {"size": "20x"}, "size must be"),
    ("configure", (), {"capacity": 3}, "a rule of Drifting Chains"),
    ("run_until", ("trim",), {}, "Choose from: extinction, death, cycle"),
    ("run_until", (["cycle"],), {}, "Unknown event"),
    ("run_until", ("death",), {}, "needs an organism to follow"),
    ("run_until", ("cycle", -1), {}, "not -1"),
    ("run_until", ("death",), {"follow": (0, 0)}, "no organism at"),
    ("life", (0, 0), {}, "no organism at"),
]


def all_about(world):
    return world.fingerprint, world.counts, world.scenario, world.end, world.can_undo, world.can_redo


@pytest.mark.parametrize(("method", "arguments", "keywords", "message"), REFUSED)
def test_a_refusal_leaves_the_world_as_it_was(method, arguments, keywords, message):
    world = World.from_preset("foam", size=20, edges="bounded", field="disc", density=1)
    world.step(3)
    world.reset()
    world.undo()
    world.seek(2)
    before = all_about(world)
    with pytest.raises(BadInput, match=message):
        getattr(world, method)(*arguments, **keywords)
    assert all_about(world) == before


def test_numpy_numbers_are_as_good_as_pythons():
    plain, typed = (World.from_preset("foam", size=20, field="empty") for _ in range(2))
    for world, number in (plain, int), (typed, np.uint8):
        world.paint(number(3), number(19), number(2))
        world.paint_sites(np.array([[5, 19]], number))
        world.set_rules(stride=number(2))
        world.step(number(200))
        world.seek(number(255))
    assert plain.fingerprint == typed.fingerprint


def test_a_pattern_goes_round_a_torus():
    world = World.from_preset("foam", size=20, field="empty")
    world.place(np.ones((2, 2), bool), 19, 19)
    assert np.argwhere(world.arrays["heading"] >= 0).tolist() == [[0, 0], [0, 19], [19, 0], [19, 19]]


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ([], "must be a table"),
        ({"system": "orbital-blom"}, "Did you mean 'orbital-bloom'"),
        ({"rule": {}}, "Did you mean 'rules'"),
        ({"rules": 3}, r"\[rules\] must be a table"),
        ({"stride": 2}, r"under \[rules\]"),
        ({"rules": {"width": 20}}, r"under \[world\]"),
        ({"rules": {"support": 2}}, "rule of Drifting Chains .*, not of Orbital Bloom"),
        ({"world": {"size": 7}}, "from 8 to 8192"),
    ],
)
def test_bad_scenarios(scenario, message):
    with pytest.raises(BadInput, match=message):
        World.from_scenario(scenario)


@pytest.mark.parametrize("name", ["size", "width", "field", "density", "field_seed", "heading_seed"])
def test_naming_a_setting_that_a_world_already_has_does_not_reset_it(name):
    world, twin = (World.from_preset("foam", size=32) for _ in range(2))
    world.step(5)
    twin.step(5)
    world.configure(**{name: world.scenario.settings.get(name, 32)}, stride=2)
    twin.set_rules(stride=2)
    assert (world.generation, world.fingerprint) == (5, twin.fingerprint)


@pytest.mark.parametrize("density", [0.4, 1])
def test_a_crop_of_the_headings_is_placed_as_it_stood(density):
    crop = World.from_preset("foam", size=32, density=density).arrays["heading"][3:12, 5:20]
    assert (crop == 0).any()
    world = World.from_preset("foam", size=32, field="empty")
    world.place(crop, 1, 2)
    assert (world.arrays["heading"][2:11, 1:16] == crop).all()


@pytest.mark.parametrize("cells", [np.array([[0, 2]], np.int8), [[-2, 1]], [[-1.0, 1.0]]])
def test_cells_that_could_be_read_in_two_ways_are_refused(cells):
    with pytest.raises(BadInput, match="cells != 0"):
        World.from_preset("foam", size=32).place(cells, 0, 0)


@pytest.mark.parametrize("name", ["a.png", "a.GIF", "a.mp4", "a.csv", "a.cells", "a.json", "a.txt", "a.parquet"])
def test_save_refuses_a_name_that_promises_another_format(tmp_path, name):
    world = World.from_preset("foam", size=32)
    with pytest.raises(BadInput, match="saved world"):
        world.save(tmp_path / name)
    assert list(tmp_path.iterdir()) == []
    for usable in ("run", "run.1", "run.npz"):
        world.save(tmp_path / usable)
        assert World.load(tmp_path / usable).fingerprint == world.fingerprint
