"""What every system's engine offers. An engine holds one state; it knows nothing of history or files."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from driftbloom.lattice.geometry import Array, Site, pack, site_of
from driftbloom.lattice.settings import LAST_GENERATION, Layout
from driftbloom.systems.causes import Aspect, Causes
from driftbloom.systems.explanation import Explanation
from driftbloom.systems.fates import Event, Fates
from driftbloom.systems.state import Snapshot, contrast_codes, parse
from driftbloom.systems.traits import Columns, Setting

if TYPE_CHECKING:
    from driftbloom.systems.protocol import System

__all__ = ["EVIDENCE", "GENERATION", "POPULATION", "PRESENT", "SURVEY", "Engine", "Rows", "Snapshot"]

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

Rows = Array  # a structured array of int64, one ledger row for each Step


class Engine(ABC):
    """It starts empty, at generation 0. Its size never changes; `configure` may change all other settings."""

    OWN_COLUMNS: ClassVar[tuple[str, ...]] = ()  # of the ledger, between the counts and the survey

    def __init__(self, system: System, layout: Layout, rules: Any) -> None:
        self.system, self.layout, self.rules = system, layout, rules
        self.columns = ("generation", *system.counts, *self.OWN_COLUMNS, *SURVEY)
        self.ledger = np.zeros(len(self.columns), np.int64)
        self.flags = np.zeros(2, np.int64)
        self._row_type = np.dtype([(name, np.int64) for name in self.columns])
        self._ahead: Self | None = None
        self.longest_batch = LAST_GENERATION  # an engine that is slower than kernels lowers this

    @property
    def generation(self) -> int:
        return self.ledger.item(GENERATION)

    @property
    def population(self) -> int:
        return self.ledger.item(POPULATION)

    @property
    def has_evidence(self) -> bool:
        return bool(self.flags[EVIDENCE])

    def run(self, steps: int, survey: bool = False) -> Rows:
        """Take Steps without looking up. The survey's columns mean nothing unless it is asked for."""
        self._ahead = None
        table = np.empty(steps * len(self.columns), np.int64)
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

    @property
    def setting(self) -> Setting:
        return Setting(self.layout, self.rules, self.generation)

    def organisms(self) -> dict[str, Array]:
        """`x`, `y` and each trait, with a row for each organism in reading order."""
        return self.snapshot().organisms()

    def put(self, sites: Array, traits: Columns) -> Array:
        """Give life to the empty ones among packed `sites`, and return a mask of them. Each draws from its stream.

        `traits` has stored values, in their traits' types. One that is left out or blank is what new life would get.
        """
        taken = self._put(np.ascontiguousarray(sites, np.uint32), traits)
        self.ledger[POPULATION] += np.count_nonzero(taken)
        return taken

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

    def load(self, arrays: Mapping[str, Array], generation: int) -> Snapshot:
        """Take and return the state in some arrays from outside, which are checked. The engine must be new."""
        self.ledger[GENERATION] = generation
        sites, traits, stream = parse(self.system.traits, arrays, self.setting)
        self.put(sites, traits)
        del sites, traits  # a large world has no room for them beside the snapshot
        self.restore(state := replace(self.snapshot(), stream=stream))
        return state

    def events(self, origin: Site) -> list[Event]:
        """What the last Step did to one organism, for its life story. A system may say more than its fates do."""
        fates, site = self.fates(), pack(*origin)
        fate = self.system.fates[fates.fate[fates.origin == site].item()]
        events = [Event("block", "Blocked.", origin)] if fate.blocked else []
        events += [
            Event("child", f"Had a child at {site_of(it)}.", origin) for it in fates.newborn[fates.parent == site]
        ]
        return [*events, Event("death", "Died.", origin)] if fate.dies else events

    def contrasted(self, other: Self) -> Array:
        """How this state, A, differs from another of one generation: `[y, x]` codes such as `SAME`, or 0 for empty."""
        a, b = self.snapshot(), other.snapshot()
        unlike = np.logical_or.reduce([a.spread(trait) != b.spread(trait) for trait in self.system.traits])
        return contrast_codes(a.occupied(), b.occupied(), unlike)

    def ahead(self) -> Self:
        """A twin that has taken the next Step. Its evidence is the plan that this engine will commit."""
        if self._ahead is None:
            twin = type(self)(self.system, self.layout, self.rules)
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
    def _put(self, sites: Array, traits: Columns) -> Array: ...

    @abstractmethod
    def _erase(self, sites: Array) -> Array: ...

    @abstractmethod
    def snapshot(self) -> Snapshot: ...

    @abstractmethod
    def previous(self) -> Snapshot:
        """The state before the last Step. Needs evidence."""

    @abstractmethod
    def fates(self) -> Fates:
        """What the last Step did to everyone. Needs evidence."""

    @abstractmethod
    def picture(self) -> Array:
        """A uint8 `[y, x]` array of codes into the system's swatches."""

    @abstractmethod
    def explain(self, site: Site) -> Explanation: ...

    @abstractmethod
    def causes(self, other: Self, aspect: Aspect) -> Causes:
        """Why the last Step left something different here, in A, and in the other engine, B. Both need evidence."""
