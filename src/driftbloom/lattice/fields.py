"""Starting fields."""

from collections.abc import Iterator

import numpy as np

from driftbloom.compiler.policy import entry
from driftbloom.lattice.geometry import Array
from driftbloom.lattice.settings import Layout
from driftbloom.lattice.streams import FIELD_LANE, draw

BAND_SITES = 2**18


def starting_sites(layout: Layout) -> Iterator[Array]:
    """The packed sites that start alive, a band of rows at a time to keep memory small."""
    width, height, side = layout.width, layout.height, min(layout.width, layout.height)
    # Each shape is a range of 16 q, where q is four times the squared distance from the centre.
    shapes = {"soup": (0, 2**62), "disc": (0, side**2), "ring": (4 * side**2, 9 * side**2)}
    if layout.field not in shapes:
        return
    rows = min(height, BAND_SITES // width)
    for top in range(0, height, rows):
        sites = np.empty(rows * width, np.uint32)
        band = top, min(top + rows, height)
        yield sites[: _sow(width, height, band, shapes[layout.field], layout.density, layout.field_seed, sites)]


@entry
def _sow(
    width: int, height: int, band: tuple[int, int], shape: tuple[int, int], density: float, seed: int, sites: Array
) -> int:
    count = 0
    for y in range(band[0], band[1]):
        for x in range(width):
            q = (2 * x + 1 - width) ** 2 + (2 * y + 1 - height) ** 2
            chance = (draw(seed, FIELD_LANE, np.uint64(x), np.uint64(y), np.uint64(0)) >> 11) * 2.0**-53
            sites[count] = y << 16 | x
            count += (shape[0] <= 16 * q) & (16 * q <= shape[1]) & (chance < density)
    return count
