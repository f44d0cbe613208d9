"""A frozen state of Drifting Chains."""

from dataclasses import dataclass

import numpy as np

from driftbloom.lattice.geometry import Array
from driftbloom.systems.chains.buffers import CLOCK, COMPASS, COUNTERCLOCKWISE, HEADING, Organisms
from driftbloom.systems.chains.planes import Grid, coordinates, site_at
from driftbloom.systems.state import Snapshot
from driftbloom.systems.traits import Columns, Trait

BAND = 256  # rows


def column(name: str, grid: Grid, life: Organisms, generation: int) -> Array:
    """One of the rules' arrays, for a list of organisms."""
    if name in ("home_x", "home_y"):
        return coordinates(grid, life.home)[name == "home_y"]
    if name == "entry":
        return np.where(life.entry == generation, np.int32(-1), life.entry)
    if name == "sense":
        return 1 - 2 * (life.traits >> COUNTERCLOCKWISE & 1).astype(np.int8)
    return life.traits >> CLOCK if name == "clock" else life.traits >> (HEADING if name == "heading" else COMPASS) & 7


def overwrite(grid: Grid, life: Organisms, traits: Columns) -> None:
    """Give new life the traits that are not blank, its heading aside. This is `column` in reverse."""
    if "home_x" in traits:
        x, y = traits["home_x"].astype(np.int32), traits["home_y"].astype(np.int32)
        np.copyto(life.home, site_at(grid, x, y), "unsafe", x >= 0)
    if "entry" in traits:
        np.copyto(life.entry, traits["entry"], where=traits["entry"] != -1)
    if "compass" in traits:
        _set_bits(life, COMPASS, 7, traits["compass"], traits["compass"] >= 0)
    if "sense" in traits:
        _set_bits(life, COUNTERCLOCKWISE, 1, traits["sense"] < 0, traits["sense"] != 0)
    if "clock" in traits:
        _set_bits(life, CLOCK, 255, traits["clock"], traits["clock"] != 0)


def _set_bits(life: Organisms, start: int, mask: int, values: Array, given: Array) -> None:
    np.copyto(life.traits, life.traits & ~np.uint16(mask << start) | values.astype(np.uint16) << start, where=given)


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
    grid: Grid
    life: Organisms

    def spread(self, trait: Trait) -> Array:
        values = column(trait.name, self.grid, self.life, self.generation)
        return spread(self.grid, self.life.site, values, trait.dtype(trait.blank))

    def organisms(self) -> dict[str, Array]:
        """Straight from the list, which is sooner than by way of the arrays."""
        life = self.life.take(self.life.site.argsort())
        x, y = coordinates(self.grid, life.site)
        traits = {it.name: column(it.name, self.grid, life, self.generation).astype(it.dtype) for it in self.traits}
        return {"x": x, "y": y} | traits

    @property
    def nbytes(self) -> int:
        return sum(values.nbytes for values in self.life) + self.stream.nbytes
