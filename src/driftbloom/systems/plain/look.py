"""The look of a plain system: organisms are coloured by their first trait."""

import numpy as np

from driftbloom.lattice.geometry import HEADINGS, Array
from driftbloom.systems.look import BIRTH, DEATH, HEADING_COLOURS, LIME, MOORE, Look, Swatch, Symbol
from driftbloom.systems.traits import Heading, Trait


def look_of(trait: Trait, explore: str, rules: str) -> Look:
    firsts = [trait.low + -(-shade * _values(trait) // _shades(trait)) for shade in range(_shades(trait) + 1)]
    legend = [
        Symbol("fill", colour, f"{trait.name} {first}" + f" to {end - 1}" * (end - first > 1))
        for colour, first, end in zip(HEADING_COLOURS, firsts, firsts[1:], strict=False)
    ]
    if arrows := isinstance(trait, Heading):
        legend = [Symbol("fill", it.colour, f"Heading {name}") for it, name in zip(legend, HEADINGS, strict=True)]
    elif len(legend) == 1:
        legend = [Symbol("fill", LIME, "Alive")]
    living = (
        Swatch(it.colour, True, shade if arrows else None, mark)
        for mark in (None, BIRTH)
        for shade, it in enumerate(legend)
    )
    return Look((Swatch(), *living, Swatch(mark=DEATH)), tuple(legend), (MOORE,), explore, (("Step", rules),))


def codes(trait: Trait, values: Array, born: Array | bool, died: Array | bool) -> Array:
    """The picture of the first trait's array, given masks of the last Step's births and deaths."""
    shades, alive = _shades(trait), values != trait.blank
    picture: Array = alive.astype(np.uint8)
    if shades > 1:
        picture[alive] = 1 + (values[alive].astype(np.int64) - trait.low) * shades // _values(trait)
    picture += np.uint8(shades) * born
    picture += np.uint8(2 * shades + 1) * (died & ~alive)
    return picture


def _values(trait: Trait) -> int:
    return trait.high - trait.low + 1


def _shades(trait: Trait) -> int:
    return min(_values(trait), len(HEADING_COLOURS))
