"""States kept to shorten replays. They are only a cache: dropping one never changes a result."""

import threading
import weakref
from bisect import bisect_right, insort
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from driftbloom.machine import within_container
from driftbloom.runs.recipe import Logged

DEFAULT_BUDGET = within_container(256 * 2**20, share=1 / 4)
MOST_CHECKPOINTS = 768  # in one world, so that a long run's memory levels off early


class Kept(Protocol):
    """An engine's snapshot, or what an observer knows at one generation."""

    @property
    def generation(self) -> int: ...
    @property
    def nbytes(self) -> int: ...


@dataclass(frozen=True, eq=False)
class Checkpoint[State: Kept]:
    snapshot: State
    timeline: object
    applied: int  # how many of the log's edits it includes
    last_edit: Logged | None

    @property
    def position(self) -> tuple[int, int]:
        return self.snapshot.generation, self.applied


class Budget:
    """A limit on the memory of checkpoints, which several worlds on several threads may share."""

    def __init__(self, limit: int = DEFAULT_BUDGET) -> None:
        self.limit = limit
        self.lock = threading.RLock()
        self.members: weakref.WeakSet[Checkpoints[Any]] = weakref.WeakSet()

    @property
    def used(self) -> int:
        with self.lock:
            return sum(member.nbytes for member in self.members)


class Checkpoints[State: Kept]:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.nbytes = 0
        self._current: list[Checkpoint[State]] = []  # on the present timeline, in order
        self._shelved: list[Checkpoint[State]] = []  # on timelines that undo or redo may bring back
        with budget.lock:
            budget.members.add(self)

    def add(self, checkpoint: Checkpoint[State]) -> None:
        size = checkpoint.snapshot.nbytes
        if size > self.budget.limit:
            return
        with self.budget.lock:
            self.make_room(size)
            insort(self._current, checkpoint, key=lambda kept: kept.position)
            self.nbytes += size

    def make_room(self, size: int) -> None:
        budget = self.budget
        with budget.lock:
            if len(self._current) + len(self._shelved) >= MOST_CHECKPOINTS:
                self._thin()
            while size <= budget.limit < budget.used + size:
                max(budget.members, key=lambda member: member.nbytes)._thin()

    def latest(self, generation: int) -> Checkpoint[State] | None:
        """The last one on the present timeline at or before a generation."""
        with self.budget.lock:
            index = bisect_right(self._current, generation, key=lambda kept: kept.snapshot.generation)
            return self._current[index - 1] if index else None

    def sort_out(self, is_current: Callable[[Checkpoint[State]], bool]) -> None:
        """Follow a change of timeline."""
        with self.budget.lock:
            everything = self._shelved + self._current
            self._current = sorted(filter(is_current, everything), key=lambda kept: kept.position)
            self._shelved = [kept for kept in everything if not is_current(kept)]

    def _thin(self) -> None:
        """Drop the older half of the shelf or, with none left, the quarter whose loss opens the smallest gaps."""
        if self._shelved:
            del self._shelved[: (len(self._shelved) + 1) // 2]
        else:
            at = [0, *(kept.snapshot.generation for kept in self._current)]
            alternate = sorted(range(0, len(at) - 2, 2), key=lambda index: at[index + 2] - at[index]) or [0]
            dropped = set(alternate[: (len(alternate) + 1) // 2])
            self._current = [kept for index, kept in enumerate(self._current) if index not in dropped]
        self.nbytes = sum(kept.snapshot.nbytes for kept in self._current + self._shelved)
