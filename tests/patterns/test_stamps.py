"""Copying, turning and placing patterns, and the recipes that hold the result."""

import copy
import pickle

import numpy as np
import pytest

from driftbloom import BadInput, Pattern, World
from driftbloom.systems.traits import Trait
from tests.files.worlds import link_of, payload_of, rewritten, saved_bytes
from tests.patterns.worlds import PRESETS, emptied, grown, whole


@pytest.mark.parametrize("preset", PRESETS)
def test_a_copy_across_the_seams_lands_as_it_was(preset):
    world = grown(preset)
    twin = emptied(world)
    twin.step(world.generation)
    for x, y, width, height in [(20, 18, 19, 25), (8, 3, 12, 25)]:
        twin.place(world.pattern(x, y, width, height), x, y)
    assert world.counts["population"] > 20
    for trait in world.system.traits:
        assert np.array_equal(twin.arrays[trait.name], world.arrays[trait.name]), trait.name


def test_a_home_keeps_its_offset_and_an_entry_its_age():
    pattern = whole(grown("homecoming", 30))
    assert all(len(np.unique(values)) > 1 for values in pattern.traits.values())
    other = emptied(grown("homecoming"), size=64)
    other.place(pattern, 50, 60)
    assert other.pattern(50, 60, 31, 25) == pattern


@pytest.mark.parametrize("preset", PRESETS)
def test_turns_and_mirrors_make_the_eight_symmetries_of_a_square(preset):
    pattern = grown(preset).pattern(3, 4, 20, 11)
    assert np.array_equal(pattern.rotated(1).cells[:, -1], pattern.cells[0])
    assert np.array_equal(pattern.mirrored().cells, pattern.cells[:, ::-1])
    assert pattern.rotated(1).rotated(2) == pattern.rotated(-1) == pattern.mirrored().rotated(1).mirrored()
    assert pattern.rotated(4) == pattern == pickle.loads(pickle.dumps(pattern))
    assert len({it.rotated(turns) for it in (pattern, pattern.mirrored()) for turns in range(8)}) == 8


# New life draws its traits from its site, which does not turn, so these rules have none that does.
UNBORN = {
    "foam": {"birth": False},
    "homecoming": {},
    "life-soup": {},
    "ant-hill": {"fertility": 0},
}


@pytest.mark.parametrize("edges", ["wrap", "bounded"])
@pytest.mark.parametrize("preset", PRESETS)
def test_a_turned_copy_has_the_turned_future(preset, edges):
    world = grown(preset, edges=edges)
    world.set_rules(**UNBORN[preset])
    moves = [lambda it, turns=turns: it.rotated(turns) for turns in range(4)]
    moves += [] if world.system.handed else [Pattern.mirrored]
    start = whole(world)
    world.step(6)
    assert whole(world) != start
    assert world.counts["population"] > 5
    for move in moves:
        image = emptied(world, width=move(start).width, height=move(start).height)
        image.place(move(start), 0, 0)
        image.step(6)
        assert whole(image) == move(whole(world))


@pytest.mark.parametrize("source", PRESETS)
@pytest.mark.parametrize("target", PRESETS)
def test_another_system_takes_the_cells_and_any_headings(source, target):
    pattern, world = whole(grown(source)), emptied(grown(target))
    world.place(pattern, 0, 0)
    if source != target:
        plain = emptied(world)
        plain.place(pattern.cells, 0, 0, pattern.headings)
        assert world.fingerprint == plain.fingerprint
    assert np.array_equal(world.arrays.occupied(), pattern.cells)


def test_a_trait_that_only_shares_its_name_is_dropped():
    world = emptied(grown("ant-hill"))
    world.place(Pattern(np.ones((1, 1), bool), {Trait("load", 0, 99): np.array([50], np.int8)}), 2, 2)
    assert world.arrays["load"][2, 2] == 0


def test_given_headings_replace_a_patterns_own():
    pattern, world = whole(grown("homecoming")), emptied(grown("homecoming"))
    world.place(pattern, 0, 0, headings=3)
    assert set(whole(world).traits["heading"]) == {3}
    assert np.array_equal(whole(world).traits["home_x"], pattern.traits["home_x"])


@pytest.mark.parametrize(
    ("box", "words"),
    [((31, 0, 1, 1), "outside"), ((0, 0, 0, 1), "width must"), ((0, 20, 1, 6), "1 to 5"), ((0, 0, 1.5, 1), "width")],
)
def test_a_box_must_be_in_the_world(box, words):
    with pytest.raises(BadInput, match=words):
        grown("foam", edges="bounded").pattern(*box)


def pasted(preset):
    world = grown(preset)
    pattern = world.pattern(25, 20, 14, 12)
    world.erase_sites([(x, y) for x in range(20) for y in range(15)])
    world.paint(19, 14)
    world.place(pattern.rotated(1), 2, 1)
    world.step(3)
    return world


@pytest.mark.parametrize("preset", PRESETS)
def test_links_saves_and_undo_know_a_paste(preset):
    world = pasted(preset)
    loaded = copy.copy(world)
    loaded.seek(0)
    loaded.seek(world.generation)
    assert World.from_link(loaded.link()).fingerprint == loaded.fingerprint == world.fingerprint
    assert ("#dbw2." if preset in ("homecoming", "ant-hill") else "#dbw1.") in world.link()
    world.undo()
    assert world.pattern(0, 0, 20, 15).population == 1


def test_the_link_of_a_small_object_is_short():
    body, world = whole(grown("homecoming")), emptied(grown("homecoming"))
    bare = len(world.link())
    world.place(Pattern(np.ones((3, 3), bool), {it: values[:9] for it, values in body.carried.items()}), 4, 4)
    assert len(world.link()) < bare + 200


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda meta, arrays: arrays["site_trait_compass"].fill(8), "compass must hold -1 to 7"),
        (lambda meta, arrays: meta["traits"].pop("home_y"), "must come together"),
        (lambda meta, arrays: meta.update(traits=["compass"]), "a type for each name"),
        (lambda meta, arrays: meta["traits"].update(compass="O"), "a type for each name"),
        (lambda meta, arrays: arrays.pop("site_trait_sense"), "is missing"),
    ],
)
def test_traits_from_a_file_are_checked(change, words):
    with pytest.raises(BadInput, match=words):
        World.load(rewritten(saved_bytes(pasted("homecoming")), change, reseal=True))


def test_a_trait_that_the_system_lacks_is_named():
    with pytest.raises(BadInput, match="colour"):
        World.from_link(link_of(payload_of(pasted("homecoming").link()).replace(b'"compass"', b'"colour"')))
