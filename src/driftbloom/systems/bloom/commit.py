"""The commit of a Step: it writes the next field from the plan, and decides nothing."""

from driftbloom.compiler.lanes import Lanes, bits, store, where
from driftbloom.compiler.policy import inline, kernel
from driftbloom.lattice.geometry import Array
from driftbloom.systems.bloom.birth import was_won
from driftbloom.systems.bloom.buffers import KernelRules, Plan, Scratch
from driftbloom.systems.bloom.plan import Counts
from driftbloom.systems.bloom.planes import BLOCK, Grid, fill_halo, gather, load, offset, wipe


@inline
def commit_step(
    grid: Grid,
    rules: KernelRules,
    plan: Plan,
    scratch: Scratch,
    inhabited: int,
    reached: int,
    counts: Counts,
    after: Array,
) -> None:
    deaths, births = counts[-2:]
    _place_survivors(grid, plan, scratch, inhabited, reached, after)
    if deaths and not rules.protection:
        for distance in range(1, rules.stride + 1):
            _remove_dead_movers(grid, distance, plan, scratch, inhabited, reached, after)
    if births:
        _place_children(grid, plan, scratch, reached, after)


@inline
def _dead(plan: Plan, block: int, microsteps: int) -> Lanes:
    """The headings of those who die after this many microsteps."""
    dying = load(plan.steered, block) ^ load(plan.survivor, block)
    return where(load(plan.microsteps, block) == microsteps, dying, 0)


@kernel
def _place_survivors(grid: Grid, plan: Plan, scratch: Scratch, inhabited: int, reached: int, after: Array) -> None:
    """Put everyone where they end, but for those who die without moving."""
    for block in range(grid.first, grid.last, BLOCK):
        wipe(after, block)
    for index in range(reached):
        store(after, scratch.reached[index], load(plan.ended, scratch.reached[index]))
    for index in range(inhabited):
        block = scratch.inhabited[index]
        store(after, block, load(after, block) & ~_dead(plan, block, 0))


@kernel
def _remove_dead_movers(
    grid: Grid, distance: int, plan: Plan, scratch: Scratch, inhabited: int, reached: int, after: Array
) -> None:
    for index in range(inhabited):
        store(scratch.moving, scratch.inhabited[index], _dead(plan, scratch.inhabited[index], distance))
    fill_halo(grid, scratch.moving, distance)
    for index in range(reached):
        block = scratch.reached[index]
        store(after, block, load(after, block) & ~gather(grid, scratch.moving, block, -distance))


@kernel
def _place_children(grid: Grid, plan: Plan, scratch: Scratch, reached: int, after: Array) -> None:
    fill_halo(grid, plan.child, 1)
    fill_halo(grid, plan.combined, 1)
    for index in range(reached):
        block = scratch.reached[index]
        if bits(was_won(load(plan.room, block))):
            headings = load(after, block)
            for direction in range(8):
                parent = block - offset(grid, direction)
                headings |= where(load(plan.child, parent) == 1 << direction, load(plan.combined, parent), 0)
            store(after, block, headings)
