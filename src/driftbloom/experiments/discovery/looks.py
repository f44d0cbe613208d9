"""How a world looks and moves, as a few numbers that do not depend on where things are or which way they face."""

from functools import cache
from typing import NamedTuple

import numpy as np

from driftbloom.lattice.geometry import UNIT_X, UNIT_Y, Array
from driftbloom.progress import Task
from driftbloom.systems.engine import Engine

LAG = 12  # Steps between the two pictures that `persistence` compares
NEAR = 12  # sites within which correlations count
_UNITS = np.append(UNIT_X + 1j * UNIT_Y, 0).astype(np.complex64)  # by heading; -1 is none


class Looks(NamedTuple):
    occupancy: float  # the share of sites that are alive
    structure: float  # the strength of correlations between sites 2 to 12 apart: 0 in noise
    grain: float  # the correlation of neighbouring sites: above 0 in patches, below in checks and fine stripes
    scale: float  # the typical wavelength in sites, as a power of 2
    anisotropy: float  # how much stripes favour one direction
    squareness: float  # above 0 if they follow the axes, and below 0 if the diagonals
    loners: float  # the share of organisms with at most two others within 2 sites
    alignment: float  # how alike the headings of organisms within 2 sites are
    domain: float  # the typical wavelength of the headings, as a power of 2
    drift: float  # how alike the headings of all are
    change: float  # the sites that a Step fills or empties, as a share of those that a shuffle would
    persistence: float  # the correlation of the picture with that of 12 Steps before, wherever it has moved to
    turnover: float  # births in a Step, for each organism
    mobility: float  # the share of organisms that move in a Step


def looks_of(engine: Engine) -> Task[Looks | None]:
    """It takes `LAG` Steps. None means that the world is empty or full."""
    earlier = engine.snapshot().occupied()
    rows = engine.run(LAG - 1)
    yield 0, 1
    last = engine.snapshot().occupied()
    engine.run(1)
    alive = engine.snapshot().occupied()
    if not rows["population"].all() or not all(0 < np.count_nonzero(it) < it.size for it in (earlier, last, alive)):
        return None
    share = float(alive.mean())
    before, now = (np.fft.rfft2((it - np.float32(it.mean())) / np.float32(it.std())) for it in (earlier, alive))
    power, grid = abs(now) ** 2, _grid(*alive.shape)
    correlation = np.fft.irfft2(power, alive.shape) / alive.size
    # Chance alone gives each offset a square of 1 / size.
    structure = (correlation[grid.near] ** 2 - 1 / alive.size).sum()
    peaks = power**2 * grid.weight  # squared, so that the even floor of noise counts for little
    peaks /= peaks.sum()
    yield 0, 1
    alignment, domain, drift = _headings(engine, grid)
    births, moves = (sum(rows[name].sum() for name in names) for names in (engine.system.births, engine.system.moves))
    return Looks(
        share,
        float(max(0, structure)) ** 0.5,
        float(correlation[0, 1] + correlation[1, 0]) / 2,
        float((peaks * grid.scale).sum()),
        float(abs((peaks * grid.direction**2).sum())),
        float((peaks * grid.direction**4).sum().real),
        float((_within_two(alive.view(np.uint8))[alive] <= 3).mean()),
        alignment,
        domain,
        drift,
        float((alive != last).mean()) / (2 * share * (1 - share)),
        float(np.fft.irfft2(now * before.conj(), alive.shape).max()) / alive.size,
        float(births / rows["population"].sum()),
        float(moves / rows["population"].sum()),
    )


def _headings(engine: Engine, grid: _Grid) -> tuple[float, float, float]:
    swatches = engine.system.look.swatches
    headings = [it.heading if it.alive and it.heading is not None else -1 for it in swatches]
    units = _UNITS[headings][engine.picture()]
    around, others = _within_two(units) - units, _within_two(present := abs(units)) - present
    pairs = float((present * others).sum())
    power = (abs(np.fft.rfft2(units.real)) ** 2 + abs(np.fft.rfft2(units.imag)) ** 2) * grid.weight
    return (
        float((units * around.conj()).real.sum()) / max(1, pairs),
        float((power * grid.scale).sum() / max(1, power.sum())),
        float(abs(units.sum())) / max(1, float(present.sum())),
    )


def _within_two(values: Array) -> Array:
    for axis in (0, 1):
        values = np.sum([np.roll(values, by, axis) for by in range(-2, 3)], axis=0)
    return values


class _Grid(NamedTuple):
    near: Array  # a mask of offsets
    weight: Array  # of each wave: half of them are left out, being the mirror images of the others
    scale: Array
    direction: Array  # as a complex unit


@cache
def _grid(height: int, width: int) -> _Grid:
    distance = np.hypot(*np.ix_(np.fft.fftfreq(height) * height, np.fft.fftfreq(width) * width))
    waves = np.fft.rfftfreq(width) + 1j * np.fft.fftfreq(height)[:, None]
    waves[0, 0] = 1
    weight = np.where((waves.real == 0) | (waves.real == 0.5), 1.0, 2.0)
    weight[0, 0] = 0
    return _Grid((distance >= 2) & (distance <= NEAR), weight, -np.log2(abs(waves)), waves / abs(waves))
