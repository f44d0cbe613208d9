"""What a Step did to all organisms at once."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from driftbloom.lattice.geometry import NOWHERE, Array, Site

__all__ = ["NOWHERE", "NO_BODY", "Event", "Fate", "Fates", "row_of"]

NO_BODY = 0


@dataclass(frozen=True)
class Fate:
    """One of the things that a Step can do to an organism."""

    name: str
    dies: bool = False
    blocked: bool = False


class Fates(NamedTuple):
    """Sites are uint32, as `geometry.pack` makes them. The order of those who began the Step means nothing."""

    origin: Array  # for each organism that began the Step: where,
    destination: Array  # where it lives afterwards, even by a rebirth, or NOWHERE,
    fate: Array  # a uint8 index into the system's fates,
    body: Array  # a uint32 below the number of sites that its body alone has, or NO_BODY (empty without bodies),
    course: Array  # and its uint8 heading, which tells the way of a move half round a torus (this may be empty)
    newborn: Array  # for each birth, in reading order: its site,
    parent: Array  # and the origin of its parent, or NOWHERE

    @classmethod
    def empty(cls, began: int, births: int, *, bodies: bool = False, courses: bool = False) -> Fates:
        """Room for a kernel to fill."""
        return cls(
            np.empty(began, np.uint32),
            np.empty(began, np.uint32),
            np.empty(began, np.uint8),
            np.empty(began * bodies, np.uint32),
            np.empty(began * courses, np.uint8),
            np.empty(births, np.uint32),
            np.empty(births, np.uint32),
        )


class Event(NamedTuple):
    """Something that befell an organism in one Step, in words."""

    kind: str
    text: str
    site: Site


def row_of(sites: Array, site: int) -> int:
    """The place of a packed site among others, or -1."""
    row = int((sites == site).argmax()) if len(sites) else -1
    return row if row >= 0 and sites[row] == site else -1
