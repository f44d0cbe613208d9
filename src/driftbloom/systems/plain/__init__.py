"""A base for systems in plain NumPy: traits, settings and one step. See docs/adding-a-system.md."""

from driftbloom.systems.plain.base import PlainSystem
from driftbloom.systems.plain.lattice import Lattice
from driftbloom.systems.protocol import Rules
from driftbloom.systems.traits import Clock, Coordinate, Date, Heading, Sense, Trait

__all__ = ["Clock", "Coordinate", "Date", "Heading", "Lattice", "PlainSystem", "Rules", "Sense", "Trait"]
