"""Single pictures, and the choice of a cell size."""

from base64 import b64encode
from dataclasses import dataclass
from html import escape
from io import BytesIO
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array
from driftbloom.pictures.drawable import Drawable
from driftbloom.pictures.painter import Painter
from driftbloom.pictures.png import write_png
from driftbloom.pictures.tiles import Style, tiles_for
from driftbloom.progress import finish, progress_bar
from driftbloom.runs.arguments import whole
from driftbloom.systems.look import Look

if TYPE_CHECKING:
    from PIL.Image import Image

type Size = tuple[int, int]  # width and height

USUAL_SIDE = 960  # pixels that the default cell size aims at
NOTEBOOK_SIDE = 480
LARGEST_CELL = 128
LEAST_DETAILED_CELL, USUAL_DETAILED_CELL = 3, 10  # with arrows or marks


@dataclass(frozen=True)
class Canvas:
    """The sizes that a kind of picture can have."""

    name: str
    most_side: int = 16_384
    most_pixels: int = 16_384**2
    least_usual_cell: int = 1
    usual_box: Size | None = None  # without a cell size from the user, a picture is kept within this

    def style(self, world: Drawable, cell: int | None, arrows: bool, marks: bool, plain: bool) -> Style:
        """Check a cell size, or choose one."""
        width, height = world.width, world.height
        largest = min(self.most_side // max(width, height), int((self.most_pixels / (width * height)) ** 0.5))
        least = LEAST_DETAILED_CELL if arrows or marks else 1
        if cell is None:
            if self.usual_box:
                largest = min(self.usual_box[0] // width, self.usual_box[1] // height)
                if largest < least:  # it is drawn larger, and then shrunk
                    return STILL.style(world, least, arrows, marks, plain)
            even = min(USUAL_SIDE // max(width, height), 32) // 2 * 2  # video keeps one colour for 2x2 pixels
            cell = max(least, min(largest, max(even, USUAL_DETAILED_CELL if least > 1 else self.least_usual_cell)))
        cell = whole("cell", cell, 1, LARGEST_CELL)
        if cell < least:
            raise BadInput(f"cell must be at least {least} pixels to show arrows or marks, not {cell}.")
        if cell > largest:
            advice = f"Use a cell of {largest} or less." if largest >= least else "Leave out arrows and marks."
            raise BadInput(
                f"A {width}x{height} world with cell {cell} is {width * cell}x{height * cell} pixels, but {self.name} "
                f"may have at most {self.most_side:,} a side and {self.most_pixels:,} in all. "
                + (advice if largest else "Use another format.")
            )
        return Style(cell, bool(arrows), bool(marks), bool(plain))


STILL = Canvas("a picture")


def painter_for(world: Drawable, colour: str | None, trails: int, plain: bool) -> Painter:
    if plain and colour is not None:
        raise BadInput("A plain picture has no colours. Leave out plain or colour.")
    return world._painter(colour, trails)


def image(
    world: Drawable,
    *,
    cell: int | None = None,
    arrows: bool = False,
    marks: bool = False,
    plain: bool = False,
    colour: str | None = None,
    trails: int = 0,
) -> Image:
    """The world as it is now, in RGB, with `cell` pixels along each site.

    `colour` is "age", "family", "heading" or "body". `trails` is their length in Steps.
    """
    from PIL.Image import fromarray

    painter = painter_for(world, colour, trails, plain)
    tiles = tiles_for(painter.palette.swatches, STILL.style(world, cell, arrows, marks, plain))
    with progress_bar("Identifying") as report:
        finish(painter.catching_up(), report)
    picture = fromarray(tiles.draw(painter.picture()))
    picture.putpalette(tiles.palette.tobytes())
    return picture.convert("RGB")


def thumbnail(codes: Array, look: Look, side: int) -> bytes:
    """A PNG of at most `side` pixels each way. Sites are whole squares if they fit, and are averaged if not."""
    tiles, png = tiles_for(look.swatches, Style(max(1, side // max(codes.shape)))), BytesIO()
    if max(codes.shape) <= side:
        write_png(png, tiles.draw(codes), tiles.palette)
    else:
        colours = tiles.palette[tiles.pixels.ravel()]
        write_png(png, _averaged(codes, colours, shrunk((codes.shape[1], codes.shape[0]), (side, side))))
    return png.getvalue()


def shrunk(size: Size, box: Size) -> Size:
    """The same shape, no larger than it was, and within a box."""
    scale = min(1, box[0] / size[0], box[1] / size[1])
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _averaged(codes: Array, colours: Array, size: Size) -> Array:
    """`[y, x, 3]` pixels, each the mean colour of a block of sites."""
    rows, columns = (
        np.arange(parts + 1) * sites // parts for parts, sites in zip(size[::-1], codes.shape, strict=True)
    )
    bands = (colours.take(codes[top:bottom], axis=0).sum(axis=0, dtype=np.uint32) for top, bottom in pairwise(rows))
    sums = np.stack([np.add.reduceat(band, columns[:-1]) for band in bands])
    means: Array = sums / np.outer(np.diff(rows), np.diff(columns))[:, :, None]
    return means.round().astype(np.uint8)


def notebook_png(world: Drawable) -> bytes:
    return thumbnail(world.picture(), world.system.look, NOTEBOOK_SIDE)


def notebook_html(world: Drawable) -> str:
    source, words = b64encode(notebook_png(world)).decode(), escape(repr(world).strip("<>"))
    return f'<img src="data:image/png;base64,{source}" alt="{words}" style="image-rendering:pixelated"><p>{words}</p>'
