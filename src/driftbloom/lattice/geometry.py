"""Sites and headings, as Python code sees them."""

import operator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from driftbloom.errors import BadInput
from driftbloom.lattice.settings import Layout

Array = NDArray[Any]

HEADINGS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
DX = np.array([0, 1, 1, 1, 0, -1, -1, -1], np.int64)
DY = np.array([-1, -1, 0, 1, 1, 1, 0, -1], np.int64)
UNIT_X, UNIT_Y = DX / np.hypot(DX, DY), DY / np.hypot(DX, DY)
NO_HEADING = -1
NOWHERE = 2**32 - 1  # as a packed site


class Site(NamedTuple):
    x: int
    y: int

    def __str__(self) -> str:
        """Sites are written so and offsets always with signs, which lets the page turn sites into links."""
        return f"({self.x}, {self.y})"


def site_in(layout: Layout, x: Any, y: Any) -> Site:
    """Validate a user's coordinates."""
    try:
        site = Site(operator.index(x), operator.index(y))
    except TypeError:
        raise BadInput(f"A site's x and y must be whole numbers, not ({x!r}, {y!r}).") from None
    if not (0 <= site.x < layout.width and 0 <= site.y < layout.height):
        raise BadInput(
            f"Site {site} is outside the world: x runs from 0 to {layout.width - 1} "
            f"and y from 0 to {layout.height - 1}."
        )
    return site


def shifted(layout: Layout, site: Site, dx: int, dy: int) -> Site | None:
    """The site at an offset, or None outside a bounded world."""
    x, y = site.x + int(dx), site.y + int(dy)
    if layout.wrap or (0 <= x < layout.width and 0 <= y < layout.height):
        return Site(x % layout.width, y % layout.height)
    return None


def toward(layout: Layout, site: Site, heading: int, distance: int = 1) -> Site | None:
    return shifted(layout, site, distance * DX[heading], distance * DY[heading])


def moore(layout: Layout, site: Site) -> list[Site]:
    """The neighbouring sites that exist, in reading order."""
    return in_reading_order([there for heading in range(8) if (there := toward(layout, site, heading))])


def in_reading_order(sites: list[Site]) -> list[Site]:
    return sorted(sites, key=lambda site: (site.y, site.x))


def pack(x: Any, y: Any) -> Array:
    """Many sites as one uint32 array of `y << 16 | x`: the form in which edits hold them."""
    return np.array(y << 16 | x, np.uint32, ndmin=1)


def packed_numbers(numbers: Array, width: int) -> Array:
    """Packed sites from their numbers, `y * width + x`."""
    sites = numbers.astype(np.uint32)
    sites += sites // width * (2**16 - width)
    return sites


def site_of(packed: int) -> Site:
    return Site(int(packed) & 0xFFFF, int(packed) >> 16)


def unpack(sites: Array) -> tuple[Array, Array]:
    return (sites & 0xFFFF).astype(np.int64), (sites >> 16).astype(np.int64)
