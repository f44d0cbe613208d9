"""What a page is told about a pair, beyond what `Report` tells of the side that is chosen."""

from time import monotonic
from typing import TYPE_CHECKING, Any

import numpy as np

from driftbloom.lab.session.explanations import described
from driftbloom.lab.session.growth import Growth
from driftbloom.lab.session.slots import Slot
from driftbloom.lab.session.wire import sparse
from driftbloom.lab.session.workspace import Workspace
from driftbloom.lattice.geometry import Site
from driftbloom.observers import differences
from driftbloom.observers.walk import Walk, first_difference
from driftbloom.systems.explanation import plain

if TYPE_CHECKING:
    from driftbloom.lab.session.report import Report

KEYS = ("pair", "otherPicture", "difference", "growth", "contrast", "walk")
CHART_SECONDS = 0.1  # between charts, in play
MOST_LINKS = 1000


class PairReport:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._growth: Growth | None = None
        self._walk: Walk | None = None  # the one that the page has
        self._charted = 0.0

    @property
    def is_busy(self) -> bool:
        return bool(self._growth and self._growth.replaying)

    def advance(self) -> bool:
        """Do a slice of the chart, and return whether there is more of it to show."""
        return bool(self._growth and (self._growth.advance() or monotonic() > self._charted + CHART_SECONDS))

    def state(self, report: Report) -> dict[str, Any]:
        """The report that holds this is passed in, since a cycle would keep a closed tab's worlds in memory."""
        workspace, player = self._workspace, self._workspace.player
        if not (pair := workspace.pair):
            self._growth = self._walk = None
            return dict.fromkeys(KEYS)
        (a, b), (_, other) = pair, workspace.on_show
        moment = workspace.revision, a.world.generation
        state: dict[str, Any] = {}
        if not (self._growth and self._growth.is_of(a.history, b.history)):
            self._growth = Growth(a.history, b.history)
        engines = a.history.engine, b.history.engine
        if report.is_new("pair", (workspace.revision, [(it.rules, it.layout) for it in engines])):
            state["pair"] = {"side": "B" if other is a else "A", "settings": _unlike_settings(a, b)}
        painter = other.colours.shown
        if report.is_new("otherPicture", (moment, painter.palette, painter.trails, player.before is None)):
            state["otherPicture"] = report.picture(painter, player.before[1] if player.before else None)
        if report.is_new("difference", moment):
            codes = engines[0].contrasted(engines[1])
            row = dict(zip(differences.COLUMNS, differences.row_of(codes, *engines), strict=True))
            report.add_palette("difference", differences.SWATCHES, tuple(differences.LEGEND.values()))
            state["difference"] = {**row, "codes": sparse(codes)}
            self._growth.note(row["generation"], row["differing"])
        if report.is_new("gaps", not player.playing and moment):
            self._growth.replaying = None
            if not player.playing:
                self._growth.fill_gaps()
        if not player.playing or monotonic() > self._charted + CHART_SECONDS:
            state["growth"], self._charted = self._growth.points(), monotonic()
        site = None if player.playing else workspace.selection.site
        if report.is_new("contrast", site and (moment, site)):
            state["contrast"] = site and _contrast(a, b, other, site)
        if workspace.walk is not self._walk:
            self._walk = workspace.walk
            state["walk"] = self._walk and _walk(self._walk)
        return state


def _contrast(a: Slot, b: Slot, other: Slot, site: Site) -> dict[str, Any]:
    aspect = first_difference(site, [a.world.arrays, b.world.arrays])
    return {"differsIn": aspect and aspect.name, "other": described(other.world, site)}


def _unlike_settings(a: Slot, b: Slot) -> dict[str, list[Any]]:
    first, second = a.world.scenario.settings, b.world.scenario.settings
    return {name: [value, second[name]] for name, value in first.items() if value != second[name]}


def _walk(walk: Walk) -> dict[str, Any]:
    links, summary = walk.links, walk.summary
    path = np.array([link.site for link in reversed(links)], "<u2")
    if len(links) > MOST_LINKS:
        summary += f" Of {len(links):,} links, these are the first and the last {MOST_LINKS // 2}."
        links = [*links[: MOST_LINKS // 2], *links[-MOST_LINKS // 2 :]]
    return {"summary": summary, "path": path.tobytes(), "links": plain(links)}
