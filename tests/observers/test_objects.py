"""`known_objects.jsonl` has objects of Orbital Bloom, each confirmed with a second implementation of the rules."""

import json
import random
from pathlib import Path

import numpy as np
import pytest

from driftbloom import BadInput, Pattern, World
from driftbloom.lattice.geometry import Site
from driftbloom.observers.objects import codes
from driftbloom.observers.objects.cells import clusters
from driftbloom.observers.objects.pointing import part_at
from driftbloom.progress import finish

KNOWN = [json.loads(line) for line in Path(__file__).with_name("known_objects.jsonl").read_text().splitlines()]
LIFE = {
    "block": "oo oo",
    "blinker": "ooo",
    "glider": ".o. ..o ooo",
    "ship": ".o..o o.... o...o oooo.",  # the lightweight spaceship, which is in two pieces
    "beacon": "oo.. o... ...o ..oo",
    "tables": "o..o oooo .... oooo o..o",  # neither table lasts without the other
    "pentadecathlon": "..o....o.. oo.oooo.oo ..o....o..",
    "r": ".oo oo. .o.",
    "pulsar": " ".join(
        (half := ["..ooo...ooo..", "." * 13, *["o....o.o....o"] * 3, "..ooo...ooo.."]) + ["." * 13] + half[::-1]
    ),
}


def pattern_of(known):
    x, y, heading = np.array(known["cells"]).T
    return Pattern.of(bloom(known).system, x, y, {"heading": heading.astype(np.int8)})


def bloom(known, *placed, size=64):
    world = World.from_preset("foam", size=size, field="empty", history=0, **known["rules"])
    for pattern, x, y in placed:
        world.place(pattern, x, y)
    return world


def life(*placed, **settings):
    world = World.from_preset("life-soup", **{"size": 64, "field": "empty", **settings})
    for name, x, y in placed:
        world.place(np.array([[it == "o" for it in row] for row in LIFE[name].split()]), x, y)
    return world


def chains(headings, **rules):
    world = World.from_preset("archipelago", size=64, field="empty", **rules)
    world.place(np.array(headings) >= 0, 30, 30, headings)
    return world


def told(world):
    found = world.objects()
    assert sum(it.population for it in (*found, *found.remains)) == world.counts["population"]
    return sorted((it.period, it.shift, it.population) for it in found), sorted(it.kind for it in found.remains)


@pytest.mark.parametrize("known", KNOWN, ids=lambda it: f"p{it['period']}")
def test_a_known_object_is_told_across_the_seam_and_has_one_code(known):
    pattern, shift = pattern_of(known), tuple(known["shift"])
    world = bloom(known, (pattern, 63, 63))
    (thing,) = found = world.objects()
    assert (thing.period, thing.shift, thing.pattern, found.remains) == (known["period"], shift, pattern, [])
    assert (thing.kind, thing.x, thing.y) == ("traveller" if any(shift) else "oscillator", 63, 63)
    later = bloom(known, (pattern.rotated(1 + known["period"] % 3), 9, 60))
    later.step(known["period"] // 2 + 1)
    rebuilt = bloom(known, (codes.decode(world.system, thing.code), 5, 5))
    assert [it.code for it in (*later.objects(), *rebuilt.objects())] == [thing.code] * 2


def grown(alive):
    return np.any([np.roll(alive, (dy, dx), (0, 1)) for dy in (-1, 0, 1) for dx in (-1, 0, 1)], axis=0)


def never_interact(known, first, second):
    """The definition, tried in three worlds."""
    both, one, other = bloom(known, first, second), bloom(known, first), bloom(known, second)
    for _ in range(2 * known["period"] + 8):
        whole, a, b = (it.arrays["heading"] for it in (both, one, other))
        if (grown(a >= 0) & (b >= 0)).any() or (np.maximum(a, b) != whole).any():
            return False
        for world in (both, one, other):
            world.step()
    return True


@pytest.mark.parametrize("known", KNOWN, ids=lambda it: f"p{it['period']}")
def test_two_copies_as_close_as_they_can_be_without_interacting_are_two_objects(known):
    pattern = pattern_of(known)
    other = pattern if any(known["shift"]) else pattern.rotated(1)
    places = ((other, 20 + pattern.width + gap, 20) for gap in range(1, 24))
    second = next(it for it in places if never_interact(known, (pattern, 20, 20), it))
    assert told(bloom(known, (pattern, 20, 20), second)) == (
        [(known["period"], tuple(known["shift"]), pattern.population)] * 2,
        [],
    )


def test_mirror_images_share_a_code_only_without_handedness(with_life):
    world = life(("glider", 5, 5))
    world.place(world.objects()[0].pattern.mirrored(), 40, 40)
    assert len({it.code for it in world.objects()}) == 1
    known, pattern = KNOWN[0], pattern_of(KNOWN[0])
    mirror = bloom({"rules": known["rules"] | {"sense": "counterclockwise"}}, (pattern.mirrored(), 5, 5))
    assert mirror.objects()[0].code != bloom(known, (pattern, 5, 5)).objects()[0].code


@pytest.mark.parametrize(
    ("placed", "objects"),
    [
        ([("block", 5, 5), ("block", 8, 5)], [(1, (0, 0), 4)] * 2),
        ([("tables", 5, 5), ("block", 11, 5)], [(1, (0, 0), 4), (1, (0, 0), 12)]),
        ([("pulsar", 58, 58), ("block", 11, 3)], [(1, (0, 0), 4), (3, (0, 0), 48)]),
        ([("beacon", 5, 5), ("blinker", 12, 6)], [(2, (0, 0), 3), (2, (0, 0), 6)]),
        ([("ship", 20, 20), ("glider", 26, 27)], [(4, (-2, 0), 9), (4, (1, 1), 5)]),
        ([("pentadecathlon", 20, 20), ("blinker", 40, 40)], [(2, (0, 0), 3), (15, (0, 0), 12)]),
    ],
)
def test_objects_of_life(with_life, placed, objects):
    assert told(life(*placed)) == (objects, [])


def test_what_has_not_settled_is_no_object(with_life):
    assert told(life(("r", 10, 10), ("block", 50, 50))) == ([(1, (0, 0), 4)], ["unsettled"])
    assert told(life(("glider", 10, 10), ("block", 14, 14)))[0] == []
    assert told(life(("glider", 60, 60), edges="bounded")) == ([], ["unsettled"])
    assert told(life()) == ([], [])
    soup = World.from_preset("foam", size=48)
    soup.step(20)
    before = soup.fingerprint
    assert told(soup)[0] == []
    assert (soup.fingerprint, soup.generation) == (before, 20)


def test_a_body_of_drifting_chains_repeats_with_its_compasses_and_clocks():
    world = chains([[2, 2]], turn_interval=125, movement="straight")
    assert told(world) == ([(1000, (1000, 0), 2)], [])
    code = world.objects()[0].code
    world.step(333)
    world.place(world.objects()[0].pattern.mirrored(), 0, 0)
    assert [it.code for it in world.objects()] == [code] * 2
    assert told(chains([[2, 2]], turn_interval=0)) == ([(1, (1, 0), 2)], [])
    assert told(chains([[2, 6]], turn_interval=0)) == ([(1, (0, 0), 2)], [])


def test_a_set_of_drifting_chains_with_births_has_only_a_repeating_occupancy():
    """Each pair dies for want of support, and gives birth to the pair across it."""
    world = chains([[0, -1], [-1, 0]], birth_neighbors=2, support=3, home_rebirth=False)
    (remains,) = (found := world.objects()).remains
    assert (found, remains.kind, remains.period, remains.shift) == ([], "repeating occupancy", 2, (0, 0))


@pytest.mark.parametrize("code", ["", "glider", "t7-3x3-c9-07057", "t7-3x3-c98-0705", "s1-1x1-8-9", "s1-1x1-0"])
def test_a_wrong_code_is_refused(code):
    with pytest.raises(BadInput):
        codes.decode(bloom(KNOWN[0]).system, code)


@pytest.mark.parametrize("size", [64, 400])
def test_pointing_finds_the_same_object_in_a_small_world_and_a_large_one(size):
    world = bloom(KNOWN[0], (pattern := pattern_of(KNOWN[0]), size - 1, size - 2), (pattern, 30, 10), size=size)
    thing, _ = finish(part_at(world.system, world.arrays, Site(size - 1, size - 2)))
    assert (thing.x, thing.y, thing.pattern, thing.period) == (size - 1, size - 2, pattern, 7)


@pytest.mark.parametrize("seed", range(20))
def test_clusters_are_those_of_all_pairs(seed):
    draw = random.Random(seed)
    side, distance, wrap = draw.randint(8, 40), draw.randint(1, 9), seed % 2
    sites = list({(draw.randrange(side), draw.randrange(side)) for _ in range(25)})
    groups = []
    for site in sites:
        gaps = lambda other, site=site: (abs(a - b) for a, b in zip(site, other, strict=True))  # noqa: E731
        near = [g for g in groups if any(max(min(d, side - d) if wrap else d for d in gaps(o)) <= distance for o in g)]
        groups = [g for g in groups if g not in near] + [{site}.union(*near)]
    found = clusters(np.array(sites, np.int32), distance, (side, side) if wrap else None)
    assert sorted(sorted(map(tuple, (it % side).tolist())) for it in found) == sorted(map(sorted, groups))
