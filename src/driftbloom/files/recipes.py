"""A recipe as plain data, which saved worlds and links share: a few facts for JSON, and the edits in columns.

Replay hands edits straight to the kernels, so `restore` trusts nothing.
"""

import json
import re
import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from driftbloom.errors import BadInput, unknown
from driftbloom.lattice.geometry import NO_HEADING, Array, pack
from driftbloom.lattice.settings import LAST_GENERATION
from driftbloom.patterns.pattern import HEADING, telling
from driftbloom.runs.arguments import whole
from driftbloom.runs.edits import Configure, Edit, Erase, Paint
from driftbloom.runs.recipe import Logged, Recipe
from driftbloom.runs.scenario import Scenario
from driftbloom.systems.traits import Trait, check_carried

VERSION = 2
MAX_EDITS = 2_000_000
MAX_SITES = 100_000_000
MAX_CHANGES = 100_000
MAX_JSON = 42_000_000  # characters: room for the largest pattern and the most changes, each of every rule
DEEPEST_JSON = 100  # brackets

PAINT, ERASE, CONFIGURE = range(3)
# Each column's type, and the fact that gives its length.
COLUMNS = {
    "edit_generation": ("<i4", "edits"),
    "edit_kind": ("u1", "edits"),
    "edit_sites": ("<u4", "edits"),
    "site_x": ("<u2", "sites"),
    "site_y": ("<u2", "sites"),
    "site_heading": ("i1", "sites"),
}
TRAIT_TYPES = ("i1", "u1", "<i2", "<i4", "<u4", "<i8")  # narrowest first

Facts = dict[str, Any]


def flatten(recipe: Recipe) -> tuple[Facts, dict[str, Array]]:
    edits = [logged.edit for logged in recipe.edits]
    changes = [dict(edit.settings) for edit in edits if isinstance(edit, Configure)]
    kinds = np.array([{Paint: PAINT, Erase: ERASE, Configure: CONFIGURE}[type(edit)] for edit in edits], np.uint8)
    sizes = np.array([0 if isinstance(edit, Configure) else len(edit.sites) for edit in edits], np.int64)
    facts: Facts = {
        "scenario": recipe.scenario.as_mapping(),
        "cleared": recipe.cleared,
        "generation": recipe.generation,
        "end": max(recipe.end, recipe.generation, recipe.edits[-1].generation if edits else 0),
        "edits": len(edits),
        "sites": int(sizes.sum()),
        "changes": changes,
    }
    declared_columns(facts)
    sites = np.concatenate([np.empty(0, np.uint32), *(it.sites for it in edits if not isinstance(it, Configure))])
    paints, painted = [it for it in edits if isinstance(it, Paint)], np.repeat(kinds == PAINT, sizes)
    given = {name for it in paints for name in it.traits}

    def column(trait: Trait) -> Array:
        values = np.full(len(sites), trait.absent, trait.dtype)
        if trait.name in given:
            values[painted] = np.concatenate([it.column(trait) for it in paints])
        return values

    system = recipe.scenario.system
    headings = column(HEADING) if HEADING in system.traits else np.full(len(sites), NO_HEADING, np.int8)
    fixed = ([logged.generation for logged in recipe.edits], kinds, sizes, sites & 0xFFFF, sites >> 16, headings)
    columns = {name: np.asarray(it, COLUMNS[name][0]) for name, it in zip(COLUMNS, fixed, strict=True)}
    for trait in (it for it in telling(system) if it != HEADING and it.name in given):
        values = column(trait)
        kind = narrowest(values, TRAIT_TYPES)
        facts.setdefault("traits", {})[trait.name], columns[f"site_trait_{trait.name}"] = kind, values.astype(kind)
    return facts, columns


def narrowest(array: Array, kinds: Sequence[str]) -> str:
    """The first of some types that holds all the values."""
    low, high = int(array.min(initial=0)), int(array.max(initial=0))
    return next(kind for kind in kinds if np.iinfo(kind).min <= low <= high <= np.iinfo(kind).max)


def version_for(facts: Facts) -> int:
    """Version 1 is written wherever it will do, so that more readers open it."""
    return VERSION if "traits" in facts or "pattern" in facts["scenario"]["world"] else 1


def declared_columns(facts: Facts) -> dict[str, tuple[str, int]]:
    """The type and length of each column, as the facts say. Past a limit it refuses, before anything is allocated."""
    changes = facts.get("changes")
    if not isinstance(changes, list):
        raise BadInput("The recipe has no list of rule changes.")
    for what, count, limit in (
        ("edits", facts.get("edits"), MAX_EDITS),
        ("painted and erased sites", facts.get("sites"), MAX_SITES),
        ("rule changes", len(changes), MAX_CHANGES),
    ):
        if whole(f"The number of {what}", count, 0, 2**63) > limit:
            raise BadInput(f"The recipe has {count:,} {what}, and the limit is {limit:,}.")
    traits = facts.get("traits", {})
    if not isinstance(traits, dict) or not all(kind in TRAIT_TYPES for kind in traits.values()):
        raise BadInput(f"The recipe's 'traits' must give a type for each name, not {reprlib.repr(traits)}.")
    columns = COLUMNS | {f"site_trait_{name}": (kind, "sites") for name, kind in traits.items()}
    return {name: (kind, facts[length]) for name, (kind, length) in columns.items()}


def _depth(text: str) -> int:
    """Of JSON's brackets. In a browser, parsing deep ones would end the interpreter, and not just raise."""
    brackets = np.frombuffer(re.sub(r'(?:"(?:[^"\\]|\\.)*+"?|[^][{}"]++)++', "", text).encode(), np.uint8)
    return int(np.where(np.isin(brackets, list(b"[{")), np.int8(1), np.int8(-1)).cumsum(dtype=np.int32).max(initial=0))


def parse_facts(text: str | bytes) -> Facts:
    try:
        text = text if isinstance(text, str) else text.decode()
        facts = json.loads(text) if _depth(text) <= DEEPEST_JSON else None
    except ValueError:
        facts = None
    if not isinstance(facts, dict):
        raise BadInput("The description of the run is not a JSON object.")
    return facts


def restore(facts: Facts, columns: Mapping[str, Array]) -> Recipe:
    """The recipe, wholly validated. The columns hold whole numbers, and are as long as the facts declare."""
    scenario = Scenario.from_mapping(facts.get("scenario"))  # type: ignore[arg-type]
    if not isinstance(cleared := facts.get("cleared"), bool):
        raise BadInput(f"The recipe's 'cleared' must be true or false, not {reprlib.repr(cleared)}.")
    end = whole("The recipe's end", facts.get("end"), 0, LAST_GENERATION)
    generation = whole("The recipe's generation", facts.get("generation"), 0, end)
    generations, kinds, sizes, xs, ys, headings = (
        _within(columns[name], name, low, high)
        for name, low, high in (
            ("edit_generation", 0, end),
            ("edit_kind", PAINT, CONFIGURE),
            ("edit_sites", 0, facts["sites"]),
            ("site_x", 0, scenario.layout.width - 1),
            ("site_y", 0, scenario.layout.height - 1),
            ("site_heading", NO_HEADING, 7),
        )
    )
    if (generations[1:] < generations[:-1]).any():
        raise BadInput("The recipe's edits are not in order of generation.")
    configures = kinds == CONFIGURE
    if sizes.sum() != len(xs) or ((sizes == 0) != configures).any() or configures.sum() != len(facts["changes"]):
        raise BadInput("The recipe's edits do not match its lists of sites and rule changes.")
    changes = iter(_changes(scenario, facts["changes"]))
    sites, traits = pack(xs.astype(np.uint32), ys.astype(np.uint32)), _traits(scenario, facts, columns)
    if HEADING in scenario.system.traits:
        traits[HEADING.name] = headings.astype(np.int8)
    log, start = [], 0
    for at, kind, stop in zip(generations.tolist(), kinds.tolist(), sizes.cumsum().tolist(), strict=True):
        edit: Edit
        if kind == PAINT:
            edit = Paint(sites[start:stop], {name: values[start:stop] for name, values in traits.items()})
        else:
            edit = Erase(sites[start:stop]) if kind == ERASE else next(changes)
        log.append(Logged(at, edit))
        start = stop
    return Recipe(scenario, cleared, tuple(log), generation, end)


def _traits(scenario: Scenario, facts: Facts, columns: Mapping[str, Array]) -> dict[str, Array]:
    known = [it.name for it in scenario.system.traits if it != HEADING]
    given = {name: columns[f"site_trait_{name}"] for name in facts.get("traits", {})}
    if strange := given.keys() - known:
        raise unknown("trait", min(strange), known)
    return check_carried(scenario.system.traits, given)


def _within(column: Array, name: str, low: int, high: int) -> Array:
    if len(column) and (column.min() < low or column.max() > high):
        raise BadInput(f"The recipe's {name} must hold {low} to {high}, not {column.min()} to {column.max()}.")
    return column


def _changes(scenario: Scenario, changes: list[Any]) -> list[Configure]:
    """Each change must fit the world as the ones before it left it."""
    edits, editable = [], {"edges", *scenario.system.rules.model_fields}
    for change in changes:
        if not isinstance(change, dict) or not change or not change.keys() <= editable:
            raise BadInput(f"A recipe can change only rules and edges, not {reprlib.repr(change)}.")
        scenario = scenario.changed(change)
        settings = scenario.settings
        edits.append(Configure({name: settings[name] for name in change}))
    return edits
