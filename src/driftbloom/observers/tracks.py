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
    """Take Steps of the tracker's world."""
    run = _Run(tracker, steps, every)
    if (rows := run.expected_rows) > MOST_ROWS:
        raise BadInput(
            f"At the present population that is {rows:,} rows, and the limit is {MOST_ROWS:,}. "
            "Thin them with `every`, or write them to a file with `driftbloom run --tracks`."
        )
    yield from tracker.catching_up()
    recorder = run.begin(min(rows + rows // 4, FIRST_ROOM))
    while run.done < run.steps:
        run.advance(recorder)
        yield run.done, run.steps
    return recorder.tracks(run.register)


def batches(tracker: Tracker, steps: int, every: int = 1, progress: Progress | None = None) -> Iterator[Tracks]:
    """The rows of `tracking`, in at least one part. A life is in the part where it ends, or else in the last."""
    run = _Run(tracker, steps, every)
    finish(tracker.catching_up(), progress)
    recorder, since = run.begin(BATCH_ROWS), 0
    while run.done < run.steps:
        if recorder.rows >= BATCH_ROWS or run.done - since >= BATCH_STEPS:
            yield recorder.tracks()
            recorder, since = _Recorder(recorder.system, BATCH_ROWS), run.done
        run.advance(recorder)
        if progress:
            progress(run.done, run.steps)
    yield recorder.tracks(run.register)


class _Run:
    def __init__(self, tracker: Tracker, steps: int, every: int) -> None:
        self._tracker, self._history, engine = tracker, tracker.history, tracker.history.engine
        self.steps, self.done = arguments.steps_from(engine.generation, steps), 0
        self._every = arguments.whole("every", every, 1, LAST_GENERATION)
        self.expected_rows = engine.population * (self.steps // self._every + 1)
        self._left_at = self._history.position

    def begin(self, room: int) -> _Recorder:
        recorder = _Recorder(self._history.engine.system, room)
        self.register = self._tracker.register
        recorder.record(self.register)
        return recorder

    def advance(self, recorder: _Recorder) -> None:
        """Take a few milliseconds' worth of Steps."""
        with self._history.lock:
            if self._history.position != self._left_at or not (cursor := self._tracker.take_cursor()):
                raise BadInput("The world was moved or edited while it was being tracked.")
            until = perf_counter() + SLICE_SECONDS
            while self.done < self.steps:
                cursor.advance_with_world(recorder)
                self.done += 1
                if self.done % self._every == 0:
                    recorder.record(cursor.register)
                if perf_counter() > until:
                    break
            self._tracker.give_cursor(cursor)
            self.register, self._left_at = cursor.register, self._history.position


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
        self._ids, self._places, self._used = np.empty(room, np.int64), np.empty((len(PLACE), room), np.int32), 0
        self._populations: dict[int, int] = {}  # by generation
        self._ended, self._bodies, self._transfers = _Log(LINEAGE), _Log(Bodies._fields), _Log(Transfers._fields)
        self._causes = [np.empty(0, np.int32)]  # the system's fates, then "erased", then none

    def record(self, register: Register) -> None:
        """Straight into the final columns, since joining them later would take as long as the Steps."""
        start, count = self._used, len(register)
        end = self._used = start + count
        if end > len(self._ids):
            ids, places = np.empty(2 * end, np.int64), np.empty((len(PLACE), 2 * end), np.int32)
            ids[:start], places[:, :start] = self._ids[:start], self._places[:, :start]
            self._ids, self._places = ids, places
        self._ids[start:end] = register.blocks.lineage[0, 1 : count + 1]
        self._places[:, start:end] = register.blocks.place[: len(PLACE), 1 : count + 1]
        self._populations[register.generation] = count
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
        generations = np.array(list(self._populations), np.int32).repeat(list(self._populations.values()))
        sites: dict[str, Array] = {"generation": generations, "id": self._ids[: self._used]}
        sites |= zip(PLACE, self._places[:, : self._used], strict=True)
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
