"""What a page is told about its bench: only what has changed since it was last told."""

from concurrent.futures import Executor, Future
from itertools import groupby
from time import monotonic
from typing import Any

import numpy as np

from driftbloom.lab import keepsake
from driftbloom.lab.bench import Bench
from driftbloom.lab.catalogue import preset_like
from driftbloom.lab.selection import swatch_at
from driftbloom.lab.wire import site_set, sparse
from driftbloom.lattice.geometry import Site
from driftbloom.runs.fingerprint import fingerprint
from driftbloom.runs.lives import Life
from driftbloom.runs.recipe import Recipe
from driftbloom.systems.explanation import counted, plain
from driftbloom.world import World

SMALL_WORLD = 2**17  # sites; a larger one's fingerprint is worked out aside, and follows in a later frame
MOST_MARKS = 300
MOST_MOMENTS = 1000
RECIPE_BYTES_A_SECOND = 20e6  # a long recipe is not sent again with every part of a stroke
FOOTHOLD_SECONDS = 15  # of work between footholds


class Report:
    def __init__(self, bench: Bench, aside: Executor) -> None:
        self._bench, self._aside = bench, aside
        self._told: dict[str, Any] = {}
        self._about: dict[str, object] = {}  # what each costly part was last made from
        self._fingerprint: Future[str] | None = None
        self._foothold: tuple[str, Future[bytes | None]] | None = None
        self._recipe_due = 0.0
        self._unkept: set[str] = set(bench.worlds)  # systems whose recipe the page lacks
        self.work = 0.0  # seconds since the last foothold

    @property
    def has_more(self) -> bool:
        """Whether something is under way that a later frame must bring."""
        return bool(self._fingerprint or self._foothold or self._unkept)

    def changes(self) -> dict[str, Any]:
        bench = self._bench
        if not bench.system:
            return {}
        state = {**self._timeline(), **self._moment(), **self._inspection(), **self._fingerprinted()}
        changes = {key: value for key, value in state.items() if key not in self._told or self._told[key] != value}
        self._told.update(changes)
        if bench.notice:
            changes["notice"], bench.notice = bench.notice, None
        if kept := self._kept():
            changes["kept"] = kept
        return changes

    def _is_new(self, part: str, source: object) -> bool:
        new = part not in self._about or self._about[part] != source
        self._about[part] = source
        return new

    def _timeline(self) -> dict[str, Any]:
        bench, world = self._bench, self._bench.world
        if not self._is_new("timeline", bench.revision):
            return {}
        self._unkept.add(bench.system)
        marks, can = _marks(world.recipe), {"canUndo": world.can_undo, "canRedo": world.can_redo}
        return {"system": bench.system, "revision": bench.revision, "edits": marks, **can}

    def _moment(self) -> dict[str, Any]:
        bench, world, player = self._bench, self._bench.world, self._bench.player
        state: dict[str, Any] = {"playing": player.playing, "until": player.until, "speed": player.rate}
        if self._is_new("settings", scenario := world.scenario):
            state |= {"settings": scenario.settings, "notes": scenario.rules.notes(), "preset": preset_like(scenario)}
        if self._is_new("picture", (bench.revision, world.generation, player.before is None)):
            before = None if player.before is None else sparse(player.before)
            codes = sparse(world.picture())
            state["picture"] = {"width": world.width, "height": world.height, "codes": codes, "before": before}
        return state | {"generation": world.generation, "end": world.end, "counts": world.counts}

    def _inspection(self) -> dict[str, Any]:
        bench, world = self._bench, self._bench.world
        site = None if bench.player.playing else bench.selection.site
        state: dict[str, Any] = {"selected": bench.selection.site, "following": bool(bench.selection.followed)}
        if self._is_new("explanation", site and (bench.revision, world.generation, site)):
            state["explanation"] = site and _explanation(world, site)
        if self._is_new("life", bench.life):
            state["life"] = bench.life and _life(bench.life)
        if self._is_new("pattern", pattern := bench.pattern):
            self._told.pop("pattern", None)
            height, width = pattern.cells.shape if pattern else (0, 0)
            state["pattern"] = pattern and {"width": width, "height": height, "sites": site_set(pattern.cells)}
        return state

    def _fingerprinted(self) -> dict[str, Any]:
        bench, world = self._bench, self._bench.world
        if self._is_new("fingerprint", not bench.player.playing and (bench.revision, world.generation)):
            if self._fingerprint:
                self._fingerprint.cancel()
            self._fingerprint = None
            if not bench.player.playing and world.width * world.height <= SMALL_WORLD:
                return {"fingerprint": world.fingerprint}
            if not bench.player.playing:
                self._fingerprint = self._aside.submit(fingerprint, world.arrays)
            return {"fingerprint": None}
        if self._fingerprint and self._fingerprint.done():
            done, self._fingerprint = self._fingerprint, None
            return {"fingerprint": done.result()}
        return {}

    def _kept(self) -> dict[str, Any]:
        """The entries of the keepsake that have changed."""
        bench, world = self._bench, self._bench.world
        kept: dict[str, Any] = {}
        if self._unkept and monotonic() >= self._recipe_due:
            kept = {f"recipe {name}": keepsake.packed(bench.worlds[name].recipe) for name in self._unkept}
            self._unkept, self._recipe_due = set(), monotonic() + sum(map(len, kept.values())) / RECIPE_BYTES_A_SECOND
        if self._foothold and self._foothold[1].done():
            (name, done), self._foothold = self._foothold, None
            kept[f"foothold {name}"] = done.result()
        # The state before the last Step, which an edit at the present generation leaves valid.
        if self.work > FOOTHOLD_SECONDS and not self._foothold and (earlier := world.previous_arrays):
            self._foothold, self.work = (bench.system, self._aside.submit(keepsake.foothold, world.recipe, earlier)), 0
        # A place belongs to its recipe, so it waits for it.
        if not self._unkept and self._is_new("place", place := bench.place()):
            kept["place"] = place
        return kept


def _marks(recipe: Recipe) -> list[tuple[int, str]]:
    """The generations that have edits, evenly thinned if there are very many."""
    groups = [list(group) for _, group in groupby(recipe.edits, lambda logged: logged.generation)]
    return [
        (last.generation, f"{last.edit}, after {counted(len(earlier), 'other edit')}" if earlier else str(last.edit))
        for *earlier, last in groups[:: 1 + len(groups) // MOST_MARKS]
    ]


def _explanation(world: World, site: Site) -> dict[str, Any]:
    why, overlays = world.explain(*site), []
    for overlay in sorted(why.overlays, key=lambda it: -len(it.sites)):  # so that a large one hides no small one
        mask = np.zeros((world.height, world.width), bool)
        mask[overlay.sites[:, 1], overlay.sites[:, 0]] = True
        overlays.append({"symbol": plain(overlay.symbol), "sites": site_set(mask)})
    told = {name: plain(getattr(why, name)) for name in ("site", "generation", "summary", "occupied", "sections")}
    return {**told, "overlays": overlays, "mark": plain(swatch_at(world, site).mark)}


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
