import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from driftbloom import World
from driftbloom.cli.app import COMMANDS, with_default_command
from driftbloom.files import counts
from driftbloom.progress import progress_bar
from driftbloom.systems.registry import presets
from tests.cli.calls import answer, call
from tests.files.worlds import PRESETS, eventful, rewritten, saved_bytes


def stepped(preset, steps, **settings):
    world = World.from_preset(preset, **settings)
    world.step(steps)
    return world


def test_help_loads_no_heavy_library():
    script = f"""
import sys
from driftbloom.progress import progress_bar
from driftbloom.cli.app import app
for command in [[], *([name] for name in {COMMANDS})]:
    app([*command, "--help"], standalone_mode=False)
print(sorted({{"numpy", "numba", "rich", "starlette"}} & set(sys.modules)))
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert output.count("Usage:") == len(COMMANDS) + 1
    assert output.endswith("\n[]\n")


def test_no_command_is_the_lab():
    assert with_default_command([]) == ["lab"]
    assert with_default_command(["--no-browser"]) == ["lab", "--no-browser"]
    assert with_default_command(["--help"]) == ["--help"]


def test_presets():
    text = call("presets").stdout
    assert all(name in text and preset.description in text for name, preset in presets().items())
    assert [it["name"] for it in answer("presets")] == list(presets())


@pytest.mark.parametrize("preset", PRESETS)
def test_run_agrees_with_python(preset):
    world = stepped(preset, 9, size=40, edges="bounded")
    line = f"run {preset} --steps 9 --set size=40 --set edges=bounded"
    result = answer(f"{line} --out run.dbw --counts counts.csv --link")
    assert (result["generation"], result["fingerprint"], result["counts"]) == (9, world.fingerprint, world.counts)
    assert World.load("run.dbw").fingerprint == World.from_link(result["link"]).fingerprint == world.fingerprint
    header, *rows = Path("counts.csv").read_text().splitlines()
    assert (header.split(","), len(rows)) == (["generation", *world.counts], 9)
    assert rows[-1] == ",".join(map(str, [9, *world.counts.values()]))
    assert world.fingerprint in call(line).stdout


def test_a_run_goes_on_from_a_scenario_a_saved_world_or_a_link():
    link = answer("run foam --set size=30 --steps 5 --out run.dbw --link")["link"]
    call("run run.dbw --steps 0 --out start.toml")
    for source in ("start.toml --steps 12", "run.dbw --steps 7", f"{link} --steps 7", f"{link} --at 2 --steps 10"):
        assert answer(f"run {source}")["fingerprint"] == stepped("foam", 12, size=30).fingerprint
    assert answer("run run.dbw")["generation"] == 5
    assert answer("run run.dbw --at 3")["fingerprint"] == stepped("foam", 3, size=30).fingerprint


def test_a_pattern_goes_in_and_out():
    Path("glider.cells").write_text(".O\n..O\nOOO\n")
    assert answer("run foam --pattern glider.cells --steps 0 --out out.rle")["population"] == 5
    assert "x = 3, y = 3, rule = //9" in Path("out.rle").read_text()


def test_the_outcome():
    doomed = "run archipelago --set support=8 --set birth_neighbors=9 --set home_rebirth=false --steps 5"
    assert answer(doomed)["outcome"] == {"kind": "extinct", "period": None, "first": 1}
    assert "extinct from generation 1" in call(doomed).stdout
    Path("one.rle").write_text("o!")
    alone = answer("run foam --set size=20 --pattern one.rle --until cycle")
    assert alone["outcome"] == {"kind": "cycle", "period": 20, "first": 0}


def test_until_stops_just_before_the_event():
    halt = answer("run archipelago --set density=0.2 --until trim --out before.dbw --counts counts.csv")["halt"]
    world = World.load("before.dbw")
    assert world.generation == halt["generation"] == len(Path("counts.csv").read_text().splitlines()) - 1 > 0
    world.step()
    assert world.counts["trimmed"] > 0
    assert answer("run foam --until extinction --steps 3")["halt"] is None


def test_following_an_organism_and_tracing_it_back():
    world = World.from_preset("foam", size=30, death=False)
    y, x = np.argwhere(world.arrays["heading"] >= 0)[0].tolist()
    source = "foam --set size=30 --set death=false --steps 8"
    there = answer(f"run {source} --follow {x},{y}")["followed"]
    path = answer(f"life {source} {there[0]} {there[1]}")["path"]
    assert (path[0], path[-1], len(path)) == ([x, y], there, 9)
    assert "starting field" in call(f"life {source} {there[0]} {there[1]}").stdout


@pytest.mark.parametrize("preset", PRESETS)
def test_explain_is_the_inspectors_record(preset):
    why = stepped(preset, 4).explain(5, 7)
    assert call(f"explain {preset} 5 7 --steps 4").stdout == f"{why}\n"
    assert answer(f"explain {preset} 5 7 --steps 4") == why.as_dict()


def test_verify_has_a_status_for_each_verdict():
    world = eventful("foam")
    data = saved_bytes(world)
    forged = rewritten(data, lambda meta, arrays: meta["scenario"]["world"].update(field_seed=4), reseal=True)
    for name, content in (("good", data), ("forged", forged.getvalue()), ("cut", data[:-9])):
        Path(name).write_bytes(content)
    assert world.fingerprint in call("verify good").stdout
    assert answer("verify good")["verified"] is True
    assert "'heading' differs" in call("verify forged", 1).stdout
    assert "cut short" in call("verify cut", 2).stderr


ENDLESS = "run foam --steps 2000000000"  # so a refusal that came after the run would never come


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("run fom --steps 1", "Did you mean 'foam'"),
        ("run drifting-chains --steps 1", "Its default preset is 'archipelago'"),
        (f"{ENDLESS} --set seed=1", "Did you mean 'field_seed'"),
        (f"{ENDLESS} --set system=drifting-chains", "Start from another preset"),
        (f"{ENDLESS} --counts -", "not '-'"),
        ("run foam", "--steps N"),
        ("run foam --steps -1", "steps must be a whole number from 0"),
        ("run foam --steps ten", "'ten'"),
        ("run foam --at -1", "from 0"),
        (f"{ENDLESS} --set strid=2", "Did you mean 'stride'"),
        (f"{ENDLESS} --set stride", "KEY=VALUE"),
        (f"{ENDLESS} --set stride=9 --out kept.dbw --counts kept.csv", "from 1 to 4, not '9'"),
        (f"{ENDLESS} --set density=nan", "density must be"),
        (f"{ENDLESS} --set size=10", "radius 8 is too big"),
        (f"{ENDLESS} --until trim --counts kept.csv", "Choose from: extinction"),
        (f"{ENDLESS} --until death", "organism to follow"),
        (f"{ENDLESS} --follow 3", "X,Y"),
        (f"{ENDLESS} --pattern gone.rle", "Cannot read gone.rle"),
        (f"{ENDLESS} --out run.png", "must end in .dbw"),
        (f"{ENDLESS} --out no/run.dbw --counts kept.csv", "no folder"),
        (f"{ENDLESS} --counts no/counts.csv", "no folder"),
        (f"{ENDLESS} --out new.dbw --counts ./new.dbw", "same file as --out"),
        (f"{ENDLESS} --pattern kept.csv --counts kept.csv", "same file as --pattern"),
        (f"{ENDLESS} --counts kept.dbw", "use --out"),
        ("run kept.csv --steps 1 --counts kept.csv", "same file as SOURCE"),
        ("run kept.dbw --steps 1", "kept.dbw: This is not a Driftbloom saved world"),
        ("explain foam 120 0 --steps 2000000000", "(120, 0) is outside the world"),
        ("explain foam -1 0", "(-1, 0) is outside the world"),
        ("life foam 1 1 --set field=empty", "no organism at (1, 1)"),
    ],
)
def test_bad_input_is_named_at_once_and_changes_nothing(line, words):
    kept = {Path("kept.csv"): "old", Path("kept.dbw"): "old"}
    for path, text in kept.items():
        path.write_text(text)
    result = call(line, 2)
    assert words in result.stderr
    assert not result.stdout
    assert {path: path.read_text() for path in Path().iterdir()} == kept


def no_space(*arguments):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_full_disk_leaves_the_old_file(monkeypatch):
    Path("run.dbw").write_text("old")
    monkeypatch.setattr(os, "fsync", no_space)
    assert "Cannot write run.dbw: No space left" in call("run foam --steps 1 --out run.dbw", 2).stderr
    assert [path.read_text() for path in Path().iterdir()] == ["old"]


def test_a_full_disk_leaves_only_whole_rows_of_counts():
    resource = pytest.importorskip("resource")
    call("run foam --steps 500 --set size=20 --counts all.csv")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    done = subprocess.run(
        [sys.executable, "-Bm", "driftbloom", "run", "foam", "--steps=500", "--set=size=20", "--counts=cut.csv"],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, limits[1])),
    )
    assert done.returncode == 2
    kept = Path("cut.csv").read_text().splitlines(keepends=True)
    assert kept == Path("all.csv").read_text().splitlines(keepends=True)[: len(kept)] != []


def test_repeating_a_run_s_own_settings_carries_it_on():
    options = "--set size=40 --set field_seed=3 --steps 5 --out run.dbw"
    call(f"run foam {options}")
    assert answer(f"run run.dbw {options}")["fingerprint"] == stepped("foam", 10, size=40, field_seed=3).fingerprint


def test_a_reset_does_not_overwrite_its_own_source():
    saved = answer("run foam --set size=20 --steps 5 --out run.dbw")["fingerprint"]
    assert "another name" in call("run run.dbw --set size=30 --steps 1 --out run.dbw", 2).stderr
    assert World.load("run.dbw").fingerprint == saved


def test_the_world_is_saved_when_the_counts_cannot_be(monkeypatch):
    monkeypatch.setattr(counts, "lines", no_space)
    assert "Cannot write counts.csv" in call(f"{ENDLESS} --out run.dbw --counts counts.csv", 2).stderr
    assert World.load("run.dbw").generation > 0


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_saves_what_was_reached():
    line = f"{ENDLESS} --out run.dbw --counts counts.csv --json"
    table = Path("counts.csv")
    with subprocess.Popen([sys.executable, "-m", "driftbloom", *line.split()], stdout=subprocess.PIPE) as process:
        try:
            while process.poll() is None and not (table.exists() and table.stat().st_size > 200):
                time.sleep(0.02)
            process.send_signal(signal.SIGINT)
            result = json.loads(process.communicate(timeout=60)[0])
        finally:
            process.kill()
    assert (process.returncode, result["interrupted"]) == (130, True)
    assert World.load("run.dbw").generation == result["generation"] == len(table.read_text().splitlines()) - 1
    assert World.verify("run.dbw")


def test_a_notebook_gets_a_bar_on_one_line(monkeypatch, capsys):
    monkeypatch.setattr("driftbloom.progress.BAR_DELAY", 0)
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    with progress_bar("Sweeping") as progress:
        progress(5, 10)
    _, line, wiped, _ = capsys.readouterr().err.split("\r")
    assert line.startswith("Sweeping:  50%|")
    assert wiped == " " * len(line)


@pytest.mark.parametrize("terminal", [True, False])
def test_the_bar_is_drawn_only_on_a_terminal(terminal, monkeypatch, capsys):
    monkeypatch.setattr("driftbloom.progress.BAR_DELAY", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setenv("TERM", "xterm")
    with progress_bar("Running") as progress:
        progress(5, 8)
    output = capsys.readouterr()
    assert ("5/8" in output.err, output.out) == (terminal, "")
