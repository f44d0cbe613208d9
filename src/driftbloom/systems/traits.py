"""What an organism carries, and how each kind of trait turns, mirrors, shifts and ages.

A world's arrays hold *stored* values. Patterns and edits hold *carried* ones, which mean the same at any place and
time: a home is an offset, and an entry is an age. `lifted` and `landed` convert between the two.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import NO_HEADING, Array
from driftbloom.lattice.settings import LAST_GENERATION, MAX_SIDE, Layout

type Columns = Mapping[str, Array]  # of one length, with a row for each organism


@dataclass(frozen=True, eq=False)
class Setting:
    """Where and when organisms are lifted or landed. A `Snapshot` is one."""

    layout: Layout
    rules: Any
    generation: int


@dataclass(frozen=True)
class Trait:
    """A whole number from `low` to `high` that stays the same when its organism is turned, mirrored or moved."""

    name: str
    low: int = 1
    high: int = 1
    blank: int = 0  # at an empty site
    dtype: type[np.integer] = np.int8

    @property
    def may_be_blank(self) -> bool:
        """Whether a living organism can have the blank value."""
        return self.low <= self.blank <= self.high

    @property
    def absent(self) -> int:
        """The carried value that stands for whatever new life would get."""
        return self.blank

    @property
    def carried_range(self) -> tuple[int, int]:
        """The least and greatest carried value, `absent` included. All of them can land anywhere."""
        return min(self.low, self.blank), max(self.high, self.blank)

    def stored_range(self, at: Setting) -> tuple[int, int]:
        """The least and greatest value that an organism can have."""
        return self.low, self.high

    def fresh(self, drawn: Array, x: Array, y: Array) -> Array | int:
        """What new life gets in a plain system, given a uint64 from each site's stream."""
        return self.blank if self.may_be_blank else self.low

    def lifted(self, organisms: Columns, at: Setting) -> Array:
        return organisms[self.name]

    def landed(self, carried: Columns, x: Array, y: Array, at: Setting) -> Array:
        return carried[self.name]

    def turned(self, carried: Columns) -> Array:
        """By a quarter turn clockwise."""
        return carried[self.name]

    def mirrored(self, carried: Columns) -> Array:
        """Left to right."""
        return carried[self.name]


@dataclass(frozen=True)
class Heading(Trait):
    """One of the eight directions."""

    low: int = 0
    high: int = 7
    blank: int = NO_HEADING

    def fresh(self, drawn: Array, x: Array, y: Array) -> Array:
        return (drawn >> 61).astype(self.dtype)

    def turned(self, carried: Columns) -> Array:
        return np.where(carried[self.name] == self.blank, self.blank, (carried[self.name] + 2) % 8)

    def mirrored(self, carried: Columns) -> Array:
        return np.where(carried[self.name] == self.blank, self.blank, (8 - carried[self.name]) % 8)


@dataclass(frozen=True)
class Sense(Trait):
    """+1 for clockwise, and -1 for counterclockwise."""

    low: int = -1

    @property
    def may_be_blank(self) -> bool:
        return False

    def fresh(self, drawn: Array, x: Array, y: Array) -> Array:
        return np.where(drawn >> 60 & 1, -1, 1)

    def mirrored(self, carried: Columns) -> Array:
        return -carried[self.name]


@dataclass(frozen=True)
class Clock(Trait):
    """It counts from 0 to one less than the rule that `period` names, and stays 0 when that is 0."""

    low: int = 0
    high: int = 254
    dtype: type[np.integer] = np.uint8
    period: str = field(kw_only=True)

    def stored_range(self, at: Setting) -> tuple[int, int]:
        return 0, max(0, getattr(at.rules, self.period) - 1)

    def landed(self, carried: Columns, x: Array, y: Array, at: Setting) -> Array:
        return carried[self.name].astype(np.int64) % (self.stored_range(at)[1] + 1)


@dataclass(frozen=True)
class Date(Trait):
    """An earlier generation, or -1 for none. It is carried as an age, or 0 for none.

    One that lands before generation 0 is stored less 1, so that -1 still means none.
    """

    low: int = 0
    high: int = LAST_GENERATION
    blank: int = -1
    dtype: type[np.integer] = np.int32

    @property
    def may_be_blank(self) -> bool:
        return True

    @property
    def absent(self) -> int:
        return 0

    @property
    def carried_range(self) -> tuple[int, int]:
        return self.low, self.high

    def stored_range(self, at: Setting) -> tuple[int, int]:
        return -1 - LAST_GENERATION, at.generation - 1

    def lifted(self, organisms: Columns, at: Setting) -> Array:
        stored = organisms[self.name].astype(np.int64)
        return np.where(stored == self.blank, 0, np.minimum(at.generation - stored - (stored < 0), self.high))

    def landed(self, carried: Columns, x: Array, y: Array, at: Setting) -> Array:
        date = at.generation - carried[self.name].astype(np.int64)
        return np.where(date == at.generation, self.blank, date - (date < 0))


@dataclass(frozen=True)
class Coordinate(Trait):
    """The x or y of a site that the organism remembers. It is carried as an offset, the shortest way round a torus.

    The two come as a pair, such as `home_x` and `home_y`.
    """

    low: int = 0
    high: int = MAX_SIDE - 1
    blank: int = -1
    dtype: type[np.integer] = np.int16

    @property
    def axis(self) -> Literal["x", "y"]:
        return "x" if self.name.endswith("x") else "y"

    @property
    def absent(self) -> int:
        return 0

    @property
    def carried_range(self) -> tuple[int, int]:
        return -self.high, self.high

    def stored_range(self, at: Setting) -> tuple[int, int]:
        return 0, self._side(at) - 1

    def fresh(self, drawn: Array, x: Array, y: Array) -> Array:
        return x if self.axis == "x" else y

    def lifted(self, organisms: Columns, at: Setting) -> Array:
        offset, side = organisms[self.name].astype(np.int32) - organisms[self.axis], self._side(at)
        return (offset + side // 2) % side - side // 2 if at.layout.wrap else offset

    def landed(self, carried: Columns, x: Array, y: Array, at: Setting) -> Array:
        there: Array = (x if self.axis == "x" else y) + carried[self.name]
        return there % self._side(at) if at.layout.wrap else there.clip(0, self._side(at) - 1)

    def turned(self, carried: Columns) -> Array:
        return -carried[self.name[:-1] + "y"] if self.axis == "x" else carried[self.name[:-1] + "x"]

    def mirrored(self, carried: Columns) -> Array:
        return -carried[self.name] if self.axis == "x" else carried[self.name]

    def _side(self, at: Setting) -> int:
        return at.layout.width if self.axis == "x" else at.layout.height


def lifted(traits: Iterable[Trait], organisms: Columns, at: Setting) -> dict[str, Array]:
    """The carried traits of organisms that a snapshot lists."""
    return {it.name: it.lifted(organisms, at).astype(it.dtype) for it in traits}


def landed(traits: Iterable[Trait], carried: Columns, x: Array, y: Array, at: Setting) -> dict[str, Array]:
    """The stored traits of organisms that are put at some sites."""
    return {it.name: it.landed(carried, x, y, at).astype(it.dtype) for it in traits if it.name in carried}


def check_carried(traits: Iterable[Trait], columns: Columns) -> dict[str, Array]:
    """Carried traits from outside, in their own types, or `BadInput` if they could not land."""
    checked = {}
    for trait in (it for it in traits if it.name in columns):
        (low, high), values = trait.carried_range, columns[trait.name]
        if len(values) and (values.min() < low or values.max() > high):
            raise BadInput(f"The trait {trait.name} must hold {low} to {high}, not {values.min()} to {values.max()}.")
        if isinstance(trait, Coordinate) and not all(trait.name[:-1] + axis in columns for axis in "xy"):
            raise BadInput(f"The traits {trait.name[:-1]}x and {trait.name[:-1]}y must come together.")
        checked[trait.name] = values.astype(trait.dtype)
    return checked


def turned(traits: Iterable[Trait], carried: Columns) -> dict[str, Array]:
    """Carried traits after a quarter turn clockwise, which takes the offset (x, y) to (-y, x)."""
    return {it.name: it.turned(carried).astype(it.dtype) for it in traits if it.name in carried}


def mirrored(traits: Iterable[Trait], carried: Columns) -> dict[str, Array]:
    """Carried traits after mirroring from left to right."""
    return {it.name: it.mirrored(carried).astype(it.dtype) for it in traits if it.name in carried}
