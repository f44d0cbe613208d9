"""Seeded randomness. A draw depends only on a seed, a site and that site's counter, never on order."""

from typing import Any

import numpy as np

from driftbloom.compiler.policy import inline
from driftbloom.lattice.geometry import NO_HEADING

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
def mixed(key: Any, word: Any) -> Any:
    """A hash of a key and one more word."""
    return np.int64(mix(np.uint64(key ^ word)))


@inline
def draw(seed: int, lane: int, x: Any, y: Any, n: Any) -> Any:
    """The rules' `draw`, for a site and counter given as uint64s or lanes of them."""
    return mix(mix(np.uint64(2 * seed + lane)) ^ (n << 32 | y << 16 | x))


@inline
def fresh_traits(heading_seed: int, x: Any, y: Any, stream: Any) -> tuple[Any, Any]:
    """The heading of new life, and 1 if its sense is counterclockwise. It takes what `draw` takes."""
    drawn = draw(heading_seed, TRAITS_LANE, x, y, stream)
    return drawn >> 61, drawn << 3 >> 63


@inline
def painted_traits(heading_seed: int, x: int, y: int, stream: int, heading: int) -> tuple[Any, Any]:
    """Fresh traits for one site, with a given heading in place of the drawn one unless it is -1."""
    drawn, counterclockwise = fresh_traits(heading_seed, np.uint64(x), np.uint64(y), np.uint64(stream))
    return np.int64(drawn) if heading == NO_HEADING else heading, np.int64(counterclockwise)
