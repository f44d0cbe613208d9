"""What every system's engine offers. An engine holds one state; it knows nothing of history or files."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array, Site
from driftbloom.lattice.settings import Layout
from driftbloom.systems.explanation import Explanation

# A ledger is the row that describes the present: its generation, the last Step's counts (`population` first) and
# the survey. Kernels keep it themselves, so that Ctrl-C cannot part it from the state.
GENERATION, POPULATION = 0, 1
# The flags beside it say which of an engine's two buffers holds the present, and whether the other is evidence.
PRESENT, EVIDENCE = 0, 1

# A survey describes one state, for measures and for finding cycles. It ends every row.
SURVEY = (
    *(f"heading_{heading}" for heading in range(8)),  # organisms, by the heading that steers them
    "contacts",  # the sum of all organisms' Moore counts
    "occupancy_key",  # a hash of which sites are occupied
    "state_key",  # a hash of everything that decides the future
)

MANY_SITES = 2**22  # above this, a snapshot keeps only the last array that it built

Rows = Array  # a structured array of int64, one ledger row for each Step


class Event(NamedTuple):
    """Something that befell an organism in one Step."""

    kind: str
    text: str
    site: Site


class Passage(NamedTuple):
    """What one Step did to one organism."""

    site: Site | None  # where it lives afterwards, which may be after a death and a return
    died: bool
    events: list[Event]


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot(Mapping[str, Array]):
    """A compact, frozen state. It maps names to read-only `[y, x]` arrays, each built when first asked for."""

    NAMES: ClassVar[tuple[str, ...]]  # `heading`, with -1 at an empty site, is always one: patterns are made from it

    layout: Layout
    rules: Any
    generation: int

    @abstractmethod
    def build(self, name: str) -> Array:
        """Make one array, without keeping it."""

    @property
    @abstractmethod
    def nbytes(self) -> int: ...

    def __getitem__(self, name: str) -> Array:
        if name not in self.NAMES:
            raise KeyError(f"{name!r} is not among the arrays {', '.join(self.NAMES)}")
        built: dict[str, Array] = vars(self).setdefault("_built", {})
        if (array := built.get(name)) is None:
            if self.layout.width * self.layout.height > MANY_SITES:
                built.clear()
            array = built[name] = self.build(name)
            array.flags.writeable = False
        return array

    def __contains__(self, name: object) -> bool:
        return name in self.NAMES

    def __iter__(self) -> Iterator[str]:
        return iter(self.NAMES)

    def __len__(self) -> int:
        return len(self.NAMES)

    def __repr__(self) -> str:
        return f"<arrays at generation {self.generation}: {', '.join(self.NAMES)}>"


def checked(arrays: Mapping[str, Array], name: str, layout: Layout, low: int, high: int) -> Array:
    """One array from outside, with its shape and range verified, since kernels check neither."""
    if name not in arrays:
        raise BadInput(f"The array '{name}' is missing.")
    array = np.asarray(arrays[name])
    if array.shape != (layout.height, layout.width) or array.dtype.kind not in "iu":
        raise BadInput(
            f"The array '{name}' must hold whole numbers in shape {(layout.height, layout.width)}, "
            f"not {array.dtype} in shape {array.shape}."
        )
    if array.min() < low or array.max() > high:
        raise BadInput(f"The array '{name}' must hold {low} to {high}, not {array.min()} to {array.max()}.")
    return array


def narrowed(stream: Array) -> Array:
    """A copy of the streams in the smallest type that holds them, which is usually a byte."""
    return stream.astype(np.min_scalar_type(stream.max()), order="C")


def checked_stream(arrays: Mapping[str, Array], layout: Layout) -> Array:
    return narrowed(checked(arrays, "stream", layout, 0, 2**32 - 1))


class Engine(ABC):
    """It starts empty, at generation 0. Its size never changes; `configure` may change all other settings."""

    COLUMNS: ClassVar[tuple[str, ...]]  # of the ledger

    def __init__(self, layout: Layout, rules: Any) -> None:
        self.layout, self.rules = layout, rules
        self.ledger = np.zeros(len(self.COLUMNS), np.int64)
        self.flags = np.zeros(2, np.int64)
        self._row_type = np.dtype([(name, np.int64) for name in self.COLUMNS])
        self._ahead: Self | None = None

    @property
    def generation(self) -> int:
        return self.ledger.item(GENERATION)

    @property
    def has_evidence(self) -> bool:
        return bool(self.flags[EVIDENCE])

    def run(self, steps: int, survey: bool = False) -> Rows:
        """Take Steps without looking up. The survey's columns mean nothing unless it is asked for."""
        self._ahead = None
        table = np.empty(steps * len(self.COLUMNS), np.int64)
        self._run(table, survey)
        return table.view(self._row_type)

    def survey(self) -> Rows:
        """The one row of the present, surveyed."""
        self._run(np.empty(0, np.int64), True)
        return self.ledger.copy().view(self._row_type)

    def clear_evidence(self) -> None:
        """Every edit does this first."""
        self._ahead = None
        self.flags[EVIDENCE] = 0
        self.ledger[POPULATION + 1 :] = 0

    def paint(self, sites: Array, headings: Array) -> Array:
        """Give life to the empty ones among packed `sites`, and return a mask of them. Heading -1 is drawn."""
        painted = np.empty(len(sites), np.uint8)
        sites, headings = np.ascontiguousarray(sites, np.uint32), np.ascontiguousarray(headings, np.int8)
        self.ledger[POPULATION] += self._paint(sites, headings, painted)
        return painted.view(bool)

    def erase(self, sites: Array) -> Array:
        """Empty the distinct packed `sites`, and return a mask of those that were occupied."""
        erased = self._erase(sites)
        self.ledger[POPULATION] -= np.count_nonzero(erased)
        return erased

    def restore(self, snapshot: Snapshot) -> None:
        self.clear_evidence()
        self.configure(snapshot.layout, snapshot.rules)
        self.ledger[GENERATION] = snapshot.generation
        self._restore(snapshot)

    def ahead(self) -> Self:
        """A twin that has taken the next Step. Its evidence is the plan that this engine will commit."""
        if self._ahead is None:
            twin = type(self)(self.layout, self.rules)
            twin.restore(self.snapshot())
            twin.run(1)
            self._ahead = twin
        return self._ahead

    @abstractmethod
    def _run(self, table: Array, survey: bool) -> None:
        """Plan and commit one Step for each row of `table`, and copy the ledger into it. It may have none."""

    @abstractmethod
    def _restore(self, snapshot: Any) -> None:
        """Take the organisms, the population and the streams of a snapshot."""

    @abstractmethod
    def configure(self, layout: Layout, rules: Any) -> None:
        """Take new rules or edges."""

    @abstractmethod
    def _paint(self, sites: Array, headings: Array, painted: Array) -> int:
        """Set `painted` to 1 or 0 for each site, and return how many it painted."""

    @abstractmethod
    def _erase(self, sites: Array) -> Array: ...

    @abstractmethod
    def snapshot(self) -> Snapshot: ...

    @abstractmethod
    def previous(self) -> Snapshot:
        """The state before the last Step. Needs evidence."""

    @abstractmethod
    def parse(self, arrays: Mapping[str, Array], generation: int) -> Snapshot:
        """A state from the arrays that the rules name, or `BadInput` if no run could be in it."""

    @abstractmethod
    def picture(self) -> Array:
        """A uint8 `[y, x]` array of codes into the system's swatches."""

    @abstractmethod
    def explain(self, site: Site) -> Explanation: ...

    @abstractmethod
    def passage(self, origin: Site) -> Passage:
        """What the last Step did to the organism that began it at `origin`. Needs evidence."""

    @abstractmethod
    def origin(self, site: Site) -> Site | Event:
        """Where the occupant of `site` began the last Step, or its birth in that Step. Needs evidence."""

    def witness(self, count: str) -> Site:
        """Where an organism began the last Step that one of the system's stop counts includes. Needs evidence."""
        raise NotImplementedError("A system that declares stops must find their witnesses.")
