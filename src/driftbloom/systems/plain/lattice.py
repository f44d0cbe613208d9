"""What a step in plain NumPy needs of the world: its edges, its sites and its streams."""

from functools import cached_property

import numpy as np

from driftbloom.lattice.geometry import Array
from driftbloom.lattice.settings import Layout


class Lattice:
    def __init__(self, layout: Layout, stream: Array) -> None:
        self.layout, self.stream = layout, stream
        self._counted: tuple[Array | None, int] = None, 0  # a frozen stream, and its sum
        self._padded = np.zeros((layout.height + 3, layout.width + 2), np.uint8)

    @cached_property
    def sites(self) -> Array:
        """The number of each site, `y * width + x`."""
        sites = np.arange(self.layout.height * self.layout.width, dtype=np.int32).reshape(self.layout.height, -1)
        sites.flags.writeable = False
        return sites

    @property
    def draws(self) -> int:
        """How many there have been. Streams only grow, so this tells whether any has changed."""
        if self._counted[0] is not self.stream:
            self.stream.flags.writeable = False
            self._counted = self.stream, int(self.stream.sum(dtype=np.uint64))
        return self._counted[1]

    def shifted(self, array: Array, dx: int, dy: int, fill: int = 0) -> Array:
        """An array moved right by `dx` and down by `dy`. In a bounded world `fill` comes in from outside."""
        moved = np.roll(array, (dy, dx), (0, 1))
        if not self.layout.wrap:
            moved[slice(dy) if dy >= 0 else slice(dy, None)] = fill
            moved[:, slice(dx) if dx >= 0 else slice(dx, None)] = fill
        return moved

    def neighbours(self, mask: Array) -> Array:
        """For each site, how many of its eight neighbours a mask holds, as uint8."""
        padded, (height, width) = self._padded, mask.shape
        own = mask.astype(bool, copy=False).view(np.uint8)
        padded[1:-2, 1:-1] = own
        if self.layout.wrap:
            padded[0], padded[-2] = padded[-3], padded[1]
            padded[:, 0], padded[:, -1] = padded[:, -2], padded[:, 1]
        # As one long row, which NumPy adds several times sooner than many short ones.
        flat, pitch = padded.ravel(), width + 2
        threes = flat[:-2] + flat[1:-1]
        threes += flat[2:]
        nines = threes[: height * pitch] + threes[pitch : (height + 1) * pitch]
        nines += threes[2 * pitch : (height + 2) * pitch]
        counts: Array = nines.reshape(height, pitch)[:, :width] - own
        return counts

    def random(self, mask: Array) -> Array:
        """A number from 0 up to 1 at each site of a mask, from that site's stream, and 1 at the other sites."""
        numbers = np.ones(mask.shape)
        y, x = np.nonzero(mask)
        numbers[y, x] = (self.draw(x, y) >> 11) * 2.0**-53
        return numbers

    def draw(self, x: Array, y: Array) -> Array:
        """The next uint64 of each of some distinct sites."""
        from driftbloom.lattice.streams import TRAITS_LANE, draw  # loads Numba

        if not self.stream.flags.writeable:  # a snapshot has it too
            self.stream = self.stream.astype(np.uint32)
        counters = self.stream[y, x]
        self.stream[y, x] = counters + 1
        with np.errstate(over="ignore"):
            drawn: Array = draw(
                self.layout.heading_seed, TRAITS_LANE, *(it.astype(np.uint64) for it in (x, y, counters))
            )
        return drawn
