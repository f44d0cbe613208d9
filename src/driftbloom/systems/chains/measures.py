"""What Drifting Chains measures, beyond what all systems do."""

from driftbloom.lattice.geometry import Array
from driftbloom.systems.engine import Rows
from driftbloom.systems.protocol import Bounds, Measure, ratio


def body_size(rows: Rows, sites: int) -> Array:
    survivors = rows["population"] - rows["births"] - rows["returns"]
    return ratio(survivors, rows["bodies"])


def largest_body(rows: Rows, sites: int) -> Array:
    return rows["largest_body"]


def return_rate(rows: Rows, sites: int) -> Array:
    return ratio(rows["returns"], rows["pruned"] + rows["trimmed"] + rows["cascaded"])


MEASURES = (
    Measure("body_size", "The mean number of members in a body.", body_size, bounds=Bounds.COUNT),
    Measure("largest_body", "The number of members in the largest body.", largest_body, bounds=Bounds.COUNT),
    Measure("return_rate", "The share of a Step's dead that are reborn at home.", return_rate, bounds=Bounds.SHARE),
)
