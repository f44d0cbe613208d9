"""Drifting Chains: organisms hold together in bodies that drift, age out and return home."""

from pathlib import Path

from driftbloom.systems.chains.look import LOOK
from driftbloom.systems.chains.measures import MEASURES
from driftbloom.systems.chains.rules import COUNTS, FATES, PRUNED, TRAITS, TRIMMED, ChainsRules
from driftbloom.systems.fates import NOWHERE
from driftbloom.systems.protocol import Stop, System

SYSTEM = System(
    name="drifting-chains",
    title="Drifting Chains",
    rules=ChainsRules,
    traits=TRAITS,
    fates=FATES,
    handed=False,
    has_bodies=True,
    presets=Path(__file__).with_name("presets"),
    default_preset="archipelago",
    counts=COUNTS,
    births=("births", "returns"),
    deaths=("pruned", "trimmed", "cascaded"),
    moves=("moved",),
    stops=(
        Stop("trim", "a capacity trim", "trimmed", lambda fates: fates.fate == TRIMMED),
        Stop(
            "rebirth",
            "a home rebirth",
            "returns",
            lambda fates: (fates.fate >= PRUNED) & (fates.destination != NOWHERE),
        ),
    ),
    measures=MEASURES,
    look=LOOK,
    engine="driftbloom.systems.chains.engine:ChainsEngine",
    birth_text="Born at {site}, its home, in an ordinary birth.",
)
