"""Byte planes: one byte for each site, row after row, with a margin around the world.

A heading is one bit of a byte, and 0 is an empty site. Kernels take a *block* of 64 consecutive bytes at once.
Nothing is scattered: each site *gathers* what its neighbours send it. On a torus the margin is a *halo* that
shows the opposite side; in a bounded world it stays as it was made.
"""

from typing import NamedTuple

from driftbloom.compiler.lanes import Lanes, bits, loader, minimum, popcount, store
from driftbloom.compiler.policy import inline, kernel, round_up
from driftbloom.lattice.geometry import DX, DY, Array
from driftbloom.lattice.settings import Layout

BLOCK_BITS = 6
BLOCK = 1 << BLOCK_BITS
HALO_STRIP = 4  # columns of a halo that are copied at once
load, _load_strip = loader(BLOCK), loader(HALO_STRIP)


class Grid(NamedTuple):
    width: int
    height: int
    wrap: bool
    pad: int  # columns of margin on each side
    pitch: int  # bytes from one row to the next
    origin: int  # the index of site (0, 0)
    first: int  # the world's blocks start here...
    last: int  # ...and end before this
    size: int

    @classmethod
    def around(cls, layout: Layout, reach: int) -> Grid:
        """A grid in which kernels may look `reach` sites out of the world."""
        pad = round_up(reach, HALO_STRIP)
        pitch = layout.width + 2 * pad
        first = round_up(2 * reach * pitch + 4 * BLOCK, BLOCK)
        last = first + round_up(layout.height * pitch, BLOCK)
        return cls(layout.width, layout.height, layout.wrap, pad, pitch, first + pad, first, last, last + first)

    def view(self, plane: Array) -> Array:
        """The world's part of a plane, as `[y, x]`."""
        return plane[self.origin :][: self.height * self.pitch].reshape(self.height, -1)[:, : self.width]


@inline
def offset(grid: Grid, heading: int) -> int:
    return DY[heading] * grid.pitch + DX[heading]  # type: ignore[no-any-return]


@inline
def gather(grid: Grid, plane: Array, block: int, distance: int) -> Lanes:
    """For each heading, that bit of the site `distance` along it. At -1: the neighbours that point here."""
    found = load(plane, block + distance * offset(grid, 0)) & 1
    for heading in range(1, 8):
        found |= load(plane, block + distance * offset(grid, heading)) & (1 << heading)
    return found


@inline
def moore_count(grid: Grid, plane: Array, block: int) -> Lanes:
    count = minimum(load(plane, block + offset(grid, 0)), 1)
    for heading in range(1, 8):
        count += minimum(load(plane, block + offset(grid, heading)), 1)
    return count


@inline
def several(headings: Lanes) -> Lanes:
    """Whether more than one bit is set: subtracting 1 clears only the lowest."""
    return headings & (headings - 1) != 0


@inline
def how_many(mask: Lanes) -> int:
    return popcount(bits(mask))  # type: ignore[no-any-return]


@inline
def wipe(plane: Array, block: int) -> None:
    store(plane, block, load(plane, block) & 0)


@kernel
def fill_halo(grid: Grid, plane: Array, depth: int) -> None:
    if not grid.wrap:
        return
    width, pitch, world = grid.width, grid.pitch, grid.height * grid.pitch
    for column in range(0, depth, HALO_STRIP):
        for row in range(grid.origin, grid.origin + world, pitch):
            left = row - column - HALO_STRIP
            store(plane, left, _load_strip(plane, left + width))
            store(plane, row + width + column, _load_strip(plane, row + column))
    for index in range(0, depth * pitch, BLOCK):  # an excess goes further out, where it is also right
        above, below = grid.first - BLOCK - index, grid.first + world + index
        store(plane, above, load(plane, above + world))
        store(plane, below, load(plane, below - world))
