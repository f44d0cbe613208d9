"""A site's explanation in the form that the page takes."""

from typing import Any

import numpy as np

from driftbloom.lab.session.selection import swatch_at
from driftbloom.lab.session.wire import site_set
from driftbloom.lattice.geometry import Site
from driftbloom.systems.explanation import plain
from driftbloom.world import World


def described(world: World, site: Site) -> dict[str, Any]:
    why, overlays = world.explain(*site), []
    for overlay in sorted(why.overlays, key=lambda it: -len(it.sites)):  # so that a large one hides no small one
        mask = np.zeros((world.height, world.width), bool)
        mask[overlay.sites[:, 1], overlay.sites[:, 0]] = True
        overlays.append({"symbol": plain(overlay.symbol), "sites": site_set(mask)})
    told = {name: plain(getattr(why, name)) for name in ("site", "generation", "summary", "occupied", "sections")}
    return {**told, "overlays": overlays, "mark": plain(swatch_at(world, site).mark)}
