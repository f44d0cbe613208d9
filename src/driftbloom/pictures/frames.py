"""The frames of an animation, as codes: which Steps are shown, and how a strobing field is calmed."""

from collections.abc import Iterator

import numpy as np

from driftbloom.lattice.geometry import Array
from driftbloom.pictures.drawable import Drawable
from driftbloom.progress import Progress
from driftbloom.systems.look import Look

STROBING = 2 / 3  # the share of sites that flip; dense flocks in plain motion reach 0.6


def pictures_of(world: Drawable, skip: int, steps: int, every: int, progress: Progress | None) -> Iterator[Array]:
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
    """In place of a picture that inverts the one on show, repeat that one, but never twice running.

    An inverting field then stays in one phase. The mean of both phases would be a blank grey.
    """
    living = bytes(swatch.alive for swatch in look.swatches).ljust(256, b"\0")

    def alive(codes: Array) -> Array:
        return np.frombuffer(codes.tobytes().translate(living), bool)

    shown, held = next(pictures), False
    yield shown
    for codes in pictures:
        held = not held and int(np.count_nonzero(alive(codes) ^ alive(shown))) > STROBING * codes.size
        if not held:
            shown = codes
        yield shown
