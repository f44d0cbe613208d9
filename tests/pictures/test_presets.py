"""Each theme of docs/presets.md as a number, which its preset reaches on ten seeds and another preset does not."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from driftbloom import World
from driftbloom.lattice.geometry import DX, DY
from driftbloom.systems.registry import presets


def ten_seeds(preset):
    return (World.from_preset(preset, field_seed=seed, heading_seed=seed, history=0) for seed in range(1, 11))


def toward(sites, heading, distance=1):
    return np.roll(sites, (distance * DY[heading], distance * DX[heading]), (0, 1))


def share_turning_or_blocked_with_no_turnover(world):
    counts = world.record(100)
    turnover = counts["births"].sum() + counts["deaths"].sum()
    return 0 if turnover else min(counts["turned"].sum(), counts["blocked"].sum()) / counts["population"].sum()


def times_renewed(world):
    world.step(100)
    counts = world.record(100)
    return min(counts["births"].sum(), counts["deaths"].sum()) / counts["population"].max()


def followers_in_line_over_abreast(world):
    world.step(30)
    flocks = [(heading, world.arrays["heading"] == heading) for heading in range(8)]

    def fellows(turn):
        return sum((flock & toward(flock, (h + turn) % 8, far)).sum() for h, flock in flocks for far in range(2, 9))

    return fellows(0) / fellows(2)


def sites_that_the_front_advances(world):
    def front():
        ys, xs = np.nonzero(world.arrays["heading"] >= 0)
        return np.median(np.hypot(xs - 59.5, ys - 59.5)), len(xs)

    world.step(20)
    radius, population = front()
    world.step(50)
    later_radius, later_population = front()
    return later_radius - radius if later_population > 4 * population else 0


def share_worn_away(world):
    population = world.record(200)["population"]
    return 1 - population[-1] / population[0]


def share_pruned_in_spite_of_enough_neighbours(world):
    alive = world.arrays["heading"] >= 0
    too_few = alive & (sum(toward(alive, heading) for heading in range(8)) < world.scenario.rules.support)
    world.step()
    return (world.counts["pruned"] - too_few.sum()) / alive.sum()


def steps_by_which_the_first_trimmed_are_older(world):
    def members():
        arrays = world.arrays
        return set(zip(*(arrays[name][arrays["entry"] >= 0] for name in ("entry", "home_x", "home_y")), strict=True))

    assert world.run_until("trim", 300)
    before = members()
    world.step()
    dead = before - members()
    return np.mean([entry for entry, *_ in before - dead]) - np.mean([entry for entry, *_ in dead]) if dead else 0


def members_drifting_for_each_body(world):
    world.step(100)
    counts = world.record(100)
    return counts["moved"].sum() / counts["bodies"].sum()


def returns_for_each_organism(world):
    counts = world.record(200)
    return counts["returns"].sum() / counts["population"].mean()


def smallest_trim_over_capacity(world):
    trimmed = world.record(100)["trimmed"]
    return trimmed[trimmed > 0].min() / world.scenario.rules.capacity


def share_blocked(world):
    world.step(150)
    return world.counts["blocked"] / world.counts["population"]


THEMES = [
    ("orbits", share_turning_or_blocked_with_no_turnover, 0.1, "foam"),
    ("foam", times_renewed, 8, "attrition"),
    ("trails", followers_in_line_over_abreast, 10, "flocks"),
    ("wildfire", sites_that_the_front_advances, 15, "flower"),
    ("attrition", share_worn_away, 0.5, "foam"),
    ("lace", share_pruned_in_spite_of_enough_neighbours, 0.4, "colonies"),
    ("elders", steps_by_which_the_first_trimmed_are_older, 5, "ties"),
    ("chains", members_drifting_for_each_body, 15, "gridlock"),
    ("homecoming", returns_for_each_organism, 10, "colonies"),
    ("ties", smallest_trim_over_capacity, 1, "elders"),
    ("gridlock", share_blocked, 0.8, "chains"),
]


@pytest.mark.parametrize(("preset", "measure", "least", "foil"), THEMES, ids=[theme[0] for theme in THEMES])
def test_a_preset_shows_its_theme(preset, measure, least, foil):
    assert min(map(measure, ten_seeds(preset))) > least > measure(World.from_preset(foil))


@pytest.mark.parametrize("preset", presets())
def test_a_preset_neither_dies_out_nor_fills_the_world(preset):
    for world in ten_seeds(preset):
        world.step(150)
        assert 0.005 < world.counts["population"] / (world.width * world.height) < 0.75


@pytest.mark.parametrize("preset", presets())
def test_a_preset_has_a_picture_and_its_line_in_the_docs(preset):
    with presets()[preset].picture.open("rb") as file:
        assert len(Image.open(file).getcolors()) > 1
    assert presets()[preset].description in (Path(__file__).parents[2] / "docs/presets.md").read_text("utf-8")
