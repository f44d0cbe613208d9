"""What every pattern reader gives, the limit that they share, and cutting a pattern out of a world."""

from dataclasses import dataclass

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array
from driftbloom.lattice.settings import MAX_SIDE


@dataclass(frozen=True, eq=False, repr=False)
class Pattern:
    cells: Array  # boolean [y, x], cropped to the live cells
    headings: Array | None = None  # int8 [y, x], -1 where empty; only from Driftbloom's own RLE

    def centred_in(self, width: int, height: int) -> tuple[int, int]:
        """The corner that puts it in the middle of a world."""
        rows, columns = self.cells.shape
        if columns > width or rows > height:
            raise BadInput(
                f"The pattern needs a world of at least {columns}x{rows}; this one is {width}x{height}. "
                f"Set size={max(columns, width)}x{max(rows, height)}."
            )
        return (width - columns) // 2, (height - rows) // 2

    def __repr__(self) -> str:
        height, width = self.cells.shape
        return f"<Pattern: {width}x{height}, population {np.count_nonzero(self.cells)}>"


def blank(width: int, height: int) -> Array:
    """Room for a pattern, unless no world could hold it."""
    if max(width, height) > MAX_SIDE:
        raise BadInput(
            f"This pattern needs a world of {width}x{height}, and the largest world is {MAX_SIDE}x{MAX_SIDE}."
        )
    return np.zeros((height, width), np.uint8)


def live_box(alive: Array, wrap: bool) -> tuple[int, int, int, int]:
    """The x, y, width and height of the smallest box round all life. In a wrapped world it may cross the seams."""
    (x, width), (y, height) = (_span(alive.any(axis=axis), wrap) for axis in (0, 1))
    return x, y, width, height


def crop(array: Array, x: int, y: int, width: int, height: int) -> Array:
    """A box of a `[y, x]` array, which goes on round the seams."""
    return array.take(np.arange(y, y + height), axis=0, mode="wrap").take(np.arange(x, x + width), axis=1, mode="wrap")


def _span(occupied: Array, wrap: bool) -> tuple[int, int]:
    """The start and length of all but the widest gap. The gap across the seam comes first, and so wins a tie."""
    places = np.flatnonzero(occupied)
    if not len(places):
        return 0, 0
    strides = np.diff(places, prepend=places[-1] - len(occupied))
    widest = strides.argmax() if wrap else 0
    return int(places[widest]), int(len(occupied) - strides[widest] + 1)
