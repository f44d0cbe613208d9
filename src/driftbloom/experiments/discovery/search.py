"""What every search is, wherever it runs.

A search is numbered *tries*, in rounds. A try follows from its number and from what earlier rounds found, so neither
the order of the tries in a round nor who makes them changes the result.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar

from driftbloom.errors import BadInput
from driftbloom.experiments.discovery import space
from driftbloom.progress import Progress, Task, finish
from driftbloom.runs import replay
from driftbloom.runs.recipe import Recipe
from driftbloom.runs.replay import Timeline
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.engine import Engine

type Row = dict[str, Any]

GROWTH = 8  # a round has at least one try for every so many before it, so that many workers are kept busy
LONGEST_ROUND = 8192


@dataclass(frozen=True)
class Tries(ABC):
    """One round's tries, with all that they need to know. It is a job for the runner."""

    start: Scenario
    near: bool  # whether to keep close to `start`
    seed: int

    @abstractmethod
    def attempt(self, random: Random) -> Task[list[Row]]:
        """What one try comes upon."""

    def task(self, number: int) -> Task[list[Row]]:
        try:
            return (yield from self.attempt(Random(f"{self.seed}/{number}")))
        except _Misfit:
            return []

    def __call__(self, number: int, progress: Progress) -> list[Row]:
        return finish(self.task(number), progress)

    def fresh_rules(self, random: Random) -> space.Values:
        rules = self.start.system.rules
        return space.varied(rules, vars(self.start.rules), random) if self.near else space.drawn(rules, random)

    def scenario(self, settings: space.Values) -> Scenario:
        try:
            return self.start.changed(settings)
        except BadInput:
            raise _Misfit from None


class _Misfit(Exception):
    """Settings were drawn that do not go together."""


class Search(ABC):
    """What has been found so far."""

    NAME: ClassVar[str]  # what it is for
    FIRST_ROUND: ClassVar[int]
    COLUMNS: ClassVar[dict[str, type]]  # of a try's rows, before the settings

    def __init__(self, start: Scenario, near: bool = False, seed: int = 0) -> None:
        self.start, self.near, self.seed = start, near, seed
        self.finds: list[Row] = []

    def rounds(self, tries: int) -> Iterator[range]:
        done = 0
        while done < tries:
            size = min(max(self.FIRST_ROUND, done // GROWTH), LONGEST_ROUND)
            yield range(done, min(done + size, tries))
            done += size

    @abstractmethod
    def tries(self) -> Tries:
        """Those of the next round."""

    @abstractmethod
    def keeps(self, row: Row) -> bool:
        """Whether a try's row is a find, given those before it. It notes what it needs of one that is."""

    @abstractmethod
    def recipe(self, find: Row) -> Recipe:
        """What the find's link opens."""

    @abstractmethod
    def summary(self) -> str:
        """The finds in a few words."""

    def showcase(self) -> list[int]:
        """Which of the finds to show, if not all."""
        return list(range(len(self.finds)))

    def take(self, rows: Iterable[Row]) -> None:
        """Rows must come in the order of their tries."""
        for row in rows:
            if self.keeps(row):
                self.finds.append(row)

    def run(self, tries: int) -> Task[None]:
        """Here, one try after another. `finds` grows as it goes."""
        for numbers in self.rounds(tries):
            job = self.tries()
            for number in numbers:
                task = job.task(number)
                while True:
                    try:
                        next(task)
                    except StopIteration as end:
                        self.take({"try": number, **row} for row in end.value)
                        break
                    yield number, tries
                yield number + 1, tries


def started(scenario: Scenario) -> Engine:
    """An engine at generation 0, with no timeline to keep."""
    return replay.start(Timeline(scenario))
