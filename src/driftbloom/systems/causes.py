"""Why one Step ended differently in two worlds, A and B: the terms in which each system answers.

An answer starts from something that differs after the Step. It goes to an input of that decision which differs too, and
so on, until it reaches the state before the Step or a setting. The state always comes first, so a setting is named only
where nothing else differs.
"""

from collections.abc import Callable, Generator, Iterable
from typing import NamedTuple

import numpy as np

from driftbloom.lattice.geometry import Array, Site
from driftbloom.lattice.settings import Layout
from driftbloom.systems.explanation import counted
from driftbloom.systems.state import Snapshot

SIDES = ("A", "B")
OCCUPIED, STREAM = "occupied", "stream"


class Decision(NamedTuple):
    """Something in a Step that went two ways. An organism's site is where it began the Step."""

    kind: str
    site: Site
    text: str


class Aspect(NamedTuple):
    """One thing about a site: whether it is occupied, a trait by its name, or its stream."""

    site: Site
    name: str = OCCUPIED

    def of(self, state: Snapshot) -> int:
        first = state.traits[0]
        if self.name == OCCUPIED:
            return int(state[first.name][self.site.y, self.site.x] != first.blank)
        return int((state.stream if self.name == STREAM else state[self.name])[self.site.y, self.site.x])


class Suspects(NamedTuple):
    """The settings that a decision reads, when all else that it reads is the same. At least one of them differs."""

    site: Site
    names: tuple[str, ...]


type Causes = Generator[Decision, None, Aspect | Suspects]


def in_each[Side](sides: Iterable[Side], words: Callable[[Side], object]) -> str:
    first, second = map(words, sides)
    return f"{first} in both" if first == second else f"{first} in A, but {second} in B"


def neighbour_count(site: Site, around: list[list[Site]], alive: Callable[[Site], list[bool]], then: str) -> Causes:
    """For a count that differs. `around` has the living neighbours in each world, and `then` says what hangs on it."""
    counts = in_each(around, lambda sites: counted(len(sites), "neighbour"))
    yield Decision("neighbour count", site, f"{site} has {counts}, which decides {then}.")
    extra = next((it for it in max(around, key=len) if not all(alive(it))), None)
    return Aspect(extra) if extra else Suspects(site, ("edges",))


def by_distance(layout: Layout, site: Site, mask: Array) -> tuple[Array, Array]:
    """The x and y of a mask's sites, the nearest first."""
    y, x = np.nonzero(mask)
    dx, dy = abs(x - site.x), abs(y - site.y)
    if layout.wrap:
        dx, dy = np.minimum(dx, layout.width - dx), np.minimum(dy, layout.height - dy)
    order = (dx * dx + dy * dy).argsort(kind="stable")
    return x[order], y[order]


def nearest(layout: Layout, site: Site, mask: Array) -> Site | None:
    x, y = by_distance(layout, site, mask)
    return Site(int(x[0]), int(y[0])) if len(x) else None
