"""Driftbloom: a laboratory for lattice life in which every cell can say why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from driftbloom.errors import BadInput
    from driftbloom.experiments.sweeps.api import read_sweep, sweep
    from driftbloom.observers.measures import measure
    from driftbloom.pair import Pair, compare
    from driftbloom.patterns import Pattern, read_pattern
    from driftbloom.world import World

__all__ = ["BadInput", "Pair", "Pattern", "World", "compare", "measure", "read_pattern", "read_sweep", "sweep"]

# Names load on first use, so that `driftbloom --help` waits for neither NumPy nor Numba.
_MODULES = {
    "BadInput": "errors",
    "Pair": "pair",
    "Pattern": "patterns",
    "World": "world",
    "compare": "pair",
    "measure": "observers.measures",
    "read_pattern": "patterns",
    "read_sweep": "experiments.sweeps.api",
    "sweep": "experiments.sweeps.api",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'driftbloom' has no attribute {name!r}")
    return getattr(import_module(f"driftbloom.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
