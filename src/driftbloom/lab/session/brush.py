"""The sites under a stroke of the brush."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from driftbloom.lattice.geometry import Array
from driftbloom.lattice.settings import Layout

LARGEST_BRUSH = 32


def stroke_sites(points: Sequence[tuple[int, int]], size: int, layout: Layout) -> Array:
    """The (x, y) pairs that a round brush covers on straight lines through the points.

    On a torus, what hangs over one edge comes in at the other. A pointer that is off the world paints nothing there.
    """
    sides, overhang = np.array([layout.width, layout.height]), 0 if layout.wrap else size
    square = np.argwhere(np.ones((size, size)))
    disc = square[np.hypot(*(square - (size - 1) / 2).T) <= size / 2 - 0.25] - (size - 1) // 2
    covered = np.zeros((layout.height, layout.width), bool)
    for start, end in pairwise(np.array([points[0], *points])):
        line = np.linspace(start, end, abs(end - start).max() + 1).round().astype(np.int32)
        centres = line[((line >= -overhang) & (line < sides + overhang)).all(axis=1)]
        sites = (centres[:, None] + disc).reshape(-1, 2)
        x, y = (sites % sides if layout.wrap else sites[((sites >= 0) & (sites < sides)).all(axis=1)]).T
        covered[y, x] = True
    return np.column_stack(np.divmod(np.flatnonzero(covered), layout.width)[::-1])
