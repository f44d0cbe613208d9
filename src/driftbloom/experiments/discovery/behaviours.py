"""The search for behaviours: worlds that last, have structure, and look or move unlike all that were found before."""

from dataclasses import dataclass
from random import Random

import numpy as np

from driftbloom.experiments import films
from driftbloom.experiments.discovery import space
from driftbloom.experiments.discovery.looks import LAG, Looks, looks_of
from driftbloom.experiments.discovery.search import Row, Search, Tries, started
from driftbloom.lattice.geometry import Array
from driftbloom.progress import Task
from driftbloom.runs.recipe import Recipe
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.engine import POPULATION
from driftbloom.systems.registry import presets

SIDE, LARGEST_SIDE = 96, 160
STAGES = (40, 160, 600, 2000)  # generations at which a run is looked at, and dropped if it has no promise
SLICE, FRAMES = 12, 24  # Steps between yields, and in a film
FRESH = 0.35  # the share of tries that owe nothing to earlier finds
LAYOUT = {"density": float, "field_seed": int, "heading_seed": int}  # the settings of the world that tries vary
LEAST_STRUCTURE, LEAST_CHANGE, LEAST_SHARE = 0.9, 0.01, 0.015
ALIGNED = 0.6  # headings in domains are structure too, where at least a tenth of the sites are alive
APART, NEAR_APART = 0.7, 0.45  # the least distance from a new find to the others, and in a search round one world
CHOOSIER = 1 / 120  # that grows by this share with each find, since a crowded collection has more near copies


def place(looks: Looks) -> Array:
    """A point, such that worlds which are 1 apart are plainly different."""
    fine = min(1, max(0.3, (5.5 - looks.scale) / 2.5))  # a few large shapes have a direction by chance
    # Where all go one way and fill the world evenly, one weave looks much like another.
    order = looks.drift * max(0, looks.alignment)
    weave = 1 - 0.7 * order**2 * (looks.occupancy > 0.2 and looks.grain < 0.15)
    return np.array(
        [
            0.7 * np.log(looks.occupancy / (1 - looks.occupancy)) * weave,
            1.0 * np.log(looks.structure + 0.3) * weave,
            2.0 * looks.grain * weave,
            0.6 * (looks.scale - 2) * weave,
            1.0 * looks.anisotropy * fine * weave,
            0.6 * looks.squareness * fine * weave,
            1.6 * looks.loners,
            1.5 * looks.alignment,
            0.9 * looks.domain * min(1, max(0, 3 * looks.alignment)),
            1.0 * order,
            1.1 * looks.change**0.5 * weave,
            0.8 * looks.persistence,
            0.8 * looks.turnover**0.5,
            0.9 * looks.mobility,
        ]
    )


def promising(looks: Looks, strictness: float = 1) -> bool:
    """Whether it is neither noise, nor frozen, nor next to empty or full."""
    return (
        (
            looks.structure >= LEAST_STRUCTURE * strictness
            or (looks.alignment >= ALIGNED * strictness and looks.drift < 0.7 and looks.occupancy >= 0.1)
        )
        and looks.change >= LEAST_CHANGE * strictness
        and min(looks.occupancy, 1 - looks.occupancy) >= LEAST_SHARE * strictness
    )


@dataclass(frozen=True)
class BehaviourTries(Tries):
    parents: list[Row]
    places: Array  # of the finds so far
    apart: float

    def attempt(self, random: Random) -> Task[list[Row]]:
        soup = space.soup(random)
        if self.parents and not self.near and random.random() > FRESH:
            parent = random.choice(self.parents)
            rules = space.varied(self.start.system.rules, parent, random)
        else:
            parent, rules = vars(self.start.layout) if self.near else soup, self.fresh_rules(random)
        settings = soup | ({"density": parent["density"]} if random.random() < 0.7 else {}) | rules
        engine = started(self.scenario(settings))
        last = None
        for stage in STAGES:
            while engine.generation < stage - LAG:
                engine.run(min(SLICE, stage - LAG - engine.generation))
                if not 0 < engine.ledger[POPULATION] < engine.layout.width * engine.layout.height:
                    return []
                yield engine.generation, STAGES[-1]
            looks, early = (yield from looks_of(engine)), stage / STAGES[-1]
            if not looks or not promising(looks, early**0.2):
                return []
            point = place(looks)
            if last is not None and len(self.places):
                # A young world may yet become something new, the more so the more it has changed since the last look.
                leeway = min(0.5 * float(np.linalg.norm(point - last)), self.apart * (1 - early**0.3))
                if _nearest(self.places, point) < self.apart - leeway:
                    return []
            last = point
        pictures = []
        for _ in range(FRAMES):
            pictures.append(engine.picture())
            engine.run(1)
        return [looks._asdict() | {"film": films.packed(pictures)} | settings] if looks else []


class BehaviourSearch(Search):
    NAME = "behaviours"
    FIRST_ROUND = 64
    COLUMNS = dict.fromkeys(Looks._fields, float) | {"film": bytes} | LAYOUT

    def __init__(self, start: Scenario, near: bool = False, seed: int = 0) -> None:
        layout = start.layout
        if not near or layout.field == "empty" or max(layout.width, layout.height) > LARGEST_SIDE:
            start = start.changed({"size": SIDE, "field": "soup", "edges": layout.edges if near else "wrap"})
        super().__init__(start, near, seed)
        self._places = np.empty((0, len(Looks._fields)))
        known = (it for it in presets().values() if it.system is start.system)
        self._presets = [Scenario.from_preset(it.name).settings for it in known]  # known to last, so worth varying

    @property
    def _apart(self) -> float:
        return (NEAR_APART if self.near else APART) * (1 + CHOOSIER * len(self.finds))

    def tries(self) -> BehaviourTries:
        settings = [{name: it for name, it in find.items() if name != "film"} for find in self.finds]
        return BehaviourTries(self.start, self.near, self.seed, self._presets + settings, self._places, self._apart)

    def keeps(self, row: Row) -> bool:
        point = place(Looks(*(row[name] for name in Looks._fields)))
        if self.finds and _nearest(self._places, point) < self._apart:
            return False
        self._places = np.vstack([self._places, point])
        return True

    def summary(self) -> str:
        return f"{len(self.finds):,} different behaviours"

    def recipe(self, find: Row) -> Recipe:
        scenario = self.start.changed({name: find[name] for name in (*LAYOUT, *self.start.system.rules.model_fields)})
        return Recipe(scenario, generation=STAGES[-1], end=STAGES[-1])


def _nearest(places: Array, point: Array) -> float:
    return float(np.sqrt(((places - point) ** 2).sum(axis=1).min()))
