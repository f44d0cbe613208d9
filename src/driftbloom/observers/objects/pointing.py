"""The part of a world that one organism is in, without the work of splitting all of a large world."""

from dataclasses import replace

import numpy as np

from driftbloom.lattice.geometry import Site
from driftbloom.observers.objects.cells import Cells, clusters, moved
from driftbloom.observers.objects.parts import Object, Remains, objects_in
from driftbloom.observers.objects.plane import WIDEST, Cycle, Plane
from driftbloom.progress import Task
from driftbloom.systems.protocol import System
from driftbloom.systems.state import Snapshot

NEARBY = 64  # sites each way round the organism that are looked at first
RIM = 32  # a part this near to the edge of those may go on beyond it


def part_at(system: System, state: Snapshot, site: Site) -> Task[tuple[Object | Remains, Cycle | None]]:
    """The site must be occupied. For what is unsettled, also the cycle that those touching it would have alone."""
    plane, size, reach = Plane(system, state.rules), (state.layout.width, state.layout.height), NEARBY
    cells = moved(plane.cells(state), (-site.x, -site.y))
    if state.layout.wrap:
        cells[:, :2] = (cells[:, :2] + np.array(size) // 2) % size - np.array(size) // 2
    distance = abs(cells[:, :2]).max(axis=1)
    while True:
        scene, there = state, np.array(site)
        if max(size) > 2 * reach + RIM:
            near = cells[distance <= reach]
            around = plane.holding(near, plane.side_for(2 * reach + RIM)).snapshot()
            scene, there = around, plane.cells(around)[:, :2].min(axis=0) - near[:, :2].min(axis=0)
        found = yield from objects_in(system, scene, plane)
        sides = (scene.layout.width, scene.layout.height)
        part = next(it for it in (*found, *found.remains) if ((it.cells[:, :2] % sides) == there).all(axis=1).any())
        if scene is state:
            break
        if abs(part.cells[:, :2] - there).max() <= reach - RIM or reach >= WIDEST // 4:
            x, y = ((np.array([part.x, part.y]) + site - there) % size).tolist()
            part = replace(part, x=x, y=y)
            break
        reach *= 2
    if part.cycle:
        return part, None
    alone = yield from plane.cycle(next(filter(_has_origin, clusters(cells[distance <= reach], 1))))
    return part, alone if alone and alone.whole else None


def _has_origin(cells: Cells) -> bool:
    return not cells[:, :2].any(axis=1).all()
