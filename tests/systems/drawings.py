"""Worlds drawn as text. A drawing is the north-west corner of a 12x12 torus, and `|` parts one Step from the next.

An arrow is an organism and its heading, `*` is one whose heading does not matter, and `.` is an empty site.
"""

import numpy as np

from tests.systems.twins import BLOOM, CHAINS, arrays_of, assert_agree, reference_of, scenario_of, world_from

ARROWS = "↑↗→↘↓↙←↖"
# Rules under which nothing happens but movement, so that each example names just what it is about.
QUIET = {
    BLOOM: {
        **{"radius": 1, "strength": 0.0, "sense": "clockwise", "stride": 1, "protection": False},
        **{"death": False, "death_above": -1, "death_below": 9, "birth": False, "birth_above": -1, "birth_below": 9},
    },
    CHAINS: {
        **{"birth_neighbors": 9, "capacity": 1000, "support": 0, "home_rebirth": False},
        **{"movement": "compass", "turn_interval": 0, "turn_step": 1},
    },
}


def frames_of(drawing):
    rows = [line.split("|") for line in drawing.strip().splitlines()]
    return [
        {(x, y): mark for y, row in enumerate(frame) for x, mark in enumerate(row.split()) if mark != "."}
        for frame in zip(*rows, strict=True)
    ]


def drawn(system, drawing, memories=None, generation=0, **settings):
    """A world and its reference in the first frame. `memories` changes an organism's traits, by its site."""
    scenario = scenario_of(system, **{"size": 12, "field": "empty", **QUIET[system], **settings})
    reference = reference_of(scenario)
    reference.generation = generation
    for site, mark in frames_of(drawing)[0].items():
        reference.life[site] = reference.organism(site, ARROWS.index(mark), sense=1)
    for site, traits in (memories or {}).items():
        reference.life[site] = reference.life[site]._replace(**traits)
    return world_from(scenario, arrays_of(reference), generation), reference


def play(system, drawing, **settings):
    """Assert that the engine goes from each frame to the next, and return the world in the last."""
    world, reference = drawn(system, drawing, **settings)
    for frame in frames_of(drawing)[1:]:
        world.step()
        headings = world.arrays["heading"]
        marks = {(x, y): ARROWS[headings[y, x]] for y, x in np.argwhere(headings >= 0).tolist()}
        assert {site: "*" if frame.get(site) == "*" else mark for site, mark in marks.items()} == frame
        reference.step()
        assert_agree(world, reference)  # which holds the reference to the drawing too
    return world


def counts_of(world):
    """The counts that are not 0, population aside."""
    return {name: count for name, count in world.counts.items() if count and name != "population"}


def traits_at(world, x, y, *names):
    return tuple(int(world.arrays[name][y, x]) for name in names)
