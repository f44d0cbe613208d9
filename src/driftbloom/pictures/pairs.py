"""Two worlds and their difference, side by side, as one thing to draw."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array
from driftbloom.observers import differences
from driftbloom.observers.tracker import Tracker
from driftbloom.pictures.painter import Painter
from driftbloom.pictures.palettes import CODES
from driftbloom.progress import Task, finish
from driftbloom.systems.engine import Rows
from driftbloom.systems.look import Swatch

DIVIDER = Swatch("#566074")


class SideBySide:
    """A `Drawable` of A, B and the difference, from left to right."""

    def __init__(self, a: Tracker, b: Tracker) -> None:
        self._trackers, self._a, self._b = (a, b), a.history, b.history
        self.system, layout = self._a.engine.system, self._a.engine.layout
        self._gap = 1 + layout.width // 200
        self.width, self.height = 3 * layout.width + 2 * self._gap, layout.height

    @property
    def generation(self) -> int:
        return self._a.engine.generation

    def _painter(self, colour: str | None = None, trails: int = 0) -> Painter:
        return _PairPainter(*self._trackers, self._gap, colour, trails)

    def picture(self) -> Array:
        return self._painter().picture()

    def batches(self, steps: int) -> Iterator[Rows]:
        for rows in self._a.batches(steps):
            finish(self._b.seeking(self.generation))
            yield rows


class _PairPainter(Painter):
    """Its palette ends with the swatches of the difference, and then the divider's."""

    def __init__(self, a: Tracker, b: Tracker, gap: int, colour: str | None, trails: int) -> None:
        super().__init__(a, colour, trails)
        self._other, self._gap = Painter(b, colour, trails), gap
        self.palette = replace(self.palette, swatches=(*self.palette.swatches, *differences.SWATCHES, DIVIDER))
        if len(self.palette.swatches) > CODES:
            raise BadInput(f"A picture of this pair would need more than {CODES} colours. Leave out the trails.")

    def catching_up(self) -> Task[None]:
        yield from super().catching_up()
        yield from self._other.catching_up()

    def picture(self) -> Array:
        difference = self.tracker.history.engine.contrasted(self._other.tracker.history.engine)
        difference += np.uint8(len(self._other.palette.swatches))
        divider = np.full((len(difference), self._gap), len(self.palette.swatches) - 1, np.uint8)
        return np.hstack([super().picture(), divider, self._other.picture(), divider, difference])
