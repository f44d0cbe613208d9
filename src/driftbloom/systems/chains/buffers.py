"""What the kernels read and write: the organisms, the rules in their form, and the plan."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from driftbloom.lattice.geometry import Array
from driftbloom.lattice.settings import LAST_GENERATION
from driftbloom.systems.chains.planes import SLACK, Grid
from driftbloom.systems.chains.rules import ChainsRules

HEADING, COMPASS, COUNTERCLOCKWISE, CLOCK = 0, 3, 6, 8  # the bit at which each part of `traits` starts
DEAD = 0  # the group of the pruned, and the body of all the dead
NOBODY, EVERYONE = -1 - LAST_GENERATION, LAST_GENERATION  # as cutoffs
ERASED_ROOM = 4096  # a full world's list can hold this many erased organisms too


class Move(IntEnum):
    MOVES = 0
    RESTS = 1
    OBSTRUCTED = 2  # by a birth proposal or the edge
    CONTESTED = 3


class Claim(IntEnum):
    RETURNS = 0
    AT_HOME = 1
    HOME_TAKEN = 2
    HOME_CONTESTED = 3
    SWITCHED_OFF = 4


class KernelRules(NamedTuple):
    birth_neighbors: int
    capacity: int
    support: int
    voting_trait: int
    turn_interval: int
    turn_step: int
    home_rebirth: bool
    heading_seed: int

    @classmethod
    def of(cls, rules: ChainsRules, heading_seed: int) -> KernelRules:
        same = {name: value for name, value in vars(rules).items() if name != "movement"}
        return cls(**same, voting_trait=voting_trait(rules), heading_seed=heading_seed)


def voting_trait(rules: ChainsRules) -> int:
    return COMPASS if rules.movement == "compass" else HEADING


class Organisms(NamedTuple):
    """A list in order of seniority. New life is appended and the dead are squeezed out, so it needs no sorting."""

    site: Array
    home: Array
    # New life either dies in its first Step or enters a chain then, so it holds that Step's generation in advance.
    # The rules' -1 is an entry that equals the present generation.
    entry: Array
    traits: Array

    @classmethod
    def blank(cls, length: int) -> Organisms:
        return cls(*(np.zeros(length, dtype) for dtype in (np.uint32, np.uint32, np.int32, np.uint16)))

    def first(self, count: int) -> Organisms:
        return Organisms(*(column[:count] for column in self))

    def take(self, rows: Array) -> Organisms:
        return Organisms(*(column.take(rows) for column in self))


class Plan(NamedTuple):
    proposed: Array  # planes: ordinary births,
    core: Array  # what the first pruning leaves,
    remnant: Array  # what is left of oversized groups,
    survivors: Array  # the members of all bodies,
    occupied: Array  # and where they end
    group: Array  # for each organism: its group before trimming,
    body: Array  # its body, which keeps the number of a group that is not trimmed,
    destination: Array  # and where it ends
    size: Array  # for each group,
    cutoff: Array  # with the last entry that is trimmed
    votes: Array  # eight for each body, and for each body:
    members: Array
    direction: Array
    move: Array  # a `Move`
    shift: Array
    spared: Array  # the organisms of `remnant`, before it is pruned
    dead: Array  # for each death, in order: the organism,
    claim: Array  # and a `Claim`
    returning: Array  # the dead whose claims succeed

    @classmethod
    def on(cls, grid: Grid) -> Plan:
        organisms, groups = most_organisms(grid), most_runs(grid)
        lists = {
            **dict.fromkeys(("group", "body", "destination", "spared", "dead", "returning"), (organisms, np.uint32)),
            **dict.fromkeys(("size", "cutoff"), (groups, np.int32)),
            **dict.fromkeys(("members", "shift"), (2 * groups, np.int32)),  # trimming can add as many again
            **dict.fromkeys(("direction", "move"), (2 * groups, np.int8)),
            "votes": (8 * 2 * groups, np.int32),
            "claim": (organisms, np.uint8),
        }
        return cls(*(np.zeros(*lists[name]) if name in lists else grid.plane() for name in cls._fields))


class Counts(NamedTuple):
    """What a plan counts, in the ledger's order. The commit counts the population and the births."""

    returns: int
    pruned: int
    trimmed: int
    cascaded: int
    bodies: int
    moved: int
    blocked: int
    largest_body: int


class Scratch(NamedTuple):
    marked: Array  # planes
    once: Array  # these two are empty between uses
    twice: Array
    starts: Array
    before: Array  # for each word
    busy: Array
    label: Array  # for each run
    excess: Array  # for each group
    picked: Array  # lists of sites or organisms
    paired: Array
    suspects: Array  # all who may die: the pruned, and the members of oversized groups

    @classmethod
    def on(cls, grid: Grid) -> Scratch:
        return cls(
            *(grid.plane() for _ in range(4)),
            *(np.zeros(grid.words, np.uint32) for _ in range(2)),
            *(np.zeros(most_runs(grid), dtype) for dtype in (np.uint32, np.int32)),
            *(np.zeros(most_organisms(grid), np.uint32) for _ in range(3)),
        )


def most_organisms(grid: Grid) -> int:
    return (grid.width + 2) * (grid.height + 2) + ERASED_ROOM + SLACK


def most_runs(grid: Grid) -> int:
    return (grid.width // 2 + 2) * (grid.height // 2 + 2) + SLACK
