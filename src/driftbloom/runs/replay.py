"""Moving an engine along a timeline: forward by stepping and applying the log, backward from a checkpoint."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

from driftbloom.progress import Task
from driftbloom.runs.arguments import pasting
from driftbloom.runs.checkpoints import Checkpoint, Checkpoints, Kept
from driftbloom.runs.recipe import Logged
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.engine import Engine, Rows, Snapshot

BATCH_SITES = 2**22  # site updates in one call of a kernel, during which Ctrl-C is not seen
BATCH_STEPS = 1024
CHECKPOINT_SECONDS = 0.012  # of work between checkpoints, at least...
CHECKPOINT_SECONDS_A_SITE = 5e-8  # ...or this much for each site of a large world...
CHECKPOINT_SHARE = 0.02  # ...and enough that making them takes no more than this share of the time
LAST_CHECKPOINT_LEAD = (
    24  # a long replay leaves a checkpoint this many Steps early, since stepping back tends to follow
)


@dataclass(eq=False)
class Timeline:
    scenario: Scenario
    cleared: bool = False
    log: list[Logged] = field(default_factory=list)
    end: int = 0

    def edits_through(self, generation: int) -> int:
        return bisect_right(self.log, generation, key=lambda logged: logged.generation)

    def edits_at(self, generation: int) -> list[Logged]:
        first = bisect_left(self.log, generation, key=lambda logged: logged.generation)
        return self.log[first : self.edits_through(generation)]

    def checkpoint[State: Kept](self, snapshot: State, applied: int) -> Checkpoint[State]:
        return Checkpoint(snapshot, self, applied, self.log[applied - 1] if applied else None)

    def holds(self, checkpoint: Checkpoint[Any]) -> bool:
        """Whether the log still leads to a checkpoint.

        Changing the log replaces every entry from that place on. So if the checkpoint's last edit is still in its
        place, all the earlier ones are too.
        """
        applied, log = checkpoint.applied, self.log
        return (
            checkpoint.timeline is self
            and applied <= len(log)
            and (applied == 0 or log[applied - 1] is checkpoint.last_edit)
            and (applied == len(log) or log[applied].generation >= checkpoint.snapshot.generation)
        )


def start(timeline: Timeline) -> Engine:
    """An engine at the beginning of a timeline, before any edit."""
    from driftbloom.lattice.fields import starting_sites  # loads Numba

    scenario = timeline.scenario
    engine = scenario.system.new_engine(scenario.layout, scenario.rules)
    if not timeline.cleared:
        for sites in starting_sites(scenario.layout):
            engine.put(sites, {})
        if scenario.pattern and scenario.pattern.population:
            corner = scenario.pattern.centred_in(scenario.layout.width, scenario.layout.height)
            pasting(scenario.system, scenario.layout, scenario.pattern, *corner).apply(engine)
    return engine


class Replay:
    """An engine and its place on a timeline. Between calls, all edits up to its generation are applied."""

    def __init__(self, timeline: Timeline, checkpoints: Checkpoints[Snapshot], engine: Engine, applied: int) -> None:
        """`applied` is how many of the log's edits the engine already has."""
        self.timeline, self.checkpoints, self.engine, self.applied = timeline, checkpoints, engine, applied
        self._work = 0.0  # seconds since the last checkpoint
        self._work_since = engine.generation
        self._last_size = 0  # of a checkpoint
        sites = engine.layout.width * engine.layout.height
        self._longest_batch = max(1, min(BATCH_STEPS, BATCH_SITES // sites))
        self._spacing = self._least_spacing = max(CHECKPOINT_SECONDS, sites * CHECKPOINT_SECONDS_A_SITE)
        self._apply_edits()

    @classmethod
    def before(
        cls, generation: int, timeline: Timeline, checkpoints: Checkpoints[Snapshot], spare: Engine | None
    ) -> Replay:
        """A replay from as late as possible that can reach `generation` with its evidence."""
        checkpoint = checkpoints.latest(generation if timeline.edits_at(generation) else max(generation - 1, 0))
        if checkpoint is None:
            return cls(timeline, checkpoints, start(timeline), applied=0)
        engine = spare or timeline.scenario.system.new_engine(checkpoint.snapshot.layout, checkpoint.snapshot.rules)
        engine.restore(checkpoint.snapshot)
        return cls(timeline, checkpoints, engine, checkpoint.applied)

    def batch(self, steps: int, survey: bool = False, before_edits: Callable[[], object] | None = None) -> Rows:
        """Take a few milliseconds' worth of `steps`, and at least one. It ends wherever the log has an edit."""
        engine, log = self.engine, self.timeline.log
        steps = min(steps, self._longest_batch, engine.longest_batch)
        if self.applied < len(log):
            steps = min(steps, log[self.applied].generation - engine.generation)
        began = perf_counter()
        try:
            rows = engine.run(steps, survey)
            if before_edits:
                before_edits()
            self._apply_edits()
        except BaseException:
            self._apply_edits()  # after Ctrl-C too. An edit applied twice changes nothing more.
            raise
        self.note_work(perf_counter() - began)
        return rows

    def advancing_to(self, generation: int) -> Task[None]:
        first = self.engine.generation
        legs = (
            [generation - LAST_CHECKPOINT_LEAD, generation]
            if generation - first > 2 * LAST_CHECKPOINT_LEAD
            else [generation]
        )
        for leg in legs:
            while self.engine.generation < leg:
                self.batch(leg - self.engine.generation)
                yield self.engine.generation - first, generation - first
            if leg < generation:
                self.keep_checkpoint()

    def note_work(self, seconds: float) -> None:
        """Keep a checkpoint when enough work has been done that would otherwise have to be done again."""
        self._work += seconds
        if self._work >= self._spacing:
            passed = self.checkpoints.latest(self.engine.generation)
            if passed is None or passed.snapshot.generation <= self._work_since:
                self.keep_checkpoint()
            self._work, self._work_since = 0.0, self.engine.generation

    def keep_checkpoint(self) -> None:
        if self.checkpoints.budget.limit == 0:
            return
        began = perf_counter()
        self.checkpoints.make_room(self._last_size)  # first, or a large world would briefly hold one too many
        snapshot = self.engine.snapshot()
        self.checkpoints.add(self.timeline.checkpoint(snapshot, self.applied))
        self._last_size = snapshot.nbytes
        # A pause of the machine can lengthen one reading, so the spacing grows only gradually.
        wanted = (perf_counter() - began) / CHECKPOINT_SHARE
        self._spacing = max(self._least_spacing, min(wanted, 1.5 * self._spacing))

    def _apply_edits(self) -> None:
        timeline, generation = self.timeline, self.engine.generation
        timeline.end = max(timeline.end, generation)
        while self.applied < len(timeline.log) and timeline.log[self.applied].generation == generation:
            self.engine.clear_evidence()
            timeline.log[self.applied].edit.apply(self.engine)
            self.applied += 1
