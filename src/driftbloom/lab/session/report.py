"""What a page is told about its workspace: only what has changed since it was last told."""

from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from driftbloom.lab.session.autosaver import Autosaver
from driftbloom.lab.session.catalogue import preset_like
from driftbloom.lab.session.explanations import described
from driftbloom.lab.session.jobs import Job
from driftbloom.lab.session.lineage import Lineage
from driftbloom.lab.session.pair_report import PairReport
from driftbloom.lab.session.previews import preview
from driftbloom.lab.session.wire import sparse
from driftbloom.lab.session.workspace import Workspace
from driftbloom.lattice.geometry import Array
from driftbloom.pictures.painter import Painter
from driftbloom.runs.fingerprint import fingerprinting
from driftbloom.runs.lives import Life
from driftbloom.runs.recipe import Recipe
from driftbloom.runs.start import pattern_text
from driftbloom.systems.explanation import counted, plain
from driftbloom.systems.look import Swatch, Symbol

SMALL_WORLD = 2**17  # sites; a larger one's fingerprint is worked out in slices, and follows in a later frame
MOST_MARKS = 300
MOST_MOMENTS = 1000


class Report:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._autosaver = workspace, Autosaver(workspace)
        self._told: dict[str, Any] = {}
        self._about: dict[str, object] = {}  # what each costly part was last made from
        self._palettes: dict[str, Any] = {}  # those of all pictures so far, by name
        self._lineage, self._pair = Lineage(), PairReport(workspace)
        self._fingerprinting: Job | None = None
        self._fingerprint: str | None = None

    def note_work(self, seconds: float) -> None:
        self._autosaver.note_work(seconds)

    def wait(self) -> float | None:
        """Seconds until `advance` has something to do."""
        return 0.0 if self._fingerprinting or self._lineage.job or self._pair.is_busy else self._autosaver.wait()

    def advance(self) -> bool:
        """Do a slice of what a later frame must bring. Return whether that is now ready."""
        if self._lineage.job:
            return self._lineage.advance()
        if not self._fingerprinting:
            pair_first = self._pair.is_busy and self._autosaver.wait() != 0
            return self._pair.advance() if pair_first else self._autosaver.advance()
        if reply := self._fingerprinting.advance():
            self._fingerprinting, self._fingerprint = None, reply.get("result")
        return reply is not None

    def changes(self) -> dict[str, Any]:
        workspace, selection = self._workspace, self._workspace.selection
        if not workspace.started:
            return {}
        state = {**self._timeline(), **self._moment(), **self._inspection(), "fingerprint": self._fingerprinted()}
        state |= self._pair.state(self)
        state = {"palettes": self._palettes, **state}
        changes = {key: value for key, value in state.items() if key not in self._told or self._told[key] != value}
        self._told.update(changes)
        if selection.follow_ended and not workspace.notice:
            workspace.tell(selection.follow_ended)
        if workspace.notice:
            changes["notice"], workspace.notice, selection.follow_ended = workspace.notice, None, None
        return changes | self._autosaver.changes()

    def picture(self, painter: Painter, before: Array | None = None) -> dict[str, Any]:
        """A picture for the next frame, which will also bring its palette."""
        codes, palette = painter.picture(), painter.palette
        self.add_palette(palette.name, palette.swatches, palette.legend)
        size = {"width": codes.shape[1], "height": codes.shape[0]}
        earlier = None if before is None else sparse(before)
        return {**size, "codes": sparse(codes), "before": earlier, "palette": palette.name}

    def add_palette(self, name: str, swatches: tuple[Swatch, ...], legend: tuple[Symbol, ...]) -> None:
        if name not in self._palettes:
            self._palettes = {**self._palettes, name: {"swatches": plain(swatches), "legend": plain(legend)}}

    def is_new(self, part: str, source: object) -> bool:
        """Whether a costly part of the report has to be made again."""
        new = part not in self._about or self._about[part] != source
        self._about[part] = source
        return new

    def _timeline(self) -> dict[str, Any]:
        workspace, world = self._workspace, self._workspace.world
        state: dict[str, Any] = {"canUndo": workspace.can_undo, "canRedo": workspace.can_redo}
        if self.is_new("timeline", workspace.revision):
            state |= {"system": world.system.name, "revision": workspace.revision, "edits": _marks(world.recipe)}
        return state

    def _moment(self) -> dict[str, Any]:
        workspace, world, player = self._workspace, self._workspace.world, self._workspace.player
        state: dict[str, Any] = {"playing": player.playing, "until": player.until, "speed": player.rate}
        if self.is_new("settings", scenario := world.scenario):
            state |= {"settings": scenario.settings, "notes": scenario.rules.notes(), "preset": preset_like(scenario)}
            state["startPattern"] = scenario.pattern and pattern_text(scenario.pattern)
        colours, painter = workspace.slot.colours, workspace.slot.colours.shown
        drawn = painter.palette, painter.trails, player.before is None
        if self.is_new("picture", (workspace.revision, world.generation, drawn)):
            state["picture"] = self.picture(painter, player.before[0] if player.before else None)
        state["colouring"] = {"by": colours.painter.colour, "trails": colours.painter.trails}
        state["catchingUp"] = colours.progress
        return state | {"generation": world.generation, "end": world.end, "counts": world.counts}

    def _inspection(self) -> dict[str, Any]:
        workspace, world, selection = self._workspace, self._workspace.world, self._workspace.selection
        site = None if workspace.player.playing else selection.site
        state: dict[str, Any] = {"selected": selection.site, "following": bool(selection.followed)}
        if self.is_new("explanation", site and (workspace.revision, world.generation, site)):
            state["explanation"] = site and described(world, site)
        state["lineage"] = self._lineage.of(workspace)
        selection.check_life(world.generation)
        if self.is_new("life", selection.life):
            state["life"] = selection.life and _life(selection.life)
        if self.is_new("pattern", pattern := workspace.pattern):
            self._told.pop("pattern", None)
            state["pattern"] = pattern and preview(pattern, world.scenario)
        return state

    def _fingerprinted(self) -> str | None:
        workspace, world = self._workspace, self._workspace.world
        paused = not workspace.player.playing
        if self.is_new("fingerprint", paused and (workspace.revision, world.generation)):
            self._fingerprinting = self._fingerprint = None
            if paused and world.width * world.height <= SMALL_WORLD:
                self._fingerprint = world.fingerprint
            elif paused:
                self._fingerprinting = Job(None, partial(fingerprinting, world.arrays))
        return self._fingerprint


def _marks(recipe: Recipe) -> list[tuple[int, str]]:
    """The generations that have edits, evenly thinned if there are very many."""
    groups = [list(group) for _, group in groupby(recipe.edits, lambda logged: logged.generation)]
    return [
        (last.generation, f"{last.edit}, after {counted(len(earlier), 'other edit')}" if earlier else str(last.edit))
        for *earlier, last in groups[:: 1 + len(groups) // MOST_MARKS]
    ]


def _life(life: Life) -> dict[str, Any]:
    path = np.array(life.path, "<u2")
    moves = np.concatenate([[True], (path[1:] != path[:-1]).any(axis=1)])
    summary = f"Alive from generation {life.first} to {life.first + len(path) - 1}. "
    summary += "Its path starts at the ring." if moves.sum() > 1 else "It has never moved."
    moments = life.moments
    if len(moments) > MOST_MOMENTS:
        summary += f" Of {len(moments):,} events, these are the first and the latest."
        moments = [moments[0], *moments[1 - MOST_MOMENTS :]]
    return {"summary": summary, "path": path[moves].tobytes(), "moments": plain(moments)}
