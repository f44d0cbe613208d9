"""What every pattern reader gives, and the limit that they share."""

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
