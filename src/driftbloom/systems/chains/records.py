"""The typed record of one site in one Step of Drifting Chains. Organisms are named by where they began it."""

from dataclasses import dataclass
from typing import Literal

from driftbloom.lattice.geometry import Site

Fate = Literal["pruned", "trimmed", "cascaded", "rests", "moves", "blocked"]


@dataclass(frozen=True)
class Support:
    """An organism's neighbours on entering a pruning pass, and among those that the pass left."""

    entering: int
    left: int


@dataclass(frozen=True)
class Group:
    size: int  # before trimming
    excess: int
    cutoff: int | None  # members with this entry or less are trimmed
    cohorts: list[tuple[int, int]]  # the entry and size of each that is trimmed, oldest first
    cascaded: int  # members that the trim spares, and the second pruning then removes


@dataclass(frozen=True)
class Body:
    size: int
    votes: list[int]  # by heading
    resultant: tuple[float, float]
    direction: int | None
    at_edge: list[Site]  # members who would leave a bounded world
    proposals: list[Site]  # birth proposals that members would land on
    contested: list[Site]  # destinations shared with another feasible shift
    rivals: list[Site]  # the other bodies' members who aim at those


@dataclass(frozen=True)
class Return:
    result: Literal["returns", "at home", "failed", "switched off"]
    occupant: Site | None  # the survivor who ends the Step at its home
    rivals: list[Site]  # the other dead who claim that home


@dataclass(frozen=True)
class Organism:
    origin: Site
    home: Site
    heading: int
    compass: int
    sense: int
    clock: int
    entry: int  # before the Step; -1 until it first survives a pruning
    fate: Fate
    first_pruning: Support
    group: Group | None
    second_pruning: Support | None
    body: Body | None
    destination: Site | None
    home_return: Return | None


@dataclass(frozen=True)
class Record:
    neighbours: list[Site]  # alive at the start of the Step
    organism: Organism | None  # that begins the Step here
    proposed: bool  # an ordinary birth
    claimants: list[Site]  # the dead who claim this site as their home
    occupant: Literal["stayed", "arrived", "born", "returned"] | None  # after the Step
    source: Site | None  # where that occupant began the Step; for a return, where it died
