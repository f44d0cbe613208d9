"""The edits that a recipe logs. Applying one returns the part of it that changed anything, or None."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from driftbloom.lattice.geometry import Array, unpack
from driftbloom.systems.engine import Engine
from driftbloom.systems.traits import Columns, Trait, landed


@dataclass(frozen=True, eq=False, slots=True)
class Paint:
    sites: Array  # uint32, as `geometry.pack` makes them
    traits: Columns  # carried values. One that is left out or `absent` is what new life would get.

    def apply(self, engine: Engine) -> Paint | None:
        """Traits that the system does not have are dropped."""
        known = {it.name: self.traits[it.name] for it in engine.system.traits if it.name in self.traits}
        stored = landed(engine.system.traits, known, *unpack(self.sites), engine.setting) if known else known
        painted = engine.put(self.sites, stored)
        count = np.count_nonzero(painted)
        if count == len(painted):
            return Paint(self.sites, known) if count else None
        return Paint(self.sites[painted], {name: it[painted] for name, it in known.items()}) if count else None

    def column(self, trait: Trait) -> Array:
        given = self.traits.get(trait.name)
        return np.full(len(self.sites), trait.absent, trait.dtype) if given is None else given

    def __str__(self) -> str:
        return f"Painted {_sites(self.sites)}"


@dataclass(frozen=True, eq=False, slots=True)
class Erase:
    sites: Array

    def apply(self, engine: Engine) -> Erase | None:
        sites = np.unique(self.sites) if len(self.sites) > 1 else self.sites
        erased = sites[engine.erase(sites)]
        return Erase(erased) if len(erased) else None

    def __str__(self) -> str:
        return f"Erased {_sites(self.sites)}"


@dataclass(frozen=True, eq=False, slots=True)
class Configure:
    settings: Mapping[str, Any]  # rules and `edges`, by their bare names

    def apply(self, engine: Engine) -> Configure | None:
        present = {"edges": engine.layout.edges, **vars(engine.rules)}
        changes = {name: value for name, value in self.settings.items() if value != present[name]}
        if not changes:
            return None
        rules = {**present, **changes}
        engine.configure(engine.layout.changed({"edges": rules.pop("edges")}), engine.rules.of(rules))
        return Configure(changes)

    def __str__(self) -> str:
        return "Set " + ", ".join(f"{name} to {str(value).lower()}" for name, value in self.settings.items())


Edit = Paint | Erase | Configure


def joined(first: Edit, second: Edit, traits: Sequence[Trait]) -> Edit | None:
    """Two parts of one brush stroke as one edit, if they can be."""
    if isinstance(first, Paint) and isinstance(second, Paint):
        given = (it for it in traits if it.name in first.traits or it.name in second.traits)
        columns = {it.name: np.concatenate([first.column(it), second.column(it)]) for it in given}
        return Paint(np.concatenate([first.sites, second.sites]), columns)
    if isinstance(first, Erase) and isinstance(second, Erase):
        return Erase(np.concatenate([first.sites, second.sites]))
    return None


def _sites(sites: Array) -> str:
    return "1 site" if len(sites) == 1 else f"{len(sites):,} sites"
