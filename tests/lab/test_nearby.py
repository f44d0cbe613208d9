import pytest

from driftbloom.lab.session.nearby import around, choices, neighbourhood
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.registry import presets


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
