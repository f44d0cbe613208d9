"""The systems that exist, and their presets."""

from collections.abc import Iterator, Mapping
from functools import cache

from driftbloom.errors import BadInput, unknown
from driftbloom.systems import bloom, chains, plugins
from driftbloom.systems.presets import Preset, presets_of
from driftbloom.systems.protocol import System

BUILT_IN = {system.name: system for system in (bloom.SYSTEM, chains.SYSTEM)}
DEFAULT_SYSTEM = bloom.SYSTEM


@cache
def _installed() -> tuple[dict[str, System], dict[str, str]]:
    return plugins.installed(BUILT_IN)


class _Systems(Mapping[str, System]):
    """Other packages load on first use and not on import, so that they can import all of this one."""

    def __getitem__(self, name: str) -> System:
        return _installed()[0][name]

    def __iter__(self) -> Iterator[str]:
        return iter(_installed()[0])

    def __len__(self) -> int:
        return len(_installed()[0])


SYSTEMS: Mapping[str, System] = _Systems()


def system_named(name: object) -> System:
    systems, faults = _installed()
    if isinstance(name, str) and name in systems:
        return systems[name]
    if isinstance(name, str) and name in faults:
        raise BadInput(faults[name])
    raise BadInput(f"{unknown('system', name, systems)} Any other needs its package to be installed.")


@cache
def presets() -> dict[str, Preset]:
    """All presets by name, system by system, with each system's default first."""
    return {name: preset for system in SYSTEMS.values() for name, preset in presets_of(system).items()}


def preset_named(name: object) -> Preset:
    if not isinstance(name, str) or name not in presets():
        raise unknown("preset", name, presets())
    return presets()[name]


def refresh() -> None:
    """Look again for installed systems."""
    _installed.cache_clear()
    presets.cache_clear()
