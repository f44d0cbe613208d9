"""A run that can be edited anywhere along its timeline, with undo and redo."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from threading import RLock
from time import perf_counter
from typing import Self

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array
from driftbloom.lattice.settings import LAST_GENERATION
from driftbloom.progress import Task
from driftbloom.runs.arguments import steps_from
from driftbloom.runs.checkpoints import Budget, Checkpoints
from driftbloom.runs.edits import Configure, Edit, joined
from driftbloom.runs.interrupts import uninterrupted
from driftbloom.runs.recipe import Logged, Recipe
from driftbloom.runs.replay import Replay, Timeline, start
from driftbloom.systems.engine import Engine, Rows, Snapshot
from driftbloom.systems.state import parse


@dataclass(frozen=True, slots=True)
class Branch:
    """A place to go back to: a timeline whose log goes on with `tail` after its first `keep` edits."""

    timeline: Timeline
    keep: int
    tail: list[Logged]
    end: int
    generation: int


class History:
    """Whoever uses one from several threads holds its `lock`."""

    def __init__(self, recipe: Recipe, budget: Budget, engine: Engine | None = None) -> None:
        """Stand at the recipe's start or, given an engine that is already on its timeline, where that is."""
        self.lock = RLock()
        self.checkpoints = Checkpoints[Snapshot](budget)
        self.undo_stack: list[Branch] = []
        self.redo_stack: list[Branch] = []
        self.revision = 0  # goes up with every change to the timeline, undo and redo included
        self._stroke: Hashable = None
        self.replay = self._replay_of(recipe, engine)

    @classmethod
    def at_state(
        cls, recipe: Recipe, arrays: Mapping[str, Array], previous: Mapping[str, Array] | None, budget: Budget
    ) -> Self:
        """Stand at the recipe's generation without a replay, trusting that it leads to these arrays.

        `previous` holds the arrays before the last Step, which are its evidence.
        """
        scenario = recipe.scenario
        for logged in recipe.edits:
            if logged.generation <= recipe.generation and isinstance(logged.edit, Configure):
                scenario = scenario.changed(logged.edit.settings)
        engine = scenario.system.new_engine(scenario.layout, scenario.rules)
        if previous is None:
            known = engine.load(arrays, recipe.generation)
        elif recipe.generation == 0:
            raise BadInput("There is evidence of a last Step at generation 0.")
        else:
            known = engine.load(previous, recipe.generation - 1)
            engine.run(1)
            state = engine.snapshot()
            if not all(name in arrays and np.array_equal(state.build(name), arrays[name]) for name in state):
                parse(state.traits, arrays, state)  # which may have a better reason
                raise BadInput("The evidence of the last Step does not lead to the arrays.")
        history = cls(recipe, budget, engine)
        history.keep(known)
        return history

    def copy(self, budget: Budget) -> History:
        """The same timeline, moment and evidence, with nothing shared and nothing to undo."""
        recipe, engine, known = self._duplicate()
        history = History(recipe, budget, engine)
        history.keep(known)
        return history

    def adopt(self, other: History) -> None:
        """Take a copy of another's timeline and moment, as an edit that can be undone."""
        recipe, engine, known = other._duplicate()
        self.restart(recipe, engine)
        self.keep(known)

    def _duplicate(self) -> tuple[Recipe, Engine, Snapshot]:
        """The recipe, a second engine at this moment, and the state from which that one got its evidence."""
        with self.lock:
            ours, recipe = self.engine, self.recipe
            steps, known = (1, ours.previous()) if ours.has_evidence else (0, ours.snapshot())
        engine = recipe.scenario.system.new_engine(known.layout, known.rules)
        engine.restore(known)
        engine.run(steps)
        return recipe, engine, known

    @property
    def position(self) -> tuple[int, int]:
        """It changes whenever the state may have."""
        return self.revision, self.engine.generation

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

    def batches(self, steps: int) -> Iterator[Rows]:
        """Take Steps, and yield their rows a batch at a time. The caller may seek or edit between batches."""
        while steps:
            with self.lock:
                rows = self.replay.batch(steps_from(self.engine.generation, steps))
            steps -= len(rows)
            yield rows

    def seeking(self, generation: int) -> Task[None]:
        present, checkpoint = self.engine.generation, self.checkpoints.latest(generation - 1)
        if generation < present or (checkpoint and checkpoint.snapshot.generation > present):
            with uninterrupted():
                self.replay = Replay.before(generation, self.timeline, self.checkpoints, self.engine)
        yield from self.replay.advancing_to(generation)

    def edit(self, edit: Edit, stroke: Hashable = None) -> None:
        """Apply and log a valid edit. Successive edits that name the same stroke become one.

        One that changes nothing clears the evidence, but is not logged and keeps the future.
        """
        began = perf_counter()
        with uninterrupted():
            self.engine.clear_evidence()
            if change := edit.apply(self.engine):
                self._log(change, stroke)
        if change:
            self.replay.note_work(perf_counter() - began)

    def restart(self, recipe: Recipe, engine: Engine | None = None) -> None:
        """Leave this timeline for a new one, as an edit that can be undone."""
        replay = self._replay_of(recipe, engine)
        with uninterrupted():
            self._remember(self._branch(len(self.timeline.log)))
            self.replay = replay
            self.revision += 1
            self.checkpoints.sort_out(self.timeline.holds)

    def undoing(self) -> Task[bool]:
        return self._go_back(self.undo_stack, self.redo_stack)

    def redoing(self) -> Task[bool]:
        return self._go_back(self.redo_stack, self.undo_stack)

    def keep(self, snapshot: Snapshot) -> None:
        """Keep a state of the present timeline, which includes all edits at its generation, as a checkpoint."""
        self.checkpoints.add(self.timeline.checkpoint(snapshot, self.timeline.edits_through(snapshot.generation)))

    def _replay_of(self, recipe: Recipe, engine: Engine | None) -> Replay:
        timeline = Timeline(recipe.scenario, recipe.cleared, list(recipe.edits), recipe.end)
        if engine:
            return Replay(timeline, self.checkpoints, engine, timeline.edits_through(engine.generation))
        return Replay(timeline, self.checkpoints, start(timeline), applied=0)

    def _log(self, change: Edit, stroke: Hashable) -> None:
        replay, timeline, generation = self.replay, self.timeline, self.engine.generation
        # Only the log's last edit can be a stroke in progress, and only while no Step has followed it.
        resumed = stroke is not None and stroke == self._stroke and timeline.log[-1].generation == generation
        if (
            resumed
            and timeline.end == generation
            and (whole := joined(timeline.log[-1].edit, change, self.engine.system.traits))
        ):
            timeline.log[-1] = Logged(generation, whole)
        else:
            self._remember(self._branch(replay.applied))
            timeline.log[replay.applied :] = [Logged(generation, change)]
            replay.applied += 1
        self._stroke, timeline.end = stroke, generation
        self.revision += 1
        if (last := self.checkpoints.latest(LAST_GENERATION)) and not timeline.holds(last):
            self.checkpoints.sort_out(timeline.holds)

    def _branch(self, keep: int) -> Branch:
        timeline = self.timeline
        return Branch(timeline, keep, timeline.log[keep:], timeline.end, self.engine.generation)

    def _remember(self, branch: Branch) -> None:
        self.undo_stack.append(branch)
        self.redo_stack.clear()
        self._stroke = None

    def _go_back(self, source: list[Branch], target: list[Branch]) -> Task[bool]:
        if not source:
            return False
        with uninterrupted():
            branch, self._stroke = source.pop(), None
            timeline, same = branch.timeline, branch.timeline is self.timeline
            target.append(self._branch(branch.keep if same else len(self.timeline.log)))
            timeline.log[branch.keep :], timeline.end = branch.tail, branch.end
            self.revision += 1
            self.checkpoints.sort_out(timeline.holds)
            self.replay = Replay.before(branch.generation, timeline, self.checkpoints, self.engine if same else None)
        yield from self.replay.advancing_to(branch.generation)
        return True
