"""Play: Steps at a chosen rate, in slices so short that a Pause or a click never waits."""

from collections.abc import Sequence
from time import perf_counter

from driftbloom.lab.session.jobs import SLICE_SECONDS
from driftbloom.lab.session.selection import Selection
from driftbloom.lab.session.slots import Slot
from driftbloom.lattice.geometry import Array
from driftbloom.progress import finish
from driftbloom.runs.lookout import Halt, Lookout
from driftbloom.world import World

LONGEST_LAG = 0.1  # seconds; Steps that are later than this are not made up
DEFAULT_RATE = 30

# Play strobes when births and deaths together pass the first share of the sites, until they fall below the second.
STROBING, CALM = 0.2, 0.15
SLOWEST_STROBE = 3  # Steps a second


class Player:
    def __init__(self) -> None:
        self.rate: float | None = DEFAULT_RATE  # Steps a second; None is unlimited
        self.lookout: Lookout | None = None  # while playing
        self.before: list[Array] | None = None  # each picture of the Step before, while play strobes
        self._strobing = False
        self._most_steps = 1  # that fit in a slice
        self._due = 0.0

    @property
    def playing(self) -> bool:
        return self.lookout is not None

    @property
    def until(self) -> str | None:
        return self.lookout.until if self.lookout else None

    def play(self, lookout: Lookout) -> None:
        self.pause()
        self.lookout, self._most_steps, self._due = lookout, 1, perf_counter()

    def pause(self) -> None:
        self.lookout, self.before, self._strobing = None, None, False

    def set_rate(self, rate: float | None) -> None:
        self.rate, self._due = rate, perf_counter()

    def wait(self) -> float | None:
        """Seconds until the next slice, or None when paused."""
        return max(0.0, self._due - perf_counter()) if self.lookout else None

    def advance(self, slots: Sequence[Slot], selection: Selection) -> Halt | None:
        """Play one slice. If that ends a "Run until", pause and say why. Any second slot follows the first."""
        assert self.lookout
        world, lookout, began = slots[0].world, self.lookout, perf_counter()
        rate = None if lookout.until else self.rate
        steps = self._most_steps
        if rate:
            self._due = max(self._due, began - LONGEST_LAG)
            steps = min(steps, 1 + int((began - self._due + SLICE_SECONDS) * rate))
            self._due += steps / rate

        if self._strobing:
            self._step(world, lookout, steps - 1, selection)
            _keep_up(slots)
            self.before = [slot.colours.painter.picture().copy() for slot in slots]
        self._step(world, lookout, 1 if self._strobing else steps, selection)
        _keep_up(slots)
        slow = rate is not None and rate < SLOWEST_STROBE
        self._strobing = not slow and _turnover(world) > (CALM if self._strobing else STROBING)
        if not self._strobing:
            self.before = None

        fitting = int(steps * SLICE_SECONDS / max(perf_counter() - began, 1e-6))
        self._most_steps = max(1, min(fitting, 4 * self._most_steps))
        if lookout.halt:
            self.pause()
        return lookout.halt

    @staticmethod
    def _step(world: World, lookout: Lookout, steps: int, selection: Selection) -> None:
        for _ in lookout.batches(steps):
            if selection.followed:
                selection.moved_to(lookout.followed, world.generation)


def _keep_up(slots: Sequence[Slot]) -> None:
    for slot in slots[1:]:
        finish(slot.history.seeking(slots[0].world.generation))
    for slot in slots:
        slot.colours.keep_up()


def steady_stop(world: World, generation: int) -> int:
    """Where a held key or a dragged timeline stops. An even number of Steps keeps an inverting field from flashing."""
    steps = generation - world.generation
    if steps % 2 == 0 or generation in (0, world.end) or _turnover(world) <= STROBING:
        return generation
    return generation + (1 if steps > 0 else -1)


def _turnover(world: World) -> float:
    counts, system = world.counts, world.system
    return sum(counts[name] for name in system.births + system.deaths) / (world.width * world.height)
