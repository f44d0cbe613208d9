"""A scenario: a system, a world and rules. It determines generation 0 and, without edits, all that follows."""

import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from driftbloom.errors import BadInput, unknown
from driftbloom.lattice.settings import MAX_SIDE, MIN_SIDE, Layout
from driftbloom.patterns import Pattern
from driftbloom.runs.start import check_start, located, pattern_text, starting_pattern
from driftbloom.systems.engine import Engine
from driftbloom.systems.protocol import Rules, System
from driftbloom.systems.registry import DEFAULT_SYSTEM, SYSTEMS, preset_named, presets, system_named
from driftbloom.systems.traits import Setting

LAYOUT_NAMES = ("size", "pattern", *Layout.model_fields)


@dataclass(frozen=True)
class Scenario:
    system: System
    layout: Layout
    rules: Rules
    pattern: Pattern | None = None  # there is one just when the field is "pattern"

    def __post_init__(self) -> None:
        self.rules.check_fit(self.layout)
        check_start(self.layout, self.pattern)

    @classmethod
    def from_preset(cls, name: str) -> Self:
        if name in list(SYSTEMS) and name not in presets():
            raise BadInput(
                f"'{name}' is a system, not a preset. Its default preset is '{SYSTEMS[name].default_preset}'."
            )
        preset = preset_named(name)
        given = located(preset.scenario["world"], preset.system.presets).get("pattern")
        pattern = None if given is None else starting_pattern(preset.system, given)
        return cls(preset.system, preset.layout, preset.rules, pattern)

    @classmethod
    def from_mapping(cls, mapping: Mapping[str, Any]) -> Scenario:
        """Read the form that scenario files have. The system's default preset gives whatever is left out."""
        for key in _table("A scenario", mapping):
            if key not in ("system", "world", "rules"):
                raise _misplaced(key) or unknown("key", key, ("system", "world", "rules"))
        system = system_named(mapping.get("system", DEFAULT_SYSTEM.name))
        world, rules = (_table(f"[{name}]", mapping.get(name, {})) for name in ("world", "rules"))
        for table, given, names in (("world", world, LAYOUT_NAMES), ("rules", rules, system.rules.model_fields)):
            for key in given:
                if key not in names:
                    raise _misplaced(key, system) or unknown(f"[{table}] setting", key, names)
        return cls.from_preset(system.default_preset).changed({**world, **rules})

    def changed(self, settings: Mapping[str, Any]) -> Scenario:
        """This scenario with some settings, of the world or the rules, given by their bare names.

        A `pattern` makes the field "pattern", and another field drops the pattern.
        """
        rules = {name: value for name, value in settings.items() if name not in LAYOUT_NAMES}
        layout = self.layout_with(settings)
        if "pattern" in settings:
            pattern: Pattern | None = starting_pattern(self.system, settings["pattern"])
        else:
            pattern = self.pattern if layout.field == "pattern" else None
        return Scenario(self.system, layout, self.rules.changed(rules), pattern)

    def as_edited(self, now: Setting | Engine) -> Scenario:
        """With the rules and edges that a run of it has by now."""
        return replace(self, layout=now.layout, rules=now.rules)

    def layout_with(self, settings: Mapping[str, Any]) -> Layout:
        """The layout that `changed` gives, whether or not the rules fit it."""
        names = (*LAYOUT_NAMES, *self.system.rules.model_fields)
        for name in settings:
            if name not in names:
                raise _misplaced(name, self.system) or unknown("setting", name, names)
        world = {name: value for name, value in settings.items() if name in Layout.model_fields}
        layout = self._resized(settings["size"]) if "size" in settings else self.layout
        return layout.changed({"field": "pattern", **world} if "pattern" in settings else world)

    def _resized(self, size: Any) -> Layout:
        width, height = size.lower().split("x", 1) if isinstance(size, str) and "x" in size.lower() else (size, size)
        try:
            return self.layout.changed({"width": width, "height": height})
        except BadInput:
            raise BadInput(
                f"size must be a whole number from {MIN_SIDE} to {MAX_SIDE}, or two as in '160x90', "
                f"not {reprlib.repr(size)}."
            ) from None

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting under its bare name, but for the pattern."""
        return {**vars(self.layout), **vars(self.rules)}

    def changes_to(self, other: Scenario) -> dict[str, Any]:
        """The settings in which another scenario of the same system differs, with its values."""
        present = self.settings
        changes = {name: value for name, value in other.settings.items() if value != present[name]}
        return changes if other.pattern in (None, self.pattern) else {**changes, "pattern": other.pattern}

    def as_mapping(self) -> dict[str, Any]:
        world = vars(self.layout) | ({"pattern": pattern_text(self.pattern)} if self.pattern else {})
        return {"system": self.system.name, "world": world, "rules": {**vars(self.rules)}}

    def __reduce__(self) -> tuple[Any, ...]:
        return Scenario.from_mapping, (self.as_mapping(),)

    def __repr__(self) -> str:
        mapping = self.as_mapping()
        mapping["world"] |= {"pattern": self.pattern} if self.pattern else {}
        return f"Scenario({mapping})"


def _table(what: str, value: Any) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise BadInput(f"{what} must be a table of settings, not {reprlib.repr(value)}.")
    return value


def _misplaced(name: str, present: System | None = None) -> BadInput | None:
    """The error for a real setting in the wrong table or the wrong system."""
    if name in ("system", "preset") and present:
        return BadInput(f"'{name}' is not a setting. Start from another preset, or name the system atop a scenario.")
    if name == "preset":
        return BadInput(
            "A scenario names a `system`, not a preset: `driftbloom run PRESET --out FILE.toml` writes a preset "
            "as a scenario. If this is a sweep file, give it to `driftbloom sweep`."
        )
    if name in LAYOUT_NAMES:
        return BadInput(f"'{name}' is a setting of the world, and belongs under [world].")
    for system in SYSTEMS.values():
        if name in system.rules.model_fields:
            if present and system is not present:
                return BadInput(f"'{name}' is a rule of {system.title} ({system.name}), not of {present.title}.")
            return BadInput(f"'{name}' is a rule, and belongs under [rules].")
    return None
