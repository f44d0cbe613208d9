"""Checks on what callers pass to a world, made before anything changes."""

import reprlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from driftbloom.errors import BadInput
from driftbloom.lattice.geometry import NO_HEADING, Array, pack, site_in
from driftbloom.lattice.settings import LAST_GENERATION, Layout
from driftbloom.patterns.pattern import Box, Pattern
from driftbloom.runs.edits import Paint
from driftbloom.systems.protocol import System


def whole(name: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not low <= value <= high:
        raise BadInput(f"{name} must be a whole number from {low} to {high}, not {reprlib.repr(value)}.")
    return int(value)


def steps_from(generation: int, steps: Any) -> int:
    """A run ends at the last generation, so the steps allowed depend on where it stands."""
    count, left = whole("steps", steps, 0, LAST_GENERATION), LAST_GENERATION - generation
    if count > left:
        raise BadInput(
            f"A run ends at generation {LAST_GENERATION}, so from generation {generation} "
            f"steps must be at most {left}, not {count}."
        )
    return count


def _array(name: str, value: ArrayLike) -> Array:
    try:
        return np.asarray(value)
    except ValueError:
        raise BadInput(f"{name} must have rows of one length, not {reprlib.repr(value)}.") from None


def packed_sites(layout: Layout, sites: ArrayLike) -> Array:
    """Validate (x, y) pairs."""
    pairs = _array("sites", sites)
    if pairs.size == 0:
        return np.empty(0, np.uint32)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or pairs.dtype.kind not in "iu":
        raise BadInput(f"sites must be (x, y) pairs of whole numbers, not {reprlib.repr(sites)}.")
    outside = ((pairs < 0) | (pairs >= (layout.width, layout.height))).any(axis=1)
    if outside.any():
        site_in(layout, *pairs[outside.argmax()])
    return pack(*pairs.astype(np.uint32).T)


def brush(system: System, sites: Array, heading: int | None) -> Paint:
    if heading is not None and not any(trait.name == "heading" for trait in system.traits):
        raise BadInput(f"The organisms of {system.title} have no heading.")
    return Paint(
        sites, {} if heading is None else {"heading": np.full(len(sites), whole("heading", heading, 0, 7), np.int8)}
    )


def _holds_headings(cells: Array) -> bool:
    """Whether cells come from `arrays["heading"]`, where -1 is empty and 0 is north, and not the other way round."""
    if cells.size == 0 or cells.dtype.kind not in "if":
        return False
    low, high = cells.min(), cells.max()
    advice = "For headings, give `cells >= 0` as the cells and the array as `headings`. Otherwise give `cells != 0`."
    if low < 0:
        if low != NO_HEADING or high > 7 or cells.dtype.kind == "f":
            raise BadInput(f"cells has the value {low}, which may or may not be life. {advice}")
        return True
    # A crop without an empty site is known by the type of a world's arrays, and by being read-only as they are.
    if cells.dtype != np.int8 or high > 7:
        return False
    if cells.flags.writeable and low == 0 and high > 1:
        raise BadInput(f"cells may be headings, where 0 is an organism, or states, where 0 is empty. {advice}")
    return not cells.flags.writeable


def box_in(layout: Layout, x: int, y: int, width: int, height: int) -> Box:
    """A rectangle of sites, which may cross the seams of a torus."""
    corner = site_in(layout, x, y)
    left, top = (0, 0) if layout.wrap else corner
    return *corner, whole("width", width, 1, layout.width - left), whole("height", height, 1, layout.height - top)


def pasting(
    system: System, layout: Layout, pattern: Pattern, x: int, y: int, headings: ArrayLike | None = None
) -> Paint:
    """A pattern with the traits that the system shares. Any headings that are given replace its own."""
    paint, traits = placement(layout, pattern.cells, x, y, headings), pattern.traits_for(system)
    return Paint(paint.sites, traits if headings is None else {**traits, **paint.traits})


def placement(layout: Layout, cells: ArrayLike, x: int, y: int, headings: ArrayLike | None) -> Paint:
    """A `[y, x]` array with its corner at (x, y). It goes round a torus, and is never cropped."""
    corner, alive = site_in(layout, x, y), _array("cells", cells)
    if alive.ndim != 2 or alive.dtype.kind not in "biuf" or (alive.dtype.kind == "f" and np.isnan(alive).any()):
        raise BadInput(f"cells must be a [y, x] array of booleans or numbers, not {reprlib.repr(cells)}.")
    if _holds_headings(alive):
        alive, headings = alive != NO_HEADING, alive if headings is None else headings
    height, width = alive.shape
    needed = (width, height) if layout.wrap else (corner.x + width, corner.y + height)
    if needed[0] > layout.width or needed[1] > layout.height:
        where = "" if layout.wrap else f" at {corner}"
        raise BadInput(
            f"A {width}x{height} pattern{where} needs a world of at least {needed[0]}x{needed[1]}; "
            f"this one is {layout.width}x{layout.height}."
        )
    ys, xs = np.nonzero(alive)
    given = _array("headings", NO_HEADING if headings is None else headings)
    if given.shape not in ((), alive.shape) or given.dtype.kind not in "iu":
        raise BadInput(f"headings must be one whole number, or an array of them in the cells' shape {alive.shape}.")
    given = np.broadcast_to(given, alive.shape)[ys, xs]
    if len(wrong := given[(given < NO_HEADING) | (given > 7)]):
        raise BadInput(f"headings must be 0 to 7, or -1 for a drawn one, not {wrong[0]}.")
    return Paint(
        pack((xs + corner.x) % layout.width, (ys + corner.y) % layout.height), {"heading": given.astype(np.int8)}
    )
