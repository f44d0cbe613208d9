"""Seeded randomness. A draw depends only on a seed, a site and that site's counter, never on order."""

from typing import Any

import numpy as np

from driftbloom.lattice.compile import inline

FIELD_LANE, TRAITS_LANE = 0, 1
GOLDEN, FIRST_MIXER, SECOND_MIXER = map(np.uint64, (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))


@inline
def mix(z: Any) -> Any:
    """Scramble a uint64, or lanes of them."""
    z = z + GOLDEN
    z = (z ^ (z >> 30)) * FIRST_MIXER
    z = (z ^ (z >> 27)) * SECOND_MIXER
    return z ^ (z >> 31)


@inline
def mixed(key: int, word: int) -> int:
    """A hash of a key and one more word."""
    return np.int64(mix(np.uint64(key ^ word)))  # type: ignore[return-value]


@inline
def draw(seed: int, lane: int, x: int, y: int, n: int) -> int:
    """The 64 bits of the rules' `draw`. As an int64, it must be masked after a shift."""
    return mixed(mixed(0, 2 * seed + lane), n << 32 | y << 16 | x)


@inline
def fresh_traits(heading_seed: int, x: int, y: int, stream: int) -> tuple[int, int]:
    """The heading of new life, and 1 if its sense is counterclockwise."""
    drawn = draw(heading_seed, TRAITS_LANE, x, y, stream)
    return drawn >> 61 & 7, drawn >> 60 & 1
