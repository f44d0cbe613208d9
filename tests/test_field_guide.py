"""Every link of the field guide opens on what its row describes."""

import re

import numpy as np
import pytest
from PIL import Image

from driftbloom import World
from driftbloom.lattice.geometry import DX, DY
from driftbloom.runs.scenario import Scenario
from tools.make_field_guide import GUIDE, draw, entries

TEXT = GUIDE.read_text(encoding="utf-8")
LINKS = {path.stem: link for path, link in entries().items()}


def test_every_link_has_a_picture():
    assert len(LINKS) == TEXT.count("#dbw") > 10


@pytest.mark.parametrize(("picture", "link"), entries().items(), ids=LINKS)
def test_a_link_opens_on_its_picture_and_its_facts(picture, link, tmp_path):
    draw(link, tmp_path / "drawn.png")
    assert np.array_equal(*(Image.open(it).convert("RGB") for it in (picture, tmp_path / "drawn.png")))
    words, world = TEXT.partition(link)[2].partition("\n")[0], World.from_link(link, history=0)
    if stated := re.match(r"\)\*\*\. (?:Still|Period (\d+)(?:, shift \((.+?), (.+?)\))?)\.", words):
        (thing,) = world.objects()
        assert (thing.period, *thing.shift) == (int(stated[1] or 1), int(stated[2] or 0), int(stated[3] or 0))
    else:
        before = world.arrays.occupied()
        world.step()
        assert (world.generation, (before != world.arrays.occupied()).any()) == (2001, True)
    if preset := re.search(r"the preset `(\w+)`", words):
        differing = Scenario.from_preset(preset[1]).changes_to(world.scenario).keys() & vars(world.scenario.rules)
        assert differing <= {"turn_step"}  # which does nothing in `circuits`


@pytest.mark.parametrize("name", ["backslider", "moonwalker", "comet"])
def test_a_traveller_goes_against_the_heading_of_all_its_organisms(name):
    (thing,) = (world := World.from_link(LINKS[name], history=0)).objects()
    for _ in range(thing.period):
        (heading,) = set(world.arrays["heading"].ravel()) - {-1}
        assert thing.shift == (-thing.period * DX[heading], -thing.period * DY[heading])
        world.step()
