"""How an organism got where it is: its past, replayed backward on an engine of its own."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from driftbloom.lattice.geometry import Site, pack
from driftbloom.progress import Task
from driftbloom.runs.edits import Paint
from driftbloom.runs.history import History
from driftbloom.runs.replay import Replay
from driftbloom.systems.engine import Event, Snapshot
from driftbloom.systems.explanation import plain

FIRST_STRETCH = 16  # Steps replayed at once. It doubles, since most lives are short and a few very long...
STRETCH_BYTES = 64 * 2**20  # ...up to this much of states


@dataclass(frozen=True)
class Moment:
    """An event in a life. Inspecting `site` at `generation` shows why it happened."""

    generation: int
    site: Site
    kind: str
    text: str


@dataclass(frozen=True, repr=False)
class Life:
    first: int  # the generation at which it appeared
    path: list[Site]  # where it was at each generation from then to the present
    moments: list[Moment]

    def __str__(self) -> str:
        head = f"The organism at {self.path[-1]} has lived from generation {self.first}, when it was at {self.path[0]}."
        return "\n".join([head, *(f"{it.generation:>8}  {it.site!s:<13} {it.text}" for it in self.moments)])

    def __repr__(self) -> str:
        return f"<Life from generation {self.first}, with {len(self.moments)} moments>"

    def as_dict(self) -> dict[str, Any]:
        return dict(plain(self))


def tracing(history: History, site: Site) -> Task[Life]:
    """The life of the organism at an occupied site. The world does not move."""
    present = generation = history.engine.generation
    engine = history.timeline.scenario.system.new_engine(history.engine.layout, history.engine.rules)
    path, moments, earlier_states = [site], [], _states_before(history)
    while True:
        edits = history.timeline.edits_at(generation)
        if any(isinstance(logged.edit, Paint) and pack(*site)[0] in logged.edit.sites for logged in edits):
            moments.append(Moment(generation, site, "birth", "Painted."))
            break
        if generation == 0:
            moments.append(Moment(0, site, "birth", "Part of the starting field."))
            break
        while (state := next(earlier_states)) is None:
            yield present - generation, present
        engine.restore(state)
        engine.run(1)
        origin = engine.origin(site)
        if isinstance(origin, Event):
            moments.append(Moment(generation - 1, origin.site, origin.kind, origin.text))
            break
        site, generation = origin, generation - 1
        path.append(site)
        moments += [Moment(generation, it.site, it.kind, it.text) for it in reversed(engine.passage(site).events)]
        yield present - generation, present
    return Life(generation, path[::-1], list(_merge_blocks(moments[::-1])))


def _states_before(history: History) -> Iterator[Snapshot | None]:
    """The state at each earlier generation, latest first. It yields None while it replays its way to more."""
    end, stretch, spare = history.engine.generation, FIRST_STRETCH, None
    longest = max(1, STRETCH_BYTES // history.engine.snapshot().nbytes)
    while end:
        first = max(0, end - min(stretch, longest))
        replay = Replay.before(first, history.timeline, history.checkpoints, spare)
        yield from (None for _ in replay.advancing_to(first))
        states = [replay.engine.snapshot()]
        while len(states) < end - first:
            yield from (None for _ in replay.advancing_to(first + len(states)))
            states.append(replay.engine.snapshot())
        yield from reversed(states)
        end, stretch, spare = first, 2 * stretch, replay.engine


def _merge_blocks(moments: list[Moment]) -> Iterator[Moment]:
    """Tell a block that lasts for many Steps once."""
    runs = groupby(enumerate(moments), lambda it: (it[1].kind, it[1].site, it[1].generation - it[0]))
    for _, run in runs:
        first, *rest = (moment for _, moment in run)
        if rest and first.kind == "block":
            yield replace(first, text=f"{first.text} The first of {len(rest) + 1:,} blocks in a row.")
        else:
            yield from (first, *rest)
