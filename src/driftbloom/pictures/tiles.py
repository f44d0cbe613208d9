"""Turning a picture's codes into pixels. Each swatch is drawn once, as a tile, and a frame is a look-up of tiles."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from driftbloom.lattice.geometry import Array
from driftbloom.systems.look import PLAIN, STAGE, Shape, Swatch

COLOURS = 256
SHADES = 4  # of a smoothed edge: few enough for all tiles to share one exact palette

# Strokes in a cell of side 1, as x + yj from its centre. The arrow points north.
Strokes = Sequence[Sequence[complex]]
ARROW: Strokes = ((0.3j, -0.3j), (-0.22 - 0.06j, -0.3j, 0.22 - 0.06j))
CROSS: Strokes = ((-0.32 - 0.32j, 0.32 + 0.32j), (-0.32 + 0.32j, 0.32 - 0.32j))


@dataclass(frozen=True)
class Style:
    cell: int  # pixels along one site
    arrows: bool = False
    marks: bool = False
    plain: bool = False  # occupancy only, as with the page's colour off


@dataclass(frozen=True, eq=False)
class Tiles:
    """A tile for each swatch."""

    pixels: Array  # uint8 [code, y, x], into the palette
    palette: Array  # uint8 [colour, 3]

    def draw(self, codes: Array) -> Array:
        """A uint8 `[y, x]` array of pixels, into the palette."""
        (height, width), cell = codes.shape, self.pixels.shape[1]
        # Each row of a tile is copied as one item, straight to its place.
        tile_rows = self.pixels.view(f"V{cell}")[:, :, 0].T
        frame = np.empty((height, cell, width), tile_rows.dtype)
        band = max(1, 2**16 // width)  # NumPy widens indices to 8 bytes, so take them a cacheful at a time
        for top in range(0, height, band):
            frame[top : top + band] = tile_rows.take(codes[top : top + band], axis=1).swapaxes(0, 1)
        return frame.view(np.uint8).reshape(height * cell, width * cell)


@lru_cache(maxsize=8)
def tiles_for(swatches: tuple[Swatch, ...], style: Style) -> Tiles:
    tiles = np.stack([_tile(swatch, style) for swatch in swatches]).round().astype(np.int32)
    numbers, pixels, uses = np.unique(tiles @ (1 << 16, 1 << 8, 1), return_inverse=True, return_counts=True)
    colours = numbers[:, None] >> (16, 8, 0) & 255
    # If a system has too many colours, the rarest shades give way to the nearest that stay.
    palette = colours[np.argsort(-uses, kind="stable")[:COLOURS]]
    nearest = ((colours[:, None] - palette) ** 2).sum(axis=2).argmin(axis=1)
    return Tiles(nearest.astype(np.uint8)[pixels], palette.astype(np.uint8))


def _tile(swatch: Swatch, style: Style) -> Array:
    plain = PLAIN if swatch.alive else swatch.plain or swatch.colour
    tile = np.full((style.cell, style.cell, 3), rgb(plain if style.plain else swatch.colour), float)
    if style.arrows and swatch.heading is not None:
        turn = cmath.rect(1, swatch.heading * cmath.pi / 4)
        tile += (rgb(STAGE) - tile) * _stroked([[point * turn for point in line] for line in ARROW], style.cell)
    if style.marks and swatch.mark:
        tile += (rgb(swatch.mark.colour) - tile) * _mark(swatch.mark.shape, style.cell)
    return tile


def _mark(shape: Shape, cell: int) -> Array:
    """How much of each pixel a mark covers, as `[y, x, 1]`."""
    if shape == "cross":
        return _stroked(CROSS, cell)
    cover, rim = np.ones((cell, cell, 1)), max(1, cell // 8)
    if shape != "fill":
        cover[rim:-rim, rim:-rim] = 0
    if shape == "dashes":
        gap = slice(cell // 3, cell - cell // 3)
        cover[gap] = cover[:, gap] = 0
    return cover


def _stroked(strokes: Strokes, cell: int) -> Array:
    centres = (np.arange(cell) + 0.5) / cell - 0.5
    pixels, distance = centres + 1j * centres[:, None], np.full((cell, cell), np.inf)
    for line in strokes:
        for start, end in pairwise(line):
            nearest = start + ((pixels - start) / (end - start)).real.clip(0, 1) * (end - start)
            distance = np.minimum(distance, abs(pixels - nearest) * cell)
    width = max(1, cell / 8)
    cover: Array = np.round((width / 2 + 0.5 - distance).clip(0, 1) * SHADES) / SHADES
    return cover[:, :, None]


def rgb(colour: str) -> Array:
    """Of `#rrggbb`."""
    return np.frombuffer(bytes.fromhex(colour.removeprefix("#")), np.uint8)
