"""The colours and words of Orbital Bloom."""

from driftbloom.lattice.geometry import HEADINGS
from driftbloom.systems.look import BIRTH, CYAN, DEATH, HEADING_COLOURS, MOORE, Look, Swatch, Symbol

ORBIT = Symbol("dashes", CYAN, "Orbit contribution")

# The first code of each kind of site. An organism adds its heading.
SURVIVOR_CODE, NEWBORN_CODE, DEATH_CODE = 1, 9, 17

LOOK = Look(
    swatches=(
        Swatch(),
        *(Swatch(HEADING_COLOURS[heading], True, heading, mark) for mark in (None, BIRTH) for heading in range(8)),
        Swatch(mark=DEATH),
    ),
    legend=tuple(
        Symbol("fill", colour, f"Heading {name}") for name, colour in zip(HEADINGS, HEADING_COLOURS, strict=True)
    ),
    overlays=(MOORE, ORBIT),
    explore=(
        "Organisms circle one another, jam, breed and die. Look for walls that renew themselves, trails, "
        "advancing fronts and crowds that wear away. Nothing is random after the start, and nothing aims at a "
        "population."
    ),
    phases=(
        ("Count", "Each organism counts the living among its eight neighbours."),
        ("Steer", "Others within the radius bend its heading into an orbit around them, the nearest most."),
        ("Move", "It advances one site for each microstep, until an organism, a rival or an edge blocks it."),
        ("Die", "It dies if its count is in the death interval, unless moving protects it."),
        (
            "Give birth",
            "A survivor in the birth interval puts a child on a free site, behind its group if it can. "
            "Parents that want the same site both try their next.",
        ),
    ),
)
