"""Turning a picture's codes into pixels. Each swatch is drawn once, as a tile, and a frame is a look-up of tiles."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from driftbloom.lattice.geometry import Array
from driftbloom.systems.look import PLAIN, STAGE, Shape, Swatch

OVERSAMPLE = 8
SHADES = 4  # of a smoothed edge: few enough for all tiles to share one exact palette of 256 colours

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

    def draw(self, codes: Array) -> Image.Image:
        (height, width), cell = codes.shape, self.pixels.shape[1]
        # Each row of a tile is copied as one item, straight to its place.
        tile_rows = self.pixels.view(f"V{cell}")[:, :, 0].T
        frame = np.empty((height, cell, width), tile_rows.dtype)
        band = max(1, 2**16 // width)  # NumPy widens indices to 8 bytes, so take them a cacheful at a time
        for top in range(0, height, band):
            frame[top : top + band] = tile_rows.take(codes[top : top + band], axis=1).swapaxes(0, 1)
        picture = Image.fromarray(frame.view(np.uint8).reshape(height * cell, width * cell))
        picture.putpalette(self.palette.tobytes())
        return picture


@lru_cache(maxsize=8)
def tiles_for(swatches: tuple[Swatch, ...], style: Style) -> Tiles:
    tiles = np.stack([_tile(swatch, style) for swatch in swatches]).round().astype(np.uint8)
    strip = Image.fromarray(tiles.reshape(-1, style.cell, 3)).quantize(256, dither=Image.Dither.NONE)
    pixels = np.array(strip).reshape(-1, style.cell, style.cell)
    return Tiles(pixels, np.array(strip.getpalette(), np.uint8).reshape(-1, 3)[: int(pixels.max()) + 1])


def _tile(swatch: Swatch, style: Style) -> Array:
    tile = np.full((style.cell, style.cell, 3), _rgb(PLAIN if style.plain and swatch.alive else swatch.colour))
    if style.arrows and swatch.heading is not None:
        turn = cmath.rect(1, swatch.heading * cmath.pi / 4)
        tile += (_rgb(STAGE) - tile) * _stroked([[point * turn for point in line] for line in ARROW], style.cell)
    if style.marks and swatch.mark:
        tile += (_rgb(swatch.mark.colour) - tile) * _mark(swatch.mark.shape, style.cell)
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
    side = cell * OVERSAMPLE
    mask = Image.new("L", (side, side))
    for line in strokes:
        points = [((point.real + 0.5) * side - 0.5, (point.imag + 0.5) * side - 0.5) for point in line]
        ImageDraw.Draw(mask).line(points, 255, max(OVERSAMPLE, side // 8), joint="curve")
    cover: Array = np.round(np.asarray(mask.reduce(OVERSAMPLE)) / 255 * SHADES) / SHADES
    return cover[:, :, None]


def _rgb(colour: str) -> Array:
    return np.array(ImageColor.getrgb(colour), float)
