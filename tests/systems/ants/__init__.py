"""A plain system that uses all that Life does not: several traits, moves, parents and random numbers."""

import numpy as np
from pydantic import Field

from driftbloom.lattice.geometry import DX, DY
from driftbloom.systems.plain import Coordinate, Heading, PlainSystem, Rules, Trait


class AntRules(Rules):
    fertility: float = Field(ge=0, le=1, title="Fertility", description="The chance of a child in a Step.")


class Ants(PlainSystem):
    name, title, default_preset = "ants", "Ants", "ant-hill"
    traits = (Heading("heading"), Trait("load", low=0, high=3), Coordinate("nest_x"), Coordinate("nest_y"))
    rules, moves, parents = AntRules, True, True

    def step(self, arrays, rules, lattice):
        """Ants walk on, and die when they meet. Some leave a child behind."""
        heading = arrays["heading"]
        walkers = [np.where(heading == it, lattice.sites, -1) for it in range(8)]
        arrivals = np.array([lattice.shifted(it, dx, dy, -1) for it, dx, dy in zip(walkers, DX, DY, strict=True)])
        origin = np.where((arrivals >= 0).sum(0) == 1, arrivals.max(0), -1)
        born = (origin < 0) & (lattice.random(heading >= 0) < rules.fertility)
        source = np.where(born, lattice.sites, origin)
        after = {name: array.take(source) for name, array in arrays.items()}
        after["heading"] = np.where(source < 0, -1, (after["heading"] + 3 * born) % 8)
        after["load"] = (after["load"] + 1) % 4
        return after | {"origin": origin, "parent": np.where(born, lattice.sites, -1)}
