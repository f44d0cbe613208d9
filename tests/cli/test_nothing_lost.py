"""What `run` keeps when it is stopped, resumed, or pointed at its own files."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from driftbloom import World
from driftbloom.cli import interrupts
from driftbloom.runs.replay import Replay
from tests.cli.calls import answer, call
from tests.files.worlds import eventful

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")
START = "run foam --set size=20"
FAR = 2_000_000_000
COUNTS = Path("counts.csv")


def names():
    return sorted(path.name for path in Path().iterdir())


def assert_counts_are_those_of(saved):
    World.load(saved).export("whole.csv")
    assert COUNTS.read_text() == Path("whole.csv").read_text()
    Path("whole.csv").unlink()


@contextmanager
def running(**options):
    line = f"{START} --steps {FAR} --out run.dbw --counts counts.csv"
    with subprocess.Popen([sys.executable, "-m", "driftbloom", *line.split()], **options) as process:
        try:
            grown(process, 1000)
            yield process
            process.wait(timeout=60)
        finally:
            process.kill()
    assert_counts_are_those_of("run.dbw")


def grown(process, size):
    while not (COUNTS.exists() and COUNTS.stat().st_size > size):
        assert process.poll() is None
        time.sleep(0.02)


@posix
def test_the_terminal_closes():
    ours, its = os.openpty()
    with running(stdin=its, stdout=its, stderr=its) as process:
        os.close(its)
        os.close(ours)
        process.send_signal(signal.SIGHUP)
    assert process.returncode == 129


@posix
def test_ctrl_c_takes_the_reader_too():
    with running(stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        process.stdout.close()
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130


@posix
def test_closed_streams_under_nohup():
    def detach():
        os.closerange(0, 3)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    with running(preexec_fn=detach) as process:
        process.send_signal(signal.SIGHUP)
        grown(process, COUNTS.stat().st_size + 200_000)
        process.terminate()
    assert process.returncode == 143


@posix
def test_a_later_hangup_does_not_abandon_the_save(monkeypatch):
    monkeypatch.setattr(interrupts, "ECHO_SECONDS", -1)
    with interrupts.listening() as interrupt:
        interrupt.patient = True
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGHUP)
        assert interrupt.status == 130


def press_ctrl_c_in_the_second_batch(monkeypatch):
    batch, taken = Replay.batch, []

    def interrupted(replay, steps, *rest):
        taken.append(steps)
        if len(taken) == 2:
            signal.raise_signal(signal.SIGINT)
        return batch(replay, min(steps, 3), *rest)

    monkeypatch.setattr(Replay, "batch", interrupted)


def test_ctrl_c_during_at(monkeypatch):
    press_ctrl_c_in_the_second_batch(monkeypatch)
    result = answer(f"{START} --at {FAR} --until cycle --out run.dbw --counts counts.csv", 130)
    assert (result["generation"], result["interrupted"], result["halt"]) == (6, True, None)
    assert_counts_are_those_of("run.dbw")


def test_ctrl_c_before_the_edit_says_so(monkeypatch):
    call(f"{START} --steps 5 --out run.dbw")
    press_ctrl_c_in_the_second_batch(monkeypatch)
    assert "before the edits" in call(f"run run.dbw --at {FAR} --set stride=2 --out run.dbw", 130).stderr
    world = World.load("run.dbw")
    assert (world.generation, world.recipe.edits) == (11, ())


@pytest.mark.parametrize(("out", "generation"), [("other.dbw", 6), ("run.dbw", 50)])
def test_ctrl_c_in_a_replay_saves_unless_the_file_is_further_on(out, generation, monkeypatch):
    call(f"{START} --steps 50 --out run.dbw")
    press_ctrl_c_in_the_second_batch(monkeypatch)
    call(f"run run.dbw --at 40 --out {out}", 130)
    assert World.load(out).generation == generation


@pytest.mark.parametrize(
    "later",
    [
        ["--steps 4 --counts counts.csv"],
        ["--at 12 --set stride=2 --steps 3 --counts counts.csv"],
        ["--steps 3", "--steps 2 --counts counts.csv"],
        ["--set stride=2", "--steps 2 --counts counts.csv"],
        ["--at 2", "--steps 9 --counts counts.csv"],
    ],
    ids=["on", "at", "after a gap", "after an edit", "over the same Steps"],
)
def test_counts_carry_on(later):
    call(f"{START} --at 3 --steps 4 --out run.dbw --counts counts.csv")
    for options in later:
        call(f"run run.dbw {options} --out run.dbw")
    assert_counts_are_those_of("run.dbw")
    assert names() == ["counts.csv", "run.dbw"]


def test_counts_carry_on_from_a_row_that_was_cut():
    call(f"{START} --steps 7 --out run.dbw --counts counts.csv")
    COUNTS.write_bytes(COUNTS.read_bytes()[:-4])
    call("run run.dbw --steps 2 --out run.dbw --counts counts.csv")
    assert_counts_are_those_of("run.dbw")


@pytest.mark.parametrize(
    ("source", "generations"),
    [("other.dbw", [8, 9]), ("run.dbw --at 2 --set stride=2", [1, 2, 3, 4]), ("run.dbw --set size=30", [1, 2])],
)
def test_rows_that_are_not_of_this_run_are_kept_beside(source, generations):
    call(f"{START} --steps 7 --out run.dbw --counts counts.csv")
    call(f"{START} --set field_seed=5 --steps 7 --out other.dbw")
    before = COUNTS.read_text()
    assert "counts.old.csv" in call(f"run {source} --steps 2 --counts counts.csv").stderr
    assert Path("counts.old.csv").read_text() == before
    assert [int(row.partition(",")[0]) for row in COUNTS.read_text().splitlines()[1:]] == generations


def test_an_edit_in_the_past_keeps_the_old_file_beside_the_new():
    eventful("foam").save("x.dbw")
    before, line = Path("x.dbw").read_bytes(), "run x.dbw --at 1 --set radius=2 --steps 2 --out x.dbw"
    assert answer(line) == answer(line)
    assert (names(), Path("x.old.dbw").read_bytes()) == (["x.dbw", "x.old.dbw"], before)
    assert "x.old2.dbw" in call(line.replace("radius=2", "radius=1")).stderr


@pytest.mark.parametrize("line", ["foam --pattern a.rle --out ./a.rle", "a.toml --out a.toml", "b.dbw --out b.dbw"])
def test_out_may_not_replace_an_input(line):
    files = {"a.rle": "3o!", "a.toml": "[rules]\nstride = 2", "b.dbw": "[rules]\nstride = 2"}
    for name, text in files.items():
        Path(name).write_text(text)
    assert "same file as" in call(f"run {line} --steps 1", 2).stderr
    assert {name: Path(name).read_text() for name in names()} == files


def test_a_tilde_is_the_home_folder(monkeypatch):
    Path("home").mkdir()
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(Path("home").resolve()))
    call(f"{START} --steps 2 --out=~/a.rle")
    call(f"{START} --pattern=~/a.rle --steps 2 --out=~/a.dbw --counts=~/a.csv")
    call("run ~/a.dbw --steps 2 --out=~/a.dbw --counts=~/a.csv")
    call("render ~/a.dbw --out=~/a.png")
    call("verify ~/a.dbw")
    assert "same file" in call("run foam --pattern home/a.rle --out=~/a.rle", 2).stderr
    assert (names(), len(Path("home/a.csv").read_text().splitlines())) == (["home"], 5)
