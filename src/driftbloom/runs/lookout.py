"""Stepping with an eye on something: an organism to follow, an event to stop before, or the run's outcome."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from driftbloom.errors import BadInput, unknown
from driftbloom.lattice.geometry import Site, pack, site_of
from driftbloom.progress import finish
from driftbloom.runs.arguments import steps_from
from driftbloom.runs.edits import Erase
from driftbloom.runs.history import History
from driftbloom.runs.outcome import Outcome, Watch
from driftbloom.systems.engine import POPULATION, Rows
from driftbloom.systems.fates import NOWHERE, row_of
from driftbloom.systems.protocol import Stop, System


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
    """If anything but its own `batches` moves or edits the world, it loses the organism and watches afresh."""

    def __init__(
        self, history: History, until: str | None, follow: Site | None, survey: bool, last: Halt | None
    ) -> None:
        """`last` is the previous halt. The event that it stopped before is let pass, so that a run can go on."""
        self._history, self._system = history, history.timeline.scenario.system
        if until is not None and until not in list(stops(self._system)):
            raise unknown("event", until, stops(self._system))
        if until == "death" and follow is None:
            raise BadInput("Running until a death needs an organism to follow.")
        self.until, self.followed = until, follow
        self.halt: Halt | None = None
        self._watch = Watch() if survey or until == "cycle" else None
        same = last is not None and (last.until, last.generation) == (until, history.engine.generation)
        self._passes = last.generation + 1 if last and same and (until != "death" or last.site == follow) else 0
        self._went_to, self._died = follow, False  # what the last Step did to the followed organism
        self._left_at = self._history.position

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
        with self._history.lock:
            steps = steps_from(self._history.engine.generation, steps)
            self._halt_if_at_rest()
        while steps and not self.halt:
            with self._history.lock:
                rows = self._batch(steps)
                self._halt_if_at_rest()
            steps -= len(rows)
            if len(rows):
                yield rows

    def _batch(self, steps: int) -> Rows:
        """Run ahead at full speed, then go back if that passed the place to stop."""
        history = self._history
        if self._history.position != self._left_at:
            self._lose_track()
        watch = None if self._watch is None else self._watching()
        first, end, final = history.engine.generation, history.timeline.end, self._no_edits_ahead()
        had_evidence = history.engine.has_evidence
        rows = history.replay.batch(1 if self.followed else steps, watch is not None, self._track)
        event = self._first_event(rows)
        rows = rows[:event]
        if watch is not None and len(rows):
            watch.add(rows)
        if event is None and final and self.until:
            rows = self._up_to_rest(rows)
        if first + len(rows) < history.engine.generation:
            finish(history.seeking(first + len(rows)))
            history.timeline.end = max(end, history.engine.generation)
            if not len(rows) and not had_evidence:  # an unlogged edit may have cleared it
                history.engine.clear_evidence()
        else:
            self._pass_edits()
        if event is not None:
            self._halt_before_event()
        self._left_at = self._history.position
        return rows

    def _no_edits_ahead(self) -> bool:
        return self._history.replay.applied == len(self._history.timeline.log)

    def _lose_track(self) -> None:
        self.followed = None
        if self._watch is not None:
            self._watch.restart()

    def _watching(self) -> Watch:
        if self._watch is None:
            raise BadInput("An outcome needs a lookout with survey=True.")
        with self._history.lock:
            if not self._watch:
                self._watch.add(self._history.engine.survey())
        return self._watch

    def _track(self) -> None:
        if self.followed:
            fates = self._history.engine.fates()
            row = row_of(fates.origin, pack(*self.followed).item())
            self._went_to = None if fates.destination[row] == NOWHERE else site_of(fates.destination.item(row))
            self._died = self._system.fates[fates.fate.item(row)].dies

    def _pass_edits(self) -> None:
        """Take in the logged edits at which a batch ended."""
        edits = [logged.edit for logged in self._history.timeline.edits_at(self._history.engine.generation)]
        if edits and self._watch is not None:
            self._watch.restart()
        site = self._went_to if self.followed else None
        erased = site and any(isinstance(edit, Erase) and pack(*site)[0] in edit.sites for edit in edits)
        self.followed = None if erased else site

    def _up_to_rest(self, rows: Rows) -> Rows:
        """Up to the first empty world or the first repeat, so that a halt does not depend on the size of batches."""
        if rows["population"][-1] == 0:
            return rows[: np.argmin(rows["population"]) + 1]
        if self.until == "cycle" and (cycle := self._watching().settled):
            assert cycle.first is not None
            assert cycle.period is not None
            return rows[rows["generation"] <= cycle.first + cycle.period]
        return rows

    def _halt_if_at_rest(self) -> None:
        """Halt if the present already ends the wait."""
        if self.halt or self.until is None:
            return
        engine, final = self._history.engine, self._no_edits_ahead()
        if self.until == "death" and self.followed is None:
            self.halt = Halt(self.until, engine.generation, None, "The followed organism is gone.")
        elif final and engine.ledger[POPULATION] == 0:
            self.halt = Halt(self.until, engine.generation, None, "Nothing is alive.")
        elif final and self.until == "cycle" and self.settled:
            self.halt = Halt(self.until, engine.generation, None, f"The run has settled: {self.outcome}.")

    def _first_event(self, rows: Rows) -> int | None:
        if self.until in (None, "cycle"):
            return None
        if self.until == "extinction":
            happens = (rows["population"] == 0) & (sum(rows[name] for name in self._system.deaths) > 0)
        else:
            happens = np.full(len(rows), self._died) if self.until == "death" else rows[self._stop().count] > 0
        found = np.flatnonzero(happens & (rows["generation"] > self._passes))
        return int(found[0]) if len(found) else None

    def _stop(self) -> Stop:
        return next(stop for stop in self._system.stops if stop.name == self.until)

    def _halt_before_event(self) -> None:
        assert self.until
        engine = self._history.engine
        if self.until == "death":
            site = self.followed
        else:  # the first, in reading order, of those whom it befalls
            fates = engine.ahead().fates()
            befallen = fates.origin if self.until == "extinction" else fates.origin[self._stop().counted(fates)]
            site = site_of(befallen.min())
        # The event itself may be elsewhere, as a homecoming is, so the organism's own explanation says where.
        assert site
        fate = engine.explain(site).summary
        event = stops(self._system)[self.until]
        text = f"The next Step brings {event}. The organism at {site} {fate[0].lower()}{fate[1:]}"
        self.halt = Halt(self.until, engine.generation, site, text)
