import pytest

from driftbloom import World, measure
from driftbloom.experiments.sweeps import rows
from driftbloom.experiments.sweeps.design import Design


@pytest.mark.parametrize("preset", ["foam", "archipelago"])
def test_a_row_s_own_settings_make_the_same_run(preset):
    mapping = {"preset": preset, "steps": 40, "measure_from": 15, "replicates": 2, "vary": {"size": [20, 24]}}
    row = rows.row(Design.from_mapping(mapping), 3)
    world = World.from_preset(preset, **{name: row[name] for name in World.from_preset(preset).scenario.settings})
    measured = measure(world, 40, measure_from=15)
    assert (row["size"], row["point"], row["replicate"]) == (24, 1, 1)
    assert (row["fingerprint"], row["population"]) == (world.fingerprint, world.counts["population"])
    assert (row["final_density"], row["mean_activity"]) == (measured.final["density"], measured.mean["activity"])
    assert row["density"] == World.from_preset(preset).scenario.layout.density
