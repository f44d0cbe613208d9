"""Sweep files, folders and results, without a cluster."""

import csv
import json
import shutil
import statistics
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import tomli_w
from PIL import Image
from typer.testing import CliRunner

from driftbloom import BadInput, World, read_sweep, sweep
from driftbloom.cli.app import app
from driftbloom.experiments.sweeps import summary
from driftbloom.experiments.sweeps.folder import sweep_id
from driftbloom.experiments.sweeps.rows import row
from driftbloom.experiments.sweeps.run_table import RunTable
from driftbloom.systems.registry import SYSTEMS
from tests.experiments.sweeping import SMALL, made_here, parts

ROOT = Path(__file__).parents[3]


class Validated(Exception):
    pass


def design_of(source, out):
    """What a sweep makes of its file, stopped before any cluster starts."""

    def stop(done, total):
        raise Validated

    with pytest.raises(Validated):
        sweep(source, out, progress=stop)
    return read_sweep(out).design


def test_the_command_reports_on_a_sweep_whose_runs_are_all_there(tmp_path, monkeypatch):
    monkeypatch.setattr(summary, "POINTS_AT_ONCE", 7)
    out, file = tmp_path / "out", tmp_path / "sweep.toml"
    made_here(out)
    file.write_bytes(tomli_w.dumps(SMALL).replace("\n", "\r\n").encode("utf-8-sig"))
    result = CliRunner().invoke(app, ["sweep", str(file), "--out", str(out)])
    assert (result.exit_code, "72 runs of 30 Steps" in result.stdout) == (0, True)

    rows = pq.read_table(out / "runs").to_pylist()
    lines = list(csv.DictReader((out / "summary.csv").read_text().splitlines()))
    assert (len(rows), len(lines)) == (72, 24)
    for line in lines:
        own = [it for it in rows if all(str(it[name]) == line[name] for name in SMALL["vary"])]
        values = [it["mean_density"] for it in own]
        mean, half = statistics.mean(values), 4.302653 * statistics.stdev(values) / 3**0.5
        stated = [float(line[f"mean_density{end}"]) for end in ("", "_low", "_high")]
        assert stated == pytest.approx([mean, max(mean - half, 0), min(mean + half, 1)])
        assert float(line["share_extinct"]) == sum(it["outcome"] == "extinct" for it in own) / int(line["runs"])
    assert Image.open(out / "phase-diagram.png").width > 2000


def test_a_row_opens_as_exactly_that_run(tmp_path):
    results = made_here(tmp_path, runs=range(20, 30))
    for it in results.table(["run", "fingerprint"]).to_pylist():
        assert World.open(results.link(it["run"])).fingerprint == it["fingerprint"]
        assert results.world(it["run"]).fingerprint == it["fingerprint"]
    with pytest.raises(BadInput, match="run must be a whole number from 0 to 71, not 72"):
        results.world(72)
    with pytest.raises(BadInput, match="Did you mean 'mean_density'"):
        results.table(["mean_densty"])


@pytest.mark.parametrize("vary", [{}, {"size": [20, "20x30"]}, {"density": {"from": 0, "to": 1}, "support": [1, 2]}])
def test_a_diagram_is_drawn_for_any_number_of_settings(tmp_path, vary):
    results = made_here(tmp_path, SMALL | {"set": {}, "vary": vary, "sample": len(vary) ** 4 or 1, "steps": 10})
    results.diagram(tmp_path / "one.png", measure="share_extinct")
    assert len(Image.open(tmp_path / "one.png").getcolors(10**6)) > 10
    with pytest.raises(BadInput, match="Did you mean 'mean_density'"):
        results.diagram(tmp_path / "two.png", measure="mean_densty")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"steps": 31}, "steps is 30 there, and 31 here"),
        ({"replicates": 4}, "replicates is 3 there"),
        ({"seed": 1}, "seed is 0 there"),
        ({"set": {"size": 21}}, "set.size is 20 there"),
        ({"preset": "embers"}, "scenario."),
        ({"vary": SMALL["vary"] | {"capacity": [10, 40]}}, "vary.capacity is"),
    ],
)
def test_a_different_sweep_is_refused_and_changes_nothing(tmp_path, change, words):
    made_here(tmp_path, runs=range(2))
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    with pytest.raises(BadInput, match=f"holds a different sweep: {words}"):
        sweep(SMALL | change, tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_the_same_sweep_in_another_order_keeps_its_numbering(tmp_path):
    made_here(tmp_path / "twice", runs=range(5))
    resumed = made_here(tmp_path / "twice", SMALL | {"vary": dict(reversed(SMALL["vary"].items()))}, range(5, 9))
    assert resumed.table() == made_here(tmp_path / "once", runs=range(9)).table()


def test_a_folder_that_cannot_be_used_is_named(tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(BadInput, match=r"has its own summary\.csv"):
        sweep(SMALL, tmp_path)
    with pytest.raises(BadInput, match="Cannot write to the folder"):
        sweep(SMALL, tmp_path / "summary.csv")
    with pytest.raises(BadInput, match="is not a sweep's folder"):
        read_sweep(tmp_path)


def test_damaged_and_newer_files_are_named(tmp_path):
    made_here(tmp_path, runs=range(2))
    parts(tmp_path)[0].write_bytes(b"PAR1")
    with pytest.raises(BadInput, match=r"00000000\.parquet cannot be read"):
        sweep(SMALL, tmp_path)
    for text, words in [("[", "damaged"), ("[]", "damaged"), (json.dumps({"format": 3, "sweep": {}}), "newer")]:
        (tmp_path / "sweep.json").write_text(text)
        with pytest.raises(BadInput, match=words):
            read_sweep(tmp_path)


def test_a_bad_file_exits_with_2_before_anything_is_made(tmp_path):
    file = tmp_path / "bad.toml"
    file.write_text('preset = "foam"\nsteps = 5\n[vary]\nstride = [1, 5]')
    result = CliRunner().invoke(app, ["sweep", str(file), "--out", str(tmp_path / "out")])
    assert (result.exit_code, result.stderr) == (
        2,
        f"Error: {file}: stride must be a whole number from 1 to 4, not 5.\n",
    )
    assert not (tmp_path / "out").exists()


def test_a_missing_extra_is_one_line(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(BadInput, match=r"^This needs the 'sweeps' extra[^\n]*$"):
        sweep(SMALL, tmp_path)


def test_a_sweep_can_start_from_a_scenario_file_or_a_link(tmp_path):
    (tmp_path / "mine.toml").write_text("[rules]\nstride = 3")
    (tmp_path / "sweep.toml").write_text('scenario = "mine.toml"\nsteps = 5')
    assert design_of(tmp_path / "sweep.toml", tmp_path / "a").first.rules.stride == 3
    world = World.from_preset("foam", stride=2, size=20, field="empty")
    assert design_of({"scenario": world.link(), "steps": 5}, tmp_path / "b").first == world.scenario
    world.paint(1, 1)
    with pytest.raises(BadInput, match="a run with edits"):
        sweep({"scenario": world.link(), "steps": 5}, tmp_path / "c")


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_system_has_an_example(tmp_path, system):
    assert design_of(ROOT / f"examples/{system}-sweep.toml", tmp_path).system.name == system


def test_results_in_format_1_still_open_as_the_same_runs(tmp_path):
    shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "kept")
    results = read_sweep(tmp_path / "kept")
    stored = results.table().to_pylist()
    assert len(stored) == 6
    assert stored == [pytest.approx(row(results.design, run)) for run in range(6)]


def test_a_folder_in_format_1_resumes(tmp_path):
    kept = shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "kept")
    (part,), manifest = parts(kept), (kept / "sweep.json").read_bytes()
    whole = pq.read_table(part).sort_by("run")
    pq.write_table(whole.slice(0, 4), part)
    resumed = made_here(kept, json.loads(manifest)["sweep"]).table()
    assert (resumed.schema, resumed["fingerprint"]) == (whole.schema, whole["fingerprint"])
    assert (kept / "sweep.json").read_bytes() == manifest


def test_a_copy_of_a_part_doubles_no_row(tmp_path):
    results = made_here(tmp_path)
    before = results.table()
    shutil.copy(parts(tmp_path)[0], tmp_path / "runs/00000000 (copy).parquet")
    pq.write_table(before.slice(5, 9), tmp_path / "runs/extract.parquet")
    assert sweep(SMALL, tmp_path).table() == before
    assert {line["runs"] for line in csv.DictReader((tmp_path / "summary.csv").read_text().splitlines())} == {"3"}


@pytest.mark.parametrize("rewritten", [False, True])
def test_a_part_of_another_sweep_is_refused(tmp_path, rewritten):
    results = made_here(tmp_path / "ours", runs=range(3))
    theirs, stray = (
        made_here(tmp_path / "theirs", SMALL | {"seed": 1}, range(3, 6)),
        tmp_path / "ours/runs/stray.parquet",
    )
    pq.write_table(theirs.table(), stray) if rewritten else shutil.copy(parts(theirs.folder)[0], stray)
    for use in (results.table, lambda: RunTable(results.folder), lambda: sweep(SMALL, results.folder)):
        with pytest.raises(BadInput, match=r"stray\.parquet cannot be read \(its rows were made with other settings"):
            use()


def test_a_replaced_or_removed_folder_or_part_is_noticed(tmp_path):
    out = tmp_path / "out"
    made_here(out, runs=range(3))
    results, run_table = made_here(out, runs=range(5)), RunTable(out)
    parts(out)[0].unlink()
    assert (run_table.count, run_table.current().count, len(results.table())) == (5, 2, 2)

    shutil.rmtree(out)
    assert sweep_id(out) is None
    with pytest.raises(BadInput, match="is not a sweep's folder"):
        run_table.current()

    other = made_here(out, SMALL | {"steps": 31}, range(4))
    assert sweep_id(out) == other.id != results.id
    assert (run_table.current().design.steps, run_table.current().count) == (31, 4)
    for use in (results.table, lambda: results.diagram(tmp_path / "a.png")):
        with pytest.raises(BadInput, match="no longer holds this sweep"):
            use()


@pytest.mark.skipif(sys.platform == "win32", reason="its names cannot hold a colon")
@pytest.mark.parametrize("name", ["run:1", "s3:/x", "a=b/[1] 100%", "~/out"])
def test_any_name_is_a_folder_here(tmp_path, monkeypatch, name):
    monkeypatch.setenv("HOME", str(home := tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    mapping = {"scenario": {}, "steps": 2}
    made_here(tmp_path / name.replace("~", "home"), mapping)
    home.mkdir(exist_ok=True)
    (home / "mine.toml").write_text(tomli_w.dumps(World.from_scenario({}).scenario.as_mapping()))
    (home / "sweep.toml").write_text('scenario = "~/mine.toml"\nsteps = 2')
    monkeypatch.setattr("driftbloom.experiments.sweeps.diagram.draw", lambda chart, file, panels=None: None)
    assert CliRunner().invoke(app, ["sweep", "~/sweep.toml", f"--out={name}"]).exit_code == 0
    results = read_sweep(name)
    monkeypatch.chdir(home)
    results.diagram("~/one.png")
    assert (len(results.table()), (home / "one.png").exists()) == (1, True)


def test_sensitivity_is_measured_only_when_asked_for(tmp_path):
    design = {"preset": "archipelago", "steps": 12, "measure_from": 4, "set": {"size": 20}, "vary": {"support": [1, 2]}}
    made_here(tmp_path / "off", design | {"sensitivity": False})
    assert "sensitivity" not in (tmp_path / "off" / "sweep.json").read_text()
    assert "mean_sensitivity" not in RunTable(tmp_path / "off").quantities
    made_here(out := tmp_path / "on", design | {"sensitivity": True})
    sweep(design | {"sensitivity": True}, out)
    lines = list(csv.DictReader((out / "summary.csv").read_text().splitlines()))
    assert [0 < float(line["mean_sensitivity"]) < 1 for line in lines] == [True, True]
    with pytest.raises(BadInput, match="true or false"):
        sweep(design | {"sensitivity": "yes"}, tmp_path / "bad")
