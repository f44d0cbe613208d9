"""Single pictures, and the choice of a cell size."""

from base64 import b64encode
from dataclasses import dataclass
from html import escape
from io import BytesIO

from PIL import Image

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array
from driftbloom.pictures.drawable import Drawable
from driftbloom.pictures.tiles import Style, tiles_for
from driftbloom.runs.arguments import whole
from driftbloom.systems.look import Look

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

    def style(self, world: Drawable, cell: int | None, arrows: bool, marks: bool, plain: bool) -> Style:
        """Check a cell size, or choose one."""
        width, height = world.width, world.height
        largest = min(self.most_side // max(width, height), int((self.most_pixels / (width * height)) ** 0.5))
        least = LEAST_DETAILED_CELL if arrows or marks else 1
        if cell is None:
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


def image(
    world: Drawable, *, cell: int | None = None, arrows: bool = False, marks: bool = False, plain: bool = False
) -> Image.Image:
    """The world as it is now, in RGB, with `cell` pixels along each site."""
    tiles = tiles_for(world.system.look.swatches, STILL.style(world, cell, arrows, marks, plain))
    return tiles.draw(world.picture()).convert("RGB")


def thumbnail(codes: Array, look: Look, side: int) -> bytes:
    """A PNG of at most `side` pixels each way. Sites are whole squares if they fit, and are averaged if not."""
    picture = tiles_for(look.swatches, Style(max(1, side // max(codes.shape)))).draw(codes)
    if max(picture.size) > side:
        picture = picture.convert("RGB")
        picture.thumbnail((side, side), Image.Resampling.BOX)
    png = BytesIO()
    picture.save(png, "PNG")
    return png.getvalue()


def notebook_png(world: Drawable) -> bytes:
    return thumbnail(world.picture(), world.system.look, NOTEBOOK_SIDE)


def notebook_html(world: Drawable) -> str:
    source, words = b64encode(notebook_png(world)).decode(), escape(repr(world).strip("<>"))
    return f'<img src="data:image/png;base64,{source}" alt="{words}" style="image-rendering:pixelated"><p>{words}</p>'
