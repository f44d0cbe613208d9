"""A frozen state of Orbital Bloom."""

from dataclasses import dataclass

import numpy as np

from driftbloom.lattice.geometry import NO_HEADING, Array
from driftbloom.systems.state import Snapshot
from driftbloom.systems.traits import Trait


def heading_of(field: Array) -> Array:
    """Headings from their bits: the bits below a heading's are as many as its number."""
    return np.where(field == 0, np.int8(NO_HEADING), np.bitwise_count(field - np.uint8(1)).view(np.int8))


@dataclass(frozen=True, eq=False, repr=False)
class BloomSnapshot(Snapshot):
    field: Array  # [y, x], with each heading as one bit

    def spread(self, trait: Trait) -> Array:
        return heading_of(self.field)

    def occupied(self) -> Array:
        return self.field.astype(bool)

    @property
    def nbytes(self) -> int:
        return self.field.nbytes + self.stream.nbytes
