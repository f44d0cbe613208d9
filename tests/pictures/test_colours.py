"""Colourings and trails, against the plain references."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from PIL import Image, ImageSequence

from driftbloom import BadInput, World
from driftbloom.pictures.painter import Painter
from driftbloom.pictures.palettes import AGES, COLOURINGS, DISTINCT, FADES, NO_BODY, colourings
from driftbloom.pictures.tiles import rgb
from driftbloom.progress import finish
from driftbloom.systems.look import HEADING_COLOURS, PLAIN, STAGE
from tests.cli.calls import call
from tests.observers.test_identities import edit
from tests.reference.identities import Identities
from tests.systems.twins import SYSTEMS, fresh_twins, rngs, small


def colour_of(it, swatch, colour, generation):
    match colour:
        case "age":
            return AGES[max(age for age in AGES if age <= generation - it.born)]
        case "family":
            return DISTINCT[it.founder % len(DISTINCT)]
        case "body":
            return NO_BODY if it.body < 0 else DISTINCT[it.body % len(DISTINCT)]
        case "heading":
            return HEADING_COLOURS[swatch.heading]
    return swatch.colour


def expected(world, known, colour, trails, plain):
    swatches, own = world.system.look.swatches, world.picture()
    pixels = np.tile(rgb(STAGE).astype(float), (world.height, world.width, 1))
    for ago in range(trails, -1, -1):
        for (x, y), it in known.at.items():
            if ago < len(it.path):
                ink = rgb(PLAIN if plain else colour_of(it, swatches[own[y, x]], colour, world.generation))
                x, y = it.path[-1 - ago]
                share = 1 if not ago else FADES[1 if swatches[own[y, x]].mark else (ago - 1) * len(FADES) // trails]
                pixels[y, x] = share * ink + (1 - share) * rgb(STAGE)
    return pixels.round()


@pytest.mark.parametrize("system", SYSTEMS)
@settings(max_examples=25)
@given(rngs)
def test_every_site_has_the_colour_that_the_reference_gives_it(system, rng):
    world, reference = fresh_twins(rng, system, **small(rng))
    known = Identities(reference)
    for _ in range(8):
        for _ in range(rng.randint(0, 2)):
            world.step()
            known.step()
        if rng.random() < 0.2:
            edit(rng, world, known)
        colour, trails = rng.choice([None, *colourings(world.system)]), rng.choice([0, 1, 3, 8])
        plain = colour is None and rng.random() < 0.5
        picture = world.image(cell=1, colour=colour, trails=trails, plain=plain)
        assert np.array_equal(picture, expected(world, known, colour, trails, plain))


@pytest.mark.parametrize("preset", ["foam", "archipelago"])
def test_arrows_and_marks_stay_as_they_are(preset):
    def shapes(swatches, codes):
        return [(it.alive, it.heading, it.mark) for it in map(swatches.__getitem__, codes.flat)]

    world = World.from_preset(preset, size=32)
    world.step(9)
    for colour in colourings(world.system):
        finish((painter := Painter(world._tracker, colour, 8)).catching_up())
        own = world.system.look.swatches
        assert shapes(painter.palette.swatches, painter.picture()) == shapes(own, world.picture())
        assert painter.palette.swatches[: len(own)] == own
        exact = np.array(world.image(cell=1, colour=colour, trails=8))
        detailed = np.array(world.image(cell=24, colour=colour, trails=8, arrows=True, marks=True))
        assert np.array_equal(detailed[3::24, 7::24], exact)  # a GIF's 256 colours leave the faces exact


def test_colours_stand_out_from_each_other_and_from_the_stage():
    for colouring in COLOURINGS.values():
        for a, b in combinations([STAGE, *colouring.colours], 2):
            assert np.linalg.norm(rgb(a).astype(int) - rgb(b)) > 60, (a, b)


def test_a_clip_has_the_pictures_of_its_moments(tmp_path):
    call(f"render flocks --set size=24 --at 5 --steps 6 --every 3 --colour family --trails 4 --out {tmp_path}/a.gif")
    world = World.from_preset("flocks", size=24)
    with Image.open(tmp_path / "a.gif") as clip:
        for generation, frame in zip((5, 8, 11), ImageSequence.Iterator(clip), strict=True):
            world.seek(generation)
            assert np.array_equal(frame.convert("RGB"), world.image(colour="family", trails=4))
    assert world.track(3).sites["generation"].max() == 14  # the tracker is shared, and keeps no trails for it


def test_ids_are_found_only_for_colours_that_need_them():
    world = World.from_preset("archipelago", size=24)
    world.step(5)
    world.image()
    world.image(colour="heading")
    assert world._tracker.steps_behind == 5
    world.image(colour="age")
    assert world._tracker.steps_behind == 0


@pytest.mark.parametrize(
    ("preset", "options", "words"),
    [
        ("foam", {"colour": "body"}, "has no body to colour by. Choose from: age, family, heading"),
        ("chains", {"colour": "family"}, "Choose from: age, heading, body"),
        ("life-soup", {"colour": "heading"}, r"Choose from: age\."),
        ("life-soup", {"trails": 4}, "Nothing moves"),
        ("foam", {"colour": "famly"}, "family"),
        ("foam", {"colour": ["age"]}, "colouring"),
        ("foam", {"colour": "age", "plain": True}, "Leave out"),
        ("foam", {"trails": 65}, "trails"),
        ("foam", {"trails": True}, "trails"),
    ],
)
def test_what_a_system_lacks_is_refused_before_any_step(with_life, tmp_path, preset, options, words):
    world = World.from_preset(preset, size=24)
    with pytest.raises(BadInput, match=words):
        world.render(tmp_path / "a.gif", 5, **options)
    assert (world.generation, list(tmp_path.iterdir())) == (0, [])
