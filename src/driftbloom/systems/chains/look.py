"""The colours and words of Drifting Chains."""

from driftbloom.systems.look import CORAL, CREAM, CYAN, LIME, VIOLET, Look, Swatch, Symbol

LEGEND = (
    Symbol("fill", LIME, "Survivor at rest"),
    Symbol("fill", CYAN, "Arrived with a moving body"),
    Symbol("fill", CORAL, "Survivor in a blocked body"),
    Symbol("fill", VIOLET, "Home rebirth"),
    Symbol("fill", CREAM, "Ordinary birth"),
)
# The first code of each kind of organism, in the legend's order. It adds the heading that it votes with.
RESTED_CODE, MOVED_CODE, BLOCKED_CODE, RETURNED_CODE, NEWBORN_CODE = range(1, 8 * len(LEGEND), 8)

BODY = Symbol("outline", CYAN, "Its body, or the group that it is removed from")
REMOVALS = Symbol("cross", CORAL, "Removed from that group")
DESTINATIONS = Symbol("dashes", VIOLET, "Proposed destinations")
HOME = Symbol("ringed dashes", VIOLET, "Its home")

LOOK = Look(
    swatches=(Swatch(), *(Swatch(kind.colour, True, heading) for kind in LEGEND for heading in range(8))),
    legend=LEGEND,
    overlays=(BODY, REMOVALS, DESTINATIONS, HOME),
    explore=(
        "Organisms hold each other up and drift as rigid bodies. Look for a chain that unravels from one loose "
        "end, elders that die when two bodies merge, and the dead reborn at home. Ties have no winner, even when "
        "that costs more lives than capacity demands."
    ),
    phases=(
        ("Propose", "An empty site with enough living neighbours proposes a birth."),
        ("Prune", "Organisms without enough support die, and so do those that this leaves unsupported."),
        (
            "Trim",
            "A group over capacity loses its oldest cohorts, whole, until it fits. Then support is checked again.",
        ),
        ("Vote", "Each body adds up its members' compasses. A tie rests."),
        ("Move", "A body shifts one site, unless a birth, an edge or another body's shift is in the way."),
        ("Return", "The dead are reborn at home if nobody is there and nobody else claims it."),
    ),
)
