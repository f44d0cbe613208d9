"""The settings of Drifting Chains, and its traits, fates and counts."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Literal

from pydantic import Field

from driftbloom.systems.fates import Fate
from driftbloom.systems.protocol import Rules
from driftbloom.systems.traits import Clock, Coordinate, Date, Heading, Sense

TRAITS = (
    Heading("heading"),
    Heading("compass"),
    Sense("sense"),
    Clock("clock", period="turn_interval"),
    Date("entry"),
    Coordinate("home_x"),
    Coordinate("home_y"),
)
FATES = (
    Fate("moved"),
    Fate("rested"),
    Fate("blocked", blocked=True),
    Fate("pruned", dies=True),
    Fate("trimmed", dies=True),
    Fate("cascaded", dies=True),
)
MOVED, RESTED, BLOCKED, PRUNED, TRIMMED, CASCADED = range(len(FATES))

COUNTS = {
    "population": "population",
    "births": "ordinary births",
    "returns": "home rebirths",
    "pruned": "pruned",
    "trimmed": "trimmed",
    "cascaded": "cascaded",
    "bodies": "bodies",
    "moved": "moved",
    "blocked": "blocked",
}


class ChainsRules(Rules):
    birth_neighbors: int = Field(
        ge=1, le=9, title="Birth neighbours", description="Living neighbours that an empty site needs; 9 is never."
    )
    capacity: int = Field(
        ge=1, le=2**26, title="Capacity", description="A larger group loses its oldest cohorts until it fits."
    )
    support: int = Field(ge=0, le=8, title="Support", description="Neighbours that an organism needs to stay alive.")
    movement: Literal["compass", "straight"] = Field(
        title="Movement", description="Bodies vote with their turning compasses, or with their original headings."
    )
    turn_interval: int = Field(
        ge=0, le=255, title="Turn interval", description="Steps between turns of a compass; 0 holds it still."
    )
    turn_step: int = Field(ge=1, le=7, title="Turn step", description="How far a compass turns, in 45° increments.")
    home_rebirth: bool = Field(
        title="Home rebirth", description="An organism that dies away from home tries once to return there."
    )

    # An object here has no births or deaths.
    GOOD_FOR_OBJECTS: ClassVar[Mapping[str, Sequence[object]]] = {
        "birth_neighbors": (6, 7, 9),
        "capacity": (8, 20, 60),
        "support": (0, 1, 2),
        "turn_interval": range(13),
    }

    def notes(self) -> dict[str, str]:
        counts = {9: "no count", 8: "8 neighbours"}.get(self.birth_neighbors, f"{self.birth_neighbors} to 8 neighbours")
        return {"birth_neighbors": f"Matches {counts}.", "turn_step": f"Turns by {45 * self.turn_step}°."}
