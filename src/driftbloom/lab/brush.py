"""The sites under a stroke of the brush."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from driftbloom.lattice.geometry import Array

LARGEST_BRUSH = 32


def stroke_sites(points: Sequence[tuple[int, int]], size: int, width: int, height: int) -> Array:
    """The (x, y) pairs, inside the world, that a round brush covers on straight lines through the points."""
    before, after = (size - 1) // 2, size // 2
    low, high = np.min(points, axis=0) - size, np.max(points, axis=0) + size + 1
    corner = low.clip(0, (width, height))
    columns, rows = (high.clip(0, (width, height)) - corner).tolist()
    if not columns or not rows:
        return np.empty((0, 2), int)
    mask = Image.new("1", (columns, rows))
    pen = ImageDraw.Draw(mask)
    local = [(x, y) for x, y in (points - corner).tolist()]
    pen.line(local, fill=1, width=size)
    for x, y in local:
        (pen.ellipse if size > 2 else pen.rectangle)((x - before, y - before, x + after, y + after), fill=1)
    sites: Array = np.argwhere(np.asarray(mask))[:, ::-1] + corner
    return sites
