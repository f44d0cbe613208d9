"""Small tables of organisms, and which of them are near each other."""

import numpy as np

from driftbloom.lattice.geometry import Array

type Cells = Array  # int32 [organism, column]: x, y, and then carried traits
type Size = tuple[int, int]  # the width and height of a torus


def extent(cells: Cells) -> int:
    """The longer side of the box round them."""
    return int((cells[:, :2].max(axis=0) - cells[:, :2].min(axis=0)).max()) + 1


def moved(cells: Cells, by: Array | tuple[int, int]) -> Cells:
    copy = cells.copy()
    copy[:, :2] += by
    return copy


def shape(cells: Cells, columns: int) -> bytes:
    """The same for all tables whose first columns are the same, wherever they lie and whatever their order."""
    rows = cells[np.lexsort((cells[:, 0], cells[:, 1])), :columns]
    rows[:, :2] -= rows[0, :2].copy()
    return rows.tobytes()


def unwrapped(cells: Cells, size: Size) -> Cells:
    """In one piece: those before the widest gap round the torus are put beyond the seam."""
    cells = cells.copy()
    for axis, side in enumerate(size):
        places = np.sort(cells[:, axis])
        if places[-1] - places[0] > side // 2:
            gaps = places[1:] - places[:-1]
            if gaps[widest := gaps.argmax()] > places[0] + side - places[-1]:
                cells[cells[:, axis] <= places[widest], axis] += side
    return cells


def near_pairs(cells: Cells, distance: int, size: Size | None = None) -> tuple[Array, Array]:
    """Rows that are within a distance along both axes: not all such pairs, but enough to connect the same groups.

    Those in one row of sites, on one side of an organism and near it, are near each other. So the nearest will do.
    """
    x, y = (cells[:, :2] - (0 if size else cells[:, :2].min(axis=0))).astype(np.int64).T
    rows = np.arange(len(x))
    if size:
        again = np.flatnonzero(x < distance)
        x, y, rows = np.append(x, x[again] + size[0]), np.append(y, y[again]), np.append(rows, again)
    order = np.argsort(y << 20 | x)
    x, y, rows = x[order], y[order], rows[order]
    below = y + np.arange(distance + 1)[:, None]
    keys, sought = y << 20 | x, (below % size[1] if size else below) << 20 | x
    after = np.searchsorted(keys, sought, "right")
    found = np.stack([after - 1, after]).clip(0, len(keys) - 1)
    near = abs(keys[found] - sought) <= distance
    return np.broadcast_to(rows, near.shape)[near], rows[found[near]]


def joined(labels: Array, these: Array, those: Array) -> Array:
    """Labels after each pair of rows is put in one group. A label is the first row of its group."""
    labels = labels.copy()
    while (apart := (these := labels[these]) != (those := labels[those])).any():
        these, those = these[apart], those[apart]
        labels[np.maximum(these, those)] = np.minimum(these, those)
        while ((further := labels[labels]) != labels).any():
            labels = further
    return labels


def grouped(labels: Array) -> list[Array]:
    """The rows that have each label."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(labels) else []


def clusters(cells: Cells, distance: int, size: Size | None = None) -> list[Cells]:
    """The groups that are more than a distance apart, each in one piece."""
    if not len(cells):
        return []
    labels = joined(np.arange(len(cells)), *near_pairs(cells, distance, size))
    return [unwrapped(cells[rows], size) if size else cells[rows] for rows in grouped(labels)]
