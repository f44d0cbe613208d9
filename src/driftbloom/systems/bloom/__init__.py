"""Orbital Bloom: organisms steer around each other, breed and die."""

from pathlib import Path

from driftbloom.systems.bloom.look import LOOK
from driftbloom.systems.bloom.rules import COUNTS, FATES, TRAITS, BloomRules
from driftbloom.systems.protocol import System

SYSTEM = System(
    name="orbital-bloom",
    title="Orbital Bloom",
    rules=BloomRules,
    traits=TRAITS,
    fates=FATES,
    handed=True,
    has_bodies=False,
    has_parents=True,
    presets=Path(__file__).with_name("presets"),
    default_preset="foam",
    counts=COUNTS,
    births=("births",),
    deaths=("deaths",),
    moves=("moved",),
    stops=(),
    measures=(),
    look=LOOK,
    engine="driftbloom.systems.bloom.engine:BloomEngine",
)
