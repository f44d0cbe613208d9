"""The nearest of the eight directions to a vector or a vote."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from driftbloom.compiler.policy import inline
from driftbloom.lattice.geometry import NO_HEADING, UNIT_X, UNIT_Y

TIE = 1e-9
ROOT_HALF = 0.5**0.5
# A vote of n that is no tie misses one by about 1 / n at least, so below this floats decide it, and sooner.
FEW_VOTES = 2**12

# By 8 * (a diagonal is nearest) + 4 * (|x| > |y|) + 2 * (x < 0) + (y < 0).
OCTANTS = np.array([4, 0, 4, 0, 2, 2, 6, 6, 3, 1, 5, 7, 3, 1, 5, 7])


@inline
def _octant(diagonal: bool, wide: bool, west: bool, north: bool, tie: bool) -> Any:
    return NO_HEADING if tie else OCTANTS[8 * diagonal + 4 * wide + 2 * west + north]


@inline
def nearest_direction(x: float, y: float) -> Any:
    """A heading, or -1. The two best are always the nearest axis and the nearest diagonal."""
    lead = (abs(x) + abs(y)) * ROOT_HALF - max(abs(x), abs(y))
    return _octant(lead > 0, abs(x) > abs(y), x < 0, y < 0, abs(lead) <= TIE)


@inline
def _signed_like(a: int, b: int) -> int:
    """A number with the sign of a + b / sqrt 2, by squaring both terms and keeping their signs."""
    return 2 * a * abs(a) + b * abs(b)


@inline
def voted_direction(votes: Any, at: int) -> Any:
    """The heading that eight counts from `votes[at]` choose, or -1. Exact for as many votes as a world has sites.

    Each coordinate is held as two integers, a + b / sqrt 2.
    """
    rising, falling = votes[at + 1] - votes[at + 5], votes[at + 3] - votes[at + 7]
    xa, xb, ya, yb = votes[at + 2] - votes[at + 6], rising + falling, votes[at + 4] - votes[at], falling - rising
    if abs(xa) + abs(xb) + abs(ya) + abs(yb) < FEW_VOTES:
        return nearest_direction(xa + xb * ROOT_HALF, ya + yb * ROOT_HALF)
    west, north = _signed_like(xa, xb) < 0, _signed_like(ya, yb) < 0
    xa, xb, ya, yb = xa * (1 - 2 * west), xb * (1 - 2 * west), ya * (1 - 2 * north), yb * (1 - 2 * north)
    wide = _signed_like(xa - ya, xb - yb) > 0
    a, b = (xa if wide else ya), (xb if wide else yb)
    lead = _signed_like(xb + yb - 2 * a, 2 * (xa + ya - b))  # twice ((|x| + |y|) / sqrt 2 - the larger)
    return _octant(lead > 0, wide, west, north, lead == 0)


def direction_of(votes: Sequence[int]) -> int | None:
    direction = int(voted_direction([int(count) for count in votes], 0))
    return None if direction == NO_HEADING else direction


def resultant(votes: Sequence[int]) -> tuple[float, float]:
    """The sum of the votes' unit vectors, for display."""
    return round(float(UNIT_X @ votes), 9) + 0.0, round(float(UNIT_Y @ votes), 9) + 0.0
