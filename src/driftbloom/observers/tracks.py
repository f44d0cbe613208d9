"""Every organism through many Steps, as tables: all at once, or in batches that keep memory flat."""

from collections.abc import Iterator
from dataclasses import dataclass
from time import perf_counter

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array
from driftbloom.lattice.identities import DEATHS, TRANSFERS, Bodies, Transfers
from driftbloom.lattice.settings import LAST_GENERATION
from driftbloom.observers.register import LINEAGE, PLACE, Register
from driftbloom.observers.tracker import SLICE_SECONDS, Tracker
from driftbloom.progress import Progress, Task, finish
from driftbloom.runs import arguments
from driftbloom.runs.history import History
from driftbloom.systems.protocol import System
from driftbloom.tables import Table

MOST_ROWS = 2**28  # of `sites` in memory at once, at 28 bytes each
BATCH_ROWS = 2**19
BATCH_STEPS = 4096
FIRST_ROOM = 2**25  # the most rows that are set aside in advance


@dataclass(frozen=True, repr=False)
class Tracks:
    """docs/organisms.md describes the columns. In a system without bodies the last two have no rows."""

    sites: Table
    lives: Table
    bodies: Table
    transfers: Table

    def __repr__(self) -> str:
        return "<Tracks: " + ", ".join(f"{len(table):,} rows of {name}" for name, table in vars(self).items()) + ">"


def tracking(tracker: Tracker, steps: int, every: int = 1) -> Task[Tracks]:
    """Take Steps of the tracker's world, which nobody else may move meanwhile."""
    history = tracker.history
    first, steps = history.engine.generation, arguments.steps_from(history.engine.generation, steps)
    every = arguments.whole("every", every, 1, LAST_GENERATION)
    if (rows := history.engine.population * (steps // every + 1)) > MOST_ROWS:
        raise BadInput(
            f"At the present population that is {rows:,} rows, and the limit is {MOST_ROWS:,}. "
            "Thin them with `every`, or write them to a file with `driftbloom run --tracks`."
        )
    yield from tracker.catching_up()
    recorder = _Recorder(history.engine.system, min(rows + rows // 4, FIRST_ROOM))
    recorder.record(tracker.register)
    while (done := history.engine.generation - first) < steps:
        left_at = history.position
        yield done, steps
        until = perf_counter() + SLICE_SECONDS
        if history.position != left_at or not (cursor := tracker.take_cursor()):
            raise BadInput("The world was moved or edited while it was being tracked.")
        while True:
            cursor.advance_with_world(recorder)
            if (done := done + 1) % every == 0:
                recorder.record(cursor.register)
            if done == steps or perf_counter() > until:
                break
        tracker.give_cursor(cursor)
    tracks = recorder.tracks(tracker.register)
    yield steps, steps
    return tracks


class Recording:
    """The same rows from the world's present on, in parts. It follows behind, so anything may take the Steps."""

    def __init__(self, history: History, every: int = 1, progress: Progress | None = None) -> None:
        """`progress` is for the replay that finds the ids."""
        self._every = arguments.whole("every", every, 1, LAST_GENERATION)
        self._history, self._revision, self._first = history, history.revision, history.engine.generation
        finish((tracker := Tracker(history)).catching_up(), progress)
        cursor = tracker.take_cursor()
        assert cursor
        self._cursor, self._recorder = cursor, _Recorder(history.engine.system, 2 * BATCH_ROWS)
        self._recorder.record(cursor.register)

    def parts(self) -> Iterator[Tracks]:
        """Catch up with the world, and yield the parts that this fills. Each has the lives that end in it."""
        history, cursor = self._history, self._cursor
        if history.revision != self._revision or history.engine.generation < cursor.generation:
            raise BadInput("The world was taken back or edited while it was being tracked.")
        while (generation := cursor.generation) < history.engine.generation:
            cursor.advance(self._recorder)
            if cursor.generation == generation:
                continue
            cursor.apply_edits(self._recorder)
            if (cursor.generation - self._first) % self._every == 0:
                self._recorder.record(cursor.register)
            if self._recorder.rows >= BATCH_ROWS or (cursor.generation - self._first) % BATCH_STEPS == 0:
                full, self._recorder = self._recorder, _Recorder(self._recorder.system, 2 * BATCH_ROWS)
                yield full.tracks()

    def last_part(self) -> Tracks:
        """The rows that `parts` has not given, with the lives that go on."""
        return self._recorder.tracks(self._cursor.register)


class _Log:
    """`[column, row]` blocks of int64, each with its generation."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self._names, self._generations, self._blocks = names, [0], [np.empty((len(names), 0), np.int64)]

    def add(self, generation: int, block: Array) -> None:
        if block.size:
            self._generations.append(generation)
            self._blocks.append(block)

    def columns(self) -> dict[str, Array]:
        generations = np.array(self._generations, np.int64).repeat([block.shape[1] for block in self._blocks])
        return {"generation": generations} | dict(zip(self._names, np.concatenate(self._blocks, axis=1), strict=True))


class _Recorder:
    def __init__(self, system: System, room: int) -> None:
        self.system, self.rows = system, 0  # of all tables
        self._ids, self._places, self._used = np.empty(room, np.int64), np.empty((len(PLACE) + 1, room), np.int32), 0
        self._ended, self._bodies, self._transfers = _Log(LINEAGE), _Log(Bodies._fields), _Log(Transfers._fields)
        self._causes = [np.empty(0, np.int32)]  # the system's fates, then "erased", then none

    def record(self, register: Register) -> None:
        """Straight into the final columns, since joining them later would take as long as the Steps."""
        start, count = self._used, len(register)
        end = self._used = start + count
        if end > len(self._ids):
            ids, places = np.empty(2 * end, np.int64), np.empty((len(PLACE) + 1, 2 * end), np.int32)
            ids[:start], places[:, :start] = self._ids[:start], self._places[:, :start]
            self._ids, self._places = ids, places
        self._ids[start:end] = register.blocks.lineage[0, 1 : count + 1]
        self._places[1:, start:end] = register.blocks.place[: len(PLACE), 1 : count + 1]
        self._places[0, start:end] = register.generation
        self.rows += count
        if self.system.has_bodies:
            self._bodies.add(register.generation, register.bodies.copy())

    def stepped(self, register: Register) -> None:
        if register.totals.item(DEATHS):
            self._end(register.generation, *register.deaths())
        if register.totals.item(TRANSFERS):
            self._transfers.add(register.generation, transfers := register.transfers())
            self.rows += transfers.shape[1]

    def erased(self, register: Register, lineage: Array) -> None:
        self._end(register.generation, lineage, np.full(lineage.shape[1], len(self.system.fates), np.int32))

    def _end(self, generation: int, lineage: Array, causes: Array) -> None:
        self._ended.add(generation, lineage)
        self._causes.append(causes)
        self.rows += len(causes)

    def tracks(self, last: Register | None = None) -> Tracks:
        """With the lives that go on in the last register, if that is given."""
        if last is not None:
            living = last.blocks.lineage[:, 1 : len(last) + 1]
            self._end(-1, living, np.full(len(last), len(self.system.fates) + 1, np.int32))
        lives = self._ended.columns()
        lives["died"], order = lives.pop("generation"), _in_order(lives["id"])
        names = np.array([*(fate.name for fate in self.system.fates), "erased", ""], object)
        lives = {name: column.take(order) for name, column in lives.items()}
        lives["cause"] = names.take(np.concatenate(self._causes).take(order))
        generations, *places = self._places[:, : self._used]
        sites = {"generation": generations, "id": self._ids[: self._used], **dict(zip(PLACE, places, strict=True))}
        title = self.system.title
        return Tracks(
            Table(sites, title),
            Table(lives, title),
            Table(self._bodies.columns(), title),
            Table(self._transfers.columns(), title),
        )


def _in_order(ids: Array) -> Array:
    """The rows in order of id. Those born meanwhile have consecutive ids, so usually no sort is needed."""
    if len(ids) == 0 or (span := int(ids.max()) - int(first := ids.min()) + 1) > 8 * len(ids):
        return ids.argsort()
    rows = np.full(span, -1, np.intp)
    rows[ids - first] = np.arange(len(ids))
    found: Array = rows[rows >= 0]
    return found
