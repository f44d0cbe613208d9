"""Systems from other packages. Only an installed package's own entry point leads to an import, never a file or link."""

import logging
import re
from collections.abc import Mapping
from importlib.metadata import entry_points

import numpy as np

from driftbloom.lattice.settings import Layout
from driftbloom.systems.plain import PlainSystem
from driftbloom.systems.presets import presets_of
from driftbloom.systems.protocol import System

GROUP = "driftbloom.systems"
# Tables of organisms, a step's result and saved worlds have these beside the traits.
TAKEN_NAMES = re.compile(r"id|x|y|born|parent|founder|body|origin|stream|meta|(previous|edit|site)_.*")


def installed(built_in: Mapping[str, System]) -> tuple[dict[str, System], dict[str, str]]:
    """All systems by name, and why each of the others that are installed cannot be used."""
    systems, faults = dict(built_in), {}
    for point in sorted(entry_points(group=GROUP), key=lambda point: (point.name, point.value)):
        try:
            found = point.load()
            system = found.declared() if isinstance(found, type) and issubclass(found, PlainSystem) else found
            _check(system, point.name, systems)
            systems[system.name] = system
        except (Exception, SystemExit) as error:
            why = f"{type(error).__name__}: {error}"
            faults[point.name] = f"The system '{point.name}' is installed, but {point.value} cannot be used. {why}"
            logging.getLogger("driftbloom").warning(faults[point.name])
    return systems, faults


def _check(system: object, name: str, others: Mapping[str, System]) -> None:
    """Raise now whatever would later spoil a list of systems or presets, or a file."""
    if not isinstance(system, System):
        raise TypeError("It is neither a subclass of PlainSystem nor a System.")
    if system.name != name or not re.fullmatch(r"[a-z][a-z0-9-]*", name):
        raise ValueError(f"It and its entry point need one name of small letters, digits and hyphens: '{system.name}'.")
    if name in others:
        raise ValueError("Another system has that name.")
    _check_traits(system)
    for rule, field in system.rules.model_fields.items():
        if rule in ("size", "pattern", *Layout.model_fields):
            raise ValueError(f"The rule '{rule}' has the name of a setting of the world.")
        schema = system.rules.model_json_schema()["properties"][rule]
        limited = "enum" in schema or schema.get("type") == "boolean" or {"minimum", "maximum"} <= schema.keys()
        if not (limited and field.title and field.description):
            raise ValueError(f"The rule '{rule}' needs a title, a description, and choices or both `ge` and `le`.")
    presets = presets_of(system)
    if system.default_preset not in presets:
        raise ValueError(f"{system.default_preset}.toml is not in {system.presets}.")
    for preset in presets.values():
        if any((other.presets / f"{preset.name}.toml").exists() for other in others.values()):
            raise ValueError(f"Another system has a preset '{preset.name}'.")
        try:
            preset.rules.check_fit(preset.layout)
        except ValueError as error:
            raise ValueError(f"In the preset '{preset.name}', {error}") from None


def _check_traits(system: System) -> None:
    names = [trait.name for trait in system.traits]
    for trait in system.traits:
        if not trait.name.isidentifier() or TAKEN_NAMES.fullmatch(trait.name) or names.count(trait.name) > 1:
            raise ValueError(f"A trait cannot be named '{trait.name}'.")
        room = np.iinfo(trait.dtype)
        if not all(
            max(room.min, -(2**31)) <= it <= min(room.max, 2**31 - 1) for it in (*trait.carried_range, trait.blank)
        ):
            raise ValueError(f"The values of '{trait.name}' must fit its dtype, and 32 bits with a sign.")
    if system.traits[0].may_be_blank:
        raise ValueError(f"'{names[0]}' tells which sites are occupied, so its blank must be outside its range.")
