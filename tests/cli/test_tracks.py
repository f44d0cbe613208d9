"""`run --tracks`."""

import errno
import signal
import sys
import tracemalloc
from pathlib import Path

import pandas as pd
import pytest

from driftbloom import World
from driftbloom.cli import interrupts
from driftbloom.files import counts
from driftbloom.files import tracks as files
from driftbloom.observers import tracks
from driftbloom.observers.cursor import Cursor
from tests.cli.calls import answer, call

START = "run archipelago --set size=24"
FAR = 2_000_000_000


@pytest.fixture(autouse=True)
def _in_small_parts(monkeypatch):
    monkeypatch.setattr(tracks, "BATCH_ROWS", 1000)
    monkeypatch.setattr(files, "CSV_ROWS", 300)


def contents():
    return {it.name: it.read_bytes() for it in Path().iterdir()}


def assert_written(name, expected):
    for table, path in files.paths_of(Path(name)).items():
        if table in ("sites", "lives") or len(expected.bodies):
            found = pd.read_csv(path, keep_default_na=False) if path.suffix == ".csv" else pd.read_parquet(path)
            found = found.sort_values("id") if table == "lives" else found
            assert found.to_dict("list") == {key: it.tolist() for key, it in getattr(expected, table).items()}
        else:
            assert not path.exists()


@pytest.mark.parametrize("name", ["t.parquet", "t.csv"])
@pytest.mark.parametrize("preset", ["foam", "archipelago"])
def test_the_files_have_the_tables_of_track(preset, name):
    call(f"run {preset} --set size=24 --at 7 --steps 40 --every 3 --tracks {name}")
    assert_written(name, World.open(preset, {"size": 24}, at=7).track(40, every=3))


def test_they_begin_after_the_edits_and_end_at_the_event():
    call(f"{START} --steps 5 --out run.dbw")
    result = answer("run run.dbw --set support=2 --until rebirth --tracks t.csv")
    assert result["halt"]
    assert_written("t.csv", World.open("run.dbw", {"support": 2}).track(result["steps"]))


def test_an_empty_world_has_tables_with_columns():
    call("run foam --set field=empty --steps 3 --tracks t.parquet")
    assert_written("t.parquet", World.from_preset("foam", field="empty").track(3))


def at_generation(monkeypatch, generation, act):
    advance = Cursor.advance

    def watched(cursor, *rest):
        advance(cursor, *rest)
        if cursor.generation == generation:
            act()

    monkeypatch.setattr(Cursor, "advance", watched)


@pytest.mark.parametrize("number", interrupts.SIGNALS)
def test_a_signal_leaves_whole_files(monkeypatch, number):
    at_generation(monkeypatch, 9, lambda: signal.raise_signal(number))
    result = answer(f"{START} --steps {FAR} --tracks t.parquet --out run.dbw", 128 + number)
    assert World.load("run.dbw").generation == result["generation"]
    assert_written("t.parquet", World.from_preset("archipelago", size=24).track(result["generation"]))


def test_ctrl_c_while_the_ids_are_found_leaves_the_earlier_files(monkeypatch):
    call(f"{START} --steps 300 --tracks t.csv --out run.dbw")
    before = contents()
    at_generation(monkeypatch, 2, lambda: signal.raise_signal(signal.SIGINT))
    call("run run.dbw --steps 5 --tracks t.csv", 130)
    assert contents() == before


def test_earlier_tracks_are_kept_as_a_set_unless_they_are_the_same():
    call(f"{START} --steps 5 --tracks t.csv")
    first = contents()
    call(f"{START} --steps 5 --tracks t.csv")
    assert contents() == first
    assert "kept as t.old.csv" in call("run foam --set size=24 --steps 5 --tracks t.csv").stderr
    assert {name: data for name, data in contents().items() if "old" in name} == {
        name.replace("t.", "t.old.", 1): data for name, data in first.items()
    }
    assert_written("t.csv", World.from_preset("foam", size=24).track(5))
    assert "kept as t.old2.csv" in call(f"{START} --steps 6 --tracks t.csv").stderr


def fill_the_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_full_disk_leaves_the_earlier_tracks_and_saves_the_world(monkeypatch):
    call(f"{START} --steps 5 --tracks t.parquet")
    before = contents()
    monkeypatch.setattr("pyarrow.parquet.ParquetWriter.write_table", fill_the_disk)
    assert "Cannot write t.parquet: No space" in call(f"{START} --steps 50 --tracks t.parquet --out run.dbw", 2).stderr
    assert contents() == before | {"run.dbw": Path("run.dbw").read_bytes()}


def test_tracks_are_finished_when_the_counts_fail(monkeypatch):
    monkeypatch.setattr(counts, "lines", fill_the_disk)
    assert "Cannot write c.csv" in call(f"{START} --steps 50 --tracks t.csv --counts c.csv --out run.dbw", 2).stderr
    assert_written("t.csv", World.from_preset("archipelago", size=24).track(World.load("run.dbw").generation))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--tracks t.json", "must end in .parquet or .csv"),
        ("--tracks -", "must end in"),
        ("--tracks nowhere/t.csv", "no folder"),
        ("--tracks t.csv --counts ./t.csv", "same file as --counts"),
        ("--tracks t.csv --counts t.lives.csv", "same file as --counts"),
        ("--tracks t.csv --pattern t.bodies.csv", "same file as --pattern"),
        ("--tracks t.csv --every 0", "--every"),
        ("--every 2", "needs --tracks"),
        ("--tracks t.parquet", "driftbloom[parquet]"),
    ],
)
def test_refusals_come_before_the_first_step(monkeypatch, options, words):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    error = call(f"{START} --steps {FAR} {options}", 2).stderr
    assert (words in error, error.count("\n"), contents()) == (True, 1, {})


def test_memory_does_not_grow_with_the_steps():
    def peak(steps):
        tracemalloc.start()
        try:
            call(f"run flocks --set size=32 --steps {steps} --tracks {steps}.parquet")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(2)
    assert peak(400) - peak(40) < 2**20  # the further rows take 6 MB
