"""A sweep's design: which runs it has. A run's settings follow from its number, so nothing is ever listed."""

import hashlib
import itertools
import math
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from driftbloom.errors import BadInput, unknown
from driftbloom.experiments.sweeps.axes import Axis, read_axis, setting
from driftbloom.lattice.settings import LAST_GENERATION, MAX_SEED
from driftbloom.observers.differences import Sensitivity
from driftbloom.observers.measures import check_names, measures_of
from driftbloom.patterns import Pattern
from driftbloom.runs.arguments import whole
from driftbloom.runs.recipe import Recipe
from driftbloom.runs.scenario import LAYOUT_NAMES, Scenario
from driftbloom.runs.start import check_start, starting_pattern
from driftbloom.systems.protocol import System
from driftbloom.systems.registry import BUILT_IN, SYSTEMS

MOST_RUNS = 10_000_000
KEYS = ("preset", "scenario", "steps", "replicates", "measure_from", "sensitivity", "sample", "seed", "set", "vary")
SCENARIO_KEYS = {
    "system": "A sweep names a preset, not a `system`: "
    + ", or ".join(f'preset = "{it.default_preset}" for {it.name}' for it in BUILT_IN.values())
    + ".",
    **{
        table: f"A sweep has no `{table}` table. Settings go under [set] or [vary], by their bare names."
        for table in ("world", "rules")
    },
}
SEEDS = ("field_seed", "heading_seed")


@dataclass(frozen=True)
class Design:
    """A point is one choice of the varied settings. Runs are numbered replicate by replicate, so that an unfinished
    sweep already covers every point. Stored results are opened by number: what a number means must never change.
    """

    first: Scenario  # with the first value of each axis, but with the field "pattern" if any run has it
    fixed: dict[str, Any]  # `[set]`
    axes: tuple[Axis, ...]
    steps: int
    replicates: int
    measure_from: int
    sample: int | None
    seed: int
    sensitivity: bool = False
    # The user's own, by name: each one's `description`, and a digest of its `code`.
    measures: dict[str, dict[str, str]] = field(default_factory=dict)

    @classmethod
    def from_mapping(cls, mapping: Mapping[str, Any]) -> Self:
        """Read the form that sweep files have, and make sure that every run can be made."""
        for key in mapping:
            if key not in KEYS:
                raise _misplaced(key) or unknown("key", key, KEYS)
        if "steps" not in mapping:
            raise BadInput("A sweep needs `steps`, the length of each run, above its first table.")
        steps = whole("steps", mapping["steps"], 1, LAST_GENERATION)
        sample = whole("sample", mapping["sample"], 1, MOST_RUNS) if "sample" in mapping else None
        if not isinstance(sensitivity := mapping.get("sensitivity", False), bool):
            raise BadInput(f"sensitivity must be true or false, not {reprlib.repr(sensitivity)}.")
        base = _base(mapping)
        settings, pattern = dict(_table(mapping, "set")), base.pattern
        if "pattern" in settings:  # it is kept in the scenario
            pattern = starting_pattern(base.system, settings.pop("pattern"))
            settings |= {} if "field" in {*settings, *_table(mapping, "vary")} else {"field": "pattern"}
        fixed = {name: setting(name, value, base) for name, value in settings.items()}
        axes = tuple(read_axis(name, given, base, bool(sample)) for name, given in _table(mapping, "vary").items())
        design = cls(
            first=_first_of_all_that_fit(base, pattern, fixed, axes),
            fixed=fixed,
            axes=axes,
            steps=steps,
            replicates=whole("replicates", mapping.get("replicates", 1), 1, MOST_RUNS),
            measure_from=whole("measure_from", mapping.get("measure_from", 0), 0, steps),
            sample=sample,
            seed=whole("seed", mapping.get("seed", 0), 0, MAX_SEED),
            sensitivity=sensitivity,
        )
        design._check_size()
        return design

    @classmethod
    def from_stored(cls, mapping: Mapping[str, Any]) -> Self:
        """Read what `as_mapping` gives."""
        measures = mapping.get("measures", {})
        if not isinstance(measures, dict) or not all(
            isinstance(it, dict) and isinstance(it.get("description"), str) for it in measures.values()
        ):
            raise BadInput("The list of measures is damaged.")
        design = cls.from_mapping({key: value for key, value in mapping.items() if key != "measures"})
        return design.with_measures(measures)

    def with_measures(self, measures: dict[str, dict[str, str]]) -> Self:
        names = [*[Sensitivity.NAME] * self.sensitivity, *measures]
        check_names(names, self.system)
        taken = {*names, *(it.name for it in measures_of(self.system))}
        for name in measures:
            for end in ("_low", "_high"):
                if twin := {name + end, name.removesuffix(end)} & (taken - {name}):
                    raise BadInput(
                        f"A sweep cannot have the measure {name!r} beside {twin.pop()!r}: "
                        "in summary.csv, _low and _high are the ends of an interval."
                    )
        return replace(self, measures=measures)

    def as_mapping(self) -> dict[str, Any]:
        """With the scenario written out, so that it means the same whatever becomes of a preset or a file."""
        return {
            "scenario": self.first.as_mapping(),
            "steps": self.steps,
            "replicates": self.replicates,
            "measure_from": self.measure_from,
            **({"sensitivity": True} if self.sensitivity else {}),
            **({"sample": self.sample} if self.sample else {}),
            "seed": self.seed,
            "set": self.fixed,
            "vary": {axis.name: axis.as_written() for axis in self.axes},
            **({"measures": self.measures} if self.measures else {}),
        }

    @property
    def system(self) -> System:
        return self.first.system

    @cached_property
    def grid(self) -> int:
        """The number of ways to choose the varied settings."""
        return math.prod(len(axis) for axis in self.axes)

    @property
    def most_sites(self) -> int:
        """Of the largest world."""
        largest = {axis.name: axis.values[-1] for axis in self.axes if axis.name in ("width", "height")}
        sizes = [{"size": size} for axis in self.axes if axis.name == "size" for size in axis.extremes]
        return max(it.width * it.height for it in map(self.first.layout_with, sizes or [largest]))

    @property
    def points(self) -> int:
        return self.sample or self.grid

    @property
    def runs(self) -> int:
        return self.points * self.replicates

    def varied(self, point: int) -> dict[str, Any]:
        """The varied settings at a point. In a grid, the last axis changes fastest."""
        place = _shuffled(point, self.grid, self.seed) if self.sample else point
        values = {}
        for axis in reversed(self.axes):
            place, index = divmod(place, len(axis))
            values[axis.name] = axis.values[index]
        return values

    def scenario(self, run: int) -> Scenario:
        seeds = {name: (start + run) & MAX_SEED for name, start in self._free_seeds.items()}
        return self.first.changed(seeds | self.varied(run % self.points))

    def recipe(self, run: int) -> Recipe:
        """Of a run at its last generation."""
        return Recipe(self.scenario(whole("run", run, 0, self.runs - 1)), generation=self.steps, end=self.steps)

    @cached_property
    def _free_seeds(self) -> dict[str, int]:
        """The seeds that the sweep leaves open, as run 0 has them. They count up, so no two runs share one."""
        named = {*self.fixed, *(axis.name for axis in self.axes)}
        return {name: _hashed(32, name, self.seed) for name in SEEDS if name not in named}

    def _check_size(self) -> None:
        if self.sample and self.sample > self.grid:
            raise BadInput(f"sample must be at most {self.grid}, the number of points in [vary], not {self.sample}.")
        if self.runs > MOST_RUNS:
            raise BadInput(
                f"This sweep has {self.runs:,} runs, and the limit is {MOST_RUNS:,}. "
                "Vary less, or take a random `sample` of the points."
            )
        if self.replicates > 1 and not self._free_seeds:
            raise BadInput(
                "With both field_seed and heading_seed given, all replicates would be the same run. "
                "Leave a seed out; the sweep's own `seed` makes it repeatable."
            )


def _table(mapping: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    table = mapping.get(name, {})
    if not isinstance(table, Mapping):
        raise BadInput(f"[{name}] must be a table of settings, not {reprlib.repr(table)}.")
    for key, value in table.items():
        if key in KEYS:
            raise BadInput(
                f"'{key}' is not a setting, and has one value: move it out of [{name}], above the first table."
            )
        if key in SCENARIO_KEYS:
            raise BadInput(SCENARIO_KEYS[key])
        if (name, key) == ("vary", "pattern"):
            raise BadInput("A sweep has one pattern, which goes under [set].")
        if name == "set" and isinstance(value, list | Mapping):
            raise BadInput(f"[set] takes one value of {key}, not {reprlib.repr(value)}. Several go under [vary].")
    return table


def _misplaced(key: str) -> BadInput | None:
    """The error for a key that is right in a scenario or a table, but not at the top of a sweep."""
    if key in SCENARIO_KEYS:
        return BadInput(SCENARIO_KEYS[key])
    if key == "measures":
        return BadInput("Measures of your own are Python functions, given as sweep(design, out, measures=...).")
    if key in LAYOUT_NAMES or any(key in system.rules.model_fields for system in SYSTEMS.values()):
        return BadInput(f"'{key}' is a setting, and belongs under [set] or [vary].")
    return None


def _base(mapping: Mapping[str, Any]) -> Scenario:
    if ("preset" in mapping) == ("scenario" in mapping):
        raise BadInput('A sweep starts from either a preset, as in preset = "foam", or a `scenario`.')
    if "preset" in mapping:
        return Scenario.from_preset(mapping["preset"])
    given = mapping["scenario"]
    return given if isinstance(given, Scenario) else Scenario.from_mapping(given)


def _first_of_all_that_fit(
    base: Scenario, pattern: Pattern | None, fixed: dict[str, Any], axes: tuple[Axis, ...]
) -> Scenario:
    """Rules that fit the world at every corner of the grid fit it everywhere between."""
    varied = [axis.name for axis in axes]
    for name in varied:
        if name in fixed:
            raise BadInput(f"{name} is under both [set] and [vary].")
    if "size" in (named := {*fixed, *varied}) and named & {"width", "height"}:
        raise BadInput("size sets both width and height, so a sweep cannot have it beside either.")

    def corners(of_layout: bool) -> list[dict[str, Any]]:
        choices = {name: (value,) for name, value in fixed.items()} | {axis.name: axis.extremes for axis in axes}
        names = [name for name in choices if (name in LAYOUT_NAMES) == of_layout]
        return [dict(zip(names, values, strict=True)) for values in itertools.product(*map(choices.__getitem__, names))]

    layouts = [base.layout_with(corner) for corner in corners(True)]
    rule_sets = [base.rules.changed(corner) for corner in corners(False)]
    for layout, rules in itertools.product(layouts, rule_sets):
        rules.check_fit(layout)
    patterned = [layout for layout in layouts if layout.field == "pattern"]
    for layout in patterned:
        check_start(layout, pattern)
    if pattern is not base.pattern and not patterned:
        check_start(layouts[0], pattern)
    return Scenario(base.system, (patterned or layouts)[0], rule_sets[0], pattern if patterned else None)


def _hashed(bits: int, *parts: object) -> int:
    digest = hashlib.shake_128(" ".join(map(str, parts)).encode()).digest(bits // 8 + 1)
    return int.from_bytes(digest) & ((1 << bits) - 1)


def _shuffled(index: int, count: int, seed: int) -> int:
    """Where a seeded shuffle of `range(count)` puts an index, without making the shuffle.

    A Feistel network permutes the numbers of some width. Applied until it lands below `count`, it permutes those.
    """
    bits = (count.bit_length() + 1) // 2
    while True:
        left, right = divmod(index, 1 << bits)
        for turn in range(6):
            left, right = right, left ^ _hashed(bits, seed, turn, right)
        if (index := left << bits | right) < count:
            return index
