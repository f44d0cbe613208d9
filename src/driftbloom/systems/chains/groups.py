"""Moore-connected groups, by union-find on runs.

Rows are taken in pairs, as *strips*. Within a strip, organisms in adjacent columns always touch, so a *run* of
occupied columns is connected. Runs are numbered from 1 in reading order, and a popcount finds a site's run.
"""

from typing import Any

from driftbloom.compiler.lanes import lowest_bit, popcount, store
from driftbloom.compiler.policy import inline, kernel
from driftbloom.lattice.geometry import Array
from driftbloom.systems.chains.buffers import Scratch
from driftbloom.systems.chains.planes import WORDS, Grid, append, bit, list_sites, load, site_at, west_of


@kernel
def label_groups(grid: Grid, plane: Array, first: int, scratch: Scratch) -> int:
    """Number the groups from `first`, for `group_at`, and return the next number. Some have only ghosts."""
    runs, parent = _number_runs(grid, plane, scratch), scratch.label
    for run in range(runs + 1):
        parent[run] = run
    _link_strips(grid, plane, scratch)
    if grid.wrap:
        _link_ghosts(grid, plane, scratch)
    number = first
    for run in range(1, runs + 1):  # A parent comes before its children, so it already holds its group's number.
        elder = parent[run]
        parent[run] = number
        parent[run] = parent[elder]
        number += elder == run
    return number


@inline
def group_at(scratch: Scratch, plane: Array, site: int) -> Any:
    """The number of the group that holds a site, or 0 for an empty site."""
    return scratch.label[_run_at(scratch, site) & -bit(plane, site)]


@inline
def _run_at(scratch: Scratch, site: int) -> Any:
    """The last run that starts at or before a site."""
    return scratch.before[site >> 6] + popcount(scratch.starts[site >> 6] << (~site & 63))


@kernel
def _number_runs(grid: Grid, plane: Array, scratch: Scratch) -> int:
    """Mark where runs start, and count those before each word, alike in both rows of a strip."""
    runs, row = 0, grid.row
    for strip in range(grid.first, grid.last + 1, 2 * row):
        carry = 0
        for word in range(strip, strip + row):
            columns = plane[word] | plane[word + row]
            starts = columns & ~(columns << 1 | carry)
            scratch.starts[word] = scratch.starts[word + row] = starts
            scratch.before[word] = scratch.before[word + row] = runs
            runs, carry = runs + popcount(starts), columns >> 63 & 1
    return runs


@inline
def _root(parent: Array, run: int) -> Any:
    run = parent[run]
    while parent[run] != run:
        parent[run] = parent[parent[run]]
        run = parent[run]
    return run


@inline
def _join(parent: Array, one: int, other: int) -> None:
    one, other = _root(parent, one), _root(parent, other)
    parent[max(one, other)] = min(one, other)


@kernel
def _link_strips(grid: Grid, plane: Array, scratch: Scratch) -> None:
    """Join runs across strips. Stretches of adjacent rows touch where one starts within, or just past, the other."""
    touches, parent, row = scratch.marked, scratch.label, grid.row
    for word in range(grid.first, grid.last + row, WORDS):
        above, above_west = load(plane, word - row), west_of(plane, word - row)
        below, below_west = load(plane, word), west_of(plane, word)
        found = above & ~above_west & (below | below_west) | below & ~below_west & (above | above_west)
        store(touches, word, found & load(grid.seams, word))
    # A run adopts the parent of a run above it. Where it touches several, those are joined afterwards.
    pending = last_upper = last_lower = 0
    for index in range(list_sites(grid, touches, scratch.busy, scratch.picked)):
        site = scratch.picked[index]
        upper, lower = _run_at(scratch, site - grid.pitch), _run_at(scratch, site)
        parent[lower] = parent[upper]
        scratch.paired[pending] = last_upper
        pending = append(scratch.picked, pending, upper, (lower == last_lower) & (upper != last_upper))
        last_upper, last_lower = upper, lower
    for index in range(pending):
        _join(parent, scratch.paired[index], scratch.picked[index])


@kernel
def _link_ghosts(grid: Grid, plane: Array, scratch: Scratch) -> None:
    """Join the first column and the first row to their ghosts, which touch all that lies across the edge."""
    sites, count = scratch.picked, 0
    for y in range(grid.height):
        count = append(sites, count, site_at(grid, 0, y), bit(plane, site_at(grid, 0, y)))
    in_column = count
    for word in range(grid.first, grid.first + grid.row):
        starts = plane[word] & ~(plane[word] << 1)
        while starts:
            count = append(sites, count, 64 * word + lowest_bit(starts), 1)
            starts &= starts - 1
    for index in range(count):
        across = grid.width if index < in_column else grid.height * grid.pitch
        _join(scratch.label, _run_at(scratch, sites[index]), _run_at(scratch, sites[index] + across))
