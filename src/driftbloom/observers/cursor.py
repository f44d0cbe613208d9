"""A register with its place on a timeline, and an engine of its own to move it forward."""

from time import perf_counter
from typing import Protocol

from driftbloom.lattice.geometry import Array
from driftbloom.observers.register import Entries, Register
from driftbloom.runs.checkpoints import Checkpoint, Checkpoints
from driftbloom.runs.history import History
from driftbloom.runs.replay import CHECKPOINT_SECONDS, Replay, start

CHECKPOINT_SECONDS_AN_ORGANISM = 2e-6  # a register is large, so a crowded world keeps one less often


class Witness(Protocol):
    """Whoever wants to know of the lives that end, which a register forgets."""

    def stepped(self, register: Register) -> None: ...
    def erased(self, register: Register, lineage: Array) -> None: ...


class Cursor:
    def __init__(self, history: History, kept: Checkpoints[Entries], generation: int) -> None:
        """Stand at the last checkpoint up to a generation, or else at the start."""
        self._history, self._kept, self.timeline = history, kept, history.timeline
        self._replay: Replay | None = None
        self._work = 0.0  # seconds since the last checkpoint
        self._applied = 0  # how many of the log's edits the register has
        self.register = Register(history.engine.layout, history.engine.system.has_bodies)
        if checkpoint := kept.latest(generation):
            self.register.restore(checkpoint.snapshot)
            self._applied = checkpoint.applied
        else:
            first = start(self.timeline).organisms()
            self.register.found(first["x"], first["y"])
        self._last_edit = self.timeline.log[self._applied - 1] if self._applied else None

    @property
    def generation(self) -> int:
        return self.register.generation

    def is_on_timeline(self) -> bool:
        """Ask after any change to the timeline, before moving on."""
        self._replay = None
        return self._history.timeline.holds(Checkpoint(self.register, self.timeline, self._applied, self._last_edit))

    def keep(self) -> None:
        last, self._work = self._kept.latest(self.generation), 0.0
        if self._kept.budget.limit and (last is None or last.snapshot.generation < self.generation):
            self._kept.add(self.timeline.checkpoint(self.register.freeze(), self._applied))

    @property
    def has_edits_due(self) -> bool:
        log = self.timeline.log
        return self._applied < len(log) and log[self._applied].generation == self.generation

    def apply_edits(self, witness: Witness | None = None) -> None:
        if self.has_edits_due:
            due = self.timeline.log[self._applied : self.timeline.edits_through(self.generation)]
            erased = self.register.edit(logged.edit for logged in due)
            self._applied, self._last_edit = self._applied + len(due), due[-1]
            if witness:
                witness.erased(self.register, erased)

    def advance(self, witness: Witness | None = None) -> None:
        """Take one Step, or else bring the engine a batch nearer to it. The edits that follow the Step are left due."""
        self.apply_edits(witness)
        if self._replay is None:
            self._replay = Replay.before(self.generation, self.timeline, self._history.checkpoints, None)
        if behind := self.generation - self._replay.engine.generation:
            self._replay.batch(behind)
        else:
            self._step(self._replay, witness)

    def advance_with_world(self, witness: Witness) -> None:
        """Take one Step of the world, which stands where this does, and the edits that follow it."""
        self._replay = None
        self._step(self._history.replay, witness)
        self.apply_edits(witness)

    def _step(self, replay: Replay, witness: Witness | None) -> None:
        began, engine, register = perf_counter(), replay.engine, self.register
        replay.batch(1, before_edits=lambda: register.step(engine.fates(), engine.layout.wrap))
        if witness:
            witness.stepped(register)
        self._work += perf_counter() - began
        if self._work >= CHECKPOINT_SECONDS and self._work >= len(register) * CHECKPOINT_SECONDS_AN_ORGANISM:
            self.keep()
