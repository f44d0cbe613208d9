"""What a system declares about itself. Nothing here needs Numba."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import ClassVar

from driftbloom.lattice.geometry import Array
from driftbloom.lattice.settings import Layout, Settings
from driftbloom.systems.engine import Engine, Rows
from driftbloom.systems.fates import Fate, Fates
from driftbloom.systems.look import Look
from driftbloom.systems.traits import Trait


class Rules(Settings):
    """The `[rules]` table of a scenario."""

    # For some rules, values under which objects are known to be common. A search for objects mostly starts from these.
    GOOD_FOR_OBJECTS: ClassVar[Mapping[str, Sequence[object]]] = {}

    def check_fit(self, layout: Layout) -> None:
        """Raise `BadInput` if these rules cannot run in that world.

        A sweep asks only about the corners of its grid, so what fits at both extremes must fit between them.
        """

    def notes(self) -> dict[str, str]:
        """Words to show beside some controls, by the rule's name, on what the present values mean."""
        return {}

    def reach(self) -> int:
        """The farthest apart, along x or y, that two organisms can be and still affect each other's next Step."""
        return 2

    def top_speed(self) -> int:
        """The most sites by which life can spread in a Step."""
        return 1


@dataclass(frozen=True)
class Stop:
    """An event that "Run until" can wait for: a Step in which one count is above 0."""

    name: str
    label: str
    count: str
    counted: Callable[[Fates], Array]  # a mask of the organisms that the count includes


class Bounds(Enum):
    """The values that a measure can take. Confidence intervals stay within them."""

    SHARE = auto()  # 0 to 1
    COUNT = auto()  # 0 to the number of sites
    UNKNOWN = auto()  # taken to start at 0, unless some run of a sweep is below that


@dataclass(frozen=True)
class Measure:
    """A number for each surveyed row, given the number of sites."""

    name: str
    description: str
    of: Callable[[Rows, int], Array]
    of_step: bool = True  # it describes the Step that led to a state, which generation 0 does not have
    bounds: Bounds = Bounds.UNKNOWN


def ratio(part: Array, whole: Array) -> Array:
    """Of two counts, for measures. A part of nothing is 0."""
    share: Array = part / whole.clip(1)
    return share


@dataclass(frozen=True)
class System:
    name: str
    title: str
    rules: type[Rules]
    traits: tuple[Trait, ...]  # a site is occupied where the first is not blank
    fates: tuple[Fate, ...]
    handed: bool  # whether a mirror image can have another future than the mirrored one
    has_bodies: bool
    presets: Path  # a folder of scenario files, each opening with a comment on what to watch for
    default_preset: str  # gives every setting that a scenario leaves out
    counts: dict[str, str]  # each count's label, `population` first
    births: tuple[str, ...]  # the counts that add to the population
    deaths: tuple[str, ...]  # and those that take from it
    moves: tuple[str, ...]  # the counts of organisms that moved
    stops: tuple[Stop, ...]
    measures: tuple[Measure, ...]  # beyond those that all systems have
    look: Look
    engine: str  # as "module:Class", so that kernels load only for the system in use
    birth_text: str = "Born at {site}."  # in the life story of one who has no parent
    has_parents: bool = False  # whether a newborn can have one, so that there are families

    def new_engine(self, layout: Layout, rules: Rules) -> Engine:
        engine: Engine = pkgutil.resolve_name(self.engine)(self, layout, rules)
        return engine
