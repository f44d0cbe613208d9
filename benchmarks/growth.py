"""How time and memory grow: in the worst cases for grouping and pruning, and over long runs."""

import multiprocessing
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import psutil

from benchmarks.table import Figure, seconds
from driftbloom import World


def worst_cases(side: int) -> Iterator[Figure]:
    """Linear time shows as the same figure at every size."""
    # Rows joined at alternate ends, with the corners cut so that the path is one organism wide throughout.
    snake = np.zeros((side, side), bool)
    snake[0:-2:2, 1:-1] = snake[1:-3:4, -1] = snake[3:-3:4, 0] = True
    for name, cells, support in (("a snake unravels", snake, 2), ("one giant group is trimmed", snake, 1)):
        world = World.from_preset("chains", size=side, field="empty", edges="bounded", support=support)
        world.place(cells, 0, 0)
        taken = seconds(world.step, partial(world.seek, 0))
        if world.counts["population"]:
            raise SystemExit(f"Not everyone died when {name}: {world.counts}")
        yield f"Chains: {name}, ns a site", 1e9 * taken / side**2


def memory(side: int) -> Iterator[Figure]:
    runs = {80: (100_000, 1_000_000), 160: (100_000,), 1024: (200,), 4096: (30,)}.get(side, ())
    for system, preset in (("Bloom", "flocks"), ("Chains", "chains")):
        for index, steps in enumerate(runs):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                peak = fresh.submit(_peak_megabytes, preset, side, steps).result()
            yield f"{system}: peak memory{', after a million Steps' * index}, MB", peak


def _peak_megabytes(preset: str, side: int, steps: int) -> float:
    running = threading.Thread(target=lambda: World.from_preset(preset, size=side).step(steps))
    running.start()
    peak = 0
    while running.is_alive():
        peak = max(peak, psutil.Process().memory_info().rss)
        running.join(0.005)
    return peak / 2**20
