"""The frames of an animation, as codes: which Steps are shown, and how a strobing field is calmed."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from driftbloom.lattice.geometry import Array
from driftbloom.pictures.drawable import Drawable
from driftbloom.pictures.painter import Painter
from driftbloom.progress import Task
from driftbloom.systems.look import Swatch

STROBING = 2 / 3  # the share of sites that flip; dense flocks in plain motion reach 0.6


def filming(
    world: Drawable, painter: Painter, skip: int, steps: int, every: int, show: Callable[[Array], object]
) -> Task[None]:
    """Step the world, and show its picture after `skip` Steps, every so many after that, and at the end."""
    start, total = world.generation, skip + steps
    yield from painter.catching_up()
    for target in chain(range(skip, total, every), [total]):
        for _ in world.batches(start + target - world.generation):
            yield world.generation - start, total
            for _ in painter.catching_up():
                yield world.generation - start, total
        show(painter.picture())


class Steadier:
    """In place of a picture that inverts the one on show, it repeats that one, but never twice running.

    An inverting field then stays in one phase. The mean of both phases would be a blank grey.
    """

    def __init__(self, swatches: Sequence[Swatch]) -> None:
        self._living = bytes(swatch.alive for swatch in swatches).ljust(256, b"\0")
        self._shown: Array | None = None  # unless it has been repeated already

    def __call__(self, codes: Array) -> Array:
        shown, self._shown = self._shown, codes
        if shown is not None and np.count_nonzero(self._alive(codes) ^ self._alive(shown)) > STROBING * codes.size:
            self._shown = None
            return shown
        return codes

    def _alive(self, codes: Array) -> Array:
        return np.frombuffer(codes.tobytes().translate(self._living), bool)
