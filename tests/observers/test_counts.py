import pickle

import pandas
import polars
import pyarrow
import pytest
from matplotlib.figure import Figure

from driftbloom import BadInput, World


@pytest.mark.parametrize("preset", ["foam", "archipelago"])
def test_a_record_has_the_counts_of_each_step(preset):
    world, twin = (World.from_preset(preset, size=24) for _ in range(2))
    columns = dict(world.record(6))
    for row in range(6):
        twin.step()
        assert {name: column[row] for name, column in columns.items()} == {"generation": row + 1, **twin.counts}
    assert world.fingerprint == twin.fingerprint


def test_a_long_record_displays_its_ends():
    record = World.from_preset("foam", size=24).record(3000)
    assert record.as_dict()["generation"].tolist() == list(range(1, 3001))
    first_words = [line.split()[0] for line in repr(record).splitlines()[:-1]]
    assert " ".join(first_words) == "generation 1 2 3 4 5 ... 2996 2997 2998 2999 3000"
    assert record._repr_html_().count("<tr>") == 12
    assert f"<tr><td>3000</td><td>{record['population'][-1]}</td>" in record._repr_html_()


def test_no_steps_make_an_empty_table():
    record = World.from_preset("foam", size=24).record(0)
    assert len(record) == 0
    assert repr(record).endswith("Orbital Bloom, 0 Steps")


def test_a_plot_has_a_labelled_line_for_each_count():
    record = World.from_preset("archipelago", size=24).record(9)
    lines = record.plot("returns", "bodies", ax=Figure().subplots()).lines
    assert [line.get_label() for line in lines] == ["home rebirths", "bodies"]
    assert lines[1].get_xydata().T.tolist() == [record["generation"].tolist(), record["bodies"].tolist()]


def test_the_default_plot_shows_population_births_and_deaths():
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    axes = World.from_preset("foam", size=24).record(9).plot()
    pyplot.close(axes.figure)
    assert [line.get_label() for line in axes.lines] == ["population", "births", "deaths"]


def test_an_unknown_count_suggests_the_nearest():
    record = World.from_preset("foam", size=24).record(1)
    with pytest.raises(BadInput, match="Did you mean 'births'"):
        record.plot("birth")
    with pytest.raises(KeyError, match="births"):
        record["birth"]


@pytest.mark.parametrize("steps", [0, 1, 3])
@pytest.mark.parametrize("frame_of", [pandas.DataFrame, polars.DataFrame, pyarrow.table])
def test_a_table_goes_whole_into_a_data_frame(frame_of, steps):
    table = World.from_preset("foam", size=24).record(steps)
    frame = frame_of(pickle.loads(pickle.dumps(table)))
    assert frame.shape == (steps, 8)
    assert all(frame[name].to_numpy().tolist() == column.tolist() for name, column in table.items())
