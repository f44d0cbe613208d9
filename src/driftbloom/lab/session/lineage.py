"""What the inspector tells of the selected organism's identity and family."""

from typing import Any

import numpy as np

from driftbloom.lab.session.jobs import Job
from driftbloom.lab.session.selection import swatch_at
from driftbloom.lab.session.wire import site_set
from driftbloom.lab.session.workspace import Workspace
from driftbloom.lattice.geometry import Site
from driftbloom.observers.tracker import Tracker
from driftbloom.systems.explanation import counted, plain
from driftbloom.systems.look import Symbol

DESCENDANT = Symbol("outline", "#ffffff", "Its living descendants")
BRIEF_REPLAY = 2**24  # Steps times sites: a few tenths of a second
SETTING_UP = 32  # takes about as long as this many Steps


class Lineage:
    """A part of a report. It replays for the ids by itself only if that is brief, and otherwise offers to."""

    def __init__(self) -> None:
        self.job: Job | None = None  # that replay
        self._about: object = None
        self._told: dict[str, Any] | None = None

    def advance(self) -> bool:
        """Do a slice of the replay, and return whether it has ended."""
        if self.job and self.job.advance():
            self.job = None
        return self.job is None

    def of(self, workspace: Workspace) -> dict[str, Any] | None:
        world, site, tracker = workspace.world, workspace.selection.site, workspace.slot.colours.tracker
        if workspace.player.playing or not site:
            self.job = self._about = None
            return None
        if (about := (workspace.revision, world.generation, site, tracker.is_current)) != self._about:
            self.job = self._told = None
            self._about = about
            if swatch_at(world, site).alive:
                if not tracker.is_current and _is_near(tracker):
                    self.job = Job(None, tracker.catching_up)
                    self.advance()  # it is often enough, and then the lines do not blink at each Step
                if tracker.is_current:
                    self._told = _lineage(tracker, site)
                elif not self.job:
                    steps = tracker.steps_behind
                    self._told = {"replay": "Who is it?" + f" Replay {counted(steps, 'Step')}" * bool(steps)}
        return self._told


def _is_near(tracker: Tracker) -> bool:
    """However large a world is, ids that are known are carried over one more Step."""
    engine, behind = tracker.history.engine, tracker.steps_behind
    sites = engine.layout.width * engine.layout.height
    return behind <= 1 < engine.generation or (SETTING_UP + behind) * sites <= BRIEF_REPLAY


def _lineage(tracker: Tracker, site: Site) -> dict[str, Any]:
    """Of the organism at a site. The tracker must be current."""
    register, engine, identity = tracker.register, tracker.history.engine, tracker.id_at(site)
    assert identity is not None
    living = register.living
    row = int(living.id.searchsorted(identity))
    born, founder, parent = living.born.item(row), living.founder.item(row), living.parent.item(row)
    facts = [("Id", str(identity)), ("Age", f"{register.generation - born:,}, since generation {born}")]
    overlays = []
    if engine.system.has_bodies:
        body = register.blocks.bodies.item(0, living.body.item(row))
        facts.append(("Body", str(body) if body >= 0 else "none yet"))
    facts.append(("Founder", "itself" if founder == identity else str(founder)))
    if engine.system.has_parents or parent >= 0:
        descends = tracker.descendants(identity)
        mask = np.zeros((engine.layout.height, engine.layout.width), bool)
        mask[living.y[descends], living.x[descends]] = True
        facts.append(("Descendants", f"{np.count_nonzero(descends):,} alive"))
        overlays.append({"symbol": plain(DESCENDANT), "sites": site_set(mask)})
    link = None
    if parent >= 0:
        seen = tracker.sighting(parent)
        link = f"{parent}, now at {seen.site}" if seen else f"{parent}, dead: go to its last moment"
    return {"facts": facts, "parent": link, "overlays": overlays}
