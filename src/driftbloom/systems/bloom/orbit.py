"""The weights and tangents of steering, and the two forms in which kernels sum them."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from driftbloom.compiler.policy import buffer
from driftbloom.lattice.geometry import Array
from driftbloom.systems.bloom.planes import BLOCK, Grid
from driftbloom.systems.bloom.rules import BloomRules

OCTET = 8  # sites in a row whose contributions are looked up together
ENTRIES = 2**OCTET + 2  # for each octet. Two spare ones keep the entries for nobody from sharing one cache set.
TAN_SIXTEENTH = 2**0.5 - 1  # the slope of the boundary between an axis and a diagonal
WINDOW = 2 * BLOCK  # of each line of column sums
SLIDE = 32 * BLOCK  # how far those windows slide before they start again
DOUBTS = 1024


def contributions(radius: int, sense: str) -> Array:
    """`[3, dy + radius, dx + radius]`: the weight and the unit tangent's x and y for a neighbour at each offset."""
    dy, dx = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    distance = np.sqrt(dx * dx + dy * dy)
    weight = ((distance > 0) & (distance <= radius)) * np.maximum(1, radius - distance) / radius
    spin = (1 if sense == "clockwise" else -1) / np.maximum(distance, 1)
    return np.array([weight, spin * dy, -spin * dx])


class Exact(NamedTuple):
    """W and T in float64, as a sum of one table entry for each octet of the disc."""

    strength: float
    offsets: Array  # of each octet from the organism
    table: Array  # [octet, its occupancy as 8 bits, (W, Tx, Ty, unused)]
    doubts: Array  # the sites that wait to be steered this way


class Rough(NamedTuple):
    """`max(1, W) v` in int16, by a convolution. W is counted in twice the unit, so that it fits in uint16."""

    taps: Array  # for each dx from 0, and each dy from 0 to `reach[dx]`: W, and strength * T
    reach: Array
    one: int  # W = 1
    everyone: int  # W with every site occupied
    inertia: int  # 1 - strength, in 65536ths
    error: int  # how far rounding can move the vector across a boundary between headings...
    lone_below: int  # ...unless W is below this, and so may be below 1
    lone_error: int
    rows: Array  # scratch
    columns: Array


def exact_orbit(rules: BloomRules, grid: Grid) -> Exact:
    corners, table = _octets(rules.radius, rules.sense)
    return Exact(rules.strength, corners.astype(np.int64) @ (1, grid.pitch), table, np.zeros(DOUBTS + BLOCK, np.uint32))


def rough_orbit(rules: BloomRules) -> Rough:
    radius = rules.radius
    rows, columns = buffer((radius + 1) * 2 * BLOCK, np.int16), buffer((radius + 1) * 3 * WINDOW + SLIDE, np.int16)
    return Rough(*_rounded(radius, rules.sense, rules.strength), rows, columns)


def _terms(radius: int, sense: str) -> Array:
    weight, x, y = contributions(radius, sense)
    return np.array([weight, weight * x, weight * y])


@lru_cache(8)
def _octets(radius: int, sense: str) -> tuple[Array, Array]:
    terms = np.pad(_terms(radius, sense), ((0, 1), (0, 0), (0, OCTET)))
    corners = [
        (x, y)
        for y, row in enumerate(terms[0])
        for x in range(np.flatnonzero(row)[0], np.flatnonzero(row)[-1] + 1, OCTET)
    ]
    occupancies = np.arange(ENTRIES)[:, None] >> np.arange(OCTET) & 1
    table = buffer(len(corners) * ENTRIES * 4, np.float64)
    table[:] = np.ravel([occupancies @ terms[:, y, x : x + OCTET].T for x, y in corners])
    return np.array(corners) - radius, table


@lru_cache(64)
def _rounded(radius: int, sense: str, strength: float) -> tuple[Array, Array, int, int, int, int, int, int]:
    weight, x, y = _terms(radius, sense)
    longest = strength * abs(x).sum() / 2 + max(1, (1 - strength) * weight.sum())
    unit = max(longest, weight.sum() / 4) / 32000
    true = np.array([weight / 2, strength * x, strength * y]) / unit
    taps = np.rint(true)
    # The worst that any set of neighbours can do. T's errors come in opposite pairs, so at most half add up.
    w_errors, x_errors, y_errors = taps - true
    t_error = abs(x_errors + TAN_SIXTEENTH * y_errors).sum() / 2
    w_error = max(w_errors[w_errors > 0].sum(), -w_errors[w_errors < 0].sum())
    keep_error = 2 * np.hypot(1, TAN_SIXTEENTH) * w_error
    arithmetic = 10  # covers the rounding of `one`, of `inertia` and of each product in the kernel
    reach = np.count_nonzero(weight[radius + 1 :, radius:], axis=0)
    quadrant = np.concatenate([taps[:, radius : radius + reach[dx] + 1, radius + dx].T for dx in range(radius + 1)])
    one = round(0.5 / unit)
    return (
        quadrant.astype(np.int64).astype(np.int16).ravel(),
        reach.astype(np.int64),
        one,
        int(taps[0].sum()),
        min(65535, round(65536 * (1 - strength))),
        int(t_error + (1 - strength) * keep_error + (3 if strength == 1 else arithmetic)),
        int(one + w_error + 2),
        int(t_error + keep_error + arithmetic),
    )
