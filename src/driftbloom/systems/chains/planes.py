"""Bit planes: one bit for each site, 64 to a word, with a margin around the world.

In kernels a *site* is a bit's index in a plane. On a torus the margin holds *ghosts*, copies of the opposite edge.
"""

from typing import Any, NamedTuple

import numpy as np

from driftbloom.compiler.lanes import Lanes, bits, convert, loader, lowest_bit, popcount, store
from driftbloom.compiler.policy import buffer, inline, kernel, round_up
from driftbloom.lattice.geometry import DX, DY, Array
from driftbloom.lattice.settings import Layout

WORDS = 8  # that kernels take at once
SLACK = 64  # spare entries at the end of each list, which is read and written in whole strides
load = loader(WORDS)
# For each byte, the positions of its set bits first.
SET_BITS = np.argsort(~np.arange(256)[:, None] >> np.arange(8) & 1, axis=1, kind="stable").astype(np.uint8).ravel()


class Grid(NamedTuple):
    width: int
    height: int
    wrap: bool
    row: int  # words in a row
    pitch: int  # bits in a row
    first: int  # the words of the world's rows start here...
    last: int  # ...and end before this
    words: int
    offsets: Array  # from a site to its neighbour, by heading
    inside: Array  # the plane of the world's own sites
    seams: Array  # the plane of rows 2, 4, 6..., where `groups` joins each pair of rows to the pair above
    set_bits: Array  # `SET_BITS`, in the form that lanes load from

    @classmethod
    def around(cls, layout: Layout) -> Grid:
        row = (layout.width + 3 + 63) // 64  # two ghosts, and a gap that ends every run within its row
        first = round_up(2 * row + 1, WORDS)
        last = first + layout.height * row
        words = round_up(last + 3 * row + 2 * WORDS, WORDS)
        offsets, inside, seams = DY * 64 * row + DX, buffer(words, np.uint64), buffer(words, np.uint64)
        one_row = np.packbits(np.roll(np.arange(64 * row) < layout.width, 1), bitorder="little")
        inside[first:last] = np.tile(one_row.view("<u8"), layout.height)
        seams[first : last + row].reshape(-1, row)[2::2] = ~np.uint64(0)
        return cls(
            layout.width,
            layout.height,
            layout.wrap,
            row,
            64 * row,
            first,
            last,
            words,
            offsets,
            inside,
            seams,
            SET_BITS,
        )

    def plane(self) -> Array:
        return buffer(self.words, np.uint64)

    def view(self, by_site: Array) -> Array:
        """The world's part, as `[y, x]`, of an array with an element for each site."""
        return by_site[64 * self.first : 64 * self.last].reshape(self.height, -1)[:, 1 : self.width + 1]


@inline
def site_at(grid: Grid, x: Any, y: Any) -> Any:
    return 64 * grid.first + y * grid.pitch + x + 1


def coordinates(grid: Grid, site: Any) -> tuple[Array, Array]:
    y, x = np.divmod(np.asarray(site, np.int32) - site_at(grid, 0, 0), grid.pitch)
    return x, y


@inline
def lane_coordinates(grid: Grid, sites: Lanes) -> tuple[Lanes, Lanes]:
    """Lanes cannot divide, but a reciprocal rounded up to 42 bits is exact for every site of the largest world."""
    index = convert(sites, np.uint64) - site_at(grid, 0, 0)
    y = index * (2**42 // grid.pitch + 1) >> 42
    return index - y * grid.pitch, y


@inline
def packed(grid: Grid, site: int) -> int:
    """A site as `geometry.pack` has it, found as in `lane_coordinates`."""
    index: int = site - site_at(grid, 0, 0)
    y = index * (2**42 // grid.pitch + 1) >> 42
    return y << 16 | index - y * grid.pitch


@inline
def bit(plane: Array, site: int) -> Any:
    return plane[site >> 6] >> (site & 63) & 1


@inline
def flip(plane: Array, site: int, flag: int) -> None:
    """Invert a site's bit if `flag` is 1."""
    plane[site >> 6] ^= flag << (site & 63)


@inline
def append(items: Array, length: int, item: int, wanted: int) -> int:
    """Add an item if `wanted` is 1, and return the new length. Always writing it spares an unpredictable branch."""
    items[length] = item
    return length + wanted


@inline
def fold(grid: Grid, site: int) -> int:
    """The site that a ghost stands for. Any other site stands for itself."""
    if not grid.wrap or bit(grid.inside, site):
        return site
    y, x = divmod(site - 64 * grid.first, grid.pitch)
    return site_at(grid, (x - 1) % grid.width, y % grid.height)  # type: ignore[no-any-return]


@kernel
def refresh_ghosts(grid: Grid, plane: Array) -> None:
    if not grid.wrap:
        return
    last_word, last_bit = divmod(grid.width, 64)
    ghost_word, ghost_bit = divmod(grid.width + 1, 64)
    for start in range(grid.first, grid.last, grid.row):
        west_end, east_end = plane[start], plane[start + last_word]
        plane[start] = west_end & ~1 | east_end >> last_bit & 1
        ghost = start + ghost_word
        plane[ghost] = plane[ghost] & ~(1 << ghost_bit) | (west_end >> 1 & 1) << ghost_bit
    for word in range(grid.row):
        plane[grid.last + word] = plane[grid.first + word]
        plane[grid.first - grid.row + word] = plane[grid.last - grid.row + word]


@kernel
def clear(plane: Array) -> None:
    for word in range(0, len(plane), WORDS):
        store(plane, word, load(plane, word) & 0)


@kernel
def copy(source: Array, target: Array) -> None:
    for word in range(0, len(source), WORDS):
        store(target, word, load(source, word))


@inline
def west_of(plane: Array, word: int) -> Lanes:
    """For each site of these words, its western neighbour."""
    return load(plane, word) << 1 | load(plane, word - 1) >> 63


@inline
def east_of(plane: Array, word: int) -> Lanes:
    return load(plane, word) >> 1 | load(plane, word + 1) << 63


@inline
def _add(a: Lanes, b: Lanes, c: Lanes) -> tuple[Lanes, Lanes]:
    """A full adder on every bit: the sum and the carry."""
    return a ^ b ^ c, a & b | c & (a ^ b)


@inline
def _row_sum(plane: Array, word: int) -> tuple[Lanes, Lanes]:
    return _add(west_of(plane, word), load(plane, word), east_of(plane, word))


@inline
def at_least(grid: Grid, plane: Array, word: int, threshold: int) -> Lanes:
    """Which sites of these words have `threshold` (1 to 9) or more neighbours in `plane`."""
    west, east = west_of(plane, word), east_of(plane, word)
    (above_1, above_2), (below_1, below_2) = _row_sum(plane, word - grid.row), _row_sum(plane, word + grid.row)
    ones, carry_2 = _add(above_1, below_1, west ^ east)
    twos, carry_4 = _add(above_2, below_2, west & east)
    twos, fours, eights = twos ^ carry_2, carry_4 ^ twos & carry_2, carry_4 & twos & carry_2
    # The count reaches the threshold exactly when adding 16 - threshold carries out of four bits.
    carry, addend = ones & 0, 16 - threshold
    for digit in (ones, twos, fours, eights):
        carry = digit & carry | (digit | carry) & -(addend & 1)
        addend >>= 1
    return carry


@kernel
def list_sites(grid: Grid, plane: Array, busy: Array, sites: Array) -> int:
    """List the set bits from the world's first row to its lower ghosts, in order, and return their number."""
    busy_words = count = 0
    for start in range(grid.first, grid.last + grid.row, WORDS):
        found = bits(load(plane, start) != 0)
        store(busy, busy_words, convert(load(grid.set_bits, WORDS * found), np.uint32) + start)
        busy_words += popcount(found)
    for index in range(busy_words):
        word, first, at = plane[busy[index]], 64 * busy[index], count
        count += popcount(word)
        while word:  # Writing several, wanted or not, spares most of the branches.
            for _ in range(4):
                sites[at] = first + lowest_bit(word)
                word &= word - 1
                at += 1
    return count


@inline
def claim(once: Array, twice: Array, site: int) -> None:
    """Mark a site in `once`, and in `twice` if it was already there."""
    word, mask = site >> 6, 1 << (site & 63)
    twice[word] |= once[word] & mask
    once[word] |= mask


@inline
def withdraw(once: Array, twice: Array, site: int) -> None:
    """Forget all claims near a site. Done for every claim, this leaves both planes empty for their next use."""
    once[site >> 6] = twice[site >> 6] = 0
