"""Going back through a run one Step at a time, with an engine of one's own."""

from driftbloom.progress import Task
from driftbloom.runs.checkpoints import Budget, Checkpoints
from driftbloom.runs.history import History
from driftbloom.runs.replay import Replay, start
from driftbloom.systems.engine import Engine, Snapshot


class Rewinder:
    """Each replay leaves a state at half way, at three quarters and so on.

    So going back N Steps takes about N log N Steps and holds log N states, even in a world with no checkpoints.
    """

    engine: Engine
    before: Snapshot  # the state from which the engine took its Step

    def __init__(self, history: History) -> None:
        self._history, self._timeline = history, history.timeline
        self._passed: list[Snapshot] = []  # in order, each with all edits at its generation
        self._no_checkpoints = Checkpoints[Snapshot](Budget(0))
        self.engine = history.engine.system.new_engine(history.engine.layout, history.engine.rules)

    def going_to(self, generation: int) -> Task[None]:
        """Stand at a generation, before its edits, with the evidence of the Step that led there."""
        if generation == 0:
            self.engine = start(self._timeline)
            self.before = self.engine.snapshot()
            return
        target, passed = generation - 1, self._passed
        while passed and passed[-1].generation > target:
            passed.pop()
        replay = self._replay_before(target)
        self.engine = engine = replay.engine
        passed.append(engine.snapshot())
        while engine.generation < target:
            halfway = (engine.generation + target + 1) // 2
            while engine.generation < halfway:
                replay.batch(halfway - engine.generation)
                yield engine.generation, target
            passed.append(engine.snapshot())
        self.before = passed.pop()
        engine.run(1)
        yield target, target

    def _replay_before(self, target: int) -> Replay:
        timeline, kept = self._timeline, self._history.checkpoints.latest(target)
        if self._passed and (kept is None or kept.snapshot.generation <= self._passed[-1].generation):
            state = self._passed.pop()
            applied = timeline.edits_through(state.generation)
        elif kept:
            state, applied = kept.snapshot, kept.applied
        else:
            return Replay(timeline, self._no_checkpoints, start(timeline), applied=0)
        self.engine.restore(state)
        return Replay(timeline, self._no_checkpoints, self.engine, applied)
