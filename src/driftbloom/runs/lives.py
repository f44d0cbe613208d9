"""How an organism got where it is: its past, replayed backward on an engine of its own."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple

from driftbloom.lattice.geometry import Array, Site, pack, site_of
from driftbloom.progress import Task
from driftbloom.runs.edits import Paint
from driftbloom.runs.history import History
from driftbloom.runs.replay import Replay
from driftbloom.systems.explanation import plain
from driftbloom.systems.fates import NOWHERE, Fate, Fates, row_of

FIRST_STRETCH = 16  # Steps replayed at once. It doubles, since most lives are short and a few very long...
LONGEST_STRETCH = 1024  # ...up to this many,
STRETCH_BYTES = 64 * 2**20  # or this much of their fates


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


class _Passage(NamedTuple):
    """One Step of a life."""

    origin: Site
    fate: Fate
    has_child: bool


def tracing(history: History, site: Site) -> Task[Life]:
    """The life of the organism at an occupied site. The world does not move."""
    present = generation = history.engine.generation
    kinds, earlier_steps = history.engine.system.fates, _steps_before(history)
    painted = _painted(history)
    here, passages = pack(*site).item(), []
    while True:
        if generation in painted and any(here in sites for sites in painted[generation]):
            birth = Moment(generation, site_of(here), "birth", "Painted.")
            break
        if generation == 0:
            birth = Moment(0, site_of(here), "birth", "Part of the starting field.")
            break
        while (fates := next(earlier_steps)) is None:
            yield present - generation, present
        if (row := row_of(fates.destination, here)) < 0:
            birth = _birth(history, generation - 1, site_of(here), fates.parent.item(row_of(fates.newborn, here)))
            break
        here, generation = fates.origin.item(row), generation - 1
        has_child = row_of(fates.parent, here) >= 0
        passages.append(_Passage(site_of(here), kinds[fates.fate.item(row)], has_child))
    passages.reverse()
    moments = yield from _telling(history, generation, passages)
    return Life(generation, [*(it.origin for it in passages), site], list(_merge_blocks([birth, *moments])))


def _painted(history: History) -> dict[int, list[Array]]:
    painted = defaultdict(list)
    for logged in history.timeline.log:
        if isinstance(logged.edit, Paint):
            painted[logged.generation].append(logged.edit.sites)
    return painted


def _birth(history: History, generation: int, site: Site, parent: int) -> Moment:
    if parent != NOWHERE:
        return Moment(generation, site_of(parent), "birth", f"Born at {site} to the parent at {site_of(parent)}.")
    return Moment(generation, site, "birth", history.engine.system.birth_text.format(site=site))


def _steps_before(history: History) -> Iterator[Fates | None]:
    """The fates of each earlier Step, latest first. It yields None while it replays its way to more."""
    end, stretch, spare = history.engine.generation, FIRST_STRETCH, None
    while end:
        replay = Replay.before(max(0, end - stretch), history.timeline, history.checkpoints, spare)
        engine, steps, size = replay.engine, deque[Fates](), 0
        yield from (None for _ in replay.advancing_to(end - 2 * stretch))
        while engine.generation < end:
            replay.batch(1, before_edits=lambda: steps.append(engine.fates()))  # noqa: B023 (called at once)
            size += sum(column.nbytes for column in steps[-1])
            if size > STRETCH_BYTES and len(steps) > 1:
                size -= sum(column.nbytes for column in steps.popleft())
            yield None
        yield from reversed(steps)
        end, stretch, spare = end - len(steps), min(2 * stretch, 2 * len(steps), LONGEST_STRETCH), engine


def _telling(history: History, first: int, passages: list[_Passage]) -> Task[list[Moment]]:
    """The events of a life that began at `first`. Only the Steps with something new to tell are looked into."""
    moments: list[Moment] = []
    replay: Replay | None = None
    for generation, (last, it) in enumerate(zip([None, *passages], passages, strict=False), first):
        eventful = last is None or last.fate.dies or it.fate.dies or it.has_child
        if not eventful and it.fate.blocked and it == last:
            moments.append(replace(moments[-1], generation=generation))
        elif eventful or it.fate.blocked:
            checkpoint = history.checkpoints.latest(generation)
            if replay is None or (checkpoint and checkpoint.snapshot.generation > replay.engine.generation):
                spare = replay.engine if replay else None
                replay = Replay.before(generation, history.timeline, history.checkpoints, spare)
            yield from ((generation - first, len(passages)) for _ in replay.advancing_to(generation))
            moments += _moments(replay, it.origin)
            yield generation - first, len(passages)
    return moments


def _moments(replay: Replay, origin: Site) -> list[Moment]:
    """Take a Step, and tell what it does to one organism."""
    generation, events = replay.engine.generation, []
    replay.batch(1, before_edits=lambda: events.extend(replay.engine.events(origin)))
    return [Moment(generation, it.site, it.kind, it.text) for it in events]


def _merge_blocks(moments: list[Moment]) -> Iterator[Moment]:
    """Tell a block that lasts for many Steps once."""
    runs = groupby(enumerate(moments), lambda it: (it[1].kind, it[1].site, it[1].generation - it[0]))
    for _, run in runs:
        first, *rest = (moment for _, moment in run)
        if rest and first.kind == "block":
            yield replace(first, text=f"{first.text} The first of {len(rest) + 1:,} blocks in a row.")
        else:
            yield from (first, *rest)
