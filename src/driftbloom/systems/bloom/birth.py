"""Phase 5: parents vote on a heading, then claim sites in rounds."""

import numpy as np

from driftbloom.compiler.lanes import Lanes, bits, convert, maximum, store, where
from driftbloom.compiler.policy import inline, kernel
from driftbloom.lattice.geometry import Array
from driftbloom.systems.bloom.buffers import KernelRules, Plan, Room, Scratch
from driftbloom.systems.bloom.planes import Grid, fill_halo, gather, how_many, load, offset, several
from driftbloom.systems.bloom.steer import nearest_heading


@inline
def matches(interval: tuple[int, int], count: Lanes) -> Lanes:
    """Bytes wrap round, so a count below the interval becomes a large one."""
    return count - interval[0] < interval[1]


@inline
def was_won(room: Lanes) -> Lanes:
    """In one of the eight rounds."""
    return matches((1, 8), room)


@kernel
def give_birth(grid: Grid, rules: KernelRules, plan: Plan, scratch: Scratch, inhabited: int, reached: int) -> int:
    """Return the number of births."""
    births, parents = 0, _find_parents(grid, rules, plan, scratch, inhabited)
    for round_ in range(1, 10):  # a ninth only reads the result of the eighth
        if parents == 0:
            break
        fill_halo(grid, plan.room, 1)
        parents = _claim(grid, rules, round_, plan, scratch, parents)
        if parents:
            fill_halo(grid, scratch.claim, 1)
            births += _award(grid, round_, plan, scratch, reached)
    return births


@kernel
def _find_parents(grid: Grid, rules: KernelRules, plan: Plan, scratch: Scratch, inhabited: int) -> int:
    """Give each parent its combined heading, and list the blocks that have any."""
    parents = 0
    for index in range(inhabited):
        block = scratch.inhabited[index]
        combined = where(matches(rules.fertile, load(plan.moore, block)), load(plan.survivor, block), 0)
        store(plan.child, block, combined & 0)
        if bits(combined != 0):
            combined = where(combined == 0, 0, _vote(grid, plan.steered, block))
            scratch.parents[parents] = block
            parents += 1
        store(plan.combined, block, combined)
    return parents


@inline
def _net_votes(grid: Grid, steered: Array, block: int, heading: int) -> Lanes:
    """The votes for one of the first four headings, less those for its opposite. Each is counted in a nibble."""
    both = load(steered, block) >> heading & 0x11
    for neighbour in range(8):
        both += load(steered, block + offset(grid, neighbour)) >> heading & 0x11
    return convert((both & 15) - (both >> 4), np.int8)


@inline
def _vote(grid: Grid, steered: Array, block: int) -> Lanes:
    """With nine votes at most, 7/10 ranks and ties the dot products exactly as 1 / sqrt 2 does."""
    n, ne = _net_votes(grid, steered, block, 0), _net_votes(grid, steered, block, 1)
    e, se = _net_votes(grid, steered, block, 2), _net_votes(grid, steered, block, 3)
    x, y = 10 * e + 7 * (ne + se), 7 * (se - ne) - 10 * n
    axis, diagonal = maximum(abs(x), abs(y)), maximum(abs(10 * ne + 7 * (n + e)), abs(10 * se + 7 * (e - n)))
    return where(axis == diagonal, load(steered, block), nearest_heading(x, y, diagonal > axis))


@inline
def _first_candidate(options: Lanes, combined: Lanes, clockwise: bool) -> Lanes:
    """The first bit of `options`, going round from opposite the combined heading."""
    start = combined << 4 | combined >> 4
    ahead = options & (-start if clockwise else start + start - 1)
    ahead = where(ahead == 0, options, ahead)  # none before the byte ends, so go on from its other end
    if clockwise:
        return ahead & -ahead
    for shift in (1, 2, 4):
        ahead |= ahead >> shift
    return ahead ^ ahead >> 1


@kernel
def _claim(grid: Grid, rules: KernelRules, round_: int, plan: Plan, scratch: Scratch, parents: int) -> int:
    """Settle the last round's claims, make this round's, and keep listed the blocks that have any."""
    claiming = 0
    for index in range(parents):
        block = scratch.parents[index]
        combined = load(plan.combined, block) & load(scratch.inside, block)
        free = combined & 0
        for heading in range(8):
            free |= where(load(plan.room, block + offset(grid, heading)) == Room.FREE.value, 1 << heading, 0)
        if round_ == 1:
            options = where(combined == 0, 0, free)
        else:  # a claimed site that is no longer free was claimed by nobody else
            won = load(scratch.claim, block) & ~free & load(scratch.inside, block)
            store(plan.child, block, load(plan.child, block) | won)
            options = where(won == 0, load(scratch.options, block) & free, 0)
        claim = _first_candidate(options, combined, rules.clockwise)
        store(scratch.claim, block, claim)
        store(scratch.options, block, options ^ claim)
        scratch.parents[claiming] = block
        claiming += bits(claim != 0) != 0
    return claiming


@kernel
def _award(grid: Grid, round_: int, plan: Plan, scratch: Scratch, reached: int) -> int:
    """Mark the sites that have a lone claim as won in this round, and return how many there are."""
    births = 0
    for index in range(reached):
        block = scratch.reached[index]
        claims = gather(grid, scratch.claim, block, -1) & load(scratch.inside, block)
        won = (claims != 0) & ~several(claims)
        store(plan.room, block, where(won, round_, load(plan.room, block)))
        births += how_many(won)
    return births
