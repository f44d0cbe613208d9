import itertools
import statistics

import pytest

from driftbloom import BadInput
from driftbloom.experiments.sweeps.charts import Chart, bands_of
from driftbloom.experiments.sweeps.design import Design
from driftbloom.experiments.sweeps.run_table import OUTCOMES, RunTable
from tests.experiments.sweeping import SMALL, made_here


@pytest.mark.parametrize(("held", "edges"), [({}, {"wrap", "bounded"}), ({"edges": 1}, {"bounded"})])
def test_each_cell_has_its_own_runs(tmp_path, held, edges):
    rows = made_here(tmp_path).table().to_pylist()
    chart = Chart(RunTable(tmp_path), "support", "capacity", held)
    assert (chart.x.labels, chart.y.labels) == (["0", "1", "2", "3"], ["10", "40", "80"])
    assert chart.pooled == ([] if held else ["edges"])
    for cell in range(12):
        place = (cell % 4, [10, 40, 80][cell // 4])
        own = [it for it in rows if (it["support"], it["capacity"]) == place and it["edges"] in edges]
        assert chart.runs_in(cell).tolist() == [it["run"] for it in own]
        assert chart.first_runs()[cell] == own[0]["run"]
        assert chart.estimate("population").mean[cell] == pytest.approx(statistics.mean(it["population"] for it in own))
        assert chart.outcomes()[cell].tolist() == [sum(it["outcome"] == kind for it in own) for kind in OUTCOMES]


def test_an_unfinished_sweep_fills_in(tmp_path):
    made_here(tmp_path, runs=range(0))
    run_table = RunTable(tmp_path)
    assert Chart(run_table, "capacity", None).sizes.tolist() == [0, 0, 0]
    made_here(tmp_path, runs=range(10))
    assert run_table.current() is run_table
    assert Chart(run_table, "capacity", None).sizes.tolist() == [8, 2, 0]


def test_many_values_are_cut_into_bands():
    design = Design.from_mapping(SMALL | {"vary": {"capacity": {"from": 1, "to": 1000}}})
    assert bands_of(design, "capacity", 4).labels == ["1\u2013250", "251\u2013500", "501\u2013750", "751\u20131000"]


def test_a_sample_falls_into_the_bands_that_hold_its_values(tmp_path):
    mapping = SMALL | {"replicates": 1, "sample": 64, "vary": {"density": {"from": 0, "to": 1}, "support": [1, 2]}}
    densities = made_here(tmp_path, mapping).table()["density"].to_pylist()
    chart = Chart(RunTable(tmp_path), "density", None)
    assert chart.x.labels == ["0\u20130.25", "0.25\u20130.5", "0.5\u20130.75", "0.75\u20131"]
    assert chart.cells.tolist() == [int(4 * density) for density in densities]


@pytest.mark.parametrize(
    ("x", "y", "held"), [("support", "support", {}), ("stride", None, {}), ("support", None, {"edges": 2})]
)
def test_a_map_that_cannot_be_is_refused(tmp_path, x, y, held):
    made_here(tmp_path, runs=range(1))
    with pytest.raises(BadInput, match=next(iter(held), x)):
        Chart(RunTable(tmp_path), x, y, held)


@pytest.mark.parametrize(
    "values",
    [
        {"from": 0.3, "to": 0.301},
        {"from": 0.3, "to": 0.3000001},
        {"from": 0, "to": 1e-9},
        [0.3, 0.30000001, 0.30000002],
    ],
)
def test_labels_have_digits_enough_to_differ(values):
    sample = {"sample": 64} if isinstance(values, dict) else {}
    labels = bands_of(Design.from_mapping(SMALL | sample | {"vary": {"density": values}}), "density").labels
    ends = [[float(end) for end in it.split("\u2013")] for it in labels]
    assert all(len(it) == 1 or it[0] < it[1] for it in ends)
    assert all(before[0] < after[0] and before[-1] <= after[0] for before, after in itertools.pairwise(ends))


def test_an_interval_stays_within_what_its_measure_can_be(tmp_path):
    mapping = {"preset": "foam", "steps": 3, "replicates": 2, "vary": {"size": [10, 16], "density": [0.03, 0.5, 0.9]}}
    measures = {
        "even": lambda world: world.counts["population"] % 2,
        "signed": lambda world: world.counts["population"] - 9,
    }
    made_here(tmp_path, mapping | {"set": {"radius": 2}}, measures=measures)
    chart = Chart(RunTable(tmp_path), "density", "size")
    for name in chart.run_table.quantities:
        mean, low, high = chart.estimate(name)
        assert ((low <= mean) & (mean <= high)).all()
        assert (low.min() < 0) == name.endswith("signed"), name
    assert chart.estimate("population").high.reshape(2, 3).max(axis=1).tolist() <= [100, 256]
    assert chart.estimate("final_alignment").high.max() == 1
