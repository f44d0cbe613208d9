"""`Pattern`: organisms apart from any world, with all that they carry."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from driftbloom.disk.output import FilePath
from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array
from driftbloom.lattice.settings import MAX_SIDE
from driftbloom.systems import traits as carrying
from driftbloom.systems.protocol import System
from driftbloom.systems.state import Snapshot
from driftbloom.systems.traits import Columns, Heading, Trait

HEADING = Heading("heading")

type Box = tuple[int, int, int, int]  # x, y, width and height


@dataclass(frozen=True, eq=False, repr=False)
class Pattern:
    """A rectangle of sites. It never changes, and equals any other with the same cells and traits."""

    cells: Array  # boolean [y, x]
    carried: Mapping[Trait, Array] = field(default_factory=dict)  # a value for each organism, in reading order
    system: str | None = None  # the name of the one that declares the traits, if it came from a world

    def __post_init__(self) -> None:
        for array in (self.cells, *self.carried.values()):
            array.flags.writeable = False

    @classmethod
    def of(cls, system: System, x: Array, y: Array, carried: Columns, size: tuple[int, int] | None = None) -> Self:
        """Organisms in any order. With no `size` (width, height), the pattern is the smallest box round them."""
        if size is None:
            x, y = (it - it.min() if len(it) else it for it in (x, y))
            size = int(x.max(initial=-1)) + 1, int(y.max(initial=-1)) + 1
        cells = blank(*size).view(bool)
        cells[y, x] = True
        order = np.argsort(y.astype(np.int64) * size[0] + x, kind="stable")
        return cls(cells, {it: carried[it.name][order] for it in telling(system) if it.name in carried}, system.name)

    @classmethod
    def cut(cls, system: System, state: Snapshot, box: Box | None = None) -> Self:
        """A box of a world, which goes on round the seams. With none given, it is the smallest round all life."""
        left, top, width, height = box or live_box(state.occupied(), state.layout.wrap)
        listed = state.organisms()
        x, y = (listed["x"] - left) % state.layout.width, (listed["y"] - top) % state.layout.height
        if not (inside := (x < width) & (y < height)).all():
            x, y, listed = x[inside], y[inside], {name: it[inside] for name, it in listed.items()}
        return cls.of(system, x, y, carrying.lifted(system.traits, listed, state), (width, height))

    @property
    def width(self) -> int:
        return int(self.cells.shape[1])

    @property
    def height(self) -> int:
        return int(self.cells.shape[0])

    @property
    def population(self) -> int:
        return int(np.count_nonzero(self.cells))

    @property
    def traits(self) -> dict[str, Array]:
        """By name, a value for each organism in reading order. A home is an offset, and an entry is an age."""
        return {trait.name: values for trait, values in self.carried.items()}

    @property
    def headings(self) -> Array | None:
        """An int8 `[y, x]` array with -1 where empty, unless the pattern has no headings."""
        if HEADING not in self.carried:
            return None
        spread = np.full(self.cells.shape, HEADING.blank, np.int8)
        spread[self.cells] = self.carried[HEADING]
        return spread

    def traits_for(self, system: System) -> dict[str, Array]:
        """The traits that a system declares alike. One that only shares a name would mean something else there."""
        return {trait.name: values for trait, values in self.carried.items() if trait in system.traits}

    def rotated(self, turns: int = 1) -> Pattern:
        """By quarter turns clockwise, headings and homes included. A negative number turns the other way."""
        if isinstance(turns, bool) or not isinstance(turns, int | np.integer):
            raise BadInput(f"A pattern turns by a whole number of quarter turns, not {turns!r}.")
        traits = self.traits
        for _ in range(turns % 4):
            traits = carrying.turned(self.carried, traits)
        return self._rearranged(np.rot90(self._numbered(), -turns), traits)

    def mirrored(self) -> Pattern:
        """Left to right. Headings and homes are mirrored too, and each sense is reversed."""
        return self._rearranged(self._numbered()[:, ::-1], carrying.mirrored(self.carried, self.traits))

    def trimmed(self) -> Pattern:
        """Without its empty margins."""
        return Pattern(crop(self.cells, *live_box(self.cells, wrap=False)), self.carried, self.system)

    def save(self, path: FilePath) -> None:
        """Write RLE that Golly opens, and that `read_pattern` reads back with every trait."""
        from driftbloom.patterns import write_pattern  # the formats import this module

        write_pattern(self, path)

    def centred_in(self, width: int, height: int) -> tuple[int, int]:
        """The corner that puts it in the middle of a world."""
        if self.width > width or self.height > height:
            raise BadInput(
                f"The pattern needs a world of at least {self.width}x{self.height}; this one is {width}x{height}. "
                f"Set size={max(self.width, width)}x{max(self.height, height)}."
            )
        return (width - self.width) // 2, (height - self.height) // 2

    def _numbered(self) -> Array:
        """Each organism's row in the traits, at its site, and -1 elsewhere."""
        numbers = np.full(self.cells.shape, -1, np.int32)
        numbers[self.cells] = np.arange(self.population, dtype=np.int32)
        return numbers

    def _rearranged(self, numbers: Array, traits: Columns) -> Pattern:
        cells = np.ascontiguousarray(numbers >= 0)
        order = numbers[cells]
        return Pattern(cells, {it: traits[it.name][order] for it in self.carried}, self.system)

    def __eq__(self, other: object) -> bool:
        if self is other or not isinstance(other, Pattern):
            return self is other
        mine, theirs = ({trait: it for trait, it in one.carried.items() if len(it)} for one in (self, other))
        return (
            np.array_equal(self.cells, other.cells)
            and mine.keys() == theirs.keys()
            and all(np.array_equal(values, theirs[trait]) for trait, values in mine.items())
        )

    def __hash__(self) -> int:
        return hash((self.cells.shape, np.packbits(self.cells).tobytes()))

    def __repr__(self) -> str:
        return f"<Pattern: {self.width}x{self.height}, population {self.population}>"


def telling(system: System) -> list[Trait]:
    """The traits in which one organism can differ from another. The rest need no storing."""
    return [it for it in system.traits if it.low < it.high]


def blank(width: int, height: int) -> Array:
    """Room for a pattern, unless no world could hold it."""
    if max(width, height) > MAX_SIDE:
        raise BadInput(
            f"This pattern needs a world of {width}x{height}, and the largest world is {MAX_SIDE}x{MAX_SIDE}."
        )
    return np.zeros((height, width), np.uint8)


def live_box(alive: Array, wrap: bool) -> Box:
    """The x, y, width and height of the smallest box round all life. In a wrapped world it may cross the seams."""
    (x, width), (y, height) = (_span(alive.any(axis=axis), wrap) for axis in (0, 1))
    return x, y, width, height


def crop(array: Array, x: int, y: int, width: int, height: int) -> Array:
    """A box of a `[y, x]` array, which goes on round the seams."""
    return array.take(np.arange(y, y + height), axis=0, mode="wrap").take(np.arange(x, x + width), axis=1, mode="wrap")


def _span(occupied: Array, wrap: bool) -> tuple[int, int]:
    """The start and length of all but the widest gap. The gap across the seam comes first, and so wins a tie."""
    places = np.flatnonzero(occupied)
    if not len(places):
        return 0, 0
    strides = np.diff(places, prepend=places[-1] - len(occupied))
    widest = strides.argmax() if wrap else 0
    return int(places[widest]), int(len(occupied) - strides[widest] + 1)
