"""Identities that follow a world as it plays, seeks and is edited."""

from dataclasses import dataclass
from functools import cached_property
from time import perf_counter
from typing import NamedTuple

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array, Site
from driftbloom.observers.cursor import Cursor
from driftbloom.observers.register import Entries, Register
from driftbloom.progress import Task
from driftbloom.runs.checkpoints import Checkpoint, Checkpoints
from driftbloom.runs.history import History
from driftbloom.tables import Table

SLICE_SECONDS = 0.004
LAST_CHECKPOINT_LEAD = (
    16  # a long replay leaves a checkpoint this many Steps early, since stepping back tends to follow
)


class Sighting(NamedTuple):
    """Where an organism is now or, if it is not `alive`, where and when it last was."""

    id: int
    generation: int
    site: Site
    alive: bool


@dataclass(frozen=True, eq=False)
class Positions:
    generation: int
    id: Array
    x: Array
    y: Array

    @property
    def nbytes(self) -> int:
        return self.id.nbytes + self.x.nbytes + self.y.nbytes


class Tracker:
    """It does nothing until asked. Its answers are for the world's present, and need `catching_up` to have finished."""

    def __init__(self, history: History, trail: int = 0) -> None:
        self.history = history
        self.trail = trail  # how many earlier generations `places` knows; it may be changed
        self._recent: dict[int, Checkpoint[Positions]] = {}
        self._cursor: Cursor | None = None
        self._revision = history.revision

    @cached_property
    def _kept(self) -> Checkpoints[Entries]:
        return Checkpoints(self.history.checkpoints.budget)

    @property
    def is_current(self) -> bool:
        with self.history.lock:
            self._follow_timeline()
            cursor, present = self._cursor, self.history.engine.generation
            return bool(cursor and cursor.generation == present == self._needed() and not cursor.has_edits_due)

    @property
    def steps_behind(self) -> int:
        """How many `catching_up` would take."""
        with self.history.lock:
            self._follow_timeline()
            needed, cursor = self._needed(), self._cursor
            first = checkpoint.snapshot.generation if (checkpoint := self._kept.latest(needed)) else 0
            if cursor and first <= cursor.generation <= needed:
                first = cursor.generation
            return self.history.engine.generation - first

    def catching_up(self) -> Task[None]:
        """Replay up to the world's present, which may move meanwhile. If it is cancelled, its work is kept."""
        first = None
        while True:
            with self.history.lock:
                if self.is_current:
                    return
                began, reached = self._work()
                if self.is_current:
                    return
                first, present = min(began, began if first is None else first), self.history.engine.generation
            yield reached - first, present - first

    def _follow_timeline(self) -> None:
        if self._revision != self.history.revision:
            timeline = self.history.timeline
            self._kept.sort_out(timeline.holds)
            self._recent = {
                generation: it
                for generation, it in self._recent.items()
                if timeline.holds(it) and it.applied == timeline.edits_through(generation)
            }
            if self._cursor and not self._cursor.is_on_timeline():
                self._cursor = None
            self._revision = self.history.revision

    def _needed(self) -> int:
        """The first generation that the trails lack, or else the present."""
        present = self.history.engine.generation
        return next((it for it in range(max(0, present - self.trail), present) if it not in self._recent), present)

    def _work(self) -> tuple[int, int]:
        """Do one slice, and return the generations where it began and ended."""
        present, needed, until = self.history.engine.generation, self._needed(), perf_counter() + SLICE_SECONDS
        cursor, checkpoint = self.take_cursor(), self._kept.latest(needed)
        if cursor is None or not (checkpoint.snapshot.generation if checkpoint else 0) <= cursor.generation <= needed:
            cursor = Cursor(self.history, self._kept, needed)
        began = cursor.generation
        self._recent = {at: it for at, it in self._recent.items() if present - self.trail <= at < present}
        while cursor.generation < present:
            cursor.apply_edits()
            if cursor.generation == needed - LAST_CHECKPOINT_LEAD > began:
                cursor.keep()
            if cursor.generation >= present - self.trail:
                self._note_positions(cursor)
            cursor.advance()
            if perf_counter() > until:
                break
        if cursor.generation == present and cursor.has_edits_due:
            cursor.keep()  # a brush stroke will replace the last edit many times
            cursor.apply_edits()
        self.give_cursor(cursor)
        return began, cursor.generation

    def take_over(self, other: Tracker) -> None:
        """Start from what a current tracker knows, whose history this one's is a copy of."""
        timeline, entries = self.history.timeline, other.register.freeze()
        self._kept.add(timeline.checkpoint(entries, timeline.edits_through(entries.generation)))
        self._recent = {at: timeline.checkpoint(it.snapshot, it.applied) for at, it in other._recent.items()}

    def take_cursor(self) -> Cursor | None:
        """Whoever moves the cursor gives it back afterwards, so that one that Ctrl-C leaves half moved is lost."""
        cursor, self._cursor = self._cursor, None
        return cursor

    def give_cursor(self, cursor: Cursor) -> None:
        self._cursor = cursor

    def _note_positions(self, cursor: Cursor) -> None:
        living, timeline, generation = cursor.register.living, cursor.timeline, cursor.generation
        positions = Positions(generation, living.id.copy(), living.x.copy(), living.y.copy())
        self._recent[generation] = timeline.checkpoint(positions, timeline.edits_through(generation))

    @property
    def register(self) -> Register:
        if not (self.is_current and self._cursor):
            raise RuntimeError("The tracker has not caught up with the world.")
        self._cursor.register.expect(self.history.engine.population)
        return self._cursor.register

    def identities(self) -> Table:
        """`id`, `x`, `y`, `born`, `parent`, `founder` and, where there are bodies, `body`, in order of id."""
        register, system = self.register, self.history.engine.system
        living = register.living
        columns = {name: getattr(living, name).copy() for name in ("id", "x", "y", "born", "parent", "founder")}
        if system.has_bodies:
            columns["body"] = register.blocks.bodies[0].take(living.body)
        return Table(columns, f"{system.title} at generation {register.generation}", "organism")

    def organisms(self) -> Table:
        """The identities, and each trait."""
        table, engine = self.identities(), self.history.engine
        listed, rows = engine.organisms(), np.empty(len(table), np.intp)
        rows[np.argsort(table["y"] * engine.layout.width + table["x"])] = np.arange(len(table))
        table.update({trait.name: listed[trait.name].take(rows) for trait in engine.system.traits})
        return table

    def id_at(self, site: Site) -> int | None:
        living = self.register.living
        found = living.id[(living.x == site.x) & (living.y == site.y)]
        return found.item() if len(found) else None

    def sighting(self, identity: int) -> Sighting | None:
        """Where an organism is, if it is alive."""
        return _sighting(self.register, identity)

    def places(self, ago: int) -> tuple[Array, Array]:
        """The x and y, 1 to `trail` generations ago, of those of the living who were born by then. They come first."""
        living, generation = self.register.living, self.register.generation - ago
        if generation < 0:
            return living.x[:0], living.y[:0]
        then = self._recent[generation].snapshot
        rows = then.id.searchsorted(living.id[: living.born.searchsorted(generation, "right")])
        return then.x.take(rows), then.y.take(rows)

    def descendants(self, identity: int) -> Array:
        """A mask of the living who descend from a living organism, in order of id."""
        row, link = self._row(identity) + 1, np.insert(self.register.living.elder, 0, 0)
        link[row] = row
        while not np.array_equal(further := link.take(link), link):  # each pass doubles how far back a link leads
            link = further
        link[row] = 0
        descends: Array = link[1:] == row
        return descends

    def finding_parent(self, identity: int) -> Task[Sighting | None]:
        """The parent of a living organism. It is also None if the timeline changes meanwhile."""
        history = self.history
        with history.lock:
            living, row, revision = self.register.living, self._row(identity), history.revision
            parent, born, present = living.parent.item(row), living.born.item(row), history.engine.generation
            if parent < 0:
                return None
            if seen := _sighting(self.register, parent):
                return seen
            first = present
            while first >= born and (kept := self._kept.latest(first)):  # go back to where the parent is known to live
                edited = kept.applied == history.timeline.edits_through(kept.snapshot.generation)
                if edited and parent in kept.snapshot.blocks.lineage[0, 1:]:
                    break
                first = kept.snapshot.generation - 1
            cursor = Cursor(history, self._kept, first)
        while True:
            with history.lock:
                if history.revision != revision:
                    return None
                cursor.apply_edits()
                if (found := _sighting(cursor.register, parent)) is None and seen:
                    return seen._replace(alive=False)
                seen = found
                cursor.advance()
            yield cursor.generation, present

    def _row(self, identity: int) -> int:
        if (row := _row_of(self.register, identity)) is None:
            raise BadInput(f"No organism with the id {identity} is alive in generation {self.register.generation}.")
        return row


def _row_of(register: Register, identity: int) -> int | None:
    ids = register.living.id
    row = int(ids.searchsorted(identity))
    return row if row < len(ids) and ids[row] == identity else None


def _sighting(register: Register, identity: int) -> Sighting | None:
    if (row := _row_of(register, identity)) is None:
        return None
    return Sighting(identity, register.generation, Site(register.living.x.item(row), register.living.y.item(row)), True)
