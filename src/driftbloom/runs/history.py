"""A run that can be edited anywhere along its timeline, with undo and redo."""

from collections.abc import Hashable
from dataclasses import dataclass
from time import perf_counter

from driftbloom.lattice.settings import LAST_GENERATION
from driftbloom.runs.checkpoints import Budget, Checkpoint, Checkpoints
from driftbloom.runs.edits import Edit, joined
from driftbloom.runs.recipe import Logged, Recipe
from driftbloom.runs.replay import Progress, Replay, Timeline
from driftbloom.systems.engine import Engine, Snapshot


@dataclass(frozen=True, slots=True)
class Branch:
    """A place to go back to: a timeline whose log goes on with `tail` after its first `keep` edits."""

    timeline: Timeline
    keep: int
    tail: list[Logged]
    end: int
    generation: int


class History:
    def __init__(self, recipe: Recipe, budget: Budget, engine: Engine | None = None) -> None:
        """Stand at the recipe's start or, given an engine that is already on its timeline, where that is."""
        self.checkpoints = Checkpoints(budget)
        self.undo_stack: list[Branch] = []
        self.redo_stack: list[Branch] = []
        self._stroke: Hashable = None
        self._enter(recipe, engine)

    @property
    def timeline(self) -> Timeline:
        return self.replay.timeline

    @property
    def engine(self) -> Engine:
        return self.replay.engine

    @property
    def recipe(self) -> Recipe:
        timeline = self.timeline
        return Recipe(timeline.scenario, timeline.cleared, tuple(timeline.log), self.engine.generation, timeline.end)

    def seek(self, generation: int, progress: Progress | None = None) -> None:
        present, checkpoint = self.engine.generation, self.checkpoints.latest(generation - 1)
        if generation < present or (checkpoint and checkpoint.snapshot.generation > present):
            self.replay = Replay.before(generation, self.timeline, self.checkpoints, self.engine)
        self.replay.advance_to(generation, progress)

    def edit(self, edit: Edit, stroke: Hashable = None) -> None:
        """Apply and log a valid edit. Successive edits that name the same stroke become one."""
        replay, began = self.replay, perf_counter()
        timeline, generation = replay.timeline, replay.engine.generation
        replay.engine.clear_evidence()
        change = edit.apply(replay.engine)
        if change is None:
            return
        # Only the log's last edit can be a stroke in progress, and only while no Step has followed it.
        resumed = stroke is not None and stroke == self._stroke and timeline.log[-1].generation == generation
        if resumed and timeline.end == generation and (whole := joined(timeline.log[-1].edit, change)):
            timeline.log[-1] = Logged(generation, whole)
            self.checkpoints.sort_out(timeline.holds)
            return
        self._remember(self._branch(replay.applied))
        timeline.log[replay.applied :] = [Logged(generation, change)]
        replay.applied += 1
        self._stroke = stroke
        timeline.end = generation
        if (last := self.checkpoints.latest(LAST_GENERATION)) and not timeline.holds(last):
            self.checkpoints.sort_out(timeline.holds)
        replay.note_work(perf_counter() - began)

    def restart(self, recipe: Recipe, engine: Engine | None = None) -> None:
        """Leave this timeline for a new one, as an edit that can be undone."""
        branch = self._branch(len(self.timeline.log))
        self.checkpoints.sort_out(lambda _: False)
        try:
            self._enter(recipe, engine)
            self._remember(branch)
        finally:
            self.checkpoints.sort_out(self.timeline.holds)

    def undo(self, progress: Progress | None = None) -> bool:
        return self._go_back(self.undo_stack, self.redo_stack, progress)

    def redo(self, progress: Progress | None = None) -> bool:
        return self._go_back(self.redo_stack, self.undo_stack, progress)

    def keep(self, snapshot: Snapshot) -> None:
        """Keep a state of the present timeline, which includes all edits at its generation, as a checkpoint."""
        applied = self.timeline.edits_through(snapshot.generation)
        last_edit = self.timeline.log[applied - 1] if applied else None
        self.checkpoints.add(Checkpoint(snapshot, self.timeline, applied, last_edit))

    def _enter(self, recipe: Recipe, engine: Engine | None) -> None:
        timeline = Timeline(recipe.scenario, recipe.cleared, list(recipe.edits), recipe.end)
        if engine:
            self.replay = Replay(timeline, self.checkpoints, engine)
        else:
            self.replay = Replay.before(0, timeline, self.checkpoints, None)

    def _branch(self, keep: int) -> Branch:
        timeline = self.timeline
        return Branch(timeline, keep, timeline.log[keep:], timeline.end, self.engine.generation)

    def _remember(self, branch: Branch) -> None:
        self.undo_stack.append(branch)
        self.redo_stack.clear()
        self._stroke = None

    def _go_back(self, source: list[Branch], target: list[Branch], progress: Progress | None) -> bool:
        if not source:
            return False
        branch, self._stroke = source.pop(), None
        timeline, same = branch.timeline, branch.timeline is self.timeline
        target.append(self._branch(branch.keep if same else len(self.timeline.log)))
        timeline.log[branch.keep :], timeline.end = branch.tail, branch.end
        self.checkpoints.sort_out(timeline.holds)
        self.replay = Replay.before(branch.generation, timeline, self.checkpoints, self.engine if same else None)
        self.replay.advance_to(branch.generation, progress)
        return True
