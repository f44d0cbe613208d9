"""What can be said of a site in any system, from the arrays on both sides of a Step and its fates."""

from dataclasses import dataclass

from driftbloom.lattice.geometry import Site, moore, pack, site_of
from driftbloom.systems.explanation import NO_EVIDENCE, Explanation, Fact, Overlay, Section, counted, listed
from driftbloom.systems.fates import NOWHERE, Fates, row_of
from driftbloom.systems.look import MOORE
from driftbloom.systems.state import Snapshot


@dataclass(frozen=True)
class Record:
    """One site in one Step. Other organisms are named by where they began it."""

    neighbours: list[Site]  # alive at the start of the Step
    before: dict[str, int] | None  # the traits of the organism that begins the Step here,
    destination: Site | None  # and where it ends, unless it dies
    after: dict[str, int] | None  # the traits of the one that ends the Step here,
    origin: Site | None  # where that one began, unless it is newborn,
    parent: Site | None  # and then its parent, if it has one

    @classmethod
    def of(cls, site: Site, before: Snapshot, fates: Fates, after: Snapshot) -> Record:
        here = pack(*site).item()
        found = [
            site_of(others[row]) if (row := row_of(sites, here)) >= 0 and others[row] != NOWHERE else None
            for sites, others in (
                (fates.origin, fates.destination),
                (fates.destination, fates.origin),
                (fates.newborn, fates.parent),
            )
        ]
        destination, origin, parent = found
        neighbours = [it for it in moore(before.layout, site) if _traits(before, it)]
        return cls(neighbours, _traits(before, site), destination, _traits(after, site), origin, parent)


def explain(site: Site, state: Snapshot, coming: Record, last: Record | None) -> Explanation:
    sections = [
        Section("Next Step", _facts(site, coming)),
        Section("Last Step", _facts(site, last) if last else [NO_EVIDENCE]),
    ]
    return Explanation(
        site=site,
        generation=state.generation,
        summary=_summary(site, coming),
        occupied=coming.before is not None,
        occupied_next=coming.after is not None,
        destination=coming.destination,
        next=coming,
        last=last,
        sections=sections,
        overlays=[Overlay.of(MOORE, moore(state.layout, site))],
    )


def _traits(state: Snapshot, site: Site) -> dict[str, int] | None:
    values = {trait.name: state[trait.name].item(site.y, site.x) for trait in state.traits}
    return None if values[state.traits[0].name] == state.traits[0].blank else values


def _summary(site: Site, record: Record) -> str:
    if record.before:
        what = {None: "Dies", site: "Survives"}.get(record.destination, f"Moves to {record.destination}")
    elif record.origin:
        what = f"Fills from {record.origin}"
    elif record.after:
        what = "An organism is born here" + f" to the parent at {record.parent}" * bool(record.parent)
    else:
        what = "Stays empty"
    return f"{what}, with {counted(len(record.neighbours), 'living neighbour')}."


def _facts(site: Site, record: Record) -> list[Fact]:
    before, after = (
        ", ".join(f"{name} {value}" for name, value in traits.items()) if traits else "empty"
        for traits in (record.before, record.after)
    )
    neighbours = listed(record.neighbours)
    return [("Before", before), ("Neighbours", neighbours), ("Outcome", _summary(site, record)), ("After", after)]
