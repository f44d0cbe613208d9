"""`World.step` beside the C baseline, from the same state, with a check that both end in the same one."""

import statistics
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks import baseline
from benchmarks.table import WARM_UP_STEPS, Figure, once
from driftbloom import World

HEADLINE = {
    "Orbital Bloom": ("foam", "membranes", "flocks", "orbits"),
    "Drifting Chains": ("archipelago", "colonies", "chains", "continents"),
}
STEADY = {"birth": False, "death": False}
UNBOUNDED = {"capacity": 2**26}
OTHERS: dict[str, tuple[str, dict[str, Any]]] = {
    "Bloom, nearly empty": ("foam", {"density": 0.0005, **STEADY}),
    "Bloom, sparse": ("foam", {"density": 0.02, **STEADY}),
    "Bloom, sparse, radius 1, stride 4": ("foam", {"density": 0.01, "radius": 1, "stride": 4, **STEADY}),
    "Bloom, full": ("foam", {"density": 1, **STEADY}),
    "Bloom, full, radius 1": ("foam", {"density": 1, "radius": 1, **STEADY}),
    "Bloom, radius 1": ("foam", {"radius": 1}),
    "Bloom, radius 12": ("foam", {"radius": 12}),
    "Bloom, stride 4": ("foam", {"stride": 4}),
    "Bloom, bounded": ("foam", {"edges": "bounded"}),
    "Chains, nearly empty": ("archipelago", {"density": 0.001, "support": 0}),
    "Chains, sparse": ("chains", {"density": 0.03, "support": 0}),
    "Chains, full": ("archipelago", {"density": 1, **UNBOUNDED}),
    "Chains, one giant body": ("chains", {"density": 0.6, "support": 1, **UNBOUNDED}),
    "Chains, inverting": ("archipelago", {"birth_neighbors": 3}),
    "Chains, bounded": ("archipelago", {"edges": "bounded"}),
}
SITE_UPDATES = 4_000_000  # in each round


def speed_up(preset: str, side: int, **settings: Any) -> float:
    """The two take turns and each keeps its best round, so that a busy machine slows both alike."""
    world, steps = World.from_preset(preset, size=side, **settings), max(1, SITE_UPDATES // side**2)
    world.step(WARM_UP_STEPS)
    ours, theirs = [], []
    for _ in range(3):
        expected, seconds = baseline.run(world.scenario.as_mapping(), world.arrays, world.generation, steps)
        theirs.append(seconds)
        ours.append(once(lambda: world.step(steps)))
        for name, array in expected.items():
            if not np.array_equal(array, world.arrays[name]):
                raise SystemExit(f"{name} differs from the baseline in {world}, from {preset} with {settings}.")
    return min(theirs) / min(ours)


def headline(side: int) -> Iterator[Figure]:
    for system, presets in HEADLINE.items():
        ratios = {preset: speed_up(preset, side) for preset in presets}
        yield f"**{system}**, times C", statistics.geometric_mean(ratios.values())
        yield from ((f"`{preset}`, times C", ratio) for preset, ratio in ratios.items())


def settings(side: int) -> Iterator[Figure]:
    for name, (preset, changes) in OTHERS.items():
        yield f"{name}, times C", speed_up(preset, side, **changes)
