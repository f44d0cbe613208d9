"""The frames of an animation, as codes: which Steps are shown, and how a strobing field is calmed."""

from collections.abc import Iterator

import numpy as np

from driftbloom.lattice.geometry import Array
from driftbloom.pictures.subject import Subject
from driftbloom.runs.replay import Progress
from driftbloom.systems.look import Look

# Blending starts when more than one share of sites flip between frames, and ends below the other, so that a field
# near the line does not flicker between the two ways of drawing.
STROBING, CALM = 0.66, 0.6


def pictures_of(world: Subject, skip: int, steps: int, every: int, progress: Progress | None) -> Iterator[Array]:
    """Step the world, and yield its picture after `skip` Steps, every so many after that, and at the end."""
    start, total, target = world.generation, skip + steps, skip
    while True:
        for _ in world.batches(start + target - world.generation):
            if progress:
                progress(world.generation - start, total)
        yield world.picture()
        if target == total:
            return
        target = min(target + every, total)


def steadied(pictures: Iterator[Array], look: Look) -> Iterator[Array]:
    """While most of the field flips with each frame, show the flipping sites half faded in both frames.

    That is the mean of two frames, which stands still when they alternate. Faded tiles follow the plain ones.
    """
    living = bytes(swatch.alive for swatch in look.swatches).ljust(256, b"\0")
    before, was_alive, strobing = None, None, False
    for codes in pictures:
        alive = np.frombuffer(codes.tobytes().translate(living), bool).reshape(codes.shape)
        shown = codes
        if before is not None:
            flipped = alive ^ was_alive
            strobing = int(np.count_nonzero(flipped)) > (CALM if strobing else STROBING) * codes.size
            if strobing:
                shown = np.where(flipped > alive, before, codes) + flipped * np.uint16(len(look.swatches))
        yield shown
        before, was_alive = codes, alive
