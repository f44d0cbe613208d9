"""Stepping a world into a picture file."""

import reprlib
from dataclasses import dataclass
from numbers import Real
from pathlib import Path

from driftbloom.errors import BadInput
from driftbloom.extras import need
from driftbloom.files.output import FilePath, atomic, check_writable
from driftbloom.lattice.settings import LAST_GENERATION
from driftbloom.pictures import encoders
from driftbloom.pictures.drawable import Drawable
from driftbloom.pictures.frames import pictures_of, steadied
from driftbloom.pictures.stills import STILL, Canvas
from driftbloom.pictures.tiles import tiles_for
from driftbloom.progress import Progress, progress_bar
from driftbloom.runs.arguments import steps_from, whole

LEAST_FPS = 0.01


@dataclass(frozen=True)
class Format:
    canvas: Canvas
    write: encoders.Encoder
    most_fps: int = 240
    animated: bool = True
    extra: tuple[str, str] | None = None  # a module that it needs, and the extra that installs it


# Browsers slow a GIF or WebP frame of 10 ms or less to 100 ms. The size of an MP4 is that of H.264's highest level.
FORMATS = {
    ".png": Format(STILL, encoders.write_png, animated=False),
    ".gif": Format(Canvas("a GIF"), encoders.write_gif, most_fps=50),
    ".webp": Format(Canvas("a WebP", most_side=16_383), encoders.write_webp, most_fps=90),
    ".mp4": Format(Canvas("an MP4", 8192, 8192 * 4352, least_usual_cell=2), encoders.write_mp4, extra=("av", "video")),
}


def checked_output(path: FilePath) -> Format:
    """The format of a file that can be written."""
    kind = FORMATS.get(Path(path).suffix.lower())
    if kind is None:
        raise BadInput(f"Cannot render to {path}: the name must end in one of {', '.join(FORMATS)}.")
    if kind.extra:
        need(*kind.extra)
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
    steady: bool = True,
    progress: Progress | None = None,
) -> None:
    """Take `skip` Steps and then `steps` more, and write a PNG of the end or a GIF, WebP or MP4 of those `steps`.

    Everything is checked before the first Step, and the file appears only when it is complete.
    """
    kind = checked_output(path)
    skip = whole("skip", skip, 0, LAST_GENERATION - world.generation)
    steps = steps_from(world.generation + skip, steps)
    every = whole("every", every, 1, LAST_GENERATION)
    if isinstance(fps, bool) or not isinstance(fps, Real) or not LEAST_FPS <= float(fps) <= kind.most_fps:
        raise BadInput(
            f"fps must be a number from {LEAST_FPS} to {kind.most_fps} for {kind.canvas.name}, not {reprlib.repr(fps)}."
        )
    look = world.system.look
    tiles = tiles_for(look.swatches, kind.canvas.style(world, cell, arrows, marks, plain))
    if not kind.animated:
        skip, steps = skip + steps, 0
    with atomic(path) as file, progress_bar("Rendering", progress) as report:
        pictures = pictures_of(world, skip, steps, every, report)
        kind.write(file, map(tiles.draw, steadied(pictures, look) if steady else pictures), float(fps))
