"""The systems that exist, and their presets."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from driftbloom.errors import unknown
from driftbloom.systems import bloom, chains
from driftbloom.systems.protocol import System

SYSTEMS = {system.name: system for system in (bloom.SYSTEM, chains.SYSTEM)}
DEFAULT_SYSTEM = next(iter(SYSTEMS.values()))


@dataclass(frozen=True)
class Preset:
    name: str
    system: System
    description: str
    scenario: dict[str, Any]

    @property
    def picture(self) -> Path:
        return self.system.presets / f"{self.name}.png"


def system_named(name: object) -> System:
    if not isinstance(name, str) or name not in SYSTEMS:
        raise unknown("system", name, SYSTEMS)
    return SYSTEMS[name]


@cache
def presets() -> dict[str, Preset]:
    """All presets by name, system by system, with each system's default first."""
    found = {}
    for system in SYSTEMS.values():
        paths = sorted(system.presets.glob("*.toml"), key=lambda path: (path.stem != system.default_preset, path))
        for path in paths:
            text = path.read_text(encoding="utf-8")
            found[path.stem] = Preset(path.stem, system, text.splitlines()[0].lstrip("# "), tomllib.loads(text))
    return found


def preset_named(name: object) -> Preset:
    if not isinstance(name, str) or name not in presets():
        raise unknown("preset", name, presets())
    return presets()[name]
