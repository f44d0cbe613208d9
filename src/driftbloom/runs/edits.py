"""The edits that a recipe logs. Applying one returns the part of it that changed anything, or None."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from driftbloom.lattice.geometry import Array
from driftbloom.systems.engine import Engine


@dataclass(frozen=True, eq=False, slots=True)
class Paint:
    sites: Array  # uint32, as `geometry.pack` makes them
    headings: Array  # int8; -1 keeps the drawn one

    def apply(self, engine: Engine) -> Paint | None:
        painted = engine.paint(self.sites, self.headings)
        count = np.count_nonzero(painted)
        if count == 0:
            return None
        return self if count == len(painted) else Paint(self.sites[painted], self.headings[painted])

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


def joined(first: Edit, second: Edit) -> Edit | None:
    """Two parts of one brush stroke as one edit, if they can be."""
    if isinstance(first, Paint) and isinstance(second, Paint):
        return Paint(np.concatenate([first.sites, second.sites]), np.concatenate([first.headings, second.headings]))
    if isinstance(first, Erase) and isinstance(second, Erase):
        return Erase(np.concatenate([first.sites, second.sites]))
    return None


def _sites(sites: Array) -> str:
    return "1 site" if len(sites) == 1 else f"{len(sites):,} sites"
