import sys
from base64 import b64encode
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageColor

from driftbloom import BadInput, World
from driftbloom.extras import need
from driftbloom.lattice.geometry import UNIT_X, UNIT_Y
from driftbloom.pictures import thumbnail
from driftbloom.pictures.tiles import Style, tiles_for
from driftbloom.systems.look import CORAL, CREAM, PLAIN, STAGE, Swatch
from tests.pictures.expected import colours, enlarged


def stepped(preset, size="37x23"):
    world = World.from_preset(preset, size=size)
    world.step(5)
    return world


@pytest.mark.parametrize("preset", ["foam", "archipelago"])
@pytest.mark.parametrize("cell", [1, 3, 8])
def test_each_site_is_a_square_of_its_exact_colour(preset, cell):
    world = stepped(preset)
    assert np.array_equal(world.image(cell=cell), enlarged(colours(world), cell))


def test_a_world_that_is_drawn_in_several_bands_has_no_seam():
    world = stepped("foam", "700x200")
    assert np.array_equal(world.image(cell=2), enlarged(colours(world), 2))


def test_plain_shows_only_occupancy():
    world = stepped("archipelago")
    alive = world.arrays["heading"][..., None] >= 0
    expected = np.where(alive, ImageColor.getrgb(PLAIN), ImageColor.getrgb(STAGE))
    assert np.array_equal(world.image(cell=1, plain=True), expected)


@pytest.mark.parametrize("heading", range(8))
def test_an_arrow_points_along_the_heading(heading):
    world = World.from_preset("foam", size=20, field="empty")
    world.paint(0, 0, heading)
    bare, arrowed = (np.array(world.image(cell=32, arrows=arrows), int) for arrows in (False, True))
    ys, xs = np.nonzero((bare != arrowed).any(axis=2))
    toward_head = np.array([xs.mean(), ys.mean()]) - 15.5
    assert toward_head @ (UNIT_X[heading], UNIT_Y[heading]) > 0.95 * np.hypot(*toward_head) > 0.5


def test_marks_outline_the_newborn_and_cross_the_dead():
    world = stepped("foam", 60)
    pixels = np.array(world.image(cell=16, marks=True, arrows=True))
    corners, centres = pixels[::16, ::16], pixels[8::16, 8::16]
    assert (corners == ImageColor.getrgb(CREAM)).all(axis=2).sum() == world.counts["births"] > 0
    assert (centres == ImageColor.getrgb(CORAL)).all(axis=2).sum() == world.counts["deaths"] > 0


@pytest.mark.parametrize(("size", "arrows", "side"), [(120, False, 960), (1000, False, 1000), (160, True, 1600)])
def test_the_default_cell_suits_the_world(size, arrows, side):
    assert World.from_preset("foam", size=size).image(arrows=arrows).size == (side, side)


@pytest.mark.parametrize(("side", "size"), [(100, (80, 40)), (40, (40, 20)), (10, (10, 5))])
def test_a_thumbnail_fits_its_side_and_keeps_the_mean_colour(side, size):
    world = stepped("foam", "40x20")
    small = Image.open(BytesIO(thumbnail(world.picture(), world.system.look, side))).convert("RGB")
    assert small.size == size
    assert np.allclose(np.mean(small, axis=(0, 1)), colours(world).mean(axis=(0, 1)), atol=1)


def test_with_too_many_shades_for_a_palette_every_swatch_keeps_its_own_colour():
    swatches = tuple(Swatch(f"#{code:02x}c8{255 - code:02x}", True, code % 8) for code in range(200))
    tiles = tiles_for(swatches, Style(12, arrows=True))
    assert len(tiles.palette) == 256
    assert np.array_equal(tiles.palette[tiles.pixels[:, 0, 0]], [ImageColor.getrgb(it.colour) for it in swatches])


def test_a_world_displays_itself_in_a_notebook():
    world = stepped("foam", 120)
    assert np.array_equal(Image.open(BytesIO(world._repr_png_())).convert("RGB"), enlarged(colours(world), 4))
    assert b64encode(world._repr_png_()).decode() in world._repr_html_()
    assert 'alt="World: Orbital Bloom, 120x120, generation 5' in world._repr_html_()


@pytest.mark.parametrize(("pip", "command"), [(True, " -m pip install"), (None, "uv pip install --python .+")])
def test_a_missing_extra_is_one_line_with_a_command_that_exists(pip, command, monkeypatch):
    monkeypatch.setattr("driftbloom.extras.find_spec", lambda name: pip)
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(BadInput, match=rf'\A.*av is not installed.*{command} "driftbloom\[video\]"\Z'):
        need("av", "video")
