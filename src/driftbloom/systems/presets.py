"""A system's presets: scenario files that open with a comment on what to watch for."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from driftbloom.lattice.settings import Layout
from driftbloom.systems.protocol import Rules, System


@dataclass(frozen=True)
class Preset:
    name: str
    system: System
    description: str
    scenario: dict[str, Any]

    @property
    def layout(self) -> Layout:
        return Layout.of({name: it for name, it in self.scenario.get("world", {}).items() if name != "pattern"})

    @property
    def rules(self) -> Rules:
        return self.system.rules.of(self.scenario.get("rules", {}))

    @property
    def picture(self) -> Path:
        """A system from another package need not have this file."""
        return self.system.presets / f"{self.name}.png"


def presets_of(system: System) -> dict[str, Preset]:
    """By name, with the default first."""
    found = {}
    for path in sorted(system.presets.glob("*.toml"), key=lambda path: (path.stem != system.default_preset, path)):
        text = path.read_text(encoding="utf-8-sig")
        description = text.splitlines()[0].lstrip("# ") if text.startswith("#") else ""
        found[path.stem] = Preset(path.stem, system, description, tomllib.loads(text))
    return found
