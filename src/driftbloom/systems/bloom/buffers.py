"""What the kernels read and write: the rules in their form, and the plan."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from driftbloom.compiler.policy import buffer
from driftbloom.lattice.geometry import Array
from driftbloom.systems.bloom.planes import BLOCK, Grid
from driftbloom.systems.bloom.rules import BloomRules


class Obstacle(IntEnum):
    """What stops an organism that aims at a site."""

    NOTHING = 0
    EDGE = 1
    OCCUPANT = 2
    RIVALS = 3


class Room(IntEnum):
    """Whether a site is free for a child. 1 to 8 say that it was won in that round."""

    FREE = 0
    OCCUPIED = 9
    ENTERED = 10
    OUTSIDE = 11


class KernelRules(NamedTuple):
    """The rules as kernels take them. A switch that is off has become an interval that matches nothing."""

    radius: int
    stride: int
    clockwise: bool
    protection: bool
    deadly: tuple[int, int]  # the first count that matches, and how many do
    fertile: tuple[int, int]

    @classmethod
    def of(cls, rules: BloomRules) -> KernelRules:
        deadly = rules.death_above + 1, rules.death * max(0, rules.death_below - rules.death_above - 1)
        fertile = rules.birth_above + 1, rules.birth * max(0, rules.birth_below - rules.birth_above - 1)
        return cls(rules.radius, rules.stride, rules.sense == "clockwise", rules.protection, deadly, fertile)


class Plan(NamedTuple):
    """Byte planes. The first seven describe the organism that began the Step at a site, and mean nothing elsewhere."""

    moore: Array  # its Moore count
    steered: Array  # its new heading
    microsteps: Array
    obstacle: Array  # an `Obstacle`
    survivor: Array  # its new heading, or 0 if it dies
    combined: Array  # its combined heading, or 0 if it is no parent
    child: Array  # the direction of its child, or 0
    room: Array  # a `Room`, for each site within reach of an organism
    ended: Array  # for each such site, the new heading of whoever ends there, dead or alive

    @classmethod
    def on(cls, grid: Grid) -> Plan:
        plan = cls(*(buffer(grid.size, np.uint8) for _ in cls._fields))
        plan.room[:] = Room.OUTSIDE
        return plan


class Scratch(NamedTuple):
    inside: Array  # 0xFF in the world and 0 in the margin
    moving: Array  # planes
    verdict: Array
    options: Array
    claim: Array
    inhabited: Array  # lists of blocks: those with organisms,
    reached: Array  # those that organisms or children can get to,
    parents: Array  # and those with parents still at work
    is_inhabited: Array  # flags for each block
    has_life: Array  # in the halo too

    @classmethod
    def on(cls, grid: Grid) -> Scratch:
        blocks = grid.size // BLOCK
        scratch = cls(
            *(buffer(grid.size, np.uint8) for _ in range(5)),
            *(np.zeros(blocks, np.uint32) for _ in range(3)),
            *(np.zeros(blocks + 2 * BLOCK, np.uint8) for _ in range(2)),
        )
        grid.view(scratch.inside)[:] = 0xFF
        scratch.verdict[:] = Obstacle.EDGE
        return scratch
