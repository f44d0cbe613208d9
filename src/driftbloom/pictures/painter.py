"""A world's picture in a chosen colouring, with trails. The page and the picture files both show this."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array
from driftbloom.observers.tracker import Tracker
from driftbloom.pictures.palettes import COLOURINGS, FADES, Palette, check_colour, palette_of
from driftbloom.progress import Task
from driftbloom.runs.arguments import whole

LONGEST_TRAIL = 64  # Steps
MOST_TRAIL_SITES = 2**26  # a world's sites times its trails' Steps, which bounds their memory


class Painter:
    def __init__(self, tracker: Tracker, colour: str | None = None, trails: int = 0) -> None:
        """`colour` names one of `COLOURINGS`, or is None for the system's own. `trails` is their length in Steps."""
        system, layout = tracker.history.engine.system, tracker.history.engine.layout
        check_colour(system, colour)
        self.tracker, self.colour, self.trails = tracker, colour, whole("trails", trails, 0, LONGEST_TRAIL)
        if self.trails and not system.moves:
            raise BadInput(f"Nothing moves in {system.title}, so it has no trails.")
        if self.trails > (longest := MOST_TRAIL_SITES // (layout.width * layout.height)):
            raise BadInput(f"Trails in a {layout.width}x{layout.height} world can be at most {longest} Steps long.")
        self.palette: Palette = palette_of(system.name, system.look, colour, bool(trails))
        self._shades = COLOURINGS[colour].shades if colour else None
        self._needs_identities = bool(self._shades or trails)

    @contextmanager
    def _tracking(self) -> Iterator[Tracker]:
        """Others share the tracker, and should not pay for these trails."""
        before, self.tracker.trail = self.tracker.trail, max(self.tracker.trail, self.trails)
        try:
            yield self.tracker
        finally:
            self.tracker.trail = before

    @property
    def is_ready(self) -> bool:
        with self._tracking() as tracker:
            return not self._needs_identities or tracker.is_current

    def catching_up(self) -> Task[None]:
        """Become ready. If this is cancelled, its work is kept."""
        if self._needs_identities:
            task = self.tracker.catching_up()
            while True:
                with self._tracking():
                    if (progress := next(task, None)) is None:
                        return
                yield progress

    def picture(self) -> Array:
        """A uint8 `[y, x]` array of codes into the palette's swatches. The painter must be ready."""
        own, palette = self.tracker.history.engine.picture(), self.palette
        codes = own
        if self.colour and not self._shades:
            table = palette.organisms[np.arange(len(palette.own_shades)), palette.own_shades]
            codes = np.frombuffer(own.tobytes().translate(table.tobytes().ljust(256)), np.uint8).reshape(own.shape)
        if not self._needs_identities:
            return codes
        with self._tracking() as tracker:
            living, codes = tracker.register.living, codes.copy()
            sites = living.y * own.shape[1] + living.x
            shades = (self._shades(tracker) if self._shades else palette.own_shades.take(own.take(sites))).astype(
                np.intp
            )
            if self._shades:
                codes.put(sites, palette.organisms[own.take(sites), shades])
            if self.trails:
                self._draw_trails(codes, own, shades)
        return codes

    def _draw_trails(self, codes: Array, own: Array, shades: Array) -> None:
        """On the empty sites where the living have stood, the latest on top. With no lines, none spans a seam."""
        ink = np.zeros(own.size, np.uint16)  # 1 more than a place in a row of the palette's trails
        firsts = shades.astype(np.uint16) * len(FADES) + 1
        for ago in range(self.trails, 0, -1):
            x, y = self.tracker.places(ago)
            ink[y * own.shape[1] + x] = firsts[: len(x)] + (ago - 1) * len(FADES) // self.trails
        living = self.tracker.register.living
        ink[living.y * own.shape[1] + living.x] = 0
        sites = np.flatnonzero(ink)
        rows = self.palette.trails.reshape(len(self.palette.trails), -1)
        codes.put(sites, rows[own.take(sites), ink.take(sites) - 1])
