"""The search for objects. It goes after *motions*: a period with a shift, up to turning and mirroring.

A try lets a soup thin out and follows each small cluster alone. Most tries vary the rules of an earlier find, and put
copies of that find among the soup's clusters, since a rare object is most often next to another.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate
from random import Random

import numpy as np

from driftbloom.experiments.discovery import space
from driftbloom.experiments.discovery.search import Row, Search, Tries, started
from driftbloom.experiments.finds import OBJECT_COLUMNS, alone, object_row
from driftbloom.observers.objects import codes
from driftbloom.observers.objects.cells import Cells, clusters, extent, moved, shape
from driftbloom.observers.objects.parts import cycles_within
from driftbloom.observers.objects.plane import LONGEST, Plane, Shift
from driftbloom.progress import Task
from driftbloom.runs.recipe import Recipe
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.engine import POPULATION

type Motion = tuple[int, int, int]

SIDES = (40, 128)  # of a soup. The larger is made only where the smaller has shown promise.
STAGES = ((16, 0.5), (16, 0.3), (32, 0.2))  # Steps of a soup, and the share of the sites that may then be alive
GAP = 3  # between clusters
LARGEST, WIDEST = 64, 32  # of a cluster that is followed
MOST_CLUSTERS = 24
PATIENCE = (24, 96, 400, LONGEST)  # the periods that are looked for, each from where the last look ended
ENOUGH = 512  # phases in the objects of one try, since each takes time to work out
EXAMPLES = 4  # of a motion. After those, only a smaller object is a find.
DAMAGED = 4  # copies of a parent in a try
UNVARIED = 0.3  # the share of tries that keep the rules that they start from
HINTED = 0.75  # the share of fresh rules that take the system's own advice
FRESH = 0.2  # the share of tries that owe nothing to earlier finds


def motion(period: int, shift: Shift) -> Motion:
    return period, *sorted(map(abs, shift))  # type: ignore[return-value]


def motion_of(find: Row) -> Motion:
    return motion(find["period"], (find["shift_x"], find["shift_y"]))


@dataclass(frozen=True)
class ObjectTries(Tries):
    parents: list[Row]
    weights: list[float]  # cumulative
    trust: float  # the share of tries that start from a parent
    to_beat: dict[Motion, int]  # the least population of each motion that has its examples

    def attempt(self, random: Random) -> Task[list[Row]]:
        system, parent = self.start.system, None
        if random.random() < self.trust:
            (parent,) = random.choices(self.parents, cum_weights=self.weights)
        rules = space.varied(system.rules, parent, random) if parent and not self.near else self.fresh_rules(random)
        if not (parent or self.near) and random.random() < HINTED:
            rules |= {name: random.choice(values) for name, values in system.rules.GOOD_FOR_OBJECTS.items()}
        if random.random() < UNVARIED and (parent or self.near):
            rules = {name: (parent or vars(self.start.rules))[name] for name in rules}
        settings = {"edges": "wrap", "field": "soup", **space.soup(random), **rules}
        small = self.scenario({"size": SIDES[0], **settings})
        plane, rows, met = Plane(system, small.rules), dict[str, Row](), set[Motion]()
        found = yield from _thinned(small, plane, choosy=not (parent or self.near))
        if found is None:
            return []
        found = sorted(found, key=len)[-3:]
        pattern = codes.decode(system, parent["code"]) if parent else self.start.pattern
        if pattern and 0 < pattern.population <= LARGEST:
            cells = plane.cells_of(pattern)
            found += [cells, *(_damaged(cells, random) for _ in range(DAMAGED))]
        yield from self._follow(plane, found, rows, met)
        if met:
            found = yield from _thinned(small.changed({"size": SIDES[1]}), plane)
            yield from self._follow(plane, found or [], rows, met)
        return [row | {"variety": len(met)} | rules for row in rows.values()]

    def _follow(self, plane: Plane, found: list[Cells], rows: dict[str, Row], met: set[Motion]) -> Task[None]:
        """Add what clusters become to the rows, by code, and their motions to those met, if they last over a Step."""
        counts = Counter(shape(cells, plane.columns) for cells in found)
        distinct = {shape(cells, plane.columns): cells for cells in found}
        # The largest come first, since the small ones are the same few over and over.
        waiting = sorted(((it, counts[key], 0) for key, it in distinct.items()), key=lambda it: -len(it[0]))
        waiting, seen = waiting[:MOST_CLUSTERS], set[bytes]()
        for cells, count, stage in waiting:
            if sum(row["period"] for row in rows.values()) > ENOUGH:
                return
            longest = LONGEST if plane.has_clocks else PATIENCE[stage]
            period, shift, last = yield from plane.trial(cells, longest, LARGEST)
            if period > 1:
                met.add(motion(period, shift))
            if not period and stage + 1 < len(PATIENCE):
                for piece in filter(_is_small, clusters(last, GAP + stage)[:3]):
                    if (key := shape(piece, plane.columns)) not in seen and key not in distinct:
                        seen.add(key)
                        waiting.append((piece, count, stage + 1))
            elif period and self._wanted(period, shift, len(cells)):
                for cycle in (yield from cycles_within(plane, cells, period)):
                    if self._wanted(cycle.period, cycle.shift, min(map(len, cycle.phases))):
                        row = object_row(plane.system, cycle)
                        rows.setdefault(row["code"], row | {"count": 0})["count"] += count

    def _wanted(self, period: int, shift: Shift, population: int) -> bool:
        return population < self.to_beat.get(motion(period, shift), LARGEST + 1)


def _thinned(scenario: Scenario, plane: Plane, choosy: bool = False) -> Task[list[Cells] | None]:
    """The small clusters of a soup, or None if it stays too thick to have any.

    If `choosy`, so is one in which nobody is born any more, where objects could have births. It holds only convoys.
    """
    engine, side = started(scenario), scenario.layout.width
    for steps, share in STAGES:
        for _ in range(steps // 8):
            rows = engine.run(8)
            yield 0, 1
        if engine.ledger[POPULATION] > share * side**2:
            return None
        if not engine.ledger[POPULATION]:
            return []
    if choosy and not plane.barred and not any(rows[name].any() for name in plane.system.births):
        return None
    return [it for it in clusters(plane.cells(engine.snapshot()), GAP, (side, side)) if _is_small(it)]


def _damaged(cells: Cells, random: Random) -> Cells:
    """With one organism gone, or with some of them copied to nearby sites."""
    if len(cells) > 2 and random.random() < 0.4:
        return np.delete(cells, random.randrange(len(cells)), axis=0)
    most = random.choice((1, extent(cells) + 1))
    copies = cells[random.sample(range(len(cells)), random.choice((1, min(len(cells), LARGEST // 4))))]
    both = np.concatenate([cells, moved(copies, (random.randint(-most, most), random.randint(-most, most)))])
    return both[np.unique(both[:, 1] * 2**16 + both[:, 0], return_index=True)[1]]


def _is_small(cells: Cells) -> bool:
    return len(cells) <= LARGEST and extent(cells) <= WIDEST


class ObjectSearch(Search):
    NAME = "objects"
    FIRST_ROUND = 128
    COLUMNS = OBJECT_COLUMNS | {"variety": int}

    def __init__(self, start: Scenario, near: bool = False, seed: int = 0) -> None:
        super().__init__(start, near, seed)
        self.motions: dict[Motion, list[Row]] = {}

    def tries(self) -> ObjectTries:
        parents, weights, lively = [], [], [(key, finds) for key, finds in self.motions.items() if key[0] > 1]
        kinds = Counter(any(key[1:]) for key, _ in lively)
        for key, finds in lively:
            # Rules that gave much are likely to give more. Rare motions count for more, and so does whichever
            # there are fewer of, travellers or oscillators.
            share = 1 / (kinds[any(key[1:])] + 4) / min(len(finds), EXAMPLES) / len(finds)
            parents += finds
            weights += [share * (1 + min(find["variety"], 8)) for find in finds]
        trust = min(1 - FRESH, (len(lively) / 24) ** 2)
        to_beat = {key: _least(finds) for key, finds in self.motions.items() if len(finds) >= EXAMPLES}
        return ObjectTries(self.start, self.near, self.seed, parents, list(accumulate(weights)), trust, to_beat)

    def keeps(self, row: Row) -> bool:
        finds = self.motions.setdefault(motion_of(row), [])
        for find in finds:
            if all(find[name] == row[name] for name in ("code", *self.start.system.rules.model_fields)):
                find["count"] += row["count"]
                return False
        if len(finds) >= EXAMPLES and row["population"] >= _least(finds):
            return False
        finds.append(row)
        return True

    def summary(self) -> str:
        motions, travelling = len(self.motions), sum(any(key[1:]) for key in self.motions)
        return f"{len(self.finds):,} objects with {motions:,} different motions, {travelling:,} of them travelling"

    def showcase(self) -> list[int]:
        """The smallest of each motion, with the travellers first."""
        numbers = {id(find): number for number, find in enumerate(self.finds)}
        keys = sorted(self.motions, key=lambda key: (not any(key[1:]), key))
        return [numbers[id(min(self.motions[key], key=lambda find: find["population"]))] for key in keys]

    def recipe(self, find: Row) -> Recipe:
        rules = {name: find[name] for name in self.start.system.rules.model_fields}
        return alone(self.start.changed({"size": SIDES[-1], "field": "empty", **rules}), find["code"])


def _least(finds: list[Row]) -> int:
    return int(min(find["population"] for find in finds))
