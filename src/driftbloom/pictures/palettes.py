"""The ways to colour organisms, and the swatches that each needs.

A palette starts with the system's own swatches, so their codes keep their meaning. Its further swatches differ from
those in colour alone, and so keep their arrows and marks.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np

from driftbloom.errors import BadInput, unknown
from driftbloom.lattice.geometry import HEADINGS, Array
from driftbloom.observers.tracker import Tracker
from driftbloom.pictures.tiles import rgb
from driftbloom.systems.look import HEADING_COLOURS, PLAIN, STAGE, Look, Swatch, Symbol
from driftbloom.systems.protocol import System

CODES = 256
FADES = (0.42, 0.3, 0.2, 0.12)  # how much of an organism's colour its trail has, from head to tail

# Eleven is prime, so ids that count along the rows of a grid rarely line up in stripes.
DISTINCT = (
    *("#ff4d4d", "#2fd9c4", "#ffe14d", "#a86bff", "#2fbf4a", "#ffb3d9"),
    *("#3d7bff", "#ff9429", "#a3dcff", "#f03cc3", "#c2ff85"),
)
NO_BODY = "#8a919c"
AGES = {  # by the least age of each
    **{0: "#ffffff", 1: "#fff07a", 2: "#ffbb38", 4: "#ff7a3d"},
    **{8: "#f5478c", 16: "#c45cf5", 64: "#6b7bff", 256: "#22c3e6"},
}
_SHADE_OF_AGE = np.searchsorted(list(AGES), np.arange(max(AGES) + 1), "right") - 1


@dataclass(frozen=True)
class Colouring:
    colours: tuple[str, ...]
    labels: tuple[str, ...]  # colours with the same label share a line of the legend
    suits: Callable[[System], bool]
    shades: Callable[[Tracker], Array] | None = None  # each organism's colour, in order of id; or else its arrow's


def _by_age(tracker: Tracker) -> Array:
    register = tracker.register
    shades: Array = _SHADE_OF_AGE.take((register.generation - register.living.born).astype(np.intp), mode="clip")
    return shades


def _by_body(tracker: Tracker) -> Array:
    register = tracker.register
    shades = np.append(len(DISTINCT), register.bodies[0] % len(DISTINCT))  # row 0 stands for no body
    return shades.take(register.living.body)


def _age_labels() -> tuple[str, ...]:
    firsts = list(AGES)
    spans = (f"Age {a}" + f" to {b - 1}" * (b - a > 1) for a, b in pairwise(firsts))
    return (*spans, f"Age {firsts[-1]} or more")


COLOURINGS = {
    "age": Colouring(tuple(AGES.values()), _age_labels(), lambda _: True, _by_age),
    "family": Colouring(
        DISTINCT,
        ("A family keeps one of these colors",) * len(DISTINCT),
        lambda system: system.has_parents,
        lambda tracker: tracker.register.living.founder % len(DISTINCT),
    ),
    "heading": Colouring(
        HEADING_COLOURS,
        tuple(f"Heading {name}" for name in HEADINGS),
        lambda system: all(it.heading is not None for it in system.look.swatches if it.alive),
    ),
    "body": Colouring(
        (*DISTINCT, NO_BODY),
        (*("A body keeps one of these colors",) * len(DISTINCT), "In no body yet"),
        lambda system: system.has_bodies,
        _by_body,
    ),
}


def colourings(system: System) -> list[str]:
    return [name for name, colouring in COLOURINGS.items() if colouring.suits(system)]


def check_colour(system: System, colour: object) -> None:
    if colour is None or colour in (choices := colourings(system)):
        return
    if isinstance(colour, str) and colour in COLOURINGS:
        raise BadInput(f"{system.title} has no {colour} to colour by. Choose from: {', '.join(choices)}.")
    raise unknown("colouring", colour, choices)


@dataclass(frozen=True, eq=False)
class Palette:
    name: str
    swatches: tuple[Swatch, ...]
    legend: tuple[Symbol, ...]
    own_shades: Array  # by the system's code: the shade that needs no identities
    organisms: Array  # uint8 [the system's code, shade]: the new code
    trails: Array  # uint8 [the system's code, shade, fade]; a living site keeps its code


@cache
def palette_of(name: str, look: Look, colour: str | None, trails: bool) -> Palette:
    """`name` is the system's."""
    own, legend = look.swatches, look.legend
    if colour is None:
        colours = tuple(dict.fromkeys(it.colour for it in own if it.alive))
        own_shades = [colours.index(it.colour) if it.alive else 0 for it in own]
    else:
        colours, labels = COLOURINGS[colour].colours, COLOURINGS[colour].labels
        legend = tuple(Symbol("fill", *pair) for pair in zip(colours, labels, strict=True))
        own_shades = [it.heading or 0 for it in own]
    swatches, known = list(own), {swatch: code for code, swatch in enumerate(own)}

    def code_of(swatch: Swatch) -> int:
        if swatch not in known:
            known[swatch] = len(swatches)
            swatches.append(swatch)
        return known[swatch]

    def trail(under: Swatch, ink: str, fade: float) -> int:
        fade = FADES[1] if under.mark else fade  # there are too few codes for every fade under every mark
        return code_of(replace(under, colour=_faded(ink, fade), plain=_faded(PLAIN, fade)))

    organisms = np.arange(len(own)).repeat(len(colours)).reshape(len(own), -1)
    trailed = organisms[:, :, None].repeat(len(FADES), axis=2)
    for code, swatch in enumerate(own):
        if swatch.alive and colour:
            organisms[code] = [code_of(replace(swatch, colour=ink)) for ink in colours]
        elif trails and not swatch.alive:
            trailed[code] = [[trail(swatch, ink, fade) for fade in FADES] for ink in colours]
    if len(swatches) > CODES:
        raise BadInput(f"That would take {len(swatches)} swatches in this system, and a picture has at most {CODES}.")
    name = " ".join(filter(None, (name, colour, "trails" * trails)))
    tables = (np.array(table, np.uint8) for table in (own_shades, organisms, trailed))
    return Palette(name, tuple(swatches), legend, *tables)


def _faded(colour: str, share: float) -> str:
    mixed: Array = share * rgb(colour) + (1 - share) * rgb(STAGE)
    return "#" + mixed.round().astype(np.uint8).tobytes().hex()
