"""Phases 2 and 4: peeling a plane until everyone in it has support."""

from driftbloom.compiler.lanes import popcounts, store, total
from driftbloom.compiler.policy import kernel
from driftbloom.lattice.geometry import Array
from driftbloom.systems.chains.buffers import Scratch
from driftbloom.systems.chains.planes import (
    WORDS,
    Grid,
    append,
    at_least,
    bit,
    flip,
    fold,
    list_sites,
    load,
    refresh_ghosts,
)

WORDS_PER_REMOVAL = 64  # following up one removal costs about as much as sweeping this many words


@kernel
def prune(grid: Grid, support: int, plane: Array, scratch: Scratch) -> int:
    """Return how many were removed. Whole sweeps go on only while they pay, which keeps a snake linear."""
    removed = 0
    while support:
        found = _sweep(grid, support, plane, scratch.marked)
        if found == 0:
            break
        removed += found
        # With a support of 1, those removed had nobody to hold up.
        done = support == 1 or found * WORDS_PER_REMOVAL < grid.words
        if done and support > 1:
            removed += _unravel(grid, support, plane, scratch)
        refresh_ghosts(grid, plane)
        if done:
            break
    return removed


@kernel
def _sweep(grid: Grid, support: int, plane: Array, weak: Array) -> int:
    """Remove all who lack support now, and leave them marked in `weak`."""
    counts = load(plane, 0) & 0
    for word in range(grid.first, grid.last + grid.row, WORDS):
        lacking = load(plane, word) & load(grid.inside, word) & ~at_least(grid, plane, word, support)
        store(weak, word, lacking)
        counts += popcounts(lacking)
    found: int = total(counts)
    if found:
        for word in range(grid.first, grid.last, WORDS):
            store(plane, word, load(plane, word) ^ load(weak, word))
    return found


@kernel
def _unravel(grid: Grid, support: int, plane: Array, scratch: Scratch) -> int:
    """Follow the last sweep's removals one at a time."""
    stack, removed = scratch.picked, 0
    height = list_sites(grid, scratch.marked, scratch.busy, stack)
    while height:
        height -= 1
        gone = stack[height]
        for heading in range(8):
            site = fold(grid, gone + grid.offsets[heading])
            if bit(plane, site):
                contacts = 0
                for other in range(8):
                    contacts += bit(plane, fold(grid, site + grid.offsets[other]))
                if contacts < support:
                    flip(plane, site, 1)
                    height = append(stack, height, site, 1)
                    removed += 1
    return removed
