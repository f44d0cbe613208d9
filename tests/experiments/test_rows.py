import itertools
import json

import numpy as np
import pytest

from driftbloom import BadInput, World, measure
from driftbloom.experiments.running.dispatch import Backlog
from driftbloom.experiments.sweeps import rows
from driftbloom.experiments.sweeps.design import Design
from tests.experiments.sweeping import SMALL

DESIGN = Design.from_mapping(SMALL)
TEXT = json.dumps(DESIGN.as_mapping())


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


def test_a_task_hands_in_what_it_has_when_its_time_is_up(monkeypatch):
    monkeypatch.setattr(rows, "TASK_SECONDS", -1)
    assert rows.make_rows(TEXT, range(5, 50), None, lambda: False).columns["run"] == [5]


def test_a_finished_row_does_not_wait_for_a_long_run(monkeypatch):
    monkeypatch.setattr(rows, "TASK_SECONDS", 10**9)
    monkeypatch.setattr(rows, "monotonic", itertools.count().__next__)
    long = json.dumps(SMALL | {"steps": 2000})
    assert rows.make_rows(long, range(3), None, lambda: False).columns["run"] == [0]


def test_an_unwanted_task_stops():
    assert len(rows.make_rows(TEXT, range(3), None, lambda: True)) == 0


def test_every_task_checks_its_worker_s_version():
    assert len(rows.make_rows(TEXT, range(1), rows.build(), lambda: False)) == 1
    with pytest.raises(BadInput, match=r"but this is 9\.9"):
        rows.make_rows(TEXT, range(1), "9.9", lambda: False)


def test_the_backlog_gives_out_each_missing_run_once():
    backlog = Backlog(np.array([0, 0, 0, 1, 1, 0, 1, 0], bool))
    first = backlog.take(2)
    backlog.give_back(first[1:])
    assert len(backlog) == 4
    assert [list(backlog.take(9)) for _ in range(4)] == [[1], [2], [5], [7]]
    assert not backlog
