"""What pictures need of a world."""

from collections.abc import Iterator
from typing import Protocol

from driftbloom.lattice.geometry import Array
from driftbloom.pictures.painter import Painter
from driftbloom.systems.engine import Rows
from driftbloom.systems.protocol import System


class Drawable(Protocol):
    def _painter(self, colour: str | None = None, trails: int = 0) -> Painter: ...

    @property
    def system(self) -> System: ...

    @property
    def width(self) -> int: ...

    @property
    def height(self) -> int: ...

    @property
    def generation(self) -> int: ...

    def picture(self) -> Array: ...

    def batches(self, steps: int) -> Iterator[Rows]: ...
