"""Stepping a world into a picture file."""

import reprlib
from dataclasses import dataclass
from importlib.util import find_spec
from numbers import Real
from pathlib import Path
from typing import Any, BinaryIO

from driftbloom.disk.output import FilePath, atomic, check_writable
from driftbloom.errors import BadInput, unknown
from driftbloom.extras import need
from driftbloom.lattice.settings import LAST_GENERATION
from driftbloom.pictures import encoders
from driftbloom.pictures.drawable import Drawable
from driftbloom.pictures.frames import Steadier, filming
from driftbloom.pictures.stills import STILL, Canvas, painter_for, shrunk
from driftbloom.pictures.tiles import tiles_for
from driftbloom.progress import Progress, Task, finish, progress_bar
from driftbloom.runs.arguments import steps_from, whole

LEAST_FPS = 0.01


@dataclass(frozen=True)
class Format:
    canvas: Canvas
    encoder: encoders.Encoder
    most_fps: int = 240
    animated: bool = True
    module: str | None = None  # one that it needs, and that not every installation has
    extra: str | None = None  # which installs that module


# H.264's highest level is the limit, but ordinary players decode no more than the usual box.
VIDEO = Canvas("an MP4", 8192, 8192 * 4352, least_usual_cell=2, usual_box=(4096, 2304))

# Browsers slow a GIF or WebP frame of 10 ms or less to 100 ms.
FORMATS = {
    ".png": Format(STILL, encoders.png, animated=False),
    ".gif": Format(Canvas("a GIF"), encoders.gif, most_fps=50),
    ".webp": Format(Canvas("a WebP", most_side=16_383), encoders.webp, most_fps=90, module="PIL"),
    ".mp4": Format(VIDEO, encoders.mp4, module="av", extra="video"),
}


def available() -> list[str]:
    """The suffixes that this installation can write."""
    return [suffix for suffix, kind in FORMATS.items() if not kind.module or find_spec(kind.module)]


def _format(suffix: str) -> Format:
    kind = FORMATS.get(suffix)
    if kind and kind.module and kind.extra:
        need(kind.module, kind.extra)
    if kind is None or suffix not in available():
        raise unknown("picture format", suffix, available())
    return kind


def checked_output(path: FilePath) -> Format:
    """The format of a file that can be written."""
    suffix = Path(path).suffix.lower()
    if suffix not in FORMATS:
        raise BadInput(f"Cannot render to {path}: the name must end in one of {', '.join(FORMATS)}.")
    kind = _format(suffix)
    check_writable(path)
    return kind


def render(
    world: Drawable,
    path: FilePath,
    steps: int = 0,
    *,
    skip: int = 0,
    every: int = 1,
    fps: float = 20,
    cell: int | None = None,
    arrows: bool = False,
    marks: bool = False,
    plain: bool = False,
    colour: str | None = None,
    trails: int = 0,
    steady: bool = True,
    progress: Progress | None = None,
) -> None:
    """Take `skip` Steps and then `steps` more, and write a PNG of the end or a GIF, WebP or MP4 of those `steps`.

    Everything is checked before the first Step, and the file appears only when it is complete.
    """
    checked_output(path)
    with atomic(path) as file, progress_bar("Rendering", progress) as report:
        style: dict[str, Any] = {"arrows": arrows, "marks": marks, "plain": plain, "steady": steady}
        style |= {"colour": colour, "trails": trails}
        suffix = Path(path).suffix.lower()
        finish(rendering(world, file, suffix, steps, skip=skip, every=every, fps=fps, cell=cell, **style), report)


def rendering(
    world: Drawable,
    file: BinaryIO,
    suffix: str,
    steps: int = 0,
    *,
    skip: int = 0,
    every: int = 1,
    fps: float = 20,
    cell: int | None = None,
    arrows: bool = False,
    marks: bool = False,
    plain: bool = False,
    colour: str | None = None,
    trails: int = 0,
    steady: bool = True,
) -> Task[None]:
    """`render` into an open file, in slices. The first slice checks everything."""
    kind = _format(suffix)
    skip = whole("skip", skip, 0, LAST_GENERATION - world.generation)
    steps = steps_from(world.generation + skip, steps)
    every = whole("every", every, 1, LAST_GENERATION)
    if isinstance(fps, bool) or not isinstance(fps, Real) or not LEAST_FPS <= float(fps) <= kind.most_fps:
        raise BadInput(
            f"fps must be a number from {LEAST_FPS} to {kind.most_fps} for {kind.canvas.name}, not {reprlib.repr(fps)}."
        )
    painter, style = painter_for(world, colour, trails, plain), kind.canvas.style(world, cell, arrows, marks, plain)
    tiles, steadied = tiles_for(painter.palette.swatches, style), Steadier(painter.palette.swatches)
    size = world.width * style.cell, world.height * style.cell
    if cell is None and kind.canvas.usual_box:
        size = shrunk(size, kind.canvas.usual_box)
    if not kind.animated:
        skip, steps = skip + steps, 0
    with kind.encoder(file, encoders.Film(size, tiles.palette, float(fps))) as add:
        yield from filming(
            world, painter, skip, steps, every, lambda codes: add(tiles.draw(steadied(codes) if steady else codes))
        )
