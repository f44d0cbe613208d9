"""Each site's swatch says what the evidence says."""

import numpy as np
import pytest

from driftbloom import World
from driftbloom.systems.look import BIRTH, CORAL, CREAM, CYAN, DEATH, LIME, STAGE, VIOLET


def swatches_and_records(world):
    for (y, x), code in np.ndenumerate(world.picture()):
        yield (x, y), world.system.look.swatches[code], world.explain(x, y).last


@pytest.mark.parametrize("edges", ["wrap", "bounded"])
@pytest.mark.parametrize(("stride", "protection"), [(1, True), (3, False)])
def test_bloom(edges, stride, protection):
    world = World.from_preset("foam", size="70x20", edges=edges, stride=stride, protection=protection, death_above=3)
    world.set_rules(birth_above=1)
    world.step(4)
    marks = set()
    for (x, y), swatch, last in swatches_and_records(world):
        assert (swatch.heading if swatch.alive else -1) == world.arrays["heading"][y, x]
        assert swatch.mark == (BIRTH if last.parent else DEATH if last.arrival and last.arrival.dies else None)
        marks.add(swatch.mark)
    assert marks == {None, BIRTH, DEATH}


def test_marks_last_one_step_and_no_longer_than_the_evidence():
    world = World.from_preset("foam", size=40, protection=False, death_above=-1)
    world.step()
    assert np.count_nonzero(world.picture()) == world.counts["deaths"] > 0
    world.step()
    assert not world.picture().any()
    world.seek(1)
    world.erase(0, 0)
    assert not world.picture().any()


def test_chains():
    world = World.from_preset("archipelago", size=60, capacity=30)
    world.step(14)
    colours = set()
    for (x, y), swatch, last in swatches_and_records(world):
        stayer = CORAL if last.organism and last.organism.fate == "blocked" else LIME
        expected = {None: STAGE, "stayed": stayer, "arrived": CYAN, "born": CREAM, "returned": VIOLET}
        assert swatch.colour == expected[last.occupant]
        assert (swatch.heading if swatch.alive else -1) == world.arrays["compass"][y, x]
        colours.add(swatch.colour)
    assert colours == {STAGE, LIME, CORAL, CYAN, CREAM, VIOLET}
