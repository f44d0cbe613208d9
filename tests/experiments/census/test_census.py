from collections import Counter

import numpy as np
import pyarrow.parquet as pq
import pytest

from driftbloom import BadInput, World
from driftbloom.experiments.census.folder import census
from driftbloom.experiments.census.soups import Soups, settled
from driftbloom.observers.objects.plane import Plane
from driftbloom.progress import finish
from driftbloom.runs.scenario import Scenario
from tests.observers.test_objects import KNOWN

NAMES = {
    "s1-2x2-f": "block",
    "o2-3x1-e": "blinker",
    "s1-4x3-696": "beehive",
    "t4-3x3-f10": "glider",
    "s1-4x4-69a4": "loaf",
    "s1-3x3-d50": "boat",
    "s1-3x3-d58": "ship",
}


def left_by(scenario, cells):
    rows = finish(settled(Plane(scenario.system, scenario.rules), np.array(cells, np.int32)))
    return {NAMES.get(row["code"], row["code"] or row["kind"]): row["count"] for row in rows}


def test_the_r_pentomino_leaves_what_it_is_known_to_with_six_gliders_that_escape(with_life):
    left = left_by(Scenario.from_preset("life-soup"), [(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)])
    assert left == {"block": 8, "glider": 6, "beehive": 4, "blinker": 4, "boat": 1, "loaf": 1, "ship": 1}


def test_gliders_that_will_meet_are_not_counted_as_having_escaped(with_life):
    glider = np.array([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])
    cells = np.concatenate([glider, (70, 70) - glider])
    world = World.from_preset("life-soup", size=128, field="empty")
    world.paint_sites(cells + 20)
    world.step(400)
    left = left_by(world.scenario, cells)
    assert left == Counter(NAMES.get(it.code, it.code) for it in world.objects())
    assert left.get("glider") != 2


def test_a_soup_that_grows_for_ever_is_unsettled():
    scenario = Scenario.from_preset("wildfire").changed({"death": False, "birth_above": -1})
    assert [(row["kind"], row["code"]) for row in Soups(scenario, 0)(0, lambda *_: None)] == [("unsettled", None)]


def test_a_soup_is_16_sites_square_and_half_alive():
    soups = [Soups(Scenario.from_preset("foam"), 0).soup(number) for number in range(20)]
    assert {(it[:, :2].min(), it[:, :2].max()) for it in soups} == {(0, 15)}
    assert np.mean([len(it) for it in soups]) == pytest.approx(128, abs=6)
    assert len({it.tobytes() for it in soups}) == 20


def test_a_census_goes_on_to_more_soups_and_each_link_opens_its_object_alone(tmp_path):
    scenario = Scenario.from_preset("foam").changed(KNOWN[1]["rules"])
    census(scenario, 10, tmp_path, workers=1)
    result = census(scenario, 40, tmp_path, workers=2)
    counts, soups = Counter(), Soups(scenario, 0)
    for number in range(40):
        counts.update({row["code"]: row["count"] for row in soups(number, lambda *_: None) if row["code"]})
    finds = pq.read_table(tmp_path / "finds").to_pylist()
    assert {find["code"]: find["count"] for find in finds} == counts
    assert len(finds) > 2
    assert str(result).startswith(f"40 soups left {counts.total()} objects")
    for find in finds:
        (thing,) = World.from_link(find["link"]).objects()
        told = (thing.code, thing.kind, thing.period, *thing.shift, thing.population)
        assert told == tuple(find[name] for name in ("code", "kind", "period", "shift_x", "shift_y", "population"))
    with pytest.raises(BadInput, match="already holds 40 soups"):
        census(scenario, 5, tmp_path)
    with pytest.raises(BadInput, match=r"holds a different census: scenario\.rules\.radius"):
        census(scenario.changed({"radius": 2}), 50, tmp_path)
