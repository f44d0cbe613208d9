"""A frozen state of Orbital Bloom."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from driftbloom.lattice.geometry import NO_HEADING, Array
from driftbloom.lattice.settings import Layout
from driftbloom.systems.bloom.rules import BloomRules
from driftbloom.systems.engine import Snapshot, checked, checked_stream


def heading_of(field: Array) -> Array:
    """Headings from their bits: the bits below a heading's are as many as its number."""
    return np.where(field == 0, np.int8(NO_HEADING), np.bitwise_count(field - np.uint8(1)).view(np.int8))


@dataclass(frozen=True, eq=False, repr=False)
class BloomSnapshot(Snapshot):
    NAMES = ("heading", "stream")

    field: Array  # [y, x], with each heading as one bit
    stream: Array  # [y, x], narrowed

    @classmethod
    def parse(cls, layout: Layout, rules: BloomRules, generation: int, arrays: Mapping[str, Array]) -> BloomSnapshot:
        heading = checked(arrays, "heading", layout, NO_HEADING, 7).astype(np.int8, order="C")
        field = (heading >= 0).view(np.uint8) << (heading & 7).view(np.uint8)
        return cls(layout, rules, generation, field, checked_stream(arrays, layout))

    def build(self, name: str) -> Array:
        return heading_of(self.field) if name == "heading" else self.stream.astype(np.uint32)

    @property
    def nbytes(self) -> int:
        return self.field.nbytes + self.stream.nbytes
