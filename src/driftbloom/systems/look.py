"""How a system is drawn and described. The page and the picture files both work from this."""

from dataclasses import dataclass
from typing import Literal

STAGE = "#0b0e14"
PLAIN = "#e8ecf2"  # every organism, with colour off
LIME, CREAM, CYAN, CORAL, VIOLET, YELLOW = "#96e65a", "#fff3d1", "#46d2f0", "#ff7a6b", "#b07cff", "#ffd84d"
HEADING_COLOURS = ("#ff5c5c", "#ffd05a", "#a8ff5a", "#55f585", "#55f0f5", "#5c86ff", "#aa62ff", "#ff5cd3")

Shape = Literal["fill", "outline", "dashes", "ringed dashes", "cross"]


@dataclass(frozen=True)
class Symbol:
    """A way to mark a site, and what it means."""

    shape: Shape
    colour: str
    label: str


BIRTH = Symbol("outline", CREAM, "Born in the last Step")
DEATH = Symbol("cross", CORAL, "Died here in the last Step")
MOORE = Symbol("outline", YELLOW, "Moore neighbourhood")


@dataclass(frozen=True)
class Swatch:
    """How to draw the sites that have one code in `World.picture()`."""

    colour: str = STAGE
    alive: bool = False
    heading: int | None = None  # of its arrow
    mark: Symbol | None = None  # an optional lifecycle mark
    plain: str | None = None  # a trail's colour, with colour off


@dataclass(frozen=True)
class Look:
    swatches: tuple[Swatch, ...]  # by code; 0 is an empty site
    legend: tuple[Symbol, ...]  # the cell colours
    overlays: tuple[Symbol, ...]  # what the inspector may draw
    explore: str  # what to look for
    phases: tuple[tuple[str, str], ...]  # the rules in words: a name and a sentence or two for each phase

    @property
    def marks(self) -> tuple[Symbol, ...]:
        return tuple(dict.fromkeys(swatch.mark for swatch in self.swatches if swatch.mark))
