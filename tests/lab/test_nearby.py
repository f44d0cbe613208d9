import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from driftbloom import World
from driftbloom.experiments.sweeps.api import _from_file
from driftbloom.lab.session.nearby import around, choices, neighbourhood
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.registry import presets
from tests.lab.driver import stepped
from tests.lab.serving import Direct


@pytest.mark.parametrize(
    ("preset", "settings", "name", "values"),
    [
        ("foam", {}, "radius", [6, 7, 8, 9, 10]),
        ("foam", {"size": 18}, "radius", [4, 5, 6, 7, 8]),
        ("foam", {}, "strength", [0.6, 0.7, 0.8, 0.9, 1]),
        ("foam", {}, "stride", [1, 2, 3, 4]),
        ("foam", {}, "death", [False, True]),
        ("archipelago", {}, "capacity", [20, 40, 80, 160, 320]),
        ("archipelago", {"turn_interval": 0}, "turn_interval", [0, 1, 2, 4, 8]),
        ("archipelago", {}, "movement", ["compass", "straight"]),
    ],
)
def test_values_around_the_present_one(preset, settings, name, values):
    assert around(Scenario.from_preset(preset).changed(settings), name) == values


@pytest.mark.parametrize("preset", presets())
def test_the_present_settings_are_always_among_their_neighbours(preset):
    scenario = Scenario.from_preset(preset)
    x, *others = choices(scenario)
    for y in others:
        assert neighbourhood(scenario, x, y).scenarios.count(scenario) == 1


def test_a_large_world_is_previewed_small_and_opens_at_its_own_size():
    client, large = Direct(), {"system": "orbital-bloom", "settings": {"size": "640x40"}, "steps": 5}
    assert Image.open(io.BytesIO(client.do("preview", **large)["png"])).size == (320, 80)
    answer = client.do("nearby", **large)
    world = World.open(answer["cells"][answer["present"]]["link"])
    assert (world.width, world.generation) == (640, 0)


def test_keys_hop_to_the_pictured_moment_and_pause_there(lab):
    start = lab.load(stepped("foam", 0, size=30))
    lab.button("Nearby rules").click()
    expect(lab["#nearby-map [aria-current]"]).to_have_accessible_name("Radius 8, Strength 1")
    lab["#nearby-y"].select_option("stride")
    expect(lab["#nearby-map img"]).to_have_count(20)
    assert lab.violations() == []
    with lab.page.expect_download() as download:
        lab.button("Save as a sweep").click()
    design = _from_file(download.value.path())
    assert (design.runs, design.first.layout.width) == (160, 30)
    lab.ask("play")
    lab["#nearby-map [aria-current]"].focus()
    lab.keys("ArrowRight", "ArrowUp", "Enter")
    lab.shows(stepped("foam", 200, size=30, radius=9, stride=2))
    expect(lab.button("Play")).to_be_visible()
    lab.keys("z")
    lab.enter("Generation", 0)
    lab.shows(start)


def test_on_a_phone_a_double_click_hops_closes_the_drawer_and_erases_nothing(new_lab):
    lab = new_lab(width=390, height=844)
    lab.load(stepped("foam", 0, size=30))
    lab.field("Erase").check()
    lab.field("Brush size").fill("9")
    lab.button("Controls").click()
    lab.button("Nearby rules").click()
    expect(lab["#nearby-map img"]).to_have_count(25)
    assert lab.overflows() == []
    lab["#nearby-map [aria-current]"].dblclick()
    expect(lab["#controls"]).to_be_hidden()
    lab.shows(stepped("foam", 200, size=30))
    assert not lab.world().recipe.edits
