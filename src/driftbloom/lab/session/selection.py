"""The selected site, which may follow an organism through time, and the life that is on show."""

from collections import deque

from driftbloom.errors import BadInput
from driftbloom.lab.session.slots import Slot
from driftbloom.lattice.geometry import Site, site_in
from driftbloom.progress import Task
from driftbloom.runs.lives import Life, tracing
from driftbloom.systems.look import Swatch
from driftbloom.world import World

LONGEST_TRAIL = 100_000


def swatch_at(world: World, site: Site) -> Swatch:
    return world.system.look.swatches[int(world.picture()[site.y, site.x])]


class Selection:
    def __init__(self) -> None:
        self.site: Site | None = None
        self.life: Life | None = None
        self.follow_ended: str | None = None  # why, until the user has been told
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

    def let_go(self, reason: str | None = None) -> None:
        """There is a reason whenever this is not the user's own choice."""
        if reason:
            self.follow_ended = f"Follow has ended: {reason}."
        self._trail.clear()

    def moved_to(self, site: Site | None, generation: int) -> None:
        """Take in one Step of the followed organism. When it is gone, the selection stays where it was."""
        if site is None:
            self.let_go(f"the organism is gone at generation {generation}. It was last at {self.site}")
        else:
            self.site = site
            self._trail.append(site)

    def seeking(self, slot: Slot, generation: int) -> Task[None]:
        """Seek, and take the selection along for as long as the followed organism lives."""
        world, first = slot.world, slot.world.generation
        if self.followed and generation > first:
            lookout = world.lookout(follow=self.followed)
            for _ in lookout.batches(generation - first):
                self.moved_to(lookout.followed, world.generation)
                yield world.generation - first, generation - first
                if not self.followed:
                    break
        elif self.followed and generation < first:
            known = list(self._trail)
            if first - generation >= len(known):
                known = (yield from tracing(slot.history, self.followed)).path
            trail = known[: generation - first]
            self.let_go("the way back was cancelled")  # which holds only if the seek does not end
            yield from slot.history.seeking(generation)
            self._trail.extend(trail)
            self.site, self.follow_ended = self.followed or self.site, None
            if not trail:
                self.let_go(f"the organism first appears at generation {first - len(known) + 1}")
        yield from slot.history.seeking(generation)

    def check(self, world: World, same_moment: bool) -> None:
        """After an edit, which may have shrunk the world, erased the organism or left its timeline."""
        self.life = None
        if self.followed and not same_moment:
            self.let_go("the world has gone to another moment")
        elif self.followed and not swatch_at(world, self.followed).alive:
            self.let_go("the organism was erased")
        if self.site and (self.site.x >= world.width or self.site.y >= world.height):
            self.select(world, None)

    def check_life(self, generation: int) -> None:
        """A life is told only while the selection is on it: on its path, or at one of its events."""
        if life := self.life:
            age = generation - life.first
            on_path = 0 <= age < len(life.path) and life.path[age] == self.site
            if not on_path and not any((it.generation, it.site) == (generation, self.site) for it in life.moments):
                self.life = None
