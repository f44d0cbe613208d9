"""How fast a sweep runs, how its memory grows, and how soon a huge one starts."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
import tomli_w

from driftbloom import World, sweep

PRESET, SIDE, STEPS = "foam", 80, 500
WORKERS = 2


def design(runs: int, steps: int = STEPS) -> dict[str, Any]:
    return {"preset": PRESET, "steps": steps, "replicates": runs, "set": {"size": SIDE}}


def bare_seconds(runs: int) -> float:
    """For each run: only the calls of `world.step`, with no measures, history or making of worlds."""
    World.from_preset(PRESET, size=SIDE).step()
    seconds = 0.0
    for seed in range(runs):
        world = World.from_preset(PRESET, size=SIDE, field_seed=seed, heading_seed=seed, history=0)
        began = time.perf_counter()
        world.step(STEPS)
        seconds += time.perf_counter() - began
    return seconds / runs


def speed(runs: int) -> dict[str, float]:
    """The clock starts with the first finished run, which leaves out the cluster's start, and ends with the last."""
    this = psutil.Process()
    readings: list[tuple[float, float, float, float]] = []

    def read(done: int, total: int) -> None:
        if done == total or (done and not readings):
            workers = sum(sum(child.cpu_times()[:2]) for child in this.children())
            readings.append((done, time.perf_counter(), workers, time.process_time()))

    bare = bare_seconds(runs // 20)
    with tempfile.TemporaryDirectory() as out:
        sweep(design(runs), out, workers=WORKERS, progress=read)
    bare = (bare + bare_seconds(runs // 20)) / 2
    made, seconds, workers, client = (last - first for first, last in zip(readings[0], readings[-1], strict=True))
    return {
        "Steps a second, over a bare loop's": made * bare / seconds,
        "bare loop, ms a run": 1000 * bare,
        "workers, CPU ms a run": 1000 * workers / made,
        "client and scheduler, CPU ms a run": 1000 * client / made,
    }


@contextmanager
def command(mapping: dict[str, Any]) -> Iterator[tuple[Any, Path]]:
    """`driftbloom sweep`, running, and its folder."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        file, out = Path(scratch, "sweep.toml"), Path(scratch, "out")
        file.write_text(tomli_w.dumps(mapping), encoding="utf-8")
        arguments = ["sweep", file, "--out", out, "--workers", str(WORKERS)]
        with psutil.Popen([sys.executable, "-m", "driftbloom", *arguments], stdout=subprocess.DEVNULL) as process:
            try:
                yield process, out
            finally:
                if process.poll() is None:
                    process.kill()
                elif process.returncode:
                    raise RuntimeError(f"The sweep ended with status {process.returncode}.")


def peak_megabytes(runs: int) -> float:
    """Of all the sweep's processes together. The runs are short, since a run's length leaves nothing behind."""
    peak = 0
    with command(design(runs, steps=50)) as (process, _):
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
            time.sleep(0.1)
    return peak / 2**20


def seconds_to_first_row(runs: int) -> float:
    began = time.perf_counter()
    with command(design(runs)) as (process, out):
        while process.poll() is None and not any(out.glob("runs/*")):
            time.sleep(0.02)
        return time.perf_counter() - began


def figures(runs: int = 2000) -> dict[str, float]:
    found = {
        **speed(runs),
        **{f"peak MB, {count:,} runs": peak_megabytes(count) for count in (runs, 10 * runs)},
        **{f"seconds to the first row, {count:,} runs": seconds_to_first_row(count) for count in (runs, 1_000_000)},
    }
    return {f"Sweep: {name}": figure for name, figure in found.items()}
