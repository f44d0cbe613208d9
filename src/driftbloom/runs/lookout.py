"""Stepping with an eye on something: an organism to follow, an event to stop before, or the run's outcome."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from driftbloom.errors import BadInput, unknown
from driftbloom.lattice.geometry import Site, pack
from driftbloom.runs.arguments import steps_from
from driftbloom.runs.edits import Erase
from driftbloom.runs.history import History
from driftbloom.runs.outcome import Outcome, Watch
from driftbloom.systems.engine import POPULATION, Rows
from driftbloom.systems.protocol import System


def stops(system: System) -> dict[str, str]:
    """What "Run until" can wait for in a system: each name, and its label."""
    own = {stop.name: stop.label for stop in system.stops}
    return {"extinction": "extinction", **own, "death": "the death of the followed organism", "cycle": "a cycle"}


@dataclass(frozen=True)
class Halt:
    """Why "Run until" stopped. The world stands at `generation`."""

    until: str
    generation: int
    site: Site | None  # the one to inspect
    text: str

    def __str__(self) -> str:
        return self.text


class Lookout:
    """Valid for as long as only its own `batches` moves or edits the world."""

    def __init__(self, history: History, until: str | None, follow: Site | None, survey: bool, resume: bool) -> None:
        """`resume` lets the first Step pass, for a run that has already stopped before it."""
        self._history, self._system = history, history.timeline.scenario.system
        if until is not None and until not in stops(self._system):
            raise unknown("event", until, stops(self._system))
        if until == "death" and follow is None:
            raise BadInput("Running until a death needs an organism to follow.")
        self.until, self.followed = until, follow
        self.halt: Halt | None = None
        self._watch = Watch() if survey or until == "cycle" else None
        self._passes = history.engine.generation + 1 if resume else 0
        self._next_site: Site | None = follow
        self._dies = False

    @property
    def outcome(self) -> Outcome:
        """Of the run since this lookout began, or since the last edit. Needs `survey`."""
        return self._watching().outcome

    @property
    def settled(self) -> bool:
        """Whether the outcome is final, as long as there is no further edit. Needs `survey`."""
        return self._watching().settled is not None

    def batches(self, steps: int) -> Iterator[Rows]:
        """Take up to `steps` Steps and yield their rows. Ends early when it sets `halt`."""
        history = self._history
        steps = steps_from(history.engine.generation, steps)
        while steps and not self._at_rest():
            end = history.timeline.end
            batch = history.replay.batches(1 if self.followed else steps, self._watch is not None, self._observe)
            rows = next(batch)
            steps -= len(rows)
            edits = history.timeline.edits_at(history.engine.generation)
            if edits and self._watch is not None:
                self._watch.restart()
            if (index := self._first_event(rows)) is not None:
                history.seek(int(rows["generation"][index]) - 1)
                history.timeline.end = max(end, history.engine.generation)
                self._halt_before_event()
                rows, steps = rows[:index], 0
            elif (site := self._next_site) is not None:
                erased = any(isinstance(it.edit, Erase) and pack(*site)[0] in it.edit.sites for it in edits)
                self.followed = self._next_site = None if erased else site
            else:
                self.followed = None
            if len(rows):
                yield rows
        self._at_rest()

    def _watching(self) -> Watch:
        assert self._watch is not None
        if not self._watch:
            self._watch.add(self._history.engine.survey())
        return self._watch

    def _observe(self, rows: Rows) -> None:
        if self._watch is not None:
            self._watch.add(rows)
        if self.followed:
            self._next_site, self._dies, _ = self._history.engine.passage(self.followed)

    def _at_rest(self) -> bool:
        """Whether it has halted, which it does here if the present already ends the wait."""
        engine = self._history.engine
        if self._watch is not None:
            self._watching()
        if self.halt or self.until is None:
            return self.halt is not None
        final = self._history.replay.applied == len(self._history.timeline.log)
        if self.until == "death" and self.followed is None:
            self.halt = Halt(self.until, engine.generation, None, "The followed organism is gone.")
        elif final and engine.ledger[POPULATION] == 0:
            self.halt = Halt(self.until, engine.generation, None, "Nothing is alive.")
        elif final and self.until == "cycle" and self.settled:
            self.halt = Halt(self.until, engine.generation, None, f"The run has settled: {self.outcome}.")
        return self.halt is not None

    def _first_event(self, rows: Rows) -> int | None:
        if self.until in (None, "cycle"):
            return None
        if self.until == "extinction":
            happens = (rows["population"] == 0) & (sum(rows[name] for name in self._system.deaths) > 0)
        else:
            happens = np.full(len(rows), self._dies) if self.until == "death" else rows[self._count()] > 0
        found = np.flatnonzero(happens & (rows["generation"] > self._passes))
        return int(found[0]) if len(found) else None

    def _count(self) -> str:
        return next(stop.count for stop in self._system.stops if stop.name == self.until)

    def _halt_before_event(self) -> None:
        assert self.until
        engine = self._history.engine
        if self.until == "death":
            site = self.followed
        elif self.until == "extinction":
            alive = np.array([swatch.alive for swatch in self._system.look.swatches])[engine.picture()]
            site = Site(*reversed(divmod(int(alive.argmax()), engine.layout.width)))
        else:
            site = engine.ahead().witness(self._count())
        text = f"The next Step brings {stops(self._system)[self.until]}, at {site}."
        self.halt = Halt(self.until, engine.generation, site, text)
