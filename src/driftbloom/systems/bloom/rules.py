"""The settings of Orbital Bloom, and its traits, fates and counts."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Literal

from pydantic import Field

from driftbloom.errors import BadInput
from driftbloom.lattice.settings import Layout
from driftbloom.systems.explanation import joined
from driftbloom.systems.fates import Fate
from driftbloom.systems.protocol import Rules
from driftbloom.systems.traits import Heading

TRAITS = (Heading("heading"),)
FATES = (Fate("moved"), Fate("blocked", blocked=True), Fate("died", dies=True))
MOVED, BLOCKED, DIED = range(len(FATES))

COUNTS = {
    "population": "population",
    "moved": "moved",
    "turned": "turned",
    "blocked": "blocked",
    "protected": "protected",
    "deaths": "deaths",
    "births": "births",
}


class BloomRules(Rules):
    radius: int = Field(ge=1, le=12, title="Radius", description="How far away others still steer an organism.")
    strength: float = Field(ge=0, le=1, title="Strength", description="How far those others can turn its heading.")
    sense: Literal["clockwise", "counterclockwise"] = Field(
        title="Sense", description="The way that organisms circle each other, and that parents look for room."
    )
    stride: int = Field(ge=1, le=4, title="Stride", description="Microsteps of one site in each Step.")
    death: bool = Field(title="Death", description="Organisms die when their Moore count is in the death interval.")
    death_above: int = Field(ge=-1, le=8, title="Death above", description="Death needs more neighbours than this.")
    death_below: int = Field(ge=0, le=9, title="Death below", description="Death needs fewer neighbours than this.")
    protection: bool = Field(title="Protection", description="An organism that moves in a Step does not die in it.")
    birth: bool = Field(title="Birth", description="Survivors in the birth interval have one child, given room.")
    birth_above: int = Field(ge=-1, le=8, title="Birth above", description="Birth needs more neighbours than this.")
    birth_below: int = Field(ge=0, le=9, title="Birth below", description="Birth needs fewer neighbours than this.")

    # Loners die, moving or not, so a soup clears, and what is left must breed to last.
    GOOD_FOR_OBJECTS: ClassVar[Mapping[str, Sequence[object]]] = {
        "strength": (0.2, 0.3, 0.4, 0.5, 0.6),
        "death": (True,),
        "death_above": (-1,),
        "death_below": (1, 2, 3, 4),
        "protection": (False,),
        "birth": (True,),
        "birth_above": (0, 1, 2, 3),
        "birth_below": (3, 4, 5, 7),
    }

    def check_fit(self, layout: Layout) -> None:
        side = min(layout.width, layout.height)
        if 2 * self.radius >= side:
            raise BadInput(
                f"radius {self.radius} is too big for a {layout.width}x{layout.height} world: use a radius of "
                f"{(side - 1) // 2} or less, or sides of {2 * self.radius + 1} or more."
            )

    def reach(self) -> int:
        return max(self.radius, 2 * self.stride)

    def top_speed(self) -> int:
        return self.stride

    def notes(self) -> dict[str, str]:
        return {
            "death_below": f"Matches {matched(self.death_above, self.death_below)}.",
            "birth_below": f"Matches {matched(self.birth_above, self.birth_below)}.",
        }


def matched(above: int, below: int) -> str:
    """A strict interval as the Moore counts in it."""
    counts = [str(count) for count in range(above + 1, below)]
    if not counts:
        return "no count"
    return f"{joined(counts)} {'neighbour' if counts == ['1'] else 'neighbours'}"
