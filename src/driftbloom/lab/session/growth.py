"""The chart of a pair's difference: the frames that were seen, and a replay in spare time of those that were not."""

from itertools import pairwise

import numpy as np

from driftbloom.lab.session.jobs import Job
from driftbloom.observers.differences import parted_at
from driftbloom.progress import Task
from driftbloom.runs.history import History
from driftbloom.runs.replay import Replay
from driftbloom.systems.state import SAME

POINTS = 120  # that a replay gives. Play may leave four times as many.
LARGEST_REPLAYED = 2**22  # sites, since a replay needs two more engines


class Growth:
    """It holds for as long as neither timeline changes."""

    def __init__(self, a: History, b: History) -> None:
        self._sides, self._revisions = (a, b), (a.revision, b.revision)
        self._first = parted_at(a.timeline, b.timeline)
        self._counts: dict[int, int] = {}  # by generation
        self.replaying: Job | None = None

    def is_of(self, a: History, b: History) -> bool:
        return (a, b) == self._sides and (a.revision, b.revision) == self._revisions

    def note(self, generation: int, differing: int) -> None:
        if self._first is None or generation >= self._first:
            self._counts[generation] = differing
        if len(self._counts) > 4 * POINTS:
            first, stride = min(self._counts), (max(self._counts) - min(self._counts)) / (2 * POINTS)
            kept = {int((at - first) / stride): at for at in sorted(self._counts, reverse=True)}
            self._counts = {at: self._counts[at] for at in kept.values()}

    def points(self) -> list[tuple[int, int]]:
        return sorted(self._counts.items())

    def fill_gaps(self) -> None:
        """Begin to replay whatever the chart lacks."""
        layout, first = self._sides[0].engine.layout, self._first
        if first is None or not self._counts or layout.width * layout.height > LARGEST_REPLAYED:
            return
        stride = 1 + (max(self._counts) - first) // POINTS
        known = [first - stride, *sorted(self._counts)]
        wanted = [at for before, after in pairwise(known) for at in range(before + stride, after - stride // 2, stride)]
        self.replaying = Job(None, lambda: self._counting(wanted)) if wanted else None

    def advance(self) -> bool:
        """Replay for one slice, and return whether that was the last."""
        if self.replaying and not (self.is_of(*self._sides) and self.replaying.advance() is None):
            self.replaying = None
        return not self.replaying

    def _counting(self, generations: list[int]) -> Task[None]:
        a, b = replays = [Replay.before(generations[0], it.timeline, it.checkpoints, None) for it in self._sides]
        for generation in generations:
            for replay in replays:
                while behind := generation - replay.engine.generation:
                    replay.batch(behind)
                    yield generation, generations[-1]
            self._counts[generation] = int(np.count_nonzero(a.engine.contrasted(b.engine) > SAME))
