"""Conway's Life, and the rules near it, as a system for Driftbloom."""

from collections.abc import Mapping

import numpy as np
from pydantic import Field

from driftbloom.systems.plain import Lattice, PlainSystem, Rules, Trait


class LifeRules(Rules):
    birth: int = Field(ge=1, le=8, title="Birth", description="The neighbours that bring an empty site to life.")
    fewest: int = Field(ge=0, le=8, title="Fewest", description="With fewer neighbours, an organism dies.")
    most: int = Field(ge=0, le=8, title="Most", description="With more neighbours, an organism dies.")


class Life(PlainSystem):
    """A soup burns down to blocks, beehives and blinkers. Look for the gliders that cross the ash."""

    name = "life"
    title = "Conway's Life"
    default_preset = "life-soup"
    traits = (Trait("alive"),)
    rules = LifeRules
    handed = False

    def step(self, arrays: Mapping[str, np.ndarray], rules: LifeRules, lattice: Lattice) -> dict[str, np.ndarray]:
        """An organism lives on with neither too few neighbours nor too many. Just enough of them give birth."""
        alive = arrays["alive"] == 1
        neighbours = lattice.neighbours(alive)
        survives = alive & (neighbours >= rules.fewest) & (neighbours <= rules.most)
        return {"alive": survives | ~alive & (neighbours == rules.birth)}
