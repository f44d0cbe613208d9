"""Everything that Python programs and the command line call, on one preset of each system that is not a headline."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.table import WARM_UP_STEPS, Figure, once, seconds
from driftbloom import World, read_pattern

PRESETS = {"Bloom": "fronts", "Chains": "embers"}


def steps_for(side: int, site_updates: int = 10_000_000) -> int:
    return max(2, site_updates // side**2)


def calls(side: int) -> Iterator[Figure]:
    for system, preset in PRESETS.items():
        with tempfile.TemporaryDirectory() as folder:
            for part in (_stepping, _looking, _files, _command_line):
                yield from ((f"{system}: {name}", figure) for name, figure in part(preset, side, Path(folder)))


def _warm(preset: str, side: int, history: int = 2**28) -> World:
    world = World.from_preset(preset, size=side, history=history)
    world.step(WARM_UP_STEPS)
    return world


def _stepping(preset: str, side: int, _: Path) -> Iterator[Figure]:
    yield "create, ms", 1e3 * seconds(lambda: World.from_preset(preset, size=side))
    world, bare, steps = _warm(preset, side), _warm(preset, side, history=0), steps_for(side)

    def one_at_a_time() -> None:
        for _ in range(steps):
            world.step(1)

    first = world.generation
    at_once = seconds(lambda: world.step(steps), lambda: world.seek(first)) / steps
    yield "`step(n)`, µs a Step", 1e6 * at_once
    yield "`step(1)` in a loop, µs a Step", 1e6 * seconds(one_at_a_time, lambda: world.seek(first)) / steps
    tracked = min(steps, 200)

    def identify() -> None:
        world.seek(first)
        world.organisms()

    yield "`track` over `step`", seconds(lambda: world.track(tracked), identify) / tracked / at_once
    world.seek(first)
    turn = max(steps, 20)  # so that the turns span several checkpoints
    times = np.sum([[once(partial(each.step, turn)) for each in (world, bare)] for _ in range(10)], axis=0)
    yield "cost of history, %", 100 * (times[0] / times[1] - 1)
    with ThreadPoolExecutor(2) as pool:
        both = once(lambda: list(pool.map(lambda each: each.step(5 * steps), (world, bare))))
    yield "two threads over one", 2 * once(lambda: bare.step(5 * steps)) / both


def _looking(preset: str, side: int, _: Path) -> Iterator[Figure]:
    world, random = _warm(preset, side), np.random.default_rng(1)
    y, x = map(int, np.argwhere(world.arrays["heading"] >= 0)[-1])
    yield "`explain` after a Step, ms", 1e3 * seconds(lambda: world.explain(x, y), world.step)
    yield "`explain` again, ms", 1e3 * seconds(lambda: world.explain(x, y))
    yield "all `arrays`, ms", 1e3 * seconds(lambda: dict(world.arrays), world.step)
    world.step(100_000 - world.generation if side == 160 else steps_for(side, 400_000_000))
    targets = random.integers(1, world.end, 50 if side <= 1024 else 3)
    yield "slowest `seek`, ms", 1e3 * max(once(partial(world.seek, target)) for target in targets)
    sites = random.integers(0, side, (1000, 2)).tolist()

    def edit() -> None:
        for site in sites:
            world.paint(*site)
            world.erase(*site)

    yield "`paint` or `erase`, µs", 1e6 * seconds(edit) / (2 * len(sites))


def _files(preset: str, side: int, folder: Path) -> Iterator[Figure]:
    world, frames = _warm(preset, side), min(30, steps_for(side))
    yield "`save`, ms", 1e3 * seconds(lambda: world.save(folder / "world.dbw"), world.step)
    yield "`load`, ms", 1e3 * seconds(lambda: World.load(folder / "world.dbw"))
    yield "write RLE, ms", 1e3 * seconds(lambda: world.export(folder / "world.rle"))
    yield "read RLE, ms", 1e3 * seconds(lambda: read_pattern(folder / "world.rle"))
    for kind in ("gif", "mp4"):
        taken = seconds(partial(world.render, folder / f"film.{kind}", steps=frames))
        yield f"`render` to {kind.upper()}, ms a frame", 1e3 * taken / (frames + 1)


def _command_line(preset: str, side: int, folder: Path) -> Iterator[Figure]:
    def run(steps: int) -> float:
        command = f"-m driftbloom run {preset} --set size={side} --steps {steps} --counts counts.csv".split()
        return once(lambda: subprocess.run([sys.executable, *command], cwd=folder, check=True, capture_output=True))

    steps, start = steps_for(side, 1_500_000_000), min(run(1), run(1))
    world = World.from_preset(preset, size=side)
    yield "`run --steps 1`, s", start
    yield "`run --counts`, % of `step(n)`'s rate", 100 * once(lambda: world.step(steps)) / (run(steps) - start)
