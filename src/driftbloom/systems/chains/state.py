"""A frozen state of Drifting Chains."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array
from driftbloom.lattice.settings import Layout
from driftbloom.systems.chains.buffers import CLOCK, COMPASS, COUNTERCLOCKWISE, HEADING, Organisms
from driftbloom.systems.chains.planes import Grid, coordinates, site_at
from driftbloom.systems.chains.rules import ChainsRules
from driftbloom.systems.engine import Snapshot, checked, checked_stream

BAND = 256  # rows

# Each organism array's type, and its value at an empty site.
BLANKS: dict[str, np.generic] = {
    "heading": np.int8(-1),
    "compass": np.int8(-1),
    "sense": np.int8(0),
    "clock": np.uint8(0),
    "entry": np.int32(-1),
    "home_x": np.int16(-1),
    "home_y": np.int16(-1),
}


def column(name: str, grid: Grid, life: Organisms, generation: int) -> Array:
    """One of the rules' arrays, for a list of organisms."""
    if name in ("home_x", "home_y"):
        return coordinates(grid, life.home)[name == "home_y"]
    if name == "entry":
        return np.where(life.entry == generation, np.int32(-1), life.entry)
    if name == "sense":
        return 1 - 2 * (life.traits >> COUNTERCLOCKWISE & 1).astype(np.int8)
    return life.traits >> CLOCK if name == "clock" else life.traits >> (HEADING if name == "heading" else COMPASS) & 7


def spread(grid: Grid, sites: Array, values: Array, blank: np.generic) -> Array:
    """A `[y, x]` array with a value at each of some sites."""
    by_site = np.full(64 * grid.last, blank)
    by_site[sites] = values
    padded, packed = grid.view(by_site), by_site[: grid.height * grid.width].reshape(grid.height, -1)
    for y in range(0, grid.height, BAND):  # close the margins in place, since a large world has no room for a copy
        packed[y : y + BAND] = padded[y : y + BAND]
    return packed


@dataclass(frozen=True, eq=False, repr=False)
class ChainsSnapshot(Snapshot):
    NAMES = (*BLANKS, "stream")

    grid: Grid
    life: Organisms
    stream: Array  # [y, x], narrowed

    @classmethod
    def parse(
        cls, layout: Layout, rules: ChainsRules, generation: int, grid: Grid, arrays: Mapping[str, Array]
    ) -> ChainsSnapshot:
        highest = {"heading": 7, "compass": 7, "sense": 1, "clock": max(0, rules.turn_interval - 1)}
        highest |= {"entry": generation - 1, "home_x": layout.width - 1, "home_y": layout.height - 1}
        alive = checked(arrays, "heading", layout, -1, 7) >= 0
        of = {}
        for name, blank in BLANKS.items():
            array = checked(arrays, name, layout, 0 if name == "clock" else -1, highest[name])
            filled = array != blank
            if (filled & ~alive if name in ("clock", "entry") else filled != alive).any():
                raise BadInput(f"The arrays '{name}' and 'heading' disagree about which sites are occupied.")
            of[name] = array[alive].astype(blank.dtype)
        y, x = np.divmod(np.flatnonzero(alive).astype(np.int32), layout.width)
        life = Organisms.blank(len(x))
        life.site[:] = site_at(grid, x, y)
        life.home[:] = site_at(grid, of["home_x"].astype(np.int32), of["home_y"].astype(np.int32))
        life.entry[:] = np.where(of["entry"] < 0, generation, of["entry"])
        parts = {HEADING: of["heading"], COMPASS: of["compass"], COUNTERCLOCKWISE: of["sense"] < 0, CLOCK: of["clock"]}
        life.traits[:] = sum(part.astype(np.uint16) << start for start, part in parts.items())
        seniority = np.argsort(life.entry, kind="stable")
        life = Organisms(*(values[seniority] for values in life))
        return cls(layout, rules, generation, grid, life, checked_stream(arrays, layout))

    def build(self, name: str) -> Array:
        if name == "stream":
            return self.stream.astype(np.uint32)
        return spread(self.grid, self.life.site, column(name, self.grid, self.life, self.generation), BLANKS[name])

    @property
    def nbytes(self) -> int:
        return sum(values.nbytes for values in self.life) + self.stream.nbytes
