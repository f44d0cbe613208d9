"""The selected site, which may follow an organism through time."""

from collections import deque

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Site, site_in
from driftbloom.progress import Progress
from driftbloom.systems.look import Swatch
from driftbloom.world import World

LONGEST_TRAIL = 100_000


def swatch_at(world: World, site: Site) -> Swatch:
    return world.system.look.swatches[int(world.picture()[site.y, site.x])]


class Selection:
    def __init__(self) -> None:
        self.site: Site | None = None
        # Where the followed organism was at each generation up to the present. Empty unless following.
        self._trail: deque[Site] = deque(maxlen=LONGEST_TRAIL)

    @property
    def followed(self) -> Site | None:
        return self._trail[-1] if self._trail else None

    def select(self, world: World, site: tuple[int, int] | None) -> None:
        chosen = None if site is None else site_in(world.scenario.layout, *site)
        if chosen != self.site:
            self.site = chosen
            self.let_go()

    def organism(self, world: World) -> Site:
        if self.site is None or not swatch_at(world, self.site).alive:
            raise BadInput("Select an organism first.")
        return self.site

    def follow(self, world: World) -> None:
        if not self._trail:
            self._trail.append(self.organism(world))

    def let_go(self) -> None:
        self._trail.clear()

    def moved_to(self, site: Site | None) -> None:
        """Take in one Step of the followed organism. When it is gone, the selection stays where it was."""
        if site is None:
            self.let_go()
        else:
            self.site = site
            self._trail.append(site)

    def seek(self, world: World, generation: int, progress: Progress) -> None:
        """Seek, and take the selection along for as long as the followed organism lives."""
        first = world.generation
        if self.followed and generation > first:
            lookout = world.lookout(follow=self.followed)
            for _ in lookout.batches(generation - first):
                self.moved_to(lookout.followed)
                progress(world.generation - first, generation - first)
                if not self.followed:
                    break
        elif self.followed and generation < first:
            known = self._trail if first - generation < len(self._trail) else world.life(*self.followed, progress).path
            trail = list(known)[: generation - first]
            self.let_go()  # in case the seek is cancelled
            world.seek(generation, progress)
            self._trail.extend(trail)
            self.site = self.followed or self.site
        world.seek(generation, progress)

    def check(self, world: World, same_moment: bool) -> None:
        """After an edit, which may have shrunk the world, erased the organism or left its timeline."""
        if self.site and (self.site.x >= world.width or self.site.y >= world.height):
            self.select(world, None)
        if self.followed and not (same_moment and swatch_at(world, self.followed).alive):
            self.let_go()
