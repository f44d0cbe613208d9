"""Where two worlds differ, and how that grows."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import zip_longest

import numpy as np

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import Array, Site, pack
from driftbloom.progress import Task
from driftbloom.runs.arguments import steps_from
from driftbloom.runs.checkpoints import Budget
from driftbloom.runs.edits import Configure, Edit, Paint
from driftbloom.runs.history import History
from driftbloom.runs.recipe import Logged
from driftbloom.runs.replay import Timeline
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.causes import nearest
from driftbloom.systems.engine import Engine
from driftbloom.systems.look import Swatch, Symbol
from driftbloom.systems.protocol import System
from driftbloom.systems.state import ONLY_A, ONLY_B, SAME, UNLIKE
from driftbloom.tables import Table

LEGEND = {
    ONLY_A: Symbol("fill", "#ff9f43", "Only in A"),
    ONLY_B: Symbol("fill", "#46b4ff", "Only in B"),
    UNLIKE: Symbol("fill", "#f4f0ff", "In both, with other traits"),
    SAME: Symbol("fill", "#2b3342", "The same in both"),
}
# By the codes of `Engine.contrasted`. Those that differ count as alive.
SWATCHES = tuple(Swatch(LEGEND[code].colour, code != SAME) if code in LEGEND else Swatch() for code in range(8))

COLUMNS = {
    "generation": "generation",
    "differing": "sites that differ",
    "occupancy": "occupied in only one",
    "population_a": "population of A",
    "population_b": "population of B",
    "spread": "spread",
}


def mismatch(a: Scenario, b: Scenario) -> str | None:
    """Why two worlds cannot be compared, if they cannot."""
    if a.system.name != b.system.name:
        return f"Only worlds of one system can be compared, and these are {a.system.title} and {b.system.title}."
    first, second = (f"{it.layout.width}x{it.layout.height}" for it in (a, b))
    return None if first == second else f"Only worlds of one size can be compared, and these are {first} and {second}."


def check_comparable(a: Scenario, b: Scenario) -> None:
    if reason := mismatch(a, b):
        raise BadInput(reason)


@contextmanager
def abreast(a: History, b: History) -> Iterator[None]:
    """Hold the locks of two worlds that can be compared now. Every thread takes them in the same order."""
    with ExitStack() as locks:
        for history in sorted((a, b), key=id):
            locks.enter_context(history.lock)
        check_comparable(a.timeline.scenario, b.timeline.scenario)
        first, second = a.engine.generation, b.engine.generation
        if first != second:
            raise BadInput(
                f"Worlds are compared at one generation, and these are at {first} and {second}. "
                f"Bring them together first, as with seek({max(first, second)})."
            )
        yield


def parted_at(a: Timeline, b: Timeline) -> int | None:
    """The first generation in which two timelines may differ, or None if they are the same."""
    if (a.scenario, a.cleared) != (b.scenario, b.cleared):
        return 0
    for ours, theirs in zip_longest(a.log, b.log):
        if not (ours is theirs or (ours and theirs and _same(ours, theirs, a.scenario.system))):
            return min(it.generation for it in (ours, theirs) if it)
    return None


def _same(a: Logged, b: Logged, system: System) -> bool:
    def content(edit: Edit) -> object:
        if isinstance(edit, Configure):
            return edit.settings
        columns = [edit.column(trait).tobytes() for trait in system.traits] if isinstance(edit, Paint) else None
        return edit.sites.tobytes(), columns

    return a.generation == b.generation and content(a.edit) == content(b.edit)


def row_of(codes: Array, a: Engine, b: Engine) -> tuple[int, ...]:
    """The values of `COLUMNS`."""
    differing, wrap = codes > SAME, a.layout.wrap or b.layout.wrap
    count = int(np.count_nonzero(differing))
    occupancy = count and count - int(np.count_nonzero(codes == UNLIKE))
    spread = count and max(_span(differing.any(axis=axis), wrap) for axis in (0, 1))
    return a.generation, count, occupancy, a.population, b.population, spread


def _span(used: Array, wrap: bool) -> int:
    """The length of the shortest stretch that holds all the rows or columns in use."""
    (at,) = used.nonzero()
    direct = at.item(-1) - at.item(0) + 1
    if not wrap or 2 * direct <= len(used) or len(at) == direct:
        return int(direct)
    return int(min(direct, len(used) + 1 - (at[1:] - at[:-1]).max()))


def comparing(a: History, b: History, steps: int) -> Task[Table]:
    """Step two worlds that are `abreast`."""
    steps, rows = steps_from(a.engine.generation, steps), []
    for done in range(steps + 1):
        if done:
            a.replay.batch(1)
            b.replay.batch(1)
        rows.append(row_of(a.engine.contrasted(b.engine), a.engine, b.engine))
        yield done, steps
    columns = dict(zip(COLUMNS, np.array(rows, np.int64).T.copy(), strict=True))
    title = f"Two futures of {a.engine.system.title}"
    return Table(columns, title, "generation", labels=COLUMNS, plotted=("differing", "occupancy"))


class Sensitivity:
    """A measure, to be called in each generation. At the first call it forks, without the most central organism."""

    NAME = "sensitivity"
    DESCRIPTION = "After one organism is removed, the share of occupied sites that differ: 0 heals, 1 is all new."

    def __init__(self, history: History) -> None:
        self._history = history
        self._twin: History | None = None

    def __call__(self, world: object) -> float:
        engine = self._history.engine
        if self._twin is None:
            self._twin, layout = self._history.copy(Budget(0)), engine.layout
            if site := nearest(layout, Site(layout.width // 2, layout.height // 2), engine.snapshot().occupied()):
                self._twin.engine.clear_evidence()
                self._twin.engine.erase(pack(*site))  # not as an edit, which would drop the edits still to come
        else:
            self._twin.replay.batch(1)
        codes = engine.contrasted(self._twin.engine)
        return int(np.count_nonzero(codes > SAME)) / max(int(np.count_nonzero(codes)), 1)
